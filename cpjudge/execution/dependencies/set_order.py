"""Whether Python source can tell one hash seed from another, judged from its syntax.

The seed decides the order of a set of strings. Most sets are only filled, searched, counted or
sorted, and then it cannot show. Any other use counts as showing it.
"""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable

Parents = dict[ast.AST, ast.AST]

_SHOWS_HASHES = {"hash", "__hash__", "eval", "literal_eval"}
_IGNORES_ORDER = {"len", "sorted", "min", "max", "sum", "any", "all", "bool", "isinstance"}
_METHODS_IGNORING_ORDER = {"add", "remove", "discard", "clear", "update", "difference_update"}
_METHODS_IGNORING_ORDER |= {"intersection_update", "issubset", "issuperset", "isdisjoint"}
_METHODS_GIVING_SETS = {"union", "intersection", "difference", "symmetric_difference", "copy"}


def parsed(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parents_in(tree: ast.Module) -> Parents:
    """The parent of every node but the root."""
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def may_show_hashes(sources: Iterable[bytes]) -> bool:
    """Whether the sources use a hash, or a set in a way that may show its order."""
    parents: Parents = {}
    for source in sources:
        if (tree := parsed(source)) is None:
            return True
        parents |= parents_in(tree)
    uses: dict[str, list[ast.AST]] = {}  # By name, whatever its scope or owner.
    for node in parents:
        if isinstance(node, ast.alias) and node.asname:
            uses.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            uses.setdefault(_name(node), []).append(node)
    if _SHOWS_HASHES & uses.keys():
        return True
    # Each of these is a set, or gives one when it is called.
    sets: list[ast.AST] = [node for node in parents if isinstance(node, ast.Set | ast.SetComp)]
    sets += [*uses.pop("set", ()), *uses.pop("frozenset", ())]
    for method in [*uses.get("keys", ()), *uses.get("items", ())]:
        view = parents[method]  # As in `a.keys() & b`, a dictionary's view can give a set.
        if isinstance(parents[view], ast.BinOp | ast.AugAssign | ast.Assign):
            sets.append(view)
    # Follow each set to where it is used. A name is popped from `uses`, so it is followed once.
    while sets:
        node = sets.pop()
        if (further := _further_sets(node, parents[node], uses)) is None:
            return True
        sets += further
    return False


def _further_sets(
    node: ast.AST, parent: ast.AST, uses: dict[str, list[ast.AST]]
) -> list[ast.AST] | None:
    """The expressions that this use of a set makes sets too; None if it may show the order."""
    match parent:
        case ast.Compare() | ast.UnaryOp() | ast.If() | ast.While() | ast.Expr():
            return []
        case ast.Call(func=function) if function is node:
            return [parent]
        case ast.Call(func=ast.Name(id=name), keywords=keywords) if name in _IGNORES_ORDER:
            # With `key=`, items that tie stay in the set's order.
            return None if any(keyword.arg != "reverse" for keyword in keywords) else []
        case ast.Attribute(attr=name) if name in _METHODS_IGNORING_ORDER:
            return []
        case ast.Attribute(attr=name) if name in _METHODS_GIVING_SETS:
            return [parent]
        case ast.BinOp(op=ast.BitOr() | ast.BitAnd() | ast.BitXor() | ast.Sub()):
            return [parent]
        case ast.Subscript(value=value) if value is node:  # An annotation, such as `set[int]`.
            return []
        # Each use of the name that is given the set is a set too.
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return uses.pop(name, []) if (name := _name(target)) else None
        case ast.AugAssign(target=target, op=ast.BitOr() | ast.BitAnd() | ast.BitXor() | ast.Sub()):
            return uses.pop(name, []) if (name := _name(target)) else None
    return None


def _name(node: ast.AST) -> str:
    """The name of a variable or an attribute; empty for any other node."""
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
