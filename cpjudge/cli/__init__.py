"""Arguments, wiring, progress and exit status: one module for each command."""
