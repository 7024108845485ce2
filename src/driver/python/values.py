"""Works out what can be known of the values of a file's expressions."""

from __future__ import annotations

import ast
import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from bindings import Bindings
from notebooks import Notebook
from placed_text import Char, Script, Text, known_string, spelled

OPENING = re.compile(r"""(?:\s|\\\n|#[^\n]*)*([A-Za-z]*)('''|\"\"\"|'|")""")
ESCAPE = re.compile(r"\\(?:x..|u....|U........|N\{[^}]*\}|[0-7]{1,3}|.)", re.DOTALL)
PERCENT = re.compile(r"%(?:\((\w+)\))?([-#0 +.\d]*[a-zA-Z%])")
FIELD = re.compile(r"\{\{|\}\}|\{([^{}!:]*)(![rsa])?(?::([^{}]*))?\}")
# Calls that leave the source text equivalent.
NEUTRAL_FUNCTIONS = {"dedent", "cleandoc", "str", "bytes", "Template"}
NEUTRAL_METHODS = {"strip", "lstrip", "rstrip", "encode", "decode"}
TEXT_METHODS = {"format", "format_map", "replace", "join", "substitute", "safe_substitute"}
# Calls that only store their keywords.
RECORDS = {"dict", "ProgramOptions", "LaunchConfig"}
# Calls that do not mutate their arguments.
READERS = {"len", "tuple", "list", "print", "sorted", *TEXT_METHODS, *RECORDS}
READING_METHODS = {"get", "items", "keys", "values", "copy", "index", "count"}
OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.FormattedValue, ast.AugAssign)
ARITHMETIC: dict[type, Callable[[int, int], int | None]] = {
    ast.Add: int.__add__,
    ast.Sub: int.__sub__,
    ast.Mult: int.__mul__,
    ast.FloorDiv: int.__floordiv__,
    ast.Mod: int.__mod__,
    ast.RShift: int.__rshift__,
    ast.LShift: lambda value, places: value << places if places < 64 else None,
}
NOTHING = object()
"""Python's None."""
Value = Any
"""A Text, a number, NOTHING, or a list, tuple or dict of values. None is unknown."""


class Argument(NamedTuple):
    node: ast.expr
    value: Value


def is_sequence(value: Value) -> bool:
    return type(value) in (list, tuple)


def members(value: Value) -> Iterable[Value]:
    return value.values() if isinstance(value, dict) else value if is_sequence(value) else ()


def is_mutable(value: Value) -> bool:
    return type(value) in (list, dict) or any(map(is_mutable, members(value)))


class Module(Bindings):
    def __init__(self, source: Script | Notebook, readers: Iterable[str]) -> None:
        """`readers` names more functions that leave their arguments as they are."""
        super().__init__(ast.parse(source.code()))
        self.source = source
        self.reading_functions = READERS.union(readers)
        self.values: dict[ast.AST, Value] = {}
        self.assumed: dict[ast.AST, Value] = {}  # By writer.
        self.parts: dict[ast.AST, list[ast.AST]] = {}  # Each expression's operands.
        self.under_way: list[ast.AST] = []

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

    def parts_of(self, wholes: Iterable[ast.AST]) -> set[ast.AST]:
        """The transitive operands of `wholes`."""
        found: set[ast.AST] = set()
        work = list(wholes)
        while work:
            fresh = set(self.parts.get(work.pop(), [])) - found
            found |= fresh
            work += fresh
        return found

    @contextmanager
    def assuming(self, values: dict[ast.AST, Value]) -> Iterator[None]:
        """Temporarily gives some writers fixed values."""
        saved = self.values, self.assumed, self.parts
        self.values, self.assumed, self.parts = {}, values, {}
        try:
            yield
        finally:
            self.values, self.assumed, self.parts = saved

    def arguments(self, call: ast.Call, parameters: Sequence[str]) -> dict[str, Argument]:
        """Arguments by parameter name, or else position. Unknown `*` and `**` are keyed by that sign."""
        listed: list[Argument] = []
        found: dict[str, Argument] = {}
        for node in call.args:
            if not isinstance(node, ast.Starred):
                listed.append(Argument(node, self.value(node)))
            elif is_sequence(spread := self.value(node.value)):
                listed += (Argument(node.value, value) for value in spread)
            else:
                found["*"] = Argument(node.value, None)
                break
        for index, argument in enumerate(listed):
            found[parameters[index] if index < len(parameters) else str(index)] = argument
        for keyword in call.keywords:
            given = self.value(keyword.value)
            named = {keyword.arg: given} if keyword.arg else given if isinstance(given, dict) else {"**": None}
            found.update((name, Argument(keyword.value, value)) for name, value in named.items())
        return {name: argument for name, argument in found.items() if argument.value is not NOTHING}

    def start_of(self, node: ast.AST) -> Char:
        placed: Any = node if hasattr(node, "lineno") else self.statement_of(node)
        line = self.source.line(placed.lineno)
        # The tree counts the bytes of UTF-8.
        return line[len(str(line).encode()[: placed.col_offset].decode())]

    def is_only_read(self, node: ast.AST, value: Value) -> bool:
        """Whether this use of a list or a dict neither changes it nor lets other code do so."""
        user = self.parents[node]
        if self.called(self.call_taking(node)) in self.reading_functions:
            return True
        if isinstance(user, (ast.List, ast.Tuple, ast.Dict)) and self.is_only_read(user, [value]):
            return True
        # The uses below hand out its members.
        if any(map(is_mutable, members(value))):
            return False
        if isinstance(user, ast.Dict):
            return node in user.values and user.keys[user.values.index(node)] is None
        return (
            isinstance(user, (*OPERATIONS, ast.Starred, ast.If, ast.For, ast.comprehension))
            or (isinstance(user, ast.keyword) and user.arg is None)
            or (isinstance(user, ast.Subscript) and isinstance(user.ctx, ast.Load))
            or (isinstance(user, ast.Attribute) and user.attr in READING_METHODS)
        )

    def of_Constant(self, node: ast.Constant) -> object:
        if isinstance(node.value, (str, bytes)):
            return self.literal(node, [])
        return node.value if isinstance(node.value, (int, float)) else NOTHING if node.value is None else None

    def of_JoinedStr(self, node: ast.JoinedStr) -> Text:
        return self.literal(node, [field for field in node.values if isinstance(field, ast.FormattedValue)])

    def of_Name(self, node: ast.Name) -> object:
        return self.read(node) if isinstance(node.ctx, ast.Load) else None

    def read(self, use: ast.Name) -> Value:
        writer = self.writer_seen(use)
        if writer is None or writer in self.assumed:
            return writer and self.assumed[writer]
        value = self.part(self.given(writer))
        if not is_mutable(value):
            return value
        statement = self.parents[writer]
        has_alias = isinstance(statement, ast.NamedExpr) or len(getattr(statement, "targets", [])) > 1
        scope, name = variable = self.variable(use, use.id)
        is_member = isinstance(scope, ast.ClassDef) and any(getattr(n, "attr", "") == name for n in self.nodes)
        is_read = all(self.is_only_read(reader, value) for reader in self.readers[variable])
        return value if is_read and not has_alias and not is_member else None

    def of_AugAssign(self, node: ast.AugAssign) -> object:
        before = self.read(node.target) if isinstance(node.target, ast.Name) else None
        return self.combine(node.op, (before, node.target), (self.part(node.value), node.value))

    def of_BinOp(self, node: ast.BinOp) -> object:
        return self.combine(node.op, (self.part(node.left), node.left), (self.part(node.right), node.right))

    def of_List(self, node: ast.List | ast.Tuple) -> list[Value] | None:
        return self.spread(node.elts) if isinstance(node.ctx, ast.Load) else None

    def of_Tuple(self, node: ast.Tuple) -> tuple[Value, ...] | None:
        items = self.of_List(node)
        return None if items is None else tuple(items)

    def spread(self, nodes: list[ast.expr]) -> list[Value] | None:
        items: list[Value] = []
        for node in nodes:
            more = self.part(node.value) if isinstance(node, ast.Starred) else [self.part(node)]
            if not is_sequence(more):
                return None
            items += more
        return items

    def of_Dict(self, node: ast.Dict) -> dict[str, Value] | None:
        entries: dict[Any, Value] = {}
        for key, value in zip(node.keys, node.values):
            entries.update({known_string(self.value(key)): self.part(value)} if key else self.record(value))
        return None if None in entries else entries

    def record(self, node: ast.expr) -> dict[Any, Value]:
        """Evaluates a dict; an unknown dict has the key None."""
        value = self.part(node)
        return value if isinstance(value, dict) else {None: None}

    def of_Subscript(self, node: ast.Subscript) -> object:
        whole, key = self.part(node.value), self.value(node.slice)
        if not isinstance(node.ctx, ast.Load) or isinstance(whole, Text):
            return None
        return whole[known_string(key) if isinstance(whole, dict) else key]

    def combine(self, operator: ast.operator, *operands: tuple[Any, ast.expr]) -> object:
        (left, _), (right, right_node) = operands
        if isinstance(left, int) and isinstance(right, int):
            return ARITHMETIC[type(operator)](left, right)
        if isinstance(operator, ast.Add) and is_sequence(left) and is_sequence(right):
            return type(left)([*left, *right])
        if isinstance(operator, ast.Add) and (isinstance(left, Text) or isinstance(right, Text)):
            return Text(c for value, node in operands for c in spelled(value, self.start_of(node), ast.unparse(node)))
        if isinstance(operator, ast.Mod) and isinstance(left, Text):
            return self.percent(left, right, ast.unparse(right_node))
        return None

    @staticmethod
    def percent(text: Text, values: Value, name: str) -> Text:
        queue = iter(values if type(values) is tuple else [values])

        def fill(match: re.Match[str]) -> Text:
            if match[2] == "%":
                return Text([text[match.start()]])
            named = values if isinstance(values, dict) else {}
            value = named.get(match[1]) if match[1] else next(queue, None)
            if isinstance(value, (int, float)):
                return Text(text[match.start()]._replace(value=c) for c in f"%{match[2]}" % value)
            return spelled(value if match[2] == "s" else None, text[match.start()], match[1] or name)

        return text.replaced([(m.start(), m.end(), fill(m)) for m in PERCENT.finditer(str(text))])

    def of_Call(self, node: ast.Call) -> object:
        name = self.called(node)
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        text = self.value(owner)
        known = TEXT_METHODS | NEUTRAL_METHODS if isinstance(text, Text) else NEUTRAL_FUNCTIONS | RECORDS | READERS
        if name == "encode" and getattr(owner, "id", "") == "str":
            return self.part(node.args[0])
        if name not in known:
            return None
        values = self.spread(node.args)
        named: dict[Any, Value] = {}
        for keyword in node.keywords:
            named.update({keyword.arg: self.part(keyword.value)} if keyword.arg else self.record(keyword.value))
        if isinstance(text, Text):
            self.part(owner)
            return self.method(node, text, values, named)
        if values is None or None in named:
            return None
        if name in RECORDS:
            return {**(values[0] if values else {}), **named}
        if name in ("tuple", "list") and is_sequence(items := values[0] if values else []):
            return tuple(items) if name == "tuple" else list(items)
        if name in NEUTRAL_FUNCTIONS and isinstance(values[0], Text if name == "bytes" else (Text, int)):
            return spelled(values[0], self.start_of(node), "")
        return None

    def method(self, call: ast.Call, text: Text, values: list[Value] | None, named: dict[Any, Value]) -> Text | None:
        name = self.called(call)
        if name == "format":
            return self.format(text, values or [], named)
        if values is None:
            return None
        if name in NEUTRAL_METHODS:
            return None if "strip" in name and values and str(values[0]).strip() else text
        if name == "join":
            return self.join(text, Argument(call.args[0], values[0]))
        if name == "replace":
            old, count = known_string(values[0]), values[2] if values[2:] else named.get("count", -1)
            if old is None or count is None:
                return Text(text + spelled(None, self.start_of(call), ast.unparse(call.args[2 if old else 0])))
            new = spelled(values[1], self.start_of(call.args[1]), ast.unparse(call.args[1]))
            places = [(match.start(), match.end(), new) for match in re.finditer(re.escape(old), str(text))]
            return text.replaced(places if count < 0 else places[:count])
        mapping = values[0] if values and isinstance(values[0], dict) and None not in named else {}
        return self.format(text, [], mapping) if name == "format_map" else self.substitute(text, {**mapping, **named})

    def join(self, separator: Text, items: Argument) -> Text | None:
        if not is_sequence(items.value):
            return None
        texts = [spelled(value, self.start_of(items.node), ast.unparse(items.node)) for value in items.value]
        return Text(c for index, text in enumerate(texts) for c in (separator + text if index else text))

    @staticmethod
    def format(text: Text, values: list[object], named: dict[str, object]) -> Text:
        fields = {**named, **{str(index): value for index, value in enumerate(values)}}
        queue = iter(values)

        def fill(match: re.Match[str]) -> Text:
            if match[1] is None:
                return Text([text[match.start()]])
            value = fields.get(match[1]) if match[1] else next(queue, None)
            is_quoted = match[2] in ("!r", "!a") and isinstance(value, Text)
            return spelled(None if is_quoted else value, text[match.start()], match[1] or "{}", match[3] or "")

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
            offset = 0  # The tree counts the bytes of UTF-8.
            for char in self.source.line(number):
                if (node.lineno, node.col_offset) <= (number, offset) < (node.end_lineno, node.end_col_offset):
                    source.append(char)
                offset += len(char.value.encode())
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
                    value = self.part(field.value)
                    is_quoted = field.conversion in map(ord, "ra") and isinstance(value, Text)
                    text += spelled(None if is_quoted else value, char, ast.unparse(field.value), spec)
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
