"""Grading the cases themselves, and closing their holes."""

from cpjudge.workflows.audit.flow import audit
from cpjudge.workflows.audit.outcome import AuditOptions, AuditOutcome

__all__ = ["AuditOptions", "AuditOutcome", "audit"]
