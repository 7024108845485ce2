"""The wheel and the tarball, as a user gets them."""

import os
import shlex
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
    def repository(self, name, build):
        """A repository with the files that make the packages, and with that command in place of the build."""
        clone = self.folder / name
        for folder in ("cmake", "docs", "packaging", "tools"):
            shutil.copytree(ROOT / folder, clone / folder)
        for file in (".pre-commit-hooks.yaml", "pyproject.toml"):
            shutil.copy(ROOT / file, clone)
        self.write(clone / "tools/build", f'#!/bin/sh\ncd "$(dirname "$0")/.."\n{build}\n')
        self.write(clone / "tools/dependencies", "#!/bin/sh\n")
        for step in (["init"], ["add", "."], ["commit", "-m", "Start"], ["tag", "v1"]):
            self.git(*step, cwd=clone, check=True)
        return clone

    def install_from_git(self, build):
        self.call(sys.executable, "-m", "venv", "venv", check=True)
        url = self.repository("origin", build).as_uri()
        return self.call("venv/bin/pip", "install", "--no-index", "--no-cache-dir", f"git+{url}")

    def test_pip_builds_the_program_from_git(self):
        done = self.install_from_git(shlex.join(["ln", "-s", str(ROOT / "build"), str(ROOT / ".deps"), "."]))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.write("a.cu", RACY)
        done = self.call("venv/bin/smemlint", "--no-cache", "--dump-command", "a.cu")
        self.assertIn("[shared-race]", done.stdout)
        self.assertIn("site-packages/smemlint/bundle/lib/clang", done.stdout)

    def test_pip_installs_a_build_that_takes_its_libraries_from_the_machine(self):
        done = self.install_from_git(shlex.join(["ln", "-s", str(ROOT / "build"), "."]))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.write("a.cu", RACY)
        self.assertIn("[shared-race]", self.call("venv/bin/smemlint", "a.cu").stdout)

    def test_pip_fails_with_the_build_and_shows_why(self):
        done = self.install_from_git("echo no compiler >&2; exit 2")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("no compiler", done.stderr)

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
        hooks, project = self.repository("hooks", build="exit 1"), self.folder / "project"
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
