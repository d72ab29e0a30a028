"""What cures a program that failed for lack of a file, a header or a module.

`languages.yaml` has each family's messages for missing code. Those for files are here, since they
are alike in all languages, and so serve a user's own too.
"""

from __future__ import annotations

import functools
import os
import re

from cpjudge.execution.languages import family_of
from cpjudge.model import Execution, Language, NamedFiles, Program

# How runtimes say that a file is not there. The group is its name, where they give one.
_NOT_FOUND = (
    r"No such file or directory: b?['\"](.{1,200})['\"]$",  # Python
    r"FileNotFoundException: (.{1,200}) \(No such|NoSuchFileException: (.{1,200})",  # Java, Kotlin
    r"ENOENT: no such file or directory, \w+ '(.{1,200})'",  # Node
    r"NotFoundException: Could not find [\w ]+ ['\"]([^'\"]{1,200})",  # C#
    r"\bopen (.{1,200}): no such file or directory",  # Go
    r"No such file or directory @ \w+ - (.{1,200}) \(Errno",  # Ruby
    r"No such file or directory|EInOutError: File not found",  # Rust, Perl, `perror` and Pascal
)
# The calls of C, C++, Go, Perl and Pascal that can miss a file with nothing on stderr to show it.
_OPENS_QUIETLY = (
    r"\b(?:f(?:re)?open(?:_s)?|i?fstream|Open|(?:os|ioutil)\.ReadFile|(?i:assign(?:file)?\s*\(\w+,\s*'))"
    r"|\bopen\b[^,\n]{1,20},\s*[\"']<"
)
_WRITES = r"(?i)open|stream|writer?|create|assign|\bfile\b"
# A data file's name in quotes, which in Perl starts with the mode.
_QUOTED_NAME = r"""(?i)["'][<>]?\s*([^"'\s<>]*\w\.(?:txt|inp?|out|dat|ans))["']"""
_QUOTED_ENDING = r"""(?i)["'][^"'\s]*\.(?:txt|inp?|out|dat|ans)["']"""
_OUTPUT_NAME = r"(?i)(?<![a-z])(?:out(?:put)?|ans(?:wer)?|res(?:ult)?)(?![a-z])"
# Code that uses files only where they exist, or only on its author's machine.
_CHECKS_FIRST = (
    r"\bif\s*\(\s*(?:FILE\s*\*\s*\w+\s*=\s*)?(?:std::)?(?:fopen|ifstream)\s*\([^()]*(?:\(\))?\)"
    r"\s*(?:!=\s*\w+\s*)?\)|\b(?:[Ee]xists(?:Sync)?|isfile|is_open|getenv|getProperty)\s*\("
)
_IFDEF = r"(?s)#\s*if(n?)def\s+(\w+)((?:(?!#\s*if).)*?)(?:#\s*else((?:(?!#\s*if).)*?))?#\s*endif"


def for_missing_code(language: Language, log: bytes) -> str:
    """How to supply the header or module that a compiler or a runtime misses; else nothing."""
    family = family_of(language)
    if family.remedy_needs not in " ".join(language.build):
        return ""
    name = _first_match(family.missing_code, log)
    return family.remedy.replace("LANGUAGE", language.name).replace("NAME", name) if name else ""


def for_missing_file(program: Program, given: NamedFiles, run: Execution) -> str:
    """The `files:` that a failed run may have lacked, when it had `given`; else nothing."""
    code = _compiled_part(program)
    names = [name.removeprefix("./") for name in re.findall(_QUOTED_NAME, code)]
    reads = next((name for name in names if not re.search(_OUTPUT_NAME, name)), "")
    writes = next((name for name in names if re.search(_OUTPUT_NAME, name)), "")
    if (missing := _first_match(_NOT_FOUND, run.stderr)) is not None:
        # Mono gives the whole path of a file that the source names alone.
        base = os.path.basename(missing)
        reads = base if f'"{base}"' in code else missing.removeprefix("./") or reads
        # A source that builds its names, as in `task + ".out"`, shows only the input's on stderr.
        if not writes and reads.endswith(".in") and re.search(r"""\.out["']""", code):
            writes = reads.removesuffix(".in") + ".out"
        return _advice(NamedFiles(reads, writes), given)
    if not re.search(_QUOTED_ENDING, code) or re.search(_CHECKS_FIRST, code):
        return ""
    if re.search(_OPENS_QUIETLY, code):
        lacks_input = (
            reads != given.input if reads else not (run.stdout_bytes or writes or any(given))
        )
        if lacks_input:
            return _advice(NamedFiles(reads, writes), given)
    if run.stdout_bytes or run.status or run.stopped or not re.search(_WRITES, code):
        return ""
    if given.output and writes in ("", given.output):
        return f"Nothing was written to {given.output} or to stdout."
    return _advice(NamedFiles("", writes), given)


def _advice(used: NamedFiles, given: NamedFiles) -> str:
    """How to give a program the files that it uses, as far as their names are known."""
    if path := next((name for name in used if re.search(r"[/\\]", name)), ""):
        return (
            f"It opens {path}, but runs in an empty folder. Use stdin and stdout, or plain names "
            "that judge.yaml gives under 'files:'."
        )
    if not any(used):
        return "If it uses files, judge.yaml needs:\nfiles: {input: NAME, output: NAME}"
    wanted = NamedFiles(used.input or given.input, used.output or given.output)
    if wanted == given:
        return ""
    name, role = (used.input, "input") if wanted.input != given.input else (used.output, "output")
    setting = ", ".join(f"{key}: {each}" for key, each in wanted._asdict().items() if each)
    return f"If {name} is its {role}, judge.yaml needs:\nfiles: {{{setting}}}"


def _first_match(patterns: tuple[str, ...], log: bytes) -> str | None:
    """The name that the first matching pattern finds, which may be empty. None if none matches."""
    text = log.decode(errors="replace")
    for pattern in patterns:
        if found := re.search(pattern, text, re.MULTILINE):
            return next(filter(None, found.groups()), "")
    return None


@functools.lru_cache(maxsize=16)  # A solution often fails many times in a row.
def _compiled_part(program: Program) -> str:
    """The entry file, roughly less its comments and what the preprocessor leaves out."""
    language, code = program.language, program.text.decode(errors="replace")
    if "//" in language.comments:
        code = re.sub(r"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)", "", code)
    if "#" in language.comments:
        return re.sub(r"(?m)(?:^|\s)#.*", "", code)
    defined = set(re.findall(r"#\s*define\s+(\w+)", code))
    defined.update(re.findall(r" -D ?(\w+)", " ".join(language.build + language.flags)))

    def branch(block: re.Match[str]) -> str:
        negated, name, first, second = block.groups("")
        return first if (name in defined) != bool(negated) else second

    # Inner blocks go first. Those with any other condition are taken to be left out.
    replaced = 1
    while replaced:
        code, replaced = re.subn(_IFDEF, branch, code)
    return re.sub(r"(?s)#\s*if.*?(?:#\s*endif|\Z)", "", code)
