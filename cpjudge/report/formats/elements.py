"""Building HTML, SVG and XML as trees, so that text always stays text."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from cpjudge.report.text import safe


def element(tag: str, /, *children: str | Element, **attributes: object) -> Element:
    """An element with these children and attributes, whose text is made safe.

    `class_` and `aria_label` stand for `class` and `aria-label`. A value of None is left out.
    """
    node = Element(tag)
    for name, value in attributes.items():
        if value is not None:
            node.set(name.rstrip("_").replace("_", "-"), safe(str(value)))
    for child in children:
        if isinstance(child, Element):
            node.append(child)
        elif len(node):
            # ElementTree keeps the text that follows a child element as that child's tail.
            node[-1].tail = (node[-1].tail or "") + safe(child, keep_newlines=True)
        else:
            node.text = (node.text or "") + safe(child, keep_newlines=True)
    return node
