"""A static analyzer for CUDA shared memory."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

__all__ = ["Error", "check"]

_PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bundle", "bin", "smemlint")


class Error(Exception):
    """The source could not be checked. `report` holds the JSON report, if there is one."""

    def __init__(self, message: str, report: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.report = report


def _environment() -> dict[str, str]:
    """Tells the program which Python reads .py files, and where NVIDIA's wheels may be."""
    wheels = [os.path.abspath(os.path.join(folder, "nvidia")) for folder in sys.path]
    own = {"SMEMLINT_PYTHON": sys.executable, "SMEMLINT_NVIDIA_WHEELS": ":".join(filter(os.path.isdir, wheels))}
    return {**own, **os.environ}


def _words(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def check(
    source: str | bytes,
    *,
    filename: str | os.PathLike[str] = "<string>",
    flags: str | Sequence[str] = (),
    arch: str | None = None,
    block_dim: int | Sequence[int] | None = None,
    options: str | Sequence[str] = (),
) -> dict[str, Any]:
    """Checks CUDA source text, and returns the JSON report.

    The text is read as if it lay at `filename`, which decides where its includes and its .smemlint.yaml are found.
    `flags` are nvcc's or Clang's, and `options` smemlint's own. Raises Error if the text could not be checked, so that
    an empty list of findings never stands for a failure.
    """
    command = [_PROGRAM, *_words(options), "--format=json", f"--stdin-filename={os.fspath(filename)}"]
    if arch is not None:
        command.append(f"--arch={arch}")
    if block_dim is not None:
        command.append("--block-dim=" + ",".join(map(str, [block_dim] if isinstance(block_dim, int) else block_dim)))
    text = source.encode() if isinstance(source, str) else source
    done = subprocess.run(
        [*command, "--", *_words(flags)], input=text, capture_output=True, env=_environment(), check=False
    )
    report: dict[str, Any] | None = json.loads(done.stdout) if done.stdout else None
    if report is None or done.returncode not in (0, 1):
        raise Error(done.stderr.decode(errors="replace").strip(), report)
    return report
