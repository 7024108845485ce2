"""Writes wheels with nothing but Python."""

from __future__ import annotations

import base64
import hashlib
import zipfile
from collections.abc import Iterable
from pathlib import Path

Member = tuple[str, bytes, int]
"""A path in the archive, its bytes and its permissions."""


def write_wheel(folder: Path, name: str, version: str, platform: str, members: Iterable[Member], metadata: str) -> Path:
    tag = f"py3-none-{platform}"
    info = f"{name}-{version}.dist-info"
    pure = str(platform == "any").lower()
    path = folder / f"{name}-{version}-{tag}.whl"
    records = []
    with zipfile.ZipFile(path, "w") as archive:

        def add(member: str, data: bytes, mode: int = 0o644) -> None:
            entry = zipfile.ZipInfo(member)
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            records.append(f"{member},sha256={digest},{len(data)}\n")

        for member in members:
            add(*member)
        add(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}".encode())
        add(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: smemlint\nRoot-Is-Purelib: {pure}\nTag: {tag}\n".encode())
        add(f"{info}/RECORD", "".join([*records, f"{info}/RECORD,,\n"]).encode())
    return path
