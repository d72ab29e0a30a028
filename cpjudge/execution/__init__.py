"""Languages, builds and launchers. Reports what a process did, never a verdict."""
