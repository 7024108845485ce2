"""What the scripted tests share. ctest puts the smemlint under test on the PATH."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RACY = """__global__ void flip(float* x) {
  __shared__ float row[256];
  row[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = row[255 - threadIdx.x];
}
"""
CLEAN = RACY.replace("  x[", "  __syncthreads();\n  x[")
SIZED = '#include "tuning.h"\n' + CLEAN + "void run(float* x) { flip<<<1, kThreads>>>(x); }\n"


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def call(self, *command, **options):
        options.setdefault("cwd", self.folder)
        return subprocess.run(command, capture_output=True, text=True, check=options.pop("check", False), **options)

    def git(self, *arguments, **options):
        return self.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments, **options)

    def report(self, *arguments):
        return json.loads(self.call("smemlint", "--format=json", *arguments).stdout)
