"""The build backend of pyproject.toml. It needs nothing but Python, so pip downloads nothing for it."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from wheel_file import write_wheel

ROOT = Path(__file__).resolve().parents[1]


def is_setting_up_a_hook() -> bool:
    """pre-commit runs `pip install . WHEEL`, in an environment that it makes inside its clone of this repository."""
    environment = Path(sys.prefix).resolve()
    return environment.parent == ROOT and environment.name.startswith("py_env-")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    folder = Path(wheel_directory)
    if is_setting_up_a_hook():
        summary = "Summary: An empty package, with which pre-commit sets up the hook smemlint-wheel\n"
        return write_wheel(folder, "smemlint_hook", "0", "any", [], summary).name
    # With this variable pip hides the installed packages from a build, and conda may be one of them.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command: list[str | Path] = [sys.executable, ROOT / "tools/package", "--local", "--output", folder]
    if subprocess.run(command, env=environment, check=False).returncode != 0:
        sys.exit("smemlint could not be built. Each release has a wheel, which needs no build")
    return max(folder.glob("smemlint-*.whl"), key=os.path.getmtime).name
