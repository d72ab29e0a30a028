"""An audit as a page: the scores, the holes with their evidence, and the other survivors."""

from __future__ import annotations

from cpjudge.commands.audit import AuditOutcome
from cpjudge.report import audit
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import evidence


def audit_page(outcome: AuditOutcome, next_command: str) -> str:
    return render(
        "audit.html",
        outcome.problem,
        audit.audit_conclusion(outcome),
        outcome=outcome,
        facts=audit.facts(outcome),
        headers=audit.HEADERS,
        rows=[(score, audit.figures(score)) for score in outcome.scores],
        holes=[
            (hole, evidence(f.case, f.result))
            for hole in outcome.proven
            if (f := hole.counterexample)
        ],
        unproven=audit.unproven_groups(outcome),
        title_of=audit.title_of,
        place_of=audit.place_of,
        time_limit=audit.time_limit_lines(outcome),
        warnings=[*outcome.surprises, *audit.all_warnings(outcome)],
        notes=audit.notes(outcome),
        fix=audit.fix_lines(outcome, next_command),
    )
