"""Which assignment a name refers to."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
Variable = tuple[ast.AST, str]
"""A scope and a name."""


def name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    # A function, class, handler or pattern name.
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return name if isinstance(name, str) else None


class Bindings:
    """A writer is a node that binds a name: a target, a parameter, an import or a definition."""

    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.nodes = list(ast.walk(tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.declarations = {
            (next(self.scopes(node)), name): node
            for node in self.nodes
            if isinstance(node, (ast.Global, ast.Nonlocal))
            for name in node.names
        }
        named = [(node, name) for node in self.nodes if (name := name_bound_by(node))]
        self.locals = {(next(self.scopes(node)), name) for node, name in named} - set(self.declarations)
        self.writers: dict[Variable, list[ast.AST]] = defaultdict(list)
        self.readers: dict[Variable, list[ast.Name]] = defaultdict(list)
        for node, name in named:
            self.writers[self.variable(node, name)].append(node)
        for node in self.nodes:
            if isinstance(node, ast.Name) and (
                isinstance(node.ctx, ast.Load) or isinstance(self.parents[node], ast.AugAssign)
            ):
                self.readers[self.variable(node, node.id)].append(node)
        for wild in filter(self.binds_any_name, self.nodes):
            for (scope, _), writers in self.writers.items():
                first = writers[0]
                if scope is tree and self.given(first) and self.position(first) < self.position(wild):
                    writers.append(wild)

    def binds_any_name(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call):
            return isinstance(node, ast.alias) and node.name == "*"
        user, name = self.parents[node], getattr(node.func, "id", "")
        is_changed = isinstance(getattr(user, "ctx", None), ast.Store) or getattr(user, "attr", "") == "update"
        return name == "exec" or (name == "globals" and is_changed)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(step for step in (node, *self.ancestors(node)) if isinstance(step, ast.stmt))

    def scopes(self, node: ast.AST) -> Iterator[ast.AST]:
        """Where a name is looked up, from the inside out."""
        is_innermost = True
        for below, scope in zip((node, *self.ancestors(node)), self.ancestors(node)):
            body = getattr(scope, "body", None)
            is_in_body = below is body or (isinstance(body, list) and isinstance(below, ast.stmt))
            if (
                scope is self.tree
                or (isinstance(scope, FUNCTIONS) and (is_in_body or isinstance(node, ast.arg)))
                or (isinstance(scope, ast.ClassDef) and is_in_body and is_innermost)
                or (isinstance(scope, COMPREHENSIONS) and getattr(self.parents[node], "target", None) is not node)
                or (isinstance(scope, COMPREHENSIONS) and isinstance(self.parents[node], ast.comprehension))
            ):
                is_innermost = False
                yield scope

    def variable(self, node: ast.AST, name: str) -> Variable:
        for scope in self.scopes(node):
            if (scope, name) in self.locals:
                return scope, name
            if isinstance(self.declarations.get((scope, name)), ast.Global):
                break
        return self.tree, name

    def given(self, writer: ast.AST | None) -> ast.AST | None:
        """The expression, or the augmented assignment, whose whole value a writer gets."""
        statement = self.parents.get(writer) if isinstance(writer, ast.Name) else None
        if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
            return statement.value
        return statement if isinstance(statement, ast.AugAssign) else None

    def position(self, writer: ast.AST) -> tuple[int, int]:
        """Where the assignment takes effect."""
        statement = self.statement_of(writer)
        if self.given(writer) and not isinstance(self.parents[writer], ast.NamedExpr):
            return statement.end_lineno or 0, statement.end_col_offset or 0
        return getattr(writer, "lineno", statement.lineno), getattr(writer, "col_offset", 0)

    def writer_seen(self, use: ast.Name) -> ast.AST | None:
        """The one writer that can have given the name its value."""
        variable = self.variable(use, use.id)
        writers = self.writers.get(variable, [])
        if len(writers) == 1:
            return writers[0]
        earlier = [writer for writer in writers if self.position(writer) <= (use.lineno, use.col_offset)]
        if not earlier or any(next(self.scopes(node)) is not variable[0] for node in (use, *writers)):
            return None
        last, way = max(earlier, key=self.position), list(self.ancestors(use))
        statement = self.parents[last]
        if not self.given(last) or not isinstance(statement, ast.stmt):
            return None
        blocks = (block for _, block in ast.iter_fields(self.parents[statement]) if isinstance(block, list))
        if not any(statement in block and any(step in block for step in way) for block in blocks):
            return None
        # In a loop, a later assignment can reach this use.
        loops = {step for step in way if isinstance(step, LOOPS)}.difference(self.ancestors(last))
        return None if any(loops.intersection(self.ancestors(writer)) for writer in writers) else last

    def library_name(self, function: ast.AST | None, depth: int = 8) -> str:
        """A function's name with aliases resolved. Empty if the file defines it."""
        if not isinstance(function, ast.Name) or depth == 0:
            return function.attr if isinstance(function, ast.Attribute) else ""
        names = {
            writer.name if isinstance(writer, ast.alias) else self.library_name(self.given(writer), depth - 1)
            for writer in self.writers.get(self.variable(function, function.id), [])
            # As in `except ImportError: RawKernel = None`.
            if not isinstance(self.given(writer), ast.Constant) and not self.binds_any_name(writer)
        } or {function.id}
        return names.pop() if len(names) == 1 else ""

    def packages_of(self, function: ast.AST) -> set[str]:
        """The packages that a name, or the name that an attribute starts with, is imported from."""
        while isinstance(function, ast.Attribute):
            function = function.value
        writers = self.writers.get(self.variable(function, function.id), []) if isinstance(function, ast.Name) else []
        imports = [writer for writer in writers if isinstance(writer, ast.alias) and writer.name != "*"]
        return {(getattr(self.parents[each], "module", None) or each.name).partition(".")[0] for each in imports}

    def uses_of(self, name: str) -> list[ast.expr]:
        """Variables and attributes with this name."""
        uses = (node for node in self.nodes if isinstance(node, (ast.Name, ast.Attribute)))
        return [use for use in uses if name == (use.id if isinstance(use, ast.Name) else use.attr)]

    def called(self, call: ast.AST | None) -> str:
        return self.library_name(call.func) if isinstance(call, ast.Call) else ""

    def call_taking(self, argument: ast.AST) -> ast.Call | None:
        user = self.parents[argument]
        user = self.parents[user] if isinstance(user, ast.keyword) else user
        return user if isinstance(user, ast.Call) and user.func is not argument else None
