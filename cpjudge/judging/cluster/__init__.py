"""Running tasks on the workers of a Dask scheduler.

1. `runner` packs a task (`payloads`), and `pool` picks a worker that has its toolchains.
2. `remote_worker` has Dask send the parts that this worker lacks, and then the task.
3. On the worker, `session` builds the task's programs and runs it.

`release` checks that both ends run the same code. The scheduler sees only bytes, so it needs no
cpjudge.
"""
