"""Finds the CUDA programs in the strings of a Python file, without running it.

Reads the file from standard input. Writes a JSON list with these fields for each program:

text       What the compiler would get.
origins    [offset, line, column] from where on the text stands at that place of the file. Offsets and columns count
           bytes. Empty if the text is padded so that it stands where the file has it.
unknowns   The line and name of each part that only a run would show.
flags, instances, launches   What the call that compiles it, and those that launch its kernels, say.
"""

from __future__ import annotations

import ast
import io
import json
import re
import string
import sys
import tokenize
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

KERNEL = re.compile(r"__global__\b[^;]*?\([^;]*?\)[^;]*?\{")
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
OPENING = re.compile(r"""(?:\s|\\\n|#[^\n]*)*([A-Za-z]*)('''|\"\"\"|'|")""")
ESCAPE = re.compile(r"\\(?:x..|u....|U........|N\{[^}]*\}|[0-7]{1,3}|.)", re.DOTALL)
PERCENT = re.compile(r"%(?:\((\w+)\))?([-#0 +.\d]*[a-zA-Z%])")
FIELD = re.compile(r"\{\{|\}\}|\{([^{}!:]*)(?:![rsa])?(?::([^{}]*))?\}")
# The calls that compile a string, with the position of their options.
COMPILERS = {"RawKernel": 2, "RawModule": None, "SourceModule": 2, "load_inline": 5, "Program": None}
# These change nothing that a compiler sees.
HARMLESS = {"dedent", "cleandoc", "strip", "lstrip", "rstrip", "encode", "str"}
MUTATORS = {"append", "extend", "insert", "remove", "pop", "update"}
MESSAGES = re.compile(r"print|warn|warning|error|info|debug|fail|skip|add_argument")
SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
Value = Any
"""A Text, a number, or a list or dict of values. None is unknown."""


class Char(NamedTuple):
    value: str
    line: int
    column: int
    unknown: str = ""  # The Python expression that it stands in for.


class Text(list[Char]):
    def __str__(self) -> str:
        return "".join(char.value for char in self)

    def kernels(self) -> set[Char]:
        """Where each definition of a kernel starts."""
        code = COMMENT.sub(lambda comment: " " * len(comment[0]), str(self))
        return {self[match.start()] for match in KERNEL.finditer(code)}

    def replaced(self, parts: list[tuple[int, int, Text]]) -> Text:
        result, copied = Text(), 0
        for start, end, part in parts:
            result += self[copied:start] + part
            copied = end
        return Text(result + self[copied:])


def spelled(value: object, at: Char, name: str, spec: str = "") -> Text:
    """A value as it is put into a string. An unknown one becomes a name that does not compile."""
    if isinstance(value, Text):
        return value
    if isinstance(value, (int, float)):
        try:
            return Text(Char(c, at.line, at.column) for c in format(value, spec))
        except ValueError:
            pass
    return Text(Char(c, at.line, at.column, name) for c in "value_of_" + re.sub(r"\W+", "_", name))


def called(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


class Module:
    """Works out what can be known of the values of a file's expressions."""

    def __init__(self, data: bytes) -> None:
        self.tree = ast.parse(data)
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        self.lines = io.StringIO(data.decode(encoding), newline=None).readlines()
        self.encoding, self.has_mark = encoding.removesuffix("-sig"), encoding.endswith("-sig")
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.bindings: dict[tuple[ast.AST, str], list[ast.AST]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.arg):
                self.bindings.setdefault((self.scope_of(node), node.arg), []).append(node)
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self.bindings.setdefault((self.scope_of(node), node.id), []).append(node)
        self.rebound = {name for node in ast.walk(self.tree) if isinstance(node, ast.Global) for name in node.names}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Attribute) and node.attr in MUTATORS and isinstance(node.value, ast.Name):
                self.rebound.add(node.value.id)
        self.values: dict[ast.AST, Value] = {}
        self.parts: dict[ast.AST, list[ast.AST]] = {}  # The expressions that go into each.
        self.under_way: list[ast.AST] = []

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope_of(self, node: ast.AST) -> ast.AST:
        return next(above for above in self.ancestors(node) if isinstance(above, SCOPES))

    def assignment(self, name: str, use: ast.expr | ast.stmt) -> ast.AST | None:
        """The one statement that can have given the name its value."""
        scopes = [above for above in self.ancestors(use) if (above, name) in self.bindings]
        if not scopes or name in self.rebound:
            return None
        writers: list[Any] = [self.parents[target] for target in self.bindings[scopes[0], name]]
        if len(writers) == 1:
            return writers[0]  # type: ignore[no-any-return]
        way = [use, *self.ancestors(use)]
        earlier = [w for w in writers if w not in way and getattr(w, "lineno", 0) <= use.lineno]
        if not earlier or scopes[0] is not self.scope_of(use):
            return None
        last: ast.AST = max(earlier, key=lambda writer: getattr(writer, "lineno", 0))
        blocks = (block for _, block in ast.iter_fields(self.parents[last]) if isinstance(block, list))
        return last if any(last in block and any(step in block for step in way) for block in blocks) else None

    def value(self, node: ast.AST | None) -> Value:
        if node is not None and node not in self.values:
            self.values[node] = None
            self.under_way.append(node)
            try:
                self.values[node] = getattr(self, "of_" + type(node).__name__, lambda _: None)(node)
            except (ArithmeticError, LookupError, TypeError, ValueError):
                pass  # The run would fail, or a part is unknown.
            self.under_way.pop()
        return None if node is None else self.values[node]

    def part(self, node: ast.AST | None) -> Value:
        if node is not None and self.under_way:
            self.parts.setdefault(self.under_way[-1], []).append(node)
        return self.value(node)

    def start_of(self, node: ast.expr | ast.stmt) -> Char:
        return Char("", node.lineno, node.col_offset + 1)

    def of_Constant(self, node: ast.Constant) -> object:
        if isinstance(node.value, (str, bytes)):
            return self.literal(node, [])
        return node.value if isinstance(node.value, (int, float)) else None

    def of_JoinedStr(self, node: ast.JoinedStr) -> Text:
        return self.literal(node, [field for field in node.values if isinstance(field, ast.FormattedValue)])

    def of_Name(self, node: ast.Name) -> object:
        return self.part(self.assignment(node.id, node)) if isinstance(node.ctx, ast.Load) else None

    def of_Assign(self, node: ast.Assign) -> object:
        return self.part(node.value) if all(isinstance(target, ast.Name) for target in node.targets) else None

    def of_AnnAssign(self, node: ast.AnnAssign) -> object:
        return self.part(node.value)

    def of_AugAssign(self, node: ast.AugAssign) -> object:
        before = self.part(self.assignment(node.target.id, node)) if isinstance(node.target, ast.Name) else None
        return self.combine(node.op, (before, node.target), (self.part(node.value), node.value))

    def of_BinOp(self, node: ast.BinOp) -> object:
        return self.combine(node.op, (self.part(node.left), node.left), (self.part(node.right), node.right))

    def of_List(self, node: ast.List | ast.Tuple) -> list[object]:
        return [self.value(item) for item in node.elts]

    of_Tuple = of_List

    def of_Dict(self, node: ast.Dict) -> dict[str, object]:
        return {str(self.value(key)): self.value(value) for key, value in zip(node.keys, node.values)}

    def combine(self, operator: ast.operator, *operands: tuple[Any, ast.expr]) -> object:
        (left, _), (right, right_node) = operands
        if isinstance(left, int) and isinstance(right, int):
            arithmetic = {
                ast.Add: int.__add__,
                ast.Sub: int.__sub__,
                ast.Mult: int.__mul__,
                ast.FloorDiv: int.__floordiv__,
            }
            return arithmetic[type(operator)](left, right)
        if isinstance(operator, ast.Add) and type(left) is list and type(right) is list:
            return left + right
        if isinstance(operator, ast.Add) and (isinstance(left, Text) or isinstance(right, Text)):
            return Text(c for value, node in operands for c in spelled(value, self.start_of(node), ast.unparse(node)))
        if isinstance(operator, ast.Mod) and isinstance(left, Text):
            return self.percent(left, right, ast.unparse(right_node))
        return None

    @staticmethod
    def percent(text: Text, values: Value, name: str) -> Text:
        queue = iter(values if type(values) is list else [values])

        def fill(match: re.Match[str]) -> Text:
            if match[2] == "%":
                return Text([text[match.start()]])
            named = values if isinstance(values, dict) else {}
            value = named.get(match[1]) if match[1] else next(queue, None)
            shown = spelled(value, text[match.start()], match[1] or name)
            if isinstance(value, (int, float)):
                return Text(shown[0]._replace(value=c) for c in f"%{match[2]}" % value)
            return shown

        return text.replaced([(m.start(), m.end(), fill(m)) for m in PERCENT.finditer(str(text))])

    def of_Call(self, node: ast.Call) -> object:
        name = called(node)
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        text = self.value(owner)
        if not isinstance(text, Text):
            if name in ("tuple", "list"):
                return self.value(node.args[0])
            if name in HARMLESS or name == "Template":
                value = self.part(node.args[0])
                return spelled(value, self.start_of(node), "") if isinstance(value, (Text, int)) else None
            return {k.arg: self.value(k.value) for k in node.keywords} if name == "dict" else None
        if name not in HARMLESS | {"format", "replace", "join", "substitute", "safe_substitute"}:
            return None
        self.part(owner)
        values = [self.part(given) for given in node.args]
        named: dict[str, object] = {}
        for keyword in node.keywords:
            named.update({keyword.arg: self.part(keyword.value)} if keyword.arg else self.value(keyword.value) or {})
        if name == "format":
            return self.format(text, values, named)
        if name == "join":
            return self.join(text, node.args[0])
        if name == "replace":
            if not isinstance(values[0], Text):
                return Text(text + spelled(None, self.start_of(node), ast.unparse(node.args[0])))
            new = spelled(values[1], self.start_of(node.args[1]), ast.unparse(node.args[1]))
            return text.replaced([(m.start(), m.end(), new) for m in re.finditer(re.escape(str(values[0])), str(text))])
        if name in HARMLESS:
            return text
        return self.substitute(text, {**(values[0] or {} if values else {}), **named})

    def join(self, separator: Text, items: ast.expr) -> Text | None:
        values = self.value(items)
        if type(values) is not list:
            return None
        for item in getattr(items, "elts", []):
            self.part(item)
        texts = [spelled(value, self.start_of(items), ast.unparse(items)) for value in values]
        return Text(c for index, text in enumerate(texts) for c in (separator + text if index else text))

    @staticmethod
    def format(text: Text, values: list[object], named: dict[str, object]) -> Text:
        fields = {**named, **{str(index): value for index, value in enumerate(values)}}
        queue = iter(values)

        def fill(match: re.Match[str]) -> Text:
            if match[1] is None:
                return Text([text[match.start()]])
            value = fields.get(match[1]) if match[1] else next(queue, None)
            return spelled(value, text[match.start()], match[1] or "{}", match[2] or "")

        return text.replaced([(m.start(), m.end(), fill(m)) for m in FIELD.finditer(str(text))])

    @staticmethod
    def substitute(text: Text, named: dict[str, object]) -> Text:
        def fill(match: re.Match[str]) -> Text:
            name, at = match["named"] or match["braced"], text[match.start()]
            return spelled(named.get(name), at, name) if name else Text([at])

        return text.replaced([(m.start(), m.end(), fill(m)) for m in string.Template.pattern.finditer(str(text))])

    def source_of(self, node: ast.expr) -> Text:
        source = Text()
        for number in range(node.lineno, (node.end_lineno or 0) + 1):
            # The tree counts the bytes of UTF-8, and a report those of the file.
            offset, column = 0, 4 if number == 1 and self.has_mark else 1
            for value in self.lines[number - 1]:
                inside = (node.lineno, node.col_offset) <= (number, offset) < (node.end_lineno, node.end_col_offset)
                if inside:
                    source.append(Char(value, number, column))
                offset += len(value.encode())
                column += len(value.encode(self.encoding))
        return source

    def literal(self, node: ast.expr, fields: list[ast.FormattedValue]) -> Text:
        """The syntax tree has the value of adjacent strings, but not where each character of it stands."""
        chars = self.source_of(node)
        source, text, at = str(chars), Text(), 0
        while opening := OPENING.match(source, at):
            prefix, quote, at = opening[1].lower(), opening[2], opening.end()
            while not source.startswith(quote, at):
                char = chars[at]
                if "f" in prefix and source.startswith(("{{", "}}"), at):
                    text.append(char)
                    at += 2
                elif "f" in prefix and char.value == "{":
                    field, start = fields.pop(0), at
                    spec = "".join(str(getattr(v, "value", "?")) for v in getattr(field.format_spec, "values", []))
                    text += spelled(self.part(field.value), char, ast.unparse(field.value), spec)
                    while at == start or source.count("{", start, at) > source.count("}", start, at):
                        at = source.index("}", at) + 1
                elif (escape := ESCAPE.match(source, at)) and escape[0] not in ("\\{", "\\}"):
                    decoded = escape[0] if "r" in prefix else ast.literal_eval(f'"""{escape[0]}"""')
                    text += [chars[at + index]._replace(value=value) for index, value in enumerate(decoded)]
                    at = escape.end()
                else:
                    text.append(char)
                    at += 1
            at += len(quote)
        return text


def strings(value: object) -> list[str]:
    return [str(item) for item in value if isinstance(item, Text)] if type(value) is list else []


class Finder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.calls = [node for node in ast.walk(module.tree) if isinstance(node, ast.Call)]
        self.stored: dict[str, list[ast.expr]] = {}  # By the text of the target, as in `self.kernel`.
        for node in ast.walk(module.tree):
            if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Constant):
                self.stored.setdefault(ast.unparse(node.targets[0]), []).append(node.value)

    def programs(self) -> list[dict[str, object]]:
        """A string that goes to a known compiler is read as it gets there; any other, in its largest context."""
        compiled = [(text, call) for call in self.calls if called(call) in COMPILERS for text in self.sources_of(call)]
        known = {kernel for text, _ in compiled for kernel in text.kernels()}
        programs = [self.describe(text, call) for text, call in compiled]
        for text in self.loose_strings():
            if text.kernels() - known:
                programs.append(self.describe(text, None))
        return [program for index, program in enumerate(programs) if program not in programs[:index]]

    def sources_of(self, call: ast.Call) -> list[Text]:
        given = (
            argument(call, 2, "cuda_sources") if called(call) == "load_inline" else argument(call, 0, "code", "source")
        )
        value = self.module.value(given)
        if given is not None and type(value) is list:
            value = self.module.join(Text([self.module.start_of(given)._replace(value="\n")]), given)
        return [value] if isinstance(value, Text) and "__global__" in str(value) else []

    def loose_strings(self) -> list[Text]:
        module = self.module

        def counts(node: ast.AST) -> bool:
            is_comment = isinstance(node, ast.Constant) and isinstance(module.parents.get(node), ast.Expr)
            is_message = isinstance(node, (ast.Constant, ast.JoinedStr, ast.BinOp)) and any(
                isinstance(above, (ast.Raise, ast.JoinedStr))
                or (isinstance(above, ast.Call) and MESSAGES.fullmatch(called(above)))
                for above in module.ancestors(node)
            )
            return not is_comment and not is_message

        values = {node: module.value(node) for node in ast.walk(module.tree) if counts(node)}
        texts = {node: value for node, value in values.items() if isinstance(value, Text)}
        parts = {part for node in texts for part in module.parts.get(node, [])}
        return [text for node, text in texts.items() if node not in parts]

    def describe(self, text: Text, call: ast.Call | None) -> dict[str, object]:
        unknowns = {(char.line, char.unknown) for char in text if char.unknown}
        options = call and argument(call, COMPILERS[called(call)], "options", "extra_cuda_cflags")
        flags = self.module.value(options)
        # Flags that are unknown are harmless unless they can pick the code.
        if options and (type(flags) is not list or None in flags) and re.search(r"#\s*if", str(text)):
            unknowns.add((options.lineno, ast.unparse(options)))
        # A prologue or an epilogue that is unknown need not spoil the kernels between.
        known = [index for index, char in enumerate(text) if not char.unknown]
        text = Text(text[known[0] : known[-1] + 1])
        padded = self.padded(text)
        program: dict[str, object] = {
            "text": padded or str(text),
            "origins": [] if padded else self.origins(text),
            "unknowns": [{"line": line, "name": name} for line, name in sorted(unknowns)],
            "flags": [],
            "instances": [],
            "launches": {},
        }
        if call is not None:
            implied = ["-include", "torch/extension.h"] if called(call) == "load_inline" else []
            names = strings(self.module.value(argument(call, None, "name_expressions")))
            program["flags"] = implied + strings(flags)
            program["instances"] = [name for name in names if name.endswith(">")]
            program["launches"] = self.launches(call)
        return program

    @staticmethod
    def padded(text: Text) -> str:
        """Empty unless the file has the text just so."""
        line, column = text[0].line, text[0].column
        before = "\n" * (line - 1) + " " * (column - 1)
        for char in text:
            if (char.line, char.column) != (line, column):
                return ""
            line, column = (line + 1, 1) if char.value == "\n" else (line, column + len(char.value.encode()))
        return before + str(text)

    @staticmethod
    def origins(text: Text) -> list[list[int]]:
        origins: list[list[int]] = []
        offset = 0
        for char in text:
            if not origins or (char.line, char.column) != (origins[-1][1], origins[-1][2] + offset - origins[-1][0]):
                origins.append([offset, char.line, char.column])
            offset += len(char.value.encode())
        return origins

    def maker_of(self, node: ast.expr) -> ast.Call | None:
        """The call whose result this is."""
        if isinstance(node, ast.Name):
            node = getattr(self.module.assignment(node.id, node), "value", node)
        elif isinstance(node, (ast.Attribute, ast.Subscript)):
            values = self.stored.get(ast.unparse(node), [])
            node = values[0] if len(values) == 1 else node
        return node if isinstance(node, ast.Call) else None

    def launches(self, compiler: ast.Call) -> dict[str, object]:
        """Of the kernels whose launches all state one block, as CuPy and PyCUDA write them."""
        seen: dict[str, list[tuple[Any, Any]]] = {}
        for call in self.calls:
            maker = self.maker_of(call.func)
            if maker is compiler and called(compiler) == "RawKernel":
                name = argument(compiler, 1, "name")
            elif maker and isinstance(maker.func, ast.Attribute) and self.maker_of(maker.func.value) is compiler:
                name = argument(maker, 0, "name")
            else:
                continue
            block = argument(call, None if called(compiler) == "SourceModule" else 1, "block")
            given = argument(call, None, "shared_mem", "shared")
            is_default = given is None and all(keyword.arg for keyword in call.keywords)
            shared = 0 if is_default else self.module.value(given)
            seen.setdefault(str(self.module.value(name)), []).append((self.module.value(block), shared))
        launches: dict[str, object] = {}
        for kernel, all_seen in seen.items():
            block, shared = all_seen[0]
            is_shape = type(block) is list and all(type(extent) is int and 0 < extent <= 1024 for extent in block)
            is_size = type(shared) is int and 0 <= shared < 2**31 and all(other == shared for _, other in all_seen)
            if is_shape and all(other == block for other, _ in all_seen):
                launches[kernel] = {"block": (block + [1, 1, 1])[:3], "shared_bytes": shared if is_size else None}
        return launches


def main() -> None:
    warnings.simplefilter("ignore")
    data = sys.stdin.buffer.read()
    try:
        module = Module(data)
    except (SyntaxError, ValueError) as error:
        sys.exit(str(error).replace("<unknown>, ", ""))
    json.dump(Finder(module).programs(), sys.stdout)


main()
