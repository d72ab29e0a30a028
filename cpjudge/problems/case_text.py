"""A case's input or output in a YAML file: reading it as it was typed, and writing it so.

Where YAML would change the text unseen, that is an error.
"""

from __future__ import annotations

import base64
import re

from yaml import ScalarNode, SequenceNode

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.problems.yaml_file import BINARY_TAG, QUOTE_IT, UNWRITABLE, Field
from cpjudge.text import is_clean, with_plain_spaces

MAX_YAML_CASE_BYTES = 4096

# `Case #1: 5` and `. # .` are data. `22 # the larger half` is a comment.
_DATA_AFTER_HASH = r"#\d|[\W_]*$"


def typed_text(field: Field) -> Blob:
    """The text with a final newline, unless it is empty or `!!binary`."""
    node = field.node
    if not isinstance(node, ScalarNode):
        raise field.error(_not_text_message(field))
    if node.tag == BINARY_TAG:
        try:
            return Blob(base64.b64decode("".join(node.value.split()), validate=True))
        except ValueError:
            raise field.error(f"'{field.name}' is marked !!binary, but is not base64.") from None
    if node.style is None:  # Otherwise the style is the quote, `|` or `>` that opens the text.
        text = _unquoted(field)
    else:
        text = node.value
        if node.style in "|>":
            _refuse_lost_lines(field, node.end_mark.line)
        if node.style != "|" and _joins_lines(field, node):
            raise _joining_error(field, "put the lines below it, with no quotes")
    try:
        data = Blob((text.removesuffix("\n") + "\n" if text else "").encode())
    except UnicodeEncodeError:
        raise field.error(f"'{field.name}' has an escape that is not a character.") from None
    # In double quotes, an escape may ask for a space that is not plain.
    return data if node.style == '"' else with_plain_spaces(data, only_if_ascii=True)


def reads_back(blob: Blob) -> bool:
    """Whether a case file with these bytes gives them unchanged."""
    return is_clean(blob) and with_plain_spaces(blob, only_if_ascii=True) == blob


def fits_yaml(blob: Blob) -> bool:
    """Whether it is short text that `block` can write."""
    if blob.size > MAX_YAML_CASE_BYTES or not reads_back(blob):
        return False
    try:
        return not re.search(UNWRITABLE, blob.read().decode())
    except UnicodeDecodeError:
        return False


def block(blob: Blob) -> str:
    """A YAML value that `typed_text` reads back as the same bytes."""
    text = blob.read().decode()
    if not text:
        return '""\n'
    # YAML takes the indent from the first line unless it is given, and drops blank lines at the
    # end unless there is a `+`. The lines stand 2 deeper than a key that is itself indented by 2.
    indent = "2" if text[0] in " \t\n" else ""
    keep = "+" if text.endswith("\n\n") or text == "\n" else ""
    lines = (f"    {line}" if line else "" for line in text.split("\n"))
    return f"|{indent}{keep}\n" + "\n".join(lines)


def first_line(field: Field) -> int:
    """The number of the line on which the text begins."""
    is_below = isinstance(field.node, ScalarNode) and field.node.style in ("|", ">")
    # YAML counts lines from 0, and a block's text begins on the line after its `|` or `>`.
    return field.node.start_mark.line + (2 if is_below else 1)


def _unquoted(field: Field) -> str:
    """Text with neither quotes nor `|`. It keeps its line breaks if it starts below its key."""
    node, lines = field.node, field.lines
    first, last = node.start_mark.line, node.end_mark.line
    if not node.value:
        raise field.error(
            f"'{field.name}' has no text; YAML reads what follows a '#' as a comment. {QUOTE_IT} "
            'Write "" for text that is empty.'
        )
    rest = lines[last][node.end_mark.column :].strip()  # What follows the text on its last line.
    if rest.startswith("#"):
        if first < last or re.match(_DATA_AFTER_HASH, rest):
            raise field.error(
                f"YAML would drop '{rest[:20]}' from '{field.name}' as a comment. {QUOTE_IT}"
            )
    elif not rest:
        _refuse_lost_lines(field, last + 1)
    # A first row that starts with `#` would be lost too, between the key and the text.
    if first > field.key.start_mark.line:
        _refuse_lost_lines(field, field.key.start_mark.line + 1)
    if first == last:
        return str(node.value)
    # Beside its key, this may as well be one long line that a YAML writer has wrapped.
    typed = lines[first : last + 1]
    margin = node.start_mark.column
    if rest or any(line[:margin].strip() for line in typed):
        raise _joining_error(field, "put all of the lines below it")
    return "\n".join(line[margin:] for line in typed)


def _refuse_lost_lines(field: Field, index: int) -> None:
    """Raise if the line at this index is a row of a grid, which YAML takes for a comment."""
    line = field.lines[index] if index < len(field.lines) else ""
    text = line.lstrip()
    indented = len(line) - len(text) > field.key.start_mark.column
    # A real comment has a space after its `#`, and then some word.
    if indented and text.startswith("#") and not re.match(r"#+ .*\w", text):
        raise field.error(
            f"YAML would drop line {index + 1} from '{field.name}' as a comment. Write "
            f"'{field.name}: |' above the text, or '|2' if its first line starts with spaces."
        )


def _joins_lines(field: Field, node: ScalarNode) -> bool:
    """Whether YAML has made one line of several, in text with quotes or with `>`."""
    first, last = node.start_mark.line, node.end_mark.line
    if node.style == ">":
        typed = [line for line in field.lines[first + 1 : last] if line.strip()]
        read = [line for line in node.value.split("\n") if line.strip()]
        return len(typed) > len(read)
    # YAML writers wrap quoted text too, but they spell out each line break that they mean.
    return first < last and "\n" not in node.value


def _joining_error(field: Field, remedy: str) -> ProblemError:
    fault = f"YAML would join the lines of '{field.name}' with spaces."
    return field.error(f"{fault} Write '{field.name}: |' and {remedy}.")


def _not_text_message(field: Field) -> str:
    if not isinstance(field.node, SequenceNode):
        return f"YAML reads '{field.name}' as keys and values, not as text. {QUOTE_IT}"
    words = [node.value for node in field.node.value[:8] if isinstance(node, ScalarNode)]
    example = " ".join(words)[:60] or "1 2 3"
    return (
        f"'{field.name}' is the text that the program reads or prints, not a list. Write it as\n"
        f"    {field.name}: |\n      {example}\nor in quotes, if the brackets are part of it."
    )
