"""cpjudge: a judge for competitive-programming solutions."""
