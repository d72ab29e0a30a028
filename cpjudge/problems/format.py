"""The interface that every layout of a problem has."""

from cpjudge.model import Format

__all__ = ["Format"]
