"""The patterns of submissions.yaml: `*` within a name, and `{a,b}`."""

from __future__ import annotations

import re

# Each further one can multiply the time that a failing match takes.
MAX_WILDCARDS = 6
MAX_BRACES = 8


def glob_pattern(glob: str) -> str:
    """A regular expression for the names that match `glob`, or that lie in a folder that does."""
    if "**" in glob or "[" in glob:
        raise ValueError(f"the package format has no '**' or '[...]', as in '{glob}'.")
    if glob.count("*") > MAX_WILDCARDS or glob.count("{") > MAX_BRACES:
        raise ValueError(f"a pattern may have {MAX_WILDCARDS} '*' and {MAX_BRACES} '{{' at most.")
    pattern, depth = "", 0
    for character in glob.strip("/"):
        depth += (character == "{") - (character == "}")
        if depth < 0:
            break
        special = {"*": "[^/]*", "{": "(?:", "}": ")", ",": "|" if depth else ","}
        pattern += special.get(character) or re.escape(character)
    if depth:
        raise ValueError(f"the braces of '{glob}' do not pair up.")
    return f"{pattern}(?:/.*)?"
