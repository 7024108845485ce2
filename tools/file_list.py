"""Lists of source files, as the tools take them.

A list has one file on a line, then its compiler flags if any, quoted as in a shell. Paths start at the list's folder.
"""

import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Unit:
    path: Path
    flags: tuple[str, ...]
    folder: Path


def read_units(name: str) -> list[Unit]:
    """The files of a list, or the one source file of that name."""
    path = Path(name)
    if path.suffix in (".cu", ".cuh"):
        return [Unit(path, (), Path.cwd())]
    lines = [shlex.split(line) for line in path.read_text().splitlines() if line.strip()]
    return [Unit(Path(words[0]), tuple(words[1:]), path.parent) for words in lines]
