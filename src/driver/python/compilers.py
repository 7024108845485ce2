"""The calls that compile a string, and what their arguments mean. An argument with no meaning here is a gap."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from placed_text import Gap, Text, known_string
from values import NOTHING, Argument, Module, Value, is_sequence


class Compiler(NamedTuple):
    parameters: str  # Positional parameters common to all versions.
    source: str
    result: str  # A "kernel", a "module", a "program" that is yet to be compiled, a "binary" or an "extension".
    launch: str = ""  # The parameters of a kernel's call.
    nvrtc: bool = True


CUPY_LAUNCH = "grid block args shared_mem stream"
COMPILERS = {
    # CuPy
    "RawKernel": Compiler("code name options backend", "code", "kernel", CUPY_LAUNCH),
    "RawModule": Compiler("code", "code", "module", CUPY_LAUNCH),
    "compile_with_cache": Compiler("source options arch cache_dir", "source", "module", CUPY_LAUNCH),
    "compile_using_nvrtc": Compiler("source options arch filename", "source", "binary"),
    # PyCUDA
    "SourceModule": Compiler("source nvcc options keep no_extern_c arch code", "source", "module", nvrtc=False),
    "DynamicSourceModule": Compiler("source nvcc options keep no_extern_c arch code", "source", "module", nvrtc=False),
    # PyTorch
    "load_inline": Compiler("name cpp_sources cuda_sources", "cuda_sources", "extension", nvrtc=False),
    "_compile_kernel": Compiler("kernel_source kernel_name compute_capability", "kernel_source", "kernel", CUPY_LAUNCH),
    # NVIDIA's cuda.core and cuda.bindings
    "Program": Compiler("code code_type options", "code", "program"),
    "nvrtcCreateProgram": Compiler("src name numHeaders headers includeNames", "src", "binary"),
}
FLAG_LISTS = {"options", "nvcc_options", "extra_cuda_cflags"}
# Parameters whose values each stand for one flag.
FLAG_PREFIXES = {
    "define_macro": "-D",
    "undefine_macro": "-U",
    "pre_include": "--pre-include=",
    "std": "-std=",
    "arch": "-arch=",
    "compute_capability": "-arch=sm_",
    **dict.fromkeys(("include_path", "include_dirs", "cuda_include_dirs", "extra_include_paths"), "-I"),
}
# Parameters that change nothing in the text that the compiler reads.
NEUTRAL = re.compile(
    "name|kernel_name|filename|code|code_type|target_type|nvcc|keep|no_extern_c|cache_dir|enable_cooperative_groups|"
    "jitify|translate_cucomplex|log_stream|logs|cpp_sources|functions|extra_cflags|extra_ldflags|build_directory|"
    "verbose|with_cuda|is_python_module|with_pytorch_error_handling|keep_intermediates|use_pch|no_implicit_headers|"
    "numHeaders|numOptions|includeNames|prog|lineinfo|ptxas_options|max_register_count|ftz|prec_sqrt|prec_div|fma|"
    "link_time_optimization|device_code_optimize|extra_device_vectorization|disable_warnings|diag_.*"
)
# Flags whose value may be unknown; a missing header is reported anyway.
NEEDS_NO_VALUE = re.compile(r"-I|--include-path|--?maxrregcount")
ARCHITECTURE = re.compile(r"--?arch|--gpu-architecture|--?gencode")
LIBRARIES = {"cupy", "cupyx", "pycuda", "torch", "cuda", "pynvrtc"}


class Build:
    """One compilation of one text."""

    def __init__(self, module: Module, text: Text) -> None:
        self.module = module
        self.text = text
        self.flags: list[str] = []
        self.instances: list[str] = []
        self.gaps: list[Gap] = []
        self.nvrtc = False

    def doubt(self, argument: Argument, about: str = "options") -> None:
        shown = ast.unparse(argument.node)
        line = self.module.start_of(argument.node).line
        self.gaps.append(Gap(about, line, f"it is compiled with '{shown}', which was not understood"))

    def add_flag(self, prefix: str, value: Value, argument: Argument) -> None:
        flag = known_string(value)
        start = prefix + (str(value) if isinstance(value, Text) else "")
        if flag is not None:
            self.flags.append(prefix + flag)
        elif "__CUDA_ARCH" in str(self.text) if ARCHITECTURE.match(start) else not NEEDS_NO_VALUE.match(start):
            self.doubt(argument)

    def add_instance(self, value: Value, argument: Argument) -> None:
        name = known_string(value)
        if name is None:
            self.doubt(argument, "launch")
        elif name.endswith(">"):
            self.instances.append(unqualified(name))

    def read(self, arguments: dict[str, Argument]) -> None:
        for name, argument in arguments.items():
            value = argument.value
            items = value if is_sequence(value) else [value]
            if name in FLAG_LISTS and isinstance(value, dict):
                self.read({key: argument._replace(value=item) for key, item in value.items() if item is not NOTHING})
            elif name in FLAG_LISTS or name in FLAG_PREFIXES:
                for item in definitions(value) if name == "define_macro" else items:
                    self.add_flag(FLAG_PREFIXES.get(name, ""), item, argument)
            elif name == "name_expressions":
                for item in items:
                    self.add_instance(item, argument)
            elif name == "backend" and known_string(value):
                self.nvrtc = str(value) == "nvrtc"
            elif name == "header_code" and isinstance(value, Text):
                self.text = Text([*value, self.text[0]._replace(value="\n", unknown=""), *self.text])
            elif not NEUTRAL.fullmatch(name) and value not in ([], (), False):
                self.doubt(argument)


def unqualified(name: str) -> str:
    return re.sub(r"^[&\s]*(?:\w*::)*", "", name)


def definitions(value: Value) -> list[Value]:
    """cuda.core takes "NAME=VALUE", a pair of the two, or a sequence of those."""
    is_pair = type(value) is tuple and len(value) == 2 and all(isinstance(part, Text) and part for part in value)
    if is_pair:
        return [Text([*value[0], value[0][-1]._replace(value="="), *value[1]])]
    return [each for item in value for each in definitions(item)] if is_sequence(value) else [value]


def source_of(module: Module, call: ast.Call) -> Argument | None:
    """The CUDA text that a call compiles, if it is a known compiler's."""
    compiler = COMPILERS.get(module.called(call))
    given = compiler and module.arguments(call, compiler.parameters.split()).get(compiler.source)
    if given and is_sequence(given.value):
        given = given._replace(value=module.join(Text([module.start_of(given.node)._replace(value="\n")]), given))
    return given if given and isinstance(given.value, Text) and "__global__" in str(given.value) else None


def calls_on_handle(module: Module, maker: ast.Call, name: str) -> list[ast.Call]:
    """The calls of a C function on what `maker` has made. The handle comes with a status, or through a checker."""
    statement = module.statement_of(maker)

    def is_handle(node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            writer = module.writer_seen(node)
            return writer is not None and module.statement_of(writer) is statement
        return any(ast.unparse(node) == ast.unparse(part) for part in ast.walk(statement) if type(part) is type(node))

    return [call for call in module.calls if module.called(call) == name and call.args and is_handle(call.args[0])]


def builds_of(module: Module, call: ast.Call, text: Text) -> Iterator[Build]:
    compiler = COMPILERS[module.called(call)]
    arguments = module.arguments(call, compiler.parameters.split())
    del arguments[compiler.source]

    def start() -> Build:
        build = Build(module, text)
        build.nvrtc = compiler.nvrtc
        if compiler.result == "extension":
            build.flags += ["-include", "torch/extension.h"]
        build.read(arguments)
        if not module.packages_of(call.func) <= LIBRARIES:
            line, name = module.start_of(call).line, ast.unparse(call.func)
            build.gaps.append(Gap("options", line, f"'{name}' comes from other code, which may add options"))
        for flags in module.uses_of("DEFAULT_NVCC_FLAGS"):
            build.doubt(Argument(flags, None))
        return build

    if module.called(call) != "nvrtcCreateProgram":
        yield start()
        return
    for step in calls_on_handle(module, call, "nvrtcCompileProgram") or [call]:
        build = start()
        if step is call:
            build.gaps.append(Gap("options", module.start_of(call).line, "the call that compiles it was not found"))
        else:
            build.read(module.arguments(step, ("prog", "numOptions", "options")))
        for naming in calls_on_handle(module, call, "nvrtcAddNameExpression"):
            build.read(module.arguments(naming, ("prog", "name_expressions")))
        yield build
