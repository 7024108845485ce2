"""Kernels in the strings of Python files."""

import json
import random

from support import CLEAN, RACY, InFolder

READ = "row[255 - threadIdx.x]"


class PythonFiles(InFolder):
    def check(self, source):
        self.write("k.py", source)
        return self.report("k.py")

    def marked(self, source):
        """The text of the file under each finding."""
        lines = (source if isinstance(source, bytes) else source.encode()).splitlines()
        return [
            lines[f["line"] - 1][f["column"] - 1 : f["end_column"] - 1].decode() for f in self.check(source)["findings"]
        ]

    def test_a_finding_sits_on_its_text_however_the_string_is_written(self):
        pieces = "\n".join(f"    {line + chr(10)!r}  # it's a part" for line in RACY.splitlines())
        doubled = RACY.replace("{", "{{").replace("}", "}}")
        sources = [
            f"import cupy\nk = cupy.RawKernel(r'''\n{RACY}''', 'flip')\n",
            f'é = 1; k = """\\\n{RACY}"""\n',
            f"k = (\n{pieces}\n)\n",
            f"k = {('// é' + chr(10) + RACY)!r}\n",
            f"N = 2 * 128\nk = f'''{doubled.replace('256', '{N}')}'''\n",
            f"k = '''{doubled.replace('256', '{n:d}')}'''.format(n=256)\n",
            f"k = '''{RACY.replace('256', '%(n)d')}''' % dict(n=256)\n",
            f"k = Template('''{RACY.replace('float', '$T')}''').substitute(T='int')\n",
            "def make():\n    return RawModule(code=HEAD + BODY)\n"
            + f"BODY = '''{RACY.replace('256', 'N')}'''\nHEAD = '#define N 256\\n'\n",
            f"k = '#define N 256\\n'\nk += '''{RACY.replace('256', 'N')}'''\n",
            f"k = RawKernel('''{RACY.replace('256', 'N')}''', 'flip', ('-DN=256',))\n",
            f"load_inline('m', '', ['using T = float;', '''{RACY.replace('float', 'T')} void f(torch::Tensor);'''])\n",
            f"\ufeffk = '''{RACY.replace(chr(10), ' ')}'''\n",
            f"k = '''\n{RACY}'''\n".replace("\n", "\r\n"),
            f"# coding: latin-1\nk = '''{RACY.replace('  x[', '  /* é */ x[')}'''\n".encode("latin-1"),
        ]
        for source in sources:
            with self.subTest(source):
                self.assertEqual(self.marked(source), [READ])

    def test_a_program_sees_the_macros_of_its_compiler(self):
        text = f"#if defined(__CUDACC_RTC__) && !defined(__NVCC__)\n{RACY}#else\n{CLEAN}#endif\n"
        self.assertEqual(self.marked(f"k = RawKernel('''{text}''', 'flip')\n"), [READ])
        self.assertEqual(self.marked(f"k = RawKernel('''{text}''', 'flip', backend='nvcc')\n"), [])

    def test_any_way_to_split_and_quote_the_text_gives_the_same_finding(self):
        chance = random.Random(1)
        before, after = RACY.split(READ)
        for _ in range(12):
            cuts = sorted(chance.sample(range(len(before)), 4))
            parts = [before[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)] + [READ + after]
            quoted = [chance.choice([repr(part), f"r'''{part}'''", f'"""{part}"""']) for part in parts]
            source = (
                "k = (" + "".join(chance.choice([" ", "\n", " # é\n", " \\\n", " + "]) + q for q in quoted[1:]) + ")"
            )
            source = source.replace("(", "(" + quoted[0], 1)
            with self.subTest(source):
                self.assertEqual(self.marked(source), [READ])

    def test_the_file_is_never_run(self):
        self.write("ast.py", "open('ran', 'w')")
        self.assertEqual(len(self.check(f"open('ran', 'w')\nk = '''{RACY}'''")["findings"]), 1)
        self.assertFalse((self.folder / "ran").exists())

    def test_what_only_a_run_would_show_is_no_ground_for_a_proof(self):
        self.assertEqual(self.check(f"k = '''{CLEAN}'''")["kernels"][0]["verdict"], "proved")
        [kernel] = self.check(f"def f(head): return head + '''{CLEAN}'''")["kernels"]
        self.assertEqual(kernel["verdict"], "checked")
        self.assertIn("'head', which is known only at run time", str(kernel["assumptions"]))
        sized = f"n = 256\nif big(): n = 512\nk = '''{CLEAN.replace('256', '%d')}''' % n"
        self.assertEqual(self.check(sized)["kernels"][0]["verdict"], "skipped")

    def test_a_launch_in_the_file_gives_the_block(self):
        source = f"k = cp.RawKernel('''{CLEAN}''', 'flip')\nk((1,), (BLOCK,), (x,))"
        self.assertEqual(self.check(source.replace("BLOCK", "256"))["findings"], [])
        self.assertEqual(self.check(source.replace("BLOCK", "512"))["findings"][0]["rule"], "shared-out-of-bounds")

    def test_every_launch_is_checked(self):
        source = f"k = cp.RawKernel('''{CLEAN}''', 'flip')\nk((1,), (256,), (x,))\nk((1,), (BLOCK,), (x,))"
        self.assertEqual(self.check(source.replace("BLOCK", "512"))["findings"][0]["rule"], "shared-out-of-bounds")
        [kernel] = self.check(source)["kernels"]
        self.assertEqual(kernel["verdict"], "checked")
        self.assertIn("line 9: the block of this launch is known only at run time", kernel["reason"])
        self.assertEqual(self.report("--block-dim=256", "k.py")["kernels"][0]["verdict"], "proved")

    def test_a_kernel_that_escapes_costs_only_its_own_proof(self):
        source = f"m = cp.RawModule(code='''{CLEAN}{CLEAN.replace('flip', 'flop')}''')\nrun(m.get_function('flop'))"
        verdicts = {kernel["name"]: kernel["verdict"] for kernel in self.check(source)["kernels"]}
        self.assertEqual(verdicts, {"flip": "proved", "flop": "checked"})

    def test_options_that_are_not_understood_cost_the_proof_and_hide_no_race(self):
        source = "cp.RawKernel('''CODE''', 'flip', **EXTRA)"
        self.assertEqual(self.check(source.replace("CODE", CLEAN))["kernels"][0]["verdict"], "checked")
        [finding] = self.check(source.replace("CODE", "#if __CUDA_ARCH__ > 0\n#endif\n" + RACY))["findings"]
        self.assertEqual(finding["severity"], self.check(f"k = {RACY!r}")["findings"][0]["severity"])

    def test_a_magic_may_launch_what_it_names(self):
        for cell, verdict in [
            ("%%bash\necho k", "proved"),
            ("%%bench\nk(g, b)", "checked"),
            ("%%timeit k(g, b)\npass", "checked"),
        ]:
            cells = [f"k = cp.RawKernel({CLEAN!r}, 'flip')\nk((1,), (256,), ())", cell]
            self.write("k.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]}))
            self.assertEqual(self.report("k.ipynb")["kernels"][0]["verdict"], verdict, cell)

    def test_a_finding_in_a_notebook_sits_on_its_text(self):
        cells = [
            f"!nvidia-smi\nk = cp.RawKernel(r'''// é\n{RACY}''', 'flip')",
            "%%cuda\n" + RACY.replace("flip", "flop"),
        ]
        listed = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
        text = json.dumps({"cells": listed}, indent=1)
        path = self.write("k.ipynb", text)
        lines, findings = text.splitlines(), self.report("k.ipynb")["findings"]
        self.assertEqual([lines[f["line"] - 1][f["column"] - 1 : f["end_column"] - 1] for f in findings], [READ, READ])
        self.assertEqual(self.call("smemlint", "--fix", "k.ipynb").returncode, 1)
        self.assertEqual(path.read_text(), text)

    def test_a_launch_through_an_attribute_gives_its_dynamic_bytes(self):
        dynamic = CLEAN.replace("__shared__ float row[256]", "extern __shared__ float row[]")
        source = f"self.k = cp.RawKernel('''{dynamic}''', 'flip')\nself.k((1,), (256,), (x,)MORE)"
        self.assertEqual(self.check(source.replace("MORE", ", shared_mem=1024"))["findings"], [])
        for more in ("", ", shared_mem=256"):
            [finding] = self.check(source.replace("MORE", more))["findings"]
            self.assertEqual((finding["rule"], finding["file"], finding["line"]), ("launch-shared-size", "k.py", 1))

    def test_a_kernel_is_not_lost_to_a_comment_or_to_a_step_that_is_unknown(self):
        commented = RACY.replace(") {", " /* a; b */) // c\n{")
        for source in (f"k = '''{commented}'''", f"k = '''{RACY}'''\nfor a, b in all:\n  k = k.replace(a, b)"):
            self.assertEqual(self.marked(source), [READ])

    def test_options_that_are_unknown_raise_no_alarm_on_a_default(self):
        code = "#ifndef N\n#define N 32\n#endif\n" + CLEAN.replace("256", "N")
        launch = f"cp.RawKernel('''{code}''', 'flip', tuple(flags))((1,), (256,), ())"
        self.assertEqual(self.check("flags = ['-O3'] + ['-DN=256']\n" + launch)["findings"], [])
        findings = self.check("flags = []\nflags.append('-DN=256')\n" + launch)["findings"]
        self.assertEqual({finding["severity"] for finding in findings}, {"note"})

    def test_a_string_that_stands_as_it_is_can_be_fixed(self):
        path = self.write("k.py", f"a = r'''\n{RACY}'''\nb = {RACY.replace('flip', 'flop')!r}\n")
        self.assertEqual(self.call("smemlint", "--fix", "k.py").returncode, 1)
        self.assertEqual(path.read_text(), f"a = r'''\n{CLEAN}'''\nb = {RACY.replace('flip', 'flop')!r}\n")

    def test_prose_is_no_program_and_bad_syntax_is_named(self):
        report = self.check(f'"""{RACY}"""\nprint("no __global__ function")\nraise E("__global__ f() {{")')
        self.assertEqual((report["kernels"], report["errors"]), ([], []))
        self.assertRegex(self.check("k = 1\ndef (")["errors"][0]["message"], "cannot read it as Python: .*line 2")
