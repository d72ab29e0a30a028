"""The floor for any judge: start a program on each input, with no limits and no checking.

Usage: python bare_loop.py CASES_FOLDER JOBS COMMAND...
"""

import os
import sys

folder, jobs, *command = sys.argv[1:]
inputs = [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".in")]
for share in range(int(jobs)):
    if os.fork() == 0:
        failures = 0
        for path in inputs[share :: int(jobs)]:
            output = os.memfd_create("output")
            streams = [(os.POSIX_SPAWN_OPEN, 0, path, 0, 0), (os.POSIX_SPAWN_DUP2, output, 1)]
            child = os.posix_spawnp(command[0], command, os.environb, file_actions=streams)
            failures += bool(os.waitpid(child, 0)[1])
            os.close(output)
        os._exit(bool(failures))
sys.exit(any([os.wait()[1] for _ in range(int(jobs))]))  # noqa: C419 (wait for all of them)
