import pytest

from cpjudge.blob import Blob
from cpjudge.execution.languages import built_in_languages
from cpjudge.judging.verdicts import fault_of
from cpjudge.model import Execution, Limits

CLEAN = Execution(0, "", 0.1, 0.1, 10.0, False, Blob(), 0, b"")
CRASHED = {"status": 1}
SLOW = {"cpu_s": 1.01}


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ({}, None),
        ({"cpu_s": 1.0, "memory_mib": 256.0, "stdout_bytes": 1 << 20}, None),
        ({"memory_mib": 300.0, "memory_is_upper_bound": True}, None),
        ({"stderr": b"MemoryError\n"}, None),
        (CRASHED, "RE"),
        (CRASHED | {"stderr": b"MemoryError\n\nValueError: another\n"}, "RE"),
        (CRASHED | SLOW, "TLE"),
        (CRASHED | SLOW | {"stdout_bytes": (1 << 20) + 1}, "OLE"),
        (CRASHED | SLOW | {"memory_mib": 256.1}, "MLE"),
        (CRASHED | SLOW | {"stderr": b"Traceback...\nMemoryError\n"}, "MLE"),
        ({"status": -9, "stopped": "idle"}, "TLE"),
        ({"status": -9, "stopped": "wall"}, "JE"),
    ],
)
def test_which_fault_outranks_which(facts, verdict):
    fault = fault_of(CLEAN._replace(**facts), Limits(1, 256, 1), built_in_languages()[0])
    assert (fault and fault.verdict) == verdict
