"""Follows what a compiler returns to the launches of its kernels. Any use that is not known here is a gap."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from bindings import FUNCTIONS
from compilers import COMPILERS, Build, calls_on_handle, unqualified
from placed_text import Gap, known_string
from values import NOTHING, Argument, Value, is_sequence

# Members that neither launch a kernel nor hand it out.
QUERIES = re.compile(
    "attributes|backend|code|name|options|compile|close|num_regs|occupancy|max_.*|.*_bytes|.*_version|preferred_.*|"
    "get_(attribute|global|texref|surfref)|set_(attribute|cache_config|shared_config|shared_memory_config)"
)
# PyCUDA's other ways to launch.
PREPARED = {"prepared_call", "prepared_async_call", "prepared_timed_call"}
DRIVER_LAUNCH = ["f", "gridDimX", "gridDimY", "gridDimZ", "blockDimX", "blockDimY", "blockDimZ", "sharedMemBytes"]
SIZES = ("shared_mem", "shared", "shared_size", "shmem_size", "sharedMemBytes")
# The arguments of a launch that do not shape a block. A number is one of the kernel's own.
NEUTRAL = re.compile(r"\d+|\*|f|grid.*|blockDim.|args|stream|time_kernel|texrefs|.*cooperative.*")
MAX_ROUNDS = 64
# Decorators that hand a function's result to its caller alone.
TRANSPARENT = {"cache", "lru_cache", "memoize", "staticmethod", "classmethod"}


class Handle(NamedTuple):
    kind: str  # As Compiler.result.
    kernel: str = ""  # Empty for any kernel.


class Launch(NamedTuple):
    line: int
    kernel: str
    block: tuple[int, ...]  # Empty if unknown.
    shared_bytes: int | None


def shape(value: Value) -> tuple[int, ...]:
    extents = value if is_sequence(value) else [value]
    is_shape = 0 < len(extents) <= 3 and all(type(extent) is int and 0 < extent <= 1024 for extent in extents)
    return (*extents, 1, 1)[:3] if is_shape else ()


class Follower:
    def __init__(self, build: Build, call: ast.Call) -> None:
        self.build, self.module = build, build.module
        self.compiler = COMPILERS[self.module.called(call)]
        self.launches: list[Launch] = []
        self.seen: set[tuple[ast.AST, Handle]] = set()
        if self.compiler.result == "kernel":
            self.follow(call, self.kernel_named(call, self.compiler.parameters.split()))
        elif self.compiler.result == "binary":
            self.follow_driver(call)
        elif self.compiler.result != "extension":  # Its launches are in its own text.
            self.follow(call, Handle(self.compiler.result))

    def lose(self, node: ast.AST, handle: Handle, message: str = "it goes to code that may launch it") -> None:
        self.build.gaps.append(Gap("launch", self.module.start_of(node).line, message, handle.kernel))

    def kernel_named(self, call: ast.Call, parameters: list[str]) -> Handle:
        arguments = self.module.arguments(call, parameters)
        given = arguments.get("name") or arguments.get("kernel_name")
        name = unqualified(known_string(given and given.value) or "")
        # A name that the text lacks, such as a mangled one, could be any kernel's.
        if not re.search(rf"\b{re.escape(name.partition('<')[0].strip())}\s*\(", self.build.text.without_comments()):
            name = ""
        if name.endswith(">") and name not in self.build.instances:
            self.build.instances.append(name)
        return Handle("kernel", name)

    def follow(self, node: ast.AST, handle: Handle) -> None:
        """`node` is an expression that may yield the handle."""
        if (node, handle) in self.seen:
            return
        self.seen.add((node, handle))
        user = self.module.parents[node]
        if isinstance(user, (ast.Expr, ast.Compare, ast.UnaryOp)) or getattr(user, "test", None) is node:
            return
        if isinstance(user, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
            for target in user.targets if isinstance(user, ast.Assign) else [user.target]:
                self.follow_store(target, handle)
            if isinstance(user, ast.NamedExpr):
                self.follow(user, handle)
        elif isinstance(user, (ast.IfExp, ast.BoolOp)):
            self.follow(user, handle)
        elif isinstance(user, ast.Return):
            self.follow_result(user, handle)
        elif isinstance(user, ast.Attribute):
            self.follow_member(user, handle)
        elif isinstance(user, ast.Call) and user.func is node and handle.kind == "kernel":
            self.add_launch(user, handle, self.compiler.launch.split())
        elif call := self.module.call_taking(node):
            self.follow_argument(call, node, handle)
        else:
            self.lose(node, handle)

    def follow_uses(self, uses: list[ast.AST], origin: ast.AST, handle: Handle, has_rivals: bool) -> None:
        """Follows the uses, except conditional ones that other values also reach."""
        around = set(self.module.ancestors(origin))
        for use in uses:
            steps = set(self.module.ancestors(use)) - around
            if has_rivals and any(isinstance(step, (ast.If, ast.IfExp)) for step in steps):
                self.lose(use, handle, "this may be another kernel, so the launch is not followed")
            else:
                self.follow(use, handle)

    def follow_store(self, target: ast.AST, handle: Handle) -> None:
        module = self.module
        if isinstance(target, (ast.Name, ast.arg)):
            variable = module.variable(target, target.id if isinstance(target, ast.Name) else target.arg)
            rivals = [writer for writer in module.writers[variable] if module.value(module.given(writer)) is None]
            for use in module.readers[variable]:
                seen = module.writer_seen(use)
                if seen in (target, None):
                    is_open = isinstance(target, ast.arg) or (seen is None and len(rivals) > 1)
                    self.follow_uses([use], target, handle, is_open)
            for lookup in module.calls:
                if isinstance(lookup.func, ast.Name) and lookup.func.id in ("globals", "locals", "eval", "exec"):
                    self.lose(lookup, handle, "this may look it up by its name")
            if isinstance(variable[0], ast.ClassDef):
                self.follow_attribute(target, variable[1], handle)
        elif isinstance(target, ast.Attribute):
            self.follow_attribute(target, target.attr, handle)
        else:
            # An element may also be reached under another key, or by a loop.
            self.lose(target, handle, "it is put into a container, from which any code may launch it")
            alike = [node for node in module.nodes if type(node) is type(target) and node is not target]
            uses = [node for node in alike if isinstance(getattr(node, "ctx", None), ast.Load)]
            key = getattr(target, "slice", None)
            if isinstance(key, ast.Constant):
                self.follow_uses([use for use in uses if ast.unparse(use) == ast.unparse(target)], target, handle, True)

    def follow_attribute(self, target: ast.AST, name: str, handle: Handle) -> None:
        module = self.module

        def class_of(node: ast.AST) -> ast.AST | None:
            return next((above for above in module.ancestors(node) if isinstance(above, ast.ClassDef)), None)

        for lookup in module.calls:
            key = known_string(module.value(lookup.args[1])) if len(lookup.args) > 1 else None
            if module.called(lookup) in ("getattr", "vars") and key in (name, None):
                self.lose(lookup, handle, "this may look it up by its name")
        alike = [node for node in module.nodes if isinstance(node, ast.Attribute) and node.attr == name]
        rivals = [
            node
            for node in alike
            if node is not target
            and isinstance(node.ctx, ast.Store)
            and module.value(getattr(module.parents[node], "value", None)) is None
        ]
        for use in (node for node in alike if isinstance(node.ctx, ast.Load)):
            is_of_self = ast.unparse(use.value) in ("self", "cls")
            homes = {class_of(rival) for rival in rivals}
            if not rivals or (is_of_self and class_of(use) is class_of(target)):
                self.follow_uses([use], target, handle, class_of(target) in homes)
            elif not is_of_self or class_of(use) not in homes:
                self.lose(use, handle, "this may be another kernel, so the launch is not followed")

    def follow_result(self, result: ast.Return, handle: Handle) -> None:
        module = self.module
        function = next(above for above in module.ancestors(result) if isinstance(above, FUNCTIONS))
        name = getattr(function, "name", "")
        is_method = isinstance(module.parents[function], ast.ClassDef)
        uses: list[ast.AST] = list(module.readers[module.variable(function, name)])
        uses += (node for node in module.nodes if is_method and isinstance(node, ast.Attribute) and node.attr == name)
        calls = [module.parents[use] for use in uses if getattr(module.parents[use], "func", None) is use]
        namesakes = [node for node in module.nodes if isinstance(node, FUNCTIONS) and getattr(node, "name", "") == name]
        results = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
        decorators = {
            module.called(each) or module.library_name(each) for each in getattr(function, "decorator_list", [])
        }
        if not calls or len(calls) < len(uses) or len(namesakes) > 1 or len(results) > 1 or decorators - TRANSPARENT:
            self.lose(result, handle)
        if len(namesakes) == 1 and len(results) == 1:
            for call in calls:
                self.follow(call, handle)

    def follow_member(self, member: ast.Attribute, handle: Handle) -> None:
        call = self.module.parents[member]
        if not isinstance(call, ast.Call) or call.func is not member:
            if not QUERIES.fullmatch(member.attr) or (handle.kind, member.attr) == ("module", "code"):
                self.lose(member, handle)
        elif (handle.kind, member.attr) == ("program", "compile"):
            arguments = self.module.arguments(call, ("target_type", "name_expressions", "logs"))
            # pynvrtc's class of this name takes its flags here.
            if "target_type" in arguments and known_string(arguments["target_type"].value) is None:
                arguments["options"] = arguments.pop("target_type")
            self.build.read(arguments)
            self.follow(call, Handle("module"))
        elif handle.kind == "module" and member.attr in ("get_function", "get_kernel"):
            self.follow(call, self.kernel_named(call, ["name"]))
        elif member.attr == "prepare":
            self.follow(call, handle)
        elif member.attr in PREPARED:
            self.add_launch(call, handle, ["grid", "block"])
        elif not QUERIES.fullmatch(member.attr):
            self.lose(member, handle)

    def follow_argument(self, call: ast.Call, argument: ast.AST, handle: Handle) -> None:
        module = self.module
        if module.called(call) == "launch" and argument in call.args[2:3] and self.compiler.result == "program":
            return self.add_launch(call, handle, ["stream", "config"])
        if module.called(call) in ("print", "isinstance", "repr", "type"):
            return
        helper = module.writer_seen(call.func) if isinstance(call.func, ast.Name) else None
        if isinstance(helper, ast.FunctionDef) and not helper.decorator_list:
            parameters = {parameter.arg: parameter for parameter in (*helper.args.posonlyargs, *helper.args.args)}
            for name, given in module.arguments(call, list(parameters)).items():
                if given.node is argument and name in parameters:
                    return self.follow_store(parameters[name], handle)
        self.lose(argument, handle)

    def follow_driver(self, call: ast.Call) -> None:
        """Matches driver API launches by kernel name."""
        module = self.module
        self.lose(call, Handle("binary"), "its binary goes to code that may launch it")
        if sum(module.called(other) in COMPILERS for other in module.calls) > 1:
            return
        for lookup in (other for other in module.calls if module.called(other) == "cuModuleGetFunction"):
            handle = self.kernel_named(lookup, ["hmod", "name"])
            for launch in calls_on_handle(module, lookup, "cuLaunchKernel") if handle.kernel else []:
                self.add_launch(launch, handle, DRIVER_LAUNCH)

    def rounds(self, call: ast.Call) -> Iterator[dict[ast.AST, Value]]:
        """The loop variables in each iteration of the constant loops around a call."""
        choices: dict[ast.AST, list[Value]] = {}
        for loop in self.module.ancestors(self.module.statement_of(call)):
            if not isinstance(loop, (ast.For, ast.With)):
                break
            if any(isinstance(node, (ast.Break, ast.Continue, ast.Return)) for node in ast.walk(loop)):
                break
            if isinstance(loop, ast.For) and is_sequence(values := self.module.value(loop.iter)) and values:
                choices[loop.target] = values
        return (dict(zip(choices, values)) for values in itertools.product(*choices.values()))

    def add_launch(self, call: ast.Call, handle: Handle, parameters: list[str]) -> None:
        if not handle.kernel:
            return self.lose(call, handle, "the name of the kernel that this launches was not understood")
        for count, values in enumerate(self.rounds(call)):
            if count == MAX_ROUNDS:
                return self.lose(call, handle, "there are too many launches to follow them all")
            with self.module.assuming(values):
                self.read_launch(call, handle, self.module.arguments(call, parameters))

    def read_launch(self, call: ast.Call, handle: Handle, arguments: dict[str, Argument]) -> None:
        given = {name: argument.value for name, argument in arguments.items()}
        if isinstance(given.get("config"), dict):
            given.update((name, value) for name, value in given.pop("config").items() if value is not NOTHING)
        block = given.pop("block", [given.get("blockDim" + axis) for axis in "XYZ"])
        sizes = [given.pop(name) for name in SIZES if name in given]
        strange = [name for name in given if not NEUTRAL.fullmatch(name)]
        if strange:
            self.lose(call, handle, f"the argument '{strange[0]}' of this launch was not understood")
        size = sizes[0] if sizes else None if strange or ("*" in given and self.compiler.launch) else 0
        is_size = type(size) is int and 0 <= size < 2**31
        line = self.module.start_of(call).line
        self.launches.append(Launch(line, handle.kernel, shape(block), size if is_size else None))
