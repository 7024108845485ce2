"""What the finder makes of Python code. It needs no parse of CUDA, so the cases can be many."""

import json
import sys
import unittest

from support import CLEAN, ROOT

sys.path.insert(0, str(ROOT / "src/driver/python"))
from find_programs import Finder
from notebooks import Notebook
from placed_text import Script

HEAD = f"SRC = r'''{CLEAN}'''\n"
KERNEL = "k = cp.RawKernel(SRC, 'flip')\n"


def programs(code):
    return Finder(Script((HEAD + code).encode())).programs()


def notebook(*cells):
    listed = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": CLEAN}, *listed]}, indent=1).encode()


def blocks(program):
    return sorted(launch["block"][0] for launch in program["launches"] if launch["block"])


def is_understood(program):
    return not program["gaps"] and all(launch["block"] for launch in program["launches"])


class Options(unittest.TestCase):
    def test_each_library_has_its_spelling(self):
        for code in [
            "cp.RawKernel(SRC, 'flip', ('-DFAST',))",
            "cp.RawKernel(name='flip', code=SRC, options=tuple(['-DFAST']))",
            "more = {'options': ['-DFAST']}\ncp.RawKernel(SRC, 'flip', **more)",
            "given = (SRC, 'flip', ('-DFAST',))\ncp.RawKernel(*given)",
            "from cupy import RawModule as M\nM(code=SRC, options=('-DFAST',))",
            "import cupy\nmake = cupy.RawKernel\nmake(SRC, 'flip', ('-DFAST',))",
            "try:\n  from cupy import RawKernel as K\nexcept ImportError:\n  K = None\nK(SRC, 'flip', ['-DFAST'])",
            "SourceModule(SRC, 'nvcc', ['-DFAST'], no_extern_c=True)",
            "torch.cuda._compile_kernel(SRC, 'flip', nvcc_options=['-DFAST'])",
            "load_inline('m', '', [SRC], extra_cuda_cflags=['-DFAST'], verbose=True)",
            "Program(SRC, 'c++', ProgramOptions(define_macro='FAST', arch=f'sm_{arch}')).compile('cubin')",
            "Program(SRC, 'c++', {'define_macro': ['FAST', ('N', '2')]})",
            "cp.RawKernel(SRC, 'flip', ('-DFAST', f'-I{folder}'))",
        ]:
            with self.subTest(code):
                [program] = programs(code)
                self.assertIn("-DFAST", program["flags"])
                self.assertEqual(program["gaps"], [])

    def test_nvrtc_compiles_a_program_in_a_second_call(self):
        found = programs(
            "p = check(nvrtc.nvrtcCreateProgram(str.encode(SRC), b'k.cu', 0, [], []))\n"
            "one = [b'-DA']\nnvrtc.nvrtcCompileProgram(p, len(one), one)\nnvrtc.nvrtcCompileProgram(p, 1, [b'-DB'])\n"
            "_, f = cuda.cuModuleGetFunction(module, b'flip')\ncuda.cuLaunchKernel(f, 1, 1, 1, 512, 1, 1, 0, 0, a, 0)"
        )
        self.assertEqual([(p["flags"], blocks(p)) for p in found], [(["-DA"], [512]), (["-DB"], [512])])

    def test_only_nvrtc_has_its_macros(self):
        for code, expected in [
            (KERNEL, True),
            ("cp.RawKernel(SRC, 'flip', backend='nvcc')", False),
            ("SourceModule(SRC)", False),
        ]:
            self.assertEqual(programs(code)[0]["nvrtc"], expected, code)

    def test_what_is_not_understood_is_a_gap(self):
        for code in [
            "cp.RawKernel(SRC, 'flip', **EXTRA)",
            "cp.RawKernel(SRC, *rest)",
            "cp.RawKernel('#if __CUDA_ARCH__ > 800\\n#endif\\n' + SRC, 'flip', (f'-arch=sm_{cc}',))",
            "from tools import RawKernel\nRawKernel(SRC, 'flip')",
            "compiler.DEFAULT_NVCC_FLAGS.append('-DFAST')\nSourceModule(SRC)",
            "cp.RawKernel(SRC, 'flip', (f'-DN={n}',))",
            "cp.RawKernel(SRC, 'flip', ('-O3', *more))",
            "cp.RawKernel(SRC, 'flip', backend=which)",
            "cp.RawKernel(SRC, 'flip', prologue='#define FAST')",
            "Program(SRC, 'c++', options)",
            "o = ProgramOptions()\no.define_macro = 'FAST'\nProgram(SRC, 'c++', o)",
            "o = {'options': []}\no['options'].append('-DFAST')\ncp.RawKernel(SRC, 'flip', **o)",
            "o = []\nadd_flags(o)\ncp.RawKernel(SRC, 'flip', tuple(o))",
            "o = p = []\np += ['-DFAST']\ncp.RawKernel(SRC, 'flip', tuple(o))",
            "nvrtc.nvrtcCreateProgram(SRC, b'k.cu', 0, [], [])",
            "other.compile(SRC)",
            "functools.partial(cp.RawKernel, options=flags)(SRC, 'flip')",
            "def RawKernel(code, name): pass\nRawKernel(SRC, 'flip')",
            "self.code = SRC",
            "class A:\n  code = SRC\n  def f(self): return build(self.code)",
        ]:
            with self.subTest(code):
                [program] = programs(code)
                self.assertIn("options", [gap["about"] for gap in program["gaps"]])

    def test_flags_beside_the_text_count_for_a_function_that_is_not_known(self):
        [program] = programs("jit(SRC, flags=['-DFAST', 'other'])")
        self.assertEqual((program["flags"], is_understood(program)), (["-DFAST"], False))


class Texts(unittest.TestCase):
    def test_a_text_is_the_one_that_python_makes(self):
        for code in [
            "t = SRC.replace('256', '128', 1).replace('x', 'y', 2)",
            "t = SRC + '// %(a)s %(b)03d' % {**dict(a='x', b=1), 'b': 2}",
            "n = (1 << 8) % 100\nt = SRC + f'// {n:>4} {\"a\":>3}'",
            "c = {'a': ('x', 'y')}\nt = SRC + '// {} {}'.format(*c['a'])",
            "t = '//a\\n'; t += SRC; u = t; t = '//b\\n'; t += u",
            "e = '//a'\nclass A:\n  e = '//b'\n  def f(self): pass\nall = [e for e in 'xy']\nt = SRC + e",
        ]:
            with self.subTest(code):
                names = {}
                exec(HEAD + code, names)  # noqa: S102
                [program] = programs(code + "\ncp.RawModule(code=t)")
                self.assertEqual((program["text"].strip(), program["gaps"]), (names["t"].strip(), []))

    def test_a_text_that_may_not_be_the_one_that_runs_has_a_gap(self):
        use = "cp.RawModule(code=SRC + '//%(a)s' % p)"
        part = "cp.RawModule(code=SRC + p)"
        for code in [
            f"p = dict(a='x')\np['a'] = 'y'\n{use}",
            f"p = dict(a='x')\nq = p\nq['a'] = 'y'\n{use}",
            f"p = dict(a='x')\np.clear()\n{use}",
            f"p = dict(a='x')\ntune(p)\n{use}",
            f"p = dict(a='x')\np |= more\n{use}",
            f"p = {{'a': 'x', **more}}\n{use}",
            f"p = {{'a': 'x', key: 'y'}}\n{use}",
            f"p = 'a'\nfor i in range(2):\n  {part}\n  p = 'b'",
            f"p = 'a'\nwhile more():\n  p += 'b'\n  {part}",
            f"p = 'a'\nfrom local import p\n{part}",
            f"p = 'a'\nfrom local import *\n{part}",
            f"p = 'a'\nwith f() as p: pass\n{part}",
            f"p = 'a'\np, q = f()\n{part}",
            f"p = 'a'\nglobals()['p'] = 'b'\n{part}",
            f"p = 'a'\ndef f():\n  global p\n  p = 'b'\nf()\n{part}",
            f"def g():\n  p = 'a'\n  def f():\n    nonlocal p\n    p = 'b'\n  f()\n  {part}",
            "cp.RawModule(code=re.sub('a', 'b', SRC))",
            "cp.RawModule(code=SRC.strip('_'))",
            "cp.RawModule(code=SRC[10:])",
            "cp.RawModule(code=Template(SRC).render())",
            "def dedent(text): return ''\ncp.RawModule(code=dedent(SRC))",
            "if fast: SRC = edit(SRC)\ncp.RawModule(code=SRC)",
            "cp.RawModule(code=SRC)\nother.compile(SRC)",
        ]:
            with self.subTest(code):
                [program] = programs(code)
                self.assertTrue(program["gaps"])


class Launches(unittest.TestCase):
    def test_every_constant_launch_is_found(self):
        both = "K((1,), (256,), ())\nK((1,), (512,), ())"
        for code in [
            KERNEL + both.replace("K", "k"),
            KERNEL + "alias = k\nk((1,), (256,), ())\nalias(grid=(1,), block=(512,), args=())",
            KERNEL + "for n in (256, 512):\n  k((1,), (n,), ())",
            KERNEL + "def run(f): f((1,), (512,), ())\nk((1,), (256,), ())\nrun(k)\nprint(k.num_regs, SRC)",
            "@memoize()\ndef get(): return cp.RawKernel(SRC, 'flip')\n" + both.replace("K", "get()"),
            f"k = None\ndef f():\n  global k\n  if k is None: {KERNEL}" + both.replace("K", "k"),
            f"class A:\n  def __init__(self): self.{KERNEL}" + both.replace("K", "A().k"),
            "m = cp.RawModule(code=SRC)\n" + both.replace("K", "m.get_function('flip')"),
            "f = SourceModule(SRC).get_function('flip')\nf(*a, block=(256, 1, 1))\nf.prepared_call((1,), (512,), a)",
            "k = _compile_kernel(SRC, 'flip')\nc = dict(block=(512,))\nk((1,), (256,))\nk(args=a, **c)",
            "k = Program(SRC, 'c++').compile('cubin').get_kernel('flip')\nc = LaunchConfig(grid=1, block=512)\n"
            + "launch(s, c, k, x)\nlaunch(s, LaunchConfig(grid=1, block=(256,)), k, *a)",
        ]:
            with self.subTest(code):
                [program] = programs(code)
                self.assertEqual((blocks(program), program["gaps"]), ([256, 512], []))

    def test_a_kernel_that_escapes_is_not_understood(self):
        for code in [
            "run_wide(k)",
            "run_wide(kernel=k)",
            "globals()['k'](g, b, ())",
            "a.k = k\ngetattr(a, name)(g, b, ())",
            "@autotune\ndef get(): return k\nget()((1,), (256,), ())",
            "table = {'a': k}",
            "table['a'] = k",
            "a, b = k, k",
            "def get(): return k",
            "get = lambda: k",
            "def f(kernel=k): kernel(g, b, ())",
            "k.kernel(g, b, ())",
            "k((1,), (n,), ())",
            "k((1,), (256,), (), **more)",
            "k(*shapes, ())",
            "k((1,), (256,), (), cluster=(2,))",
            "for n in (256, 512):\n  if n < limit: k((1,), (n,), ())",
            "b = [256]\nb[0] = 512\nk((1,), b, ())",
        ]:
            with self.subTest(code):
                [program] = programs(KERNEL + "k((1,), (256,), ())\n" + code)
                self.assertFalse(is_understood(program))
                self.assertEqual(set(blocks(program)), {256})

    def test_a_name_that_is_not_understood_may_be_any_kernel(self):
        for use in ["m.get_function(name)(g, (512,), ())", "m.get_function('_Z4flipPf')(g, (512,), ())", "run(m)"]:
            [program] = programs("m = cp.RawModule(code=SRC)\n" + use)
            self.assertEqual(([gap["kernel"] for gap in program["gaps"]], program["launches"]), ([""], []), use)

    def test_the_launch_of_another_kernel_is_not_taken(self):
        for code in [
            KERNEL + "k((1,), (256,), ())\nk = other()\nk((1,), (512,), ())",
            f"class A:\n  def f(self):\n    self.{KERNEL}    self.k((1,), (256,), ())\n"
            + "class B:\n  def f(self):\n    self.k = other()\n    self.k((1,), (512,), ())",
            KERNEL + "k((1,), (256,), ())\nif wide: k = other()\nif wide: k((1,), (512,), ())",
        ]:
            with self.subTest(code):
                self.assertEqual(blocks(programs(code)[0]), [256])


class Notebooks(unittest.TestCase):
    def test_cells_share_their_names_and_magics_are_passed_over(self):
        text = CLEAN.replace("255 - threadIdx.x", "(255 - threadIdx.x)\n% 256")
        data = notebook(
            f"!pip install cupy\nSRC = r'''// é 😀\n{text}'''\nfiles = !ls",
            "%%time\n" + KERNEL + "if True:\n  %env A=1\nk?",
            "%%bash\nnot python at all",
            "k((1,), (512,), ())",
        )
        [program] = Finder(Notebook(data)).programs()
        self.assertEqual((program["text"], blocks(program), program["gaps"]), (f"// é 😀\n{text}", [512], []))

    def test_a_launch_in_a_magic_is_not_lost(self):
        [program] = Finder(Notebook(notebook(HEAD + KERNEL, "%timeit -n 3 k((1,), (512,), ())"))).programs()
        self.assertFalse(is_understood(program))
        [program] = Finder(Notebook(notebook(HEAD + KERNEL, "%time k((1,), (512,), ())"))).programs()
        self.assertEqual(blocks(program), [512])

    def test_a_cell_may_hold_cuda(self):
        plain, written = Finder(Notebook(notebook("%%cuda\n" + CLEAN, "%%writefile k.cu\n" + CLEAN))).programs()
        self.assertEqual((plain["text"].strip(), plain["gaps"]), (CLEAN.strip(), []))
        self.assertTrue(written["gaps"])

    def test_what_cannot_be_read_is_not_passed_over(self):
        self.assertTrue(Finder(Notebook(notebook(HEAD, "def ("))).programs()[0]["gaps"])
        for data in (notebook(HEAD + "def ("), b"{}", b"[1]", b'{"cells": [{"cell_type": 1}]}', b"{", b"\xff"):
            with self.subTest(data), self.assertRaises(ValueError):
                Notebook(data)
