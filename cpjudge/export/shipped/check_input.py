"""An input validator, made by cpjudge from an input spec. It needs Python 3.11 or later.

Usage: main.py [NAME-OF-A-SPEC] < INPUT. It exits with 42 if the input is valid, else with 43.
"""

import sys

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.export.shipped.specs import SPECS
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import InvalidInput


def main(arguments: list[str]) -> int:
    spec = SPECS[arguments[0]] if arguments else next(iter(SPECS.values()))
    try:
        validate(spec, Blob.of_chunks(iter(lambda: sys.stdin.buffer.read(CHUNK_BYTES), b"")))
    except InvalidInput as error:
        print(error, file=sys.stderr)
        return 43
    return 42


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
