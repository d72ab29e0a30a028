"""Languages, builds and launchers. Reports what a process did, never a verdict.

`sources` reads a program, `builds` builds it once, and an `executor` runs it through a launcher.
A language is one entry of `languages.yaml`. `dependencies` says what a program depends on.
"""
