"""The wheel and the tarball, as a user gets them."""

import os
import shutil
import sys
import tarfile
import zipfile

from support import RACY, ROOT, SIZED, InFolder

USE_FROM_PYTHON = f"""
import smemlint
report = smemlint.check({RACY.replace("256", "N")!r}, flags=["-DN=256"], block_dim=(256, 1), arch="sm_80")
[finding] = report["findings"]
print(finding["rule"], finding["line"])
try:
    smemlint.check("__global__ void broken( {{")
except smemlint.Error as error:
    print(len(error.report["errors"]))
"""


class Packages(InFolder):
    def test_packages(self):
        self.call(sys.executable, ROOT / "tools/package", "--no-build", "--output", "dist", check=True)
        [self.wheel], [self.tarball] = self.folder.glob("dist/*.whl"), self.folder.glob("dist/*.tar.*")
        self.write("a.cu", RACY)
        for part in (self.contents, self.unpacked_tarball, self.installed_wheel, self.hook):
            with self.subTest(part.__name__):
                part()

    def contents(self):
        self.assertLess(max(self.wheel.stat().st_size, self.tarball.stat().st_size), 100e6)
        with zipfile.ZipFile(self.wheel) as wheel:
            self.assertFalse([name for name in wheel.namelist() if name.endswith("/cuda_runtime.h")])
            self.assertIn(b"LLVM Exceptions", wheel.read("smemlint/bundle/NOTICES.txt"))

    def unpacked_tarball(self):
        with tarfile.open(self.tarball) as archive:
            archive.extractall(self.folder / "opt", filter="data")
        [program] = self.folder.glob("opt/*/bin/smemlint")
        done = self.call(program, "--no-cache", "--dump-command", "a.cu")
        self.assertIn("[shared-race]", done.stdout)
        self.assertIn(f"{program.parents[1]}/lib/clang", done.stdout)
        self.assertNotIn(str(ROOT), self.call("ldd", program).stdout)

    def installed_wheel(self):
        self.call(sys.executable, "-m", "venv", "venv", check=True)
        self.call("venv/bin/pip", "install", "--no-index", self.wheel, check=True)
        self.write("k.py", f"k = '''\n{RACY}'''")
        self.assertIn("k.py:5:", self.call("venv/bin/smemlint", "k.py").stdout)
        self.assertEqual(self.call("venv/bin/python", "-c", USE_FROM_PYTHON).stdout, "shared-race 4\n1\n")

        # NVIDIA's wheels for CUDA 12 have the headers in several folders, and those of cuRAND are not needed.
        [packages] = self.folder.glob("venv/lib/*/site-packages")
        [headers] = ROOT.glob(".deps/targets/*/include")
        runtime = shutil.copytree(
            headers, packages / "nvidia/cuda_runtime/include", ignore=shutil.ignore_patterns("curand*")
        )
        (packages / "nvidia/cuda_nvcc/include").mkdir(parents=True)
        (runtime / "crt").rename(packages / "nvidia/cuda_nvcc/include/crt")
        done = self.call("venv/bin/smemlint", "--no-cache", "--strict", "--cuda-path", packages / "nvidia", "a.cu")
        self.assertIn("[shared-race]", done.stdout)

    def hook(self):
        hooks, project = self.folder / "hooks", self.folder / "project"
        for name in (".pre-commit-hooks.yaml", "pyproject.toml", "tools/wheel_file.py"):
            self.write(hooks / name, (ROOT / name).read_bytes())
        for step in (["init"], ["add", "."], ["commit", "-m", "Hooks"], ["tag", "v1"]):
            self.git(*step, cwd=hooks, check=True)
        hook = f"{{id: smemlint-wheel, additional_dependencies: ['{self.wheel}']}}"
        self.write("project/.pre-commit-config.yaml", f"repos: [{{repo: '{hooks}', rev: v1, hooks: [{hook}]}}]")
        self.write("project/a.cu", SIZED)
        self.write("project/tuning.h", "constexpr int kThreads = 256;\n")
        there = {
            "cwd": project,
            "env": {**os.environ, "PRE_COMMIT_HOME": str(self.folder / "home"), "PIP_NO_INDEX": "1"},
        }
        self.git("init", **there)
        self.git("add", ".", **there)
        self.call("pre-commit", "install", check=True, **there)
        done = self.git("commit", "-m", "Start", **there)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.write("project/tuning.h", "constexpr int kThreads = 512;\n")
        done = self.git("commit", "-am", "Tune", **there)
        self.assertEqual(done.returncode, 1)
        self.assertIn("[shared-out-of-bounds]", done.stderr)
