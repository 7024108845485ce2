"""Reads a Jupyter notebook as one script, whose cells run from top to bottom."""

from __future__ import annotations

import ast
import bisect
import itertools
import json
import keyword
import re
from typing import Any

from placed_text import Char, Gap, Text

STRING = re.compile(rb'"((?:[^"\\]|\\.)*)"(\s*:)?')
CHARACTER = re.compile(rb"\\u[dD][89abAB]..\\u....|\\u....|\\.|[\xc0-\xff][\x80-\xbf]*|.", re.DOTALL)
# A line of IPython's own: `%magic`, `!command`, `name = !command` or `name?`.
MAGIC = re.compile(r"(\s*)(?:([\w, ]+=\s*)?[%!?].*|[\w.]+\?\??\s*)")
TIMER = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time(?:it)? +(?=\w)")
CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)\n")
PYTHON_MAGICS = {"time", "timeit", "capture", "prun", "python", "python3"}
# Cell magics that cannot reach the notebook's variables.
FOREIGN_MAGICS = {"bash", "sh", "shell", "script", "writefile", "file", "html", "markdown", "latex", "cu", "cuda"}


def parse_with_places(data: bytes) -> tuple[Any, list[re.Match[bytes]]]:
    """The JSON value, with each non-key string replaced by its index in the matches."""
    strings: list[re.Match[bytes]] = []

    def numbered(match: re.Match[bytes]) -> bytes:
        if match[2]:
            return match[0]
        strings.append(match)
        return b'"%d"' % (len(strings) - 1)

    json.loads(data)  # Raises errors at the original positions.
    return json.loads(STRING.sub(numbered, data)), strings


def split_lines(text: Text) -> list[Text]:
    ends = [match.end() for match in re.finditer("\n", str(text))]
    return [Text(text[start:end]) for start, end in zip([0, *ends], ends)]


def stand_in(magic: re.Match[str]) -> str:
    """Python for a line of IPython. A `%magic` may do anything with what it names."""
    command = magic[0][magic.end(2 if magic[2] else 1) :]
    return f"{magic[1]}{magic[2] or ''}{use_of_names(command if command.startswith('%') else '')}"


def use_of_names(magic: str) -> str:
    """A statement that hands all that a magic names to unknown code."""
    names = re.findall(r"\b[A-Za-z_]\w*", magic)[1:]
    return f"get_ipython({', '.join(itertools.filterfalse(keyword.iskeyword, names))})\n"


class Notebook:
    def __init__(self, data: bytes) -> None:
        self.line_starts = [0, *(match.end() for match in re.finditer(b"\n", data))]
        self.lines: list[Text] = []
        self.cuda_cells: list[tuple[Text, list[Gap]]] = []
        self.gaps: list[Gap] = []
        self.commands = ""  # The magics and the shell's lines.
        document, self.strings = parse_with_places(data)
        try:
            sources = [cell["source"] for cell in document["cells"] if str(self.text(cell["cell_type"])) == "code"]
            cells = [self.text(*source) if isinstance(source, list) else self.text(source) for source in sources]
        except (KeyError, TypeError, IndexError):
            raise ValueError("it is no notebook of format 4") from None
        for cell in filter(None, cells):
            self.add(Text([*(char for char in cell if char.value != "\r"), cell[-1]._replace(value="\n")]))

    def code(self) -> str:
        return "".join(map(str, self.lines))

    def line(self, number: int) -> Text:
        return self.lines[number - 1]

    def text(self, *numbers: str) -> Text:
        text = Text()
        for string in (self.strings[int(number)] for number in numbers):
            line = bisect.bisect_right(self.line_starts, string.start())
            column = string.start(1) - self.line_starts[line - 1] + 1
            for match in CHARACTER.finditer(string[1]):
                value = json.loads(b'"%s"' % match[0]) if match[0].startswith(b"\\") else match[0].decode()
                text.append(Char(value, line, column + match.start()))
        return text

    def add(self, cell: Text) -> None:
        magic = CELL_MAGIC.match(str(cell))
        if not magic:
            return self.add_python(cell)
        self.commands += magic[0]
        body = Text(cell[magic.end() :])
        is_python = magic[1] in PYTHON_MAGICS or magic[2].rstrip().endswith(".py")
        if magic[1] not in FOREIGN_MAGICS:
            unread = magic[0] if is_python or body.kernels() else str(cell)
            self.lines.append(Text(cell[0]._replace(value=c) for c in use_of_names(unread)))
        if is_python:
            return self.add_python(body)
        if body.kernels():
            is_plain = magic[1] in ("cu", "cuda") and not magic[2].strip()
            gap = Gap("options", cell[0].line, f"the options that this %%{magic[1]} cell is compiled with are not read")
            self.cuda_cells.append((body, [] if is_plain else [gap]))

    def add_python(self, cell: Text) -> None:
        """Only the parser can tell a magic from a line in a string, so each is replaced once it complains."""
        lines = split_lines(cell)
        while True:
            try:
                ast.parse("".join(map(str, lines)))
                return self.lines.extend(lines)
            except SyntaxError as error:
                index = min(error.lineno or 1, len(lines)) - 1
                at, magic = lines[index][0], MAGIC.fullmatch(str(lines[index])[:-1])
                if timer := TIMER.match(str(lines[index])):
                    lines[index] = Text(lines[index][: timer.end(1)] + lines[index][timer.end() :])
                elif magic:
                    self.commands += str(lines[index])
                    lines[index] = Text(at._replace(value=c) for c in stand_in(magic))
                elif cell.kernels():
                    raise ValueError(f"{error.msg} (line {at.line})") from None
                else:
                    return self.gaps.append(Gap("launch", at.line, "this cell cannot be read as Python"))
