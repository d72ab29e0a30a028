"""What a program depends on. Nothing is reused unless all of that is known and unchanged.

| to         | a program needs                                        | module         |
| ---------- | ------------------------------------------------------ | -------------- |
| be copied  | the headers and modules that its source names          | `local_files`  |
| be built   | those, and the files that its compiler lists           | `build_inputs` |
| run        | only its input, if it uses no file, clock or chance    | `closed`       |

Any doubt means that the work is done again, which costs time and never a verdict.
"""
