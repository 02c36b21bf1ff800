"""What a cell's text says about it. Patterns, not a parser: unfinished code must be read too."""

import re

_DEFINITION = re.compile(r"^(?:async def|def|class) +(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^(\w[\w, ]*)(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_IMPORT = re.compile(r"^(?:from \S+ )?import (.+)", re.MULTILINE)
_WORD = re.compile(r"\w+")


def tidy(source: str) -> str:
    """The text without the differences that editors make in line endings and trailing space."""
    return "\n".join(line.rstrip() for line in source.strip().splitlines())


def words(source: str) -> set[str]:
    return set(_WORD.findall(source))


def declared_names(source: str) -> set[str]:
    """The functions and classes that the code defines at its top level."""
    return set(_DEFINITION.findall(source))


def defined_names(source: str) -> set[str]:
    """The functions, classes and variables that the code defines at its top level."""
    return declared_names(source) | words(" ".join(_ASSIGNMENT.findall(source)))


def imported_names(source: str) -> set[str]:
    return words(" ".join(_IMPORT.findall(source))) - {"as"}


def listed(names: list[str], most: int = 4) -> str:
    """Names for a one-line note."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
