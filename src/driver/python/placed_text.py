"""Text with a file position for each character."""

from __future__ import annotations

import io
import re
import tokenize
from typing import NamedTuple

KERNEL = re.compile(r"__global__\b[^;]*?\([^;]*?\)[^;]*?\{")
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


class Gap(NamedTuple):
    """Something that was not understood. It goes into the ledger."""

    about: str  # "text", "options" or "launch"
    line: int
    message: str
    kernel: str = ""  # Empty for all.


class Char(NamedTuple):
    value: str
    line: int
    column: int
    unknown: str = ""  # The Python expression that this replaces.


class Text(list[Char]):
    def __str__(self) -> str:
        return "".join(char.value for char in self)

    def is_known(self) -> bool:
        return not any(char.unknown for char in self)

    def without_comments(self) -> str:
        return COMMENT.sub(lambda comment: " " * len(comment[0]), str(self))

    def kernels(self) -> set[Char]:
        """Where each definition of a kernel starts."""
        return {self[match.start()] for match in KERNEL.finditer(self.without_comments())}

    def replaced(self, parts: list[tuple[int, int, Text]]) -> Text:
        result, copied = Text(), 0
        for start, end, part in parts:
            result += self[copied:start] + part
            copied = end
        return Text(result + self[copied:])


def spelled(value: object, at: Char, name: str, spec: str = "") -> Text:
    """A value as it is put into a string. An unknown one becomes a name that does not compile."""
    if isinstance(value, Text) and not spec:
        return value
    if isinstance(value, (int, float)) or (isinstance(value, Text) and value.is_known()):
        try:
            shown = format(str(value) if isinstance(value, Text) else value, spec)
            return Text(Char(c, at.line, at.column) for c in shown)
        except ValueError:
            pass
    return Text(Char(c, at.line, at.column, name) for c in "value_of_" + re.sub(r"\W+", "_", name))


def known_string(value: object) -> str | None:
    return str(value) if isinstance(value, Text) and value.is_known() else None


class Script:
    """The Python code of a file."""

    def __init__(self, data: bytes) -> None:
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        self.lines = io.StringIO(data.decode(encoding), newline=None).readlines()
        self.encoding, self.has_mark = encoding.removesuffix("-sig"), encoding.endswith("-sig")

    def code(self) -> str:
        return "".join(self.lines)

    def line(self, number: int) -> Text:
        text, column = Text(), 4 if number == 1 and self.has_mark else 1
        for value in self.lines[number - 1]:
            text.append(Char(value, number, column))
            column += len(value.encode(self.encoding))
        return text
