"""Our own checks as programs that stand alone, so that a package decides just as the judge does.

Each is a module of `shipped/` with copies of the modules that it imports. They lie in one folder,
since DOMjudge flattens a validator, so `cpjudge.a.b` becomes `cpjudge_a_b`.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cpjudge.execution.languages import built_in_languages
from cpjudge.input_spec import Spec
from cpjudge.model import Comparison, Program, Referee

MAIN = "main.py"
_HOME = Path(__file__).parents[2]
_SHIPPED = "cpjudge.export.shipped"


def spec_validator(specs: Mapping[str, Spec]) -> Program:
    """An input validator whose one argument names the spec to check by; by default the first."""
    classes: set[type] = set()
    entries = ""
    for name, spec in specs.items():
        # The package is to hold neither this machine's paths nor the text that was parsed.
        bare = spec._replace(path=Path(spec.path.name), source="")
        entries += f"    {name!r}: {_source(bare, classes)},\n"
    imports = sorted(f"from {each.__module__} import {each.__name__}\n" for each in classes)
    text = '"""The input spec, as cpjudge parsed it."""\n\nfrom pathlib import Path\n'
    text += f"{''.join(imports)}\nSPECS = {{\n{entries}}}\n"
    return _program("input_spec", "check_input", specs_module=text)


def comparison_checker(comparison: Comparison) -> Referee:
    """A checker that compares as the judge does."""
    words: list[str] = [comparison.mode]
    if comparison.ignore_case:
        words.append("ignore_case")
    for name in ("absolute_tolerance", "relative_tolerance"):
        if (value := getattr(comparison, name)) is not None:
            words.append(f"{name}={value!r}")
    return Referee(_program("compare", "compare_output"), "kattis", tuple(words))


def is_ours(program: Program) -> bool:
    """Whether this module made the program, which then needs the Python that the judge needs."""
    has_our_modules = any(name.startswith("cpjudge_") for name, _ in program.files)
    return has_our_modules and program.language.name == "python"


def shipped_files(main: str, file: str, specs_module: str = "") -> dict[str, bytes]:
    """The module `main` of `shipped/` under the name `file`, with all that it imports.

    `specs_module` is the text that takes the place of `shipped/specs.py`.
    """
    files: dict[str, bytes] = {}
    waiting = [(file, f"{_SHIPPED}.{main}")]
    for name, module in waiting:  # The list grows as we go.
        if name not in files:
            is_specs = module == f"{_SHIPPED}.specs"
            source = specs_module if is_specs else _path_of(module).read_text("utf-8")
            text, needed = _flattened(source)
            files[name] = text.encode()
            waiting += [(f"{_flat(each)}.py", each) for each in needed]
    return files


@functools.cache
def _program(name: str, main: str, specs_module: str = "") -> Program:
    python = next(language for language in built_in_languages() if language.name == "python")
    files = shipped_files(main, MAIN, specs_module)
    return Program(name, python, tuple(sorted(files.items())), (MAIN,))


def _flattened(text: str) -> tuple[str, list[str]]:
    """The text with its imports renamed, and the modules of ours that it needs to run."""
    lines, needed = text.split("\n"), []
    for node in _imports_in(ast.parse(text)):
        module, at = node.module or "", node.lineno - 1
        if not module.startswith("cpjudge"):
            continue
        if _path_of(module).with_suffix("").is_dir():  # As in `from package import module`.
            (alias,) = node.names
            module += f".{alias.name}"
            lines[at] = f"{' ' * node.col_offset}import {_flat(module)} as {alias.name}"
        else:
            lines[at] = lines[at].replace(module, _flat(module), 1)
        needed.append(module)
    return "\n".join(lines), needed


def _imports_in(node: ast.AST) -> Iterator[ast.ImportFrom]:
    """The `from` imports at any depth, but for those that only a type checker reads."""
    if isinstance(node, ast.ImportFrom):
        yield node
    if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
        return
    for child in ast.iter_child_nodes(node):
        yield from _imports_in(child)


def _flat(module: str) -> str:
    return module.replace(".", "_")


def _path_of(module: str) -> Path:
    return _HOME / f"{module.replace('.', '/')}.py"


def _source(value: Any, classes: set[type]) -> str:
    """Python that makes `value` again. `classes` gains those that it must import."""
    if isinstance(value, Path):
        return f"Path({str(value)!r})"
    if isinstance(value, float):
        return f"float('{value}')"  # It may be infinite.
    if (kind := type(value)).__module__ != "builtins":
        classes.add(kind)
    if not isinstance(value, tuple | list | frozenset):
        return repr(value)
    items = sorted(value) if isinstance(value, frozenset) else value
    parts = ", ".join(_source(item, classes) for item in items)
    is_named_tuple = hasattr(value, "_fields")
    return f"{kind.__name__}({parts})" if is_named_tuple else f"{kind.__name__}([{parts}])"
