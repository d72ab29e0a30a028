#!/usr/bin/env python3
"""Judge every solution on every case. `python judge.py --help` says what else it can do."""

# Python 2 must be able to parse this file, so that it can be told what to use instead.

import os
import sys

if __name__ == "__main__":
    if sys.platform == "win32":
        sys.stderr.write("judge: Windows is not supported. Run it in WSL (wsl --install).\n")
        sys.exit(2)
    if sys.version_info < (3, 11):  # noqa: UP036
        found = sys.version.split()[0]
        sys.stderr.write("judge: needs Python 3.11 or later, and this is " + found + ".\n")
        sys.exit(2)

    home = os.path.dirname(os.path.realpath(__file__))
    if home not in sys.path:
        sys.path.insert(0, home)
    sys.dont_write_bytecode = False  # Compiling the package would take longer than most runs.

    from cpjudge.cli.bootstrap import start

    sys.exit(start(home))
