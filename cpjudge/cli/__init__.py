"""From arguments to a command, and from its document to the screen and an exit status."""

# Each is a module here, with `add_arguments(parser)`, `execute(args)` and `EXAMPLES`.
COMMANDS = {
    "run": "judge every solution on every case (the default)",
    "stress": "find, shrink and save a counterexample",
    "gen": "print generated inputs, or save them as cases",
    "bench": "rank solutions by speed, or estimate their growth",
    "audit": "grade the cases themselves, and close their holes",
    "worst": "find the valid input that takes longest",
    "spec": "infer an input spec from the statement and the cases",
    "add": "save a case, pasted or from files",
    "export": "write the problem out for Kattis, DOMjudge or another judge",
    "init": "start a new problem",
    "listen": "receive problems from the Competitive Companion extension",
    "watch": "judge again at every save",
    "languages": "list the languages, and test their toolchains",
}
