"""Finds the CUDA programs in the strings of a Python file or a notebook, without running it.

Reads the file from standard input. Writes a JSON list with these fields for each program:

text           What the compiler would get.
origins        [offset, line, column] from where on the text stands at that place of the file. Offsets and columns
               count bytes. Empty if the text is padded so that it stands where the file has it.
flags, instances, nvrtc   What the call that compiles it says.
launches       Each is a Launch of launches.py.
gaps           Each is a Gap of placed_text.py.
tested_macros  Macros in #if conditions that a gap may define.
"""

from __future__ import annotations

import ast
import json
import re
import sys
import warnings
from collections.abc import Iterator, Sequence

from compilers import COMPILERS, Build, builds_of, source_of
from launches import Follower, Launch
from notebooks import Notebook
from placed_text import Char, Gap, Script, Text, known_string
from values import Module, is_sequence

MESSAGES = re.compile(r"print|warn|warning|error|info|debug|fail|skip|add_argument")
MEASURES = re.compile(r"len|hash|md5|sha\d+")
CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(?:el)?if(?:n?def)?\b((?:.*\\\n)*.*)", re.MULTILINE)
# Names with two underscores are the compiler's.
MACRO = re.compile(r"\b(?!defined\b|__)[A-Za-z_]\w*")
Program = dict[str, object]


def padded(text: Text) -> str:
    """The text padded to its file position; empty unless it appears verbatim."""
    line, column = text[0].line, text[0].column
    before = "\n" * (line - 1) + " " * (column - 1)
    for char in text:
        if (char.line, char.column) != (line, column):
            return ""
        line, column = (line + 1, 1) if char.value == "\n" else (line, column + len(char.value.encode()))
    return before + str(text)


def origins(text: Text) -> list[list[int]]:
    origins: list[list[int]] = []
    offset = 0
    for char in text:
        if not origins or (char.line, char.column) != (origins[-1][1], origins[-1][2] + offset - origins[-1][0]):
            origins.append([offset, char.line, char.column])
        offset += len(char.value.encode())
    return origins


def tested_macros(text: Text) -> set[str]:
    return {name for test in CONDITIONAL.findall(text.without_comments()) for name in MACRO.findall(test)}


class Finder:
    """A string that goes to a known compiler is read as it gets there; any other, in its largest context."""

    def __init__(self, source: Script | Notebook) -> None:
        self.source = source
        self.module = module = Module(source, {*COMPILERS, "launch", "nvrtcCompileProgram"})
        self.sources = {call: given for call in module.calls if (given := source_of(module, call))}
        values = {node: module.value(node) for node in module.nodes if not self.is_prose(node)}
        texts = {node: value for node, value in values.items() if isinstance(value, Text)}
        self.kernels = {node: found for node, text in texts.items() if (found := text.kernels())}
        compiled = {given.node for given in self.sources.values()}
        inner = compiled | module.parts_of([*compiled, *self.kernels])
        self.loose = {node: texts[node] for node in self.kernels if node not in inner}
        # Add kernels that no enclosing string kept.
        covered = set[Char]().union(*(given.value.kernels() for given in self.sources.values()))
        covered.update(*(self.kernels[node] for node in self.loose))
        for node in sorted(self.kernels, key=lambda node: -len(texts[node])):
            if not self.kernels[node] <= covered:
                self.loose[node] = texts[node]
                covered |= self.kernels[node]
        self.escapes = list(self.find_escapes())

    def is_prose(self, node: ast.AST) -> bool:
        if not isinstance(node, (ast.Constant, ast.JoinedStr, ast.BinOp)):
            return False
        for above in self.module.ancestors(node):
            if isinstance(above, ast.JoinedStr):
                return True
            if isinstance(above, ast.Call) and self.module.called(above) != "format":
                is_raised = isinstance(self.module.parents[above], ast.Raise)
                return is_raised or bool(MESSAGES.fullmatch(self.module.called(above)))
        return isinstance(self.module.parents[node], ast.Expr)

    def is_at_rest(self, node: ast.AST) -> bool:
        """Whether a text is only named, shown or measured here."""
        module = self.module
        user = node if isinstance(node, ast.AugAssign) else module.parents[node]
        if isinstance(user, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            targets = user.targets if isinstance(user, ast.Assign) else [user.target]
            is_member = isinstance(next(module.scopes(user)), ast.ClassDef)
            attributes = {getattr(other, "attr", "") for other in module.nodes} if is_member else set()
            return all(isinstance(target, ast.Name) and target.id not in attributes for target in targets)
        name = module.called(module.call_taking(node))
        return isinstance(user, (ast.Expr, ast.Compare)) or bool(MESSAGES.fullmatch(name) or MEASURES.fullmatch(name))

    def find_escapes(self) -> Iterator[tuple[set[Char], ast.AST]]:
        """Kernels whose text escapes to unknown code, and where."""
        module = self.module
        yield from ((self.kernels[node], node) for node in self.loose if not self.is_at_rest(node))
        for variable, writers in module.writers.items():
            held = set[Char]().union(*(self.kernels.get(module.given(writer) or writer, ()) for writer in writers))
            if held:
                yield from ((held, use) for use in module.readers[variable] if module.writer_seen(use) is None)

    def escapes_of(self, text: Text, about: str) -> list[Gap]:
        message = "its text goes to code that may change, compile or launch it"
        own = text.kernels()
        return [Gap(about, self.module.start_of(node).line, message) for kernels, node in self.escapes if kernels & own]

    def programs(self) -> list[Program]:
        programs = []
        for call, given in self.sources.items():
            for build in builds_of(self.module, call, given.value):
                launches = Follower(build, call).launches
                build.gaps += self.escapes_of(build.text, "launch")
                programs.append(self.describe(build, launches, tested_macros(build.text)))
        compiled = set[Char]().union(*(given.value.kernels() for given in self.sources.values()))
        programs += (self.describe_loose(node) for node in self.loose if self.kernels[node] - compiled)
        for text, gaps in self.source.cuda_cells if isinstance(self.source, Notebook) else []:
            build = Build(self.module, text)
            build.gaps += gaps
            programs.append(self.describe(build, [], self.named_in_file(tested_macros(text), text)))
        return [program for index, program in enumerate(programs) if program not in programs[:index]]

    def named_in_file(self, macros: set[str], text: Text) -> set[str]:
        """The macros that the file also names outside the text."""
        places = {(char.line, char.column) for char in text}
        lines = (self.source.line(number + 1) for number in range(len(self.source.lines) if macros else 0))
        rest = "".join(char.value for line in lines for char in line if (char.line, char.column) not in places)
        rest += self.source.commands if isinstance(self.source, Notebook) else ""
        return {macro for macro in macros if re.search(rf"(?:\b|-[DU]){macro}\b", rest)}

    def describe_loose(self, node: ast.AST) -> Program:
        build = Build(self.module, self.loose[node])
        build.gaps += self.escapes_of(build.text, "options")
        # Take flags from the other arguments of the same call.
        call = self.module.call_taking(node)
        for _, value in self.module.arguments(call, ()).values() if call else ():
            flags = [known_string(item) or "" for item in value] if is_sequence(value) else []
            build.flags += (flag for flag in flags if re.match(r"-[DUI]\S|--?std=", flag))
        macros = tested_macros(build.text)
        return self.describe(build, [], self.named_in_file(macros, build.text) if build.text.is_known() else macros)

    def describe(self, build: Build, launches: Sequence[Launch], macros: set[str]) -> Program:
        text, is_notebook = build.text, isinstance(self.source, Notebook)
        gaps = {*build.gaps, *(self.source.gaps if isinstance(self.source, Notebook) else [])}
        gaps.update(
            Gap("text", char.line, f"it depends on '{char.unknown}', which is known only at run time")
            for char in text
            if char.unknown
        )
        # A prologue or an epilogue that is unknown need not spoil the kernels between.
        known = [index for index, char in enumerate(text) if not char.unknown]
        text = Text(text[known[0] : known[-1] + 1])
        in_place = "" if is_notebook else padded(text)
        return {
            "text": in_place or str(text),
            "origins": [] if in_place else origins(text),
            "flags": build.flags,
            "instances": build.instances,
            "nvrtc": build.nvrtc,
            "launches": [launch._asdict() for launch in dict.fromkeys(launches)],
            "gaps": [gap._asdict() for gap in sorted(gaps)],
            "tested_macros": sorted(macros),
        }


def main(extension: str) -> None:
    warnings.simplefilter("ignore")
    data = sys.stdin.buffer.read()
    try:
        finder = Finder(Notebook(data) if extension == ".ipynb" else Script(data))
    except (SyntaxError, ValueError) as error:
        sys.exit(str(error).replace("<unknown>, ", ""))
    json.dump(finder.programs(), sys.stdout)
