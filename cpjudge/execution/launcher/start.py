"""The launcher's entry point, run as a script: `python start.py SOCKET SCRATCH MODE MODULE...`.

A warm program runs from the top level here, so that the interpreter itself reports an uncaught
exception, picks the exit status and shuts down, as it would for `python solution.py`.
"""

import sys

if __name__ == "__main__":
    path_at_start = sys.path[:]
    if not sys.flags.safe_path:  # Then Python has put this script's folder first.
        del sys.path[0]
    sys.path.insert(0, __file__.rsplit("/", 2)[0])
    sys.dont_write_bytecode = False
    launcher = __import__("launcher.serve")
    sys.dont_write_bytecode = True
    sys.path[:] = path_at_start

    program = launcher.serve.serve()  # Returns only in a forked child.
    try:
        program()
    except SystemExit as request:
        launcher.warm.exit_early_if_unnoticed(request.code)
        raise
    except BaseException as error:
        if error.__traceback__:  # The program's traceback must not show this frame.
            error.__traceback__ = error.__traceback__.tb_next
        raise
    launcher.warm.exit_early_if_unnoticed(0)
    del program
