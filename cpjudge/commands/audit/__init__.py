"""Grading the cases themselves, and closing their holes."""

from cpjudge.commands.audit.flow import audit
from cpjudge.commands.audit.outcome import AuditOptions, AuditOutcome

__all__ = ["AuditOptions", "AuditOutcome", "audit"]
