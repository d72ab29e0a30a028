"""Whether Python source is closed, judged from its syntax."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator, Mapping

from cpjudge.execution.dependencies.local_files import python_imports
from cpjudge.execution.dependencies.set_order import Parents, parents_in, parsed
from cpjudge.execution.forking import may_depend_on_hash_seed
from cpjudge.model import Program

# Built-in names and attributes that reach out, show an address, or find a name at run time.
_DOUBTFUL = re.compile(
    r"eval|exec|compile|globals|locals|vars|getattr|breakpoint|help|id|repr|SystemRandom"
    r"|\.(home|expanduser|stat|raw|SystemRandom|[fg]i?_(globals|builtins|frame)|tb_frame)"
    r"|\.?__(import|builtins|globals|subclasses|loader|spec|self|dict|getattribute|repr|str)__"
)
# Only some of what these hold is allowed, so each use must spell out what it takes.
_PARTLY_ALLOWED = {"sys", "os", "io", "os.path", "random"}
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)


def is_closed_python(
    program: Program, texts: Mapping[str, bytes], allowed: re.Pattern[str], is_own: bool
) -> bool:
    """Whether each file uses only allowed modules and built-ins, and seeds any random numbers.

    `allowed` matches the full names that it may import or use, such as `sys.stdin.read`.
    """
    # The problem's own programs always get the same hash seed.
    if not is_own and may_depend_on_hash_seed(program):
        return False
    files = [name for name in texts if name == program.entry or name.endswith(".py")]
    home = os.path.dirname(program.entry) or os.curdir
    # The names by which the program's own modules and packages are imported.
    local = {os.path.relpath(name, home).split("/")[0].removesuffix(".py") for name in files}
    local -= sys.stdlib_module_names
    for file in files:
        if (tree := parsed(texts[file])) is None:
            return False
        parents, imports = parents_in(tree), list(_imports(tree))
        uses = _uses_of_imports(imports, parents)
        if uses is None or any(_is_doubtful(node, parents[node], is_own) for node in parents):
            return False
        names = {*(name for _, name in imports), *uses.values()}
        are_allowed = all(_is_allowed(name, allowed, local) for name in names)
        if not (are_allowed and _is_seeded(uses, parents)):
            return False
        # If an import is spelt so oddly that the scan missed it, its file is not among `texts`.
        statements = [node for node in parents if isinstance(node, ast.Import | ast.ImportFrom)]
        if not _scanned("\n".join(map(ast.unparse, statements)).encode()) <= _scanned(texts[file]):
            return False
    return True


def _imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the full name of what it is bound to.

    A module that is imported but gets no name, as `a` in `import a.b as c`, comes with "".
    """
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield alias.asname or "", alias.name
                yield ("" if alias.asname else top), top
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            yield from ((each.asname or each.name, start + each.name) for each in node.names)


def _uses_of_imports(
    imports: list[tuple[str, str]], parents: Parents
) -> dict[ast.expr, str] | None:
    """Each whole expression such as `sys.stdin.read`, with its full name; None if in doubt."""
    uses: dict[ast.expr, str] = {}
    for node in parents:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            for name in [name for bound, name in imports if bound == node.id]:
                use: ast.expr = node
                while isinstance(parent := parents[use], ast.Attribute):
                    use, name = parent, f"{name}.{parent.attr}"
                # A bare `sys` could be used for anything, and a name bound twice is ambiguous.
                if name in _PARTLY_ALLOWED or uses.setdefault(use, name) != name:
                    return None
    return uses


def _is_allowed(name: str, allowed: re.Pattern[str], local_modules: set[str]) -> bool:
    """Whether a closed program may use this full name, such as `sys.stdin.read`."""
    module, *members = name.split(".")
    # A relative or local module is judged itself, but a use like `helper.sys` would escape that.
    if not module or module in local_modules:
        return {*_PARTLY_ALLOWED, "*"}.isdisjoint(members)
    # One module gives access to the others that it imports, as in `json.codecs`.
    first = members[0] if members else ""
    # `random.random` and `collections.abc` only share their names with modules.
    is_other_module = first in sys.stdlib_module_names and first not in (module, "abc")
    is_private = any(member.startswith("_") for member in members)
    return not (is_other_module or is_private) and bool(allowed.fullmatch(name))


def _scanned(source: bytes) -> set[tuple[str, str]]:
    """The imports that the quick scan for a program's files sees, one name at a time."""
    pairs = python_imports(source)
    return {(module, name) for module, names in pairs for name in ["", *re.findall(r"\w+", names)]}


def _is_doubtful(node: ast.AST, parent: ast.AST, is_own: bool) -> bool:
    """Whether the node is a built-in name or an attribute that a closed program must not use."""
    if isinstance(node, ast.Attribute):
        return bool(_DOUBTFUL.fullmatch(f".{node.attr}"))
    if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
        return False
    if node.id == "open" and not is_own:  # A solution may open only stdin and stdout.
        arguments = parent.args if isinstance(parent, ast.Call) and parent.func is node else None
        return not (arguments and ast.unparse(arguments[0]) in ("0", "1"))
    if node.id in ("object", "hash"):  # An object is printed and hashed by its address.
        return not isinstance(parent, ast.ClassDef)  # `class A(object)` is harmless.
    return bool(_DOUBTFUL.fullmatch(node.id))


def _is_seeded(uses: Mapping[ast.expr, str], parents: Parents) -> bool:
    """Whether each `Random` is given a seed, and the module gets one before its first draw."""
    seeds, draws = [], []
    for use, name in uses.items():
        call = parents[use]
        if name in ("random.seed", "random.Random"):
            arguments = call.args if isinstance(call, ast.Call) else []
            if not arguments or _may_be_none(arguments[0], parents):
                return False
            if name == "random.seed" and all(map(_always_runs, _ancestors(parents[call], parents))):
                seeds.append(use)
        elif name.startswith("random."):
            draws.append(use)

    def scope(use: ast.expr) -> ast.AST | None:
        """The innermost function or class around the use; None at the top level."""
        return next((node for node in _ancestors(use, parents) if isinstance(node, _SCOPES)), None)

    # Some seed must precede the draws in its own scope and at the top level. Draws in any other
    # function are taken to come later.
    return not draws or any(
        all(draw.lineno > seed.lineno for draw in draws if scope(draw) in (None, scope(seed)))
        for seed in seeds
    )


def _may_be_none(seed: ast.expr, parents: Parents) -> bool:
    """Whether a seed may be None, which makes Python take one from the system."""
    if isinstance(seed, ast.Name):
        # Any assignment or list of parameters that holds both the name and None counts.
        settings = (node for node in parents if isinstance(node, ast.Assign | ast.arguments))
        words = (set(re.findall(r"\w+", ast.unparse(node))) for node in settings)
        return any({seed.id, "None"} <= each for each in words)
    # An attribute, such as `args.seed`, cannot be traced to its value.
    return isinstance(seed, ast.Attribute) or "None" in ast.unparse(seed)


def _ancestors(node: ast.AST, parents: Parents) -> Iterator[ast.AST]:
    while node in parents:
        node = parents[node]
        yield node


def _always_runs(block: ast.AST) -> bool:
    """Whether a statement directly in this block is taken to run, unlike one in a loop, say."""
    is_main = isinstance(block, ast.If) and "__name__" in ast.unparse(block.test)
    return is_main or isinstance(block, ast.Module | ast.FunctionDef)
