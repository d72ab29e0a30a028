"""Run, stress, bench and audit: each takes a problem and a runner, and returns values."""
