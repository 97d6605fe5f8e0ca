"""Rewrite a function in fewer of Python's forms, with the same meaning."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from studio.task.source_text import unused_name
from studio.translate.python.inside.wire import IMPORTED
from studio.translate.python.variables import parameters_of
from studio.translate.refusal import RefusalError

KEYED = "__keyed__"  # pairs each item with its sort key
FOLD = "__fold__"
TYPED = "__typed__"
PAIRED = "__paired__"  # an iterator's items, two at a time
UNREAD = "__unread__"  # what is left of an iterator, as a list
NEXT = "__take_next__"
DETACHED, BECOME = "__detached__", "__become__"  # a copy that `cursors.py` answers for, and its putting back
MARKERS = (KEYED, FOLD, TYPED, PAIRED, UNREAD, NEXT, DETACHED, BECOME)
DEFAULT = "__default__"
SUB_EACH = "__sub_each__"  # `re.sub`, given the replacement of each match


def own_nodes(root: ast.AST) -> Iterator[ast.AST]:
    """All below it, but for what is inside the functions that it defines."""
    pending = list(ast.iter_child_nodes(root))
    for node in pending:
        yield node
        if not isinstance(node, ast.FunctionDef):
            pending += ast.iter_child_nodes(node)


def assigned_names(function: ast.FunctionDef) -> set[str]:
    stored = {node.id for node in own_nodes(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {parameter.arg for parameter in parameters_of(function.args)}


def code(template: str, at: ast.AST, **parts: Any) -> list[ast.stmt]:
    """Statements in which each keyword's name is replaced: by an expression, a block, or another name."""

    class Filling(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> Any:
            part = parts.get(node.value.id) if isinstance(node.value, ast.Name) else None
            return part if isinstance(part, list) else self.generic_visit(node)

        def visit_Name(self, node: ast.Name) -> Any:
            part = parts.get(node.id, node.id)
            return ast.copy_location(ast.Name(part, node.ctx), at) if isinstance(part, str) else deepcopy(part)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    body: list[ast.stmt] = Filling().visit(tree).body
    return body


def expression(template: str, at: ast.AST, **parts: Any) -> ast.expr:
    (statement,) = code(template, at, **parts)
    assert isinstance(statement, ast.Expr)
    return statement.value


def simplified(function: ast.FunctionDef) -> ast.FunctionDef:
    function = deepcopy(function)
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)} | assigned_names(function)
    is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(function))
    simplifier = _Simplifier(names, assigned_names(function), unused_name("yielded", names) if is_generator else None)
    if simplifier.yielded:
        start = code("found = []", function, found=simplifier.yielded)
        function.body = [*start, *function.body, *code("return", function.body[-1])]
    _qualify_imports(function)
    _inline_bound_methods(function)
    _list_stepped_iterators(function)
    _answer_not_implemented(function)
    simplifier.generic_visit(function)
    return function


def _qualify_imports(function: ast.FunctionDef) -> None:
    """What the function itself imports from the standard library is named through its module."""
    full: dict[str, str] = {}
    for at, node in enumerate(function.body):
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            module = [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
            paths = {alias.asname or alias.name: [*module, alias.name] for alias in node.names}
            if all(path[0] in sys.stdlib_module_names for path in paths.values()):
                full |= {name: IMPORTED + ".".join(path) for name, path in paths.items()}
                function.body[at] = code("pass", node)[0]

    class Qualifying(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return expression(full[node.id], node) if node.id in full else node

    if not full.keys() & assigned_names(function):
        Qualifying().visit(function)


def _inline_bound_methods(function: ast.FunctionDef) -> None:
    """As in `add = self.add`, where `add` is only ever called. If its owner may change, it stands for the owner."""
    nodes = list(own_nodes(function))
    stores = Counter(node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
    stores.update(parameter.arg for parameter in parameters_of(function.args))
    for node in (node for node in nodes if isinstance(node, ast.Assign) and len(node.targets) == 1):
        is_row = isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple)
        names, values = (getattr(side, "elts", []) if is_row else [side] for side in (node.targets[0], node.value))
        for at, (name, method) in enumerate(zip(names, values, strict=False)):
            if isinstance(name, ast.Name) and isinstance(method, ast.Attribute) and stores[name.id] == 1:
                uses = [part for part in ast.walk(function) if isinstance(part, ast.Name) and part.id == name.id]
                calls = [part for part in nodes if isinstance(part, ast.Call) and part.func in uses]
                is_steady = isinstance(method.value, ast.Name) and stores[method.value.id] <= 1
                for call in calls if len(calls) == len(uses) - 1 else ():
                    owner = deepcopy(method.value) if is_steady else call.func
                    call.func = ast.copy_location(ast.Attribute(owner, method.attr, ast.Load()), call)
                    values[at] = ast.copy_location(ast.Constant(None), node) if is_steady else method.value
        node.value = node.value if is_row else values[0]


def _list_stepped_iterators(function: ast.FunctionDef) -> None:
    """An iterator that is given to `next`, and at most once afterwards to something else, is a list that shrinks."""
    nodes = list(own_nodes(function))
    repeated = {
        part for it in nodes if isinstance(it, ast.For | ast.While) for step in it.body for part in ast.walk(step)
    }
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name) as target], ast.Call(ast.Name("iter") as maker, [_])):
                calls = (it for it in nodes if isinstance(it, ast.Call) and it.args and _called(it.func) == "next")
                steps = [it for it in calls if ast.unparse(it.args[0]) == name]
                uses = {it for it in ast.walk(function) if isinstance(it, ast.Name) and it.id == name}
                others = uses - {target, *(step.args[0] for step in steps)}
                loops = [it for it in nodes if isinstance(it, ast.For) and it.iter in others and it not in repeated]
                if (
                    steps
                    and len(others) == len(loops) <= 1
                    and all(it.lineno < loop.lineno for it in steps for loop in loops)
                ):
                    maker.id = UNREAD
                    for step in steps:
                        step.func = ast.Name(NEXT, ast.Load())


def _answer_not_implemented(function: ast.FunctionDef) -> None:
    """With what the operator then does, where the other side has no method of its own."""
    for node in own_nodes(function):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None), function.body):
            for at, step in enumerate(block if isinstance(block, list) else ()):
                if isinstance(step, ast.Return) and getattr(step.value, "id", "") == "NotImplemented" and block:
                    answer = {"__eq__": "return False", "__ne__": "return True"}.get(function.name, "raise TypeError")
                    block[at] = code(answer, step)[0]


class _Simplifier(ast.NodeTransformer):
    def __init__(self, names: set[str], local: set[str], yielded: str | None) -> None:
        self._names, self._local, self.yielded = names, local, yielded

    def _fresh(self, wanted: str) -> str:
        self._names.add(name := unused_name(wanted, self._names))
        return name

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for block in (getattr(node, name, None) for name in ("body", "orelse")):
            # What is raised is kept, and its message is not.
            match block:
                case [*_, ast.Assign([ast.Name(name)]), ast.Raise(ast.Call(args=[ast.Name(used)]))] if name == used:
                    del block[-2]
                case [*_, ast.Assign([ast.Name(name)], ast.Call() as made), ast.Raise(ast.Name(used))] if name == used:
                    block[-2:] = [ast.copy_location(ast.Raise(made, None), made)]
            if isinstance(block, list):
                _pair_up(block)
        return super().generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return node

    def visit_Raise(self, node: ast.Raise) -> Any:
        return ast.copy_location(ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc, None), node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        return code("if not test: raise AssertionError", node, test=self.visit(node.test))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return code("pass", node)
        value = self.visit(node.value)
        typed = expression(f"{TYPED}(value, hint)", node, value=value, hint=ast.Constant(ast.unparse(node.annotation)))
        return ast.copy_location(ast.Assign([node.target], typed), node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(function, [step, items, start]) if _called(function) == "reduce" and _called(step) == "iadd":
                loop = code(
                    "for item in items: start.extend(item)", node, item=self._fresh("item"), items=items, start=start
                )
                return self.visit(loop[0])
        self.generic_visit(node)
        match node.value:
            case ast.Yield(value) | ast.YieldFrom(value):
                method = "append" if isinstance(node.value, ast.Yield) else "extend"
                return code(f"found.{method}(value)", node, found=self.yielded, value=value or ast.Constant(None))
            case ast.Constant():
                return code("pass", node)
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        if isinstance(choice := node.value, ast.IfExp) and not self.yielded:
            parts = {"test": choice.test, "then": choice.body, "otherwise": choice.orelse}
            return self.visit(code("if test: return then\nelse: return otherwise", node, **parts)[0])
        return code("return iter(found)", node, found=self.yielded) if self.yielded else self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> Any:
        if node.finalbody:
            raise RefusalError("a `try` has a `finally`", node.lineno)
        self.generic_visit(node)
        otherwise, node.orelse = node.orelse, []
        leaving = ast.Return | ast.Raise | ast.Break | ast.Continue
        if not otherwise or all(isinstance(handler.body[-1], leaving) for handler in node.handlers):
            return [node, *otherwise]
        flag = self._fresh("failed")
        for handler in node.handlers:
            handler.body[:0] = code("flag = True", handler, flag=flag)
        return code("flag = False\nattempt\nif not flag: rest", node, flag=flag, attempt=[node], rest=otherwise)

    def visit_With(self, node: ast.With) -> Any:
        match node.items:
            case [ast.withitem(ast.Call(function, classes), None)] if ast.unparse(function).endswith("suppress"):
                caught = ast.Tuple(classes, ast.Load())
                return self.visit(code("try: body\nexcept caught: pass", node, body=node.body, caught=caught)[0])
        return self.generic_visit(node)

    def visit_Match(self, node: ast.Match) -> Any:
        self.generic_visit(node)
        subject, rest = self._fresh("subject"), list[ast.stmt]()
        for case in reversed(node.cases):
            options = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            values = [option.value for option in options if isinstance(option, ast.MatchValue)]
            if case.guard or (len(values) < len(options) and ast.unparse(case.pattern) != "_"):
                raise RefusalError("a `case` has a guard, or a pattern that is not a constant", case.pattern.lineno)
            test = expression("subject in values", case.pattern, subject=subject, values=ast.List(values, ast.Load()))
            rest = [ast.copy_location(ast.If(test, case.body, rest), case.pattern)] if values else case.body
        return code("subject = value", node, subject=subject, value=node.subject) + rest

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        *sides, last = [node.left, *node.comparators]
        if len(sides) > 1 and ast.unparse(last) == "None" and all(isinstance(it, ast.Is) for it in node.ops):
            tests = [expression("side is None", node, side=side) for side in sides]
            return ast.copy_location(ast.BoolOp(ast.And(), tests), node)
        return node

    def _counted(self, node: ast.For, given: list[ast.expr]) -> Any:
        """Of a loop over `itertools.count`."""
        start, step = given + [ast.Constant(0), ast.Constant(1)][len(given) :]
        names = {"next": self._fresh("upcoming"), "stride": self._fresh("step"), "target": node.target}
        template = "next = start\nstride = step\nwhile True:\n target = next\n next += stride\n body"
        return [self.visit(part) for part in code(template, node, start=start, step=step, body=node.body, **names)]

    def visit_For(self, node: ast.For | ast.While) -> Any:
        match node:
            case ast.For(_, ast.Call(function, given, [])) if (
                _called(function) == "count" and "count" not in self._local
            ):
                return [
                    step for part in self._counted(node, given) for step in (part if isinstance(part, list) else [part])
                ]
        self.generic_visit(node)
        otherwise, node.orelse = node.orelse, []
        breaks = list(_breaks(node))
        if not (otherwise and breaks):
            return [node, *otherwise]
        flag = self._fresh("broke")
        for block, index in breaks:
            block[index:index] = code("flag = True", node, flag=flag)
        return code("flag = False\nloop\nif not flag: rest", node, flag=flag, loop=[node], rest=otherwise)

    visit_While = visit_For

    def visit_Call(self, node: ast.Call) -> Any:
        """A function that is passed on becomes a comprehension."""
        self.generic_visit(node)
        name = "" if ast.unparse(node.func) in self._local else _called(node.func)
        if isinstance(choice := node.func, ast.IfExp):
            then, otherwise = (
                ast.Call(it, deepcopy(node.args), deepcopy(node.keywords)) for it in (choice.body, choice.orelse)
            )
            return ast.copy_location(ast.IfExp(choice.test, then, otherwise), node)
        key = next((keyword for keyword in node.keywords if keyword.arg == "key"), None)
        if key and name in ("sorted", "min", "max") and node.args:
            items = node.args[0] if len(node.args) == 1 else ast.List(node.args, ast.Load())
            (item,), result = self._applied(key.value, 1)
            node.args = [
                expression(f"{KEYED}((result for item in items))", node, result=result, item=item, items=items)
            ]
            node.keywords.remove(key)
        elif key and isinstance(node.func, ast.Attribute) and node.func.attr == "sort":
            ordered = ast.copy_location(
                ast.Call(ast.Name("sorted", ast.Load()), [deepcopy(node.func.value)], node.keywords), node
            )
            return expression(
                "place.__become__(ordered)", node, place=node.func.value, ordered=self.visit_Call(ordered)
            )
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "sub" and _replaces_by_function(node.args):
            *pattern, function, text = node.args
            (item,), result = self._applied(function, 1)
            matches = ast.Call(
                ast.Attribute(deepcopy(node.func.value), "finditer", ast.Load()), deepcopy([*pattern, text]), []
            )
            node.func.attr = SUB_EACH
            node.args[-2] = expression("[result for item in matches]", node, result=result, item=item, matches=matches)
        elif name in ("map", "filter") and len(node.args) == 2:
            (item,), result = self._applied(node.args[0], 1)
            template = "(result for item in items)" if name == "map" else "(item for item in items if result)"
            return expression(template, node, result=result, item=item, items=node.args[1])
        elif (name, len(node.args)) in (("map", 3), ("starmap", 2)):
            (first, second), result = self._applied(node.args[0], 2)
            pairs = node.args[1] if name == "starmap" else ast.Call(ast.Name("zip", ast.Load()), node.args[1:], [])
            return expression("(result for a, b in pairs)", node, result=result, a=first, b=second, pairs=pairs)
        elif name == "reduce" and len(node.args) == 3:
            if _called(node.args[0]) == "iadd" and isinstance(node.args[2], ast.List):  # nothing else holds the list
                node.args[0] = expression("lambda total, item: total + item", node)
            (total, item), result = self._applied(node.args[0], 2)
            parts = {"result": result, "total": total, "item": item, "start": node.args[2], "items": node.args[1]}
            return expression(f"{FOLD}((result for total in start for item in items))", node, **parts)
        return node

    def _applied(self, function: ast.expr, arity: int) -> tuple[list[str], ast.expr]:
        """Names for its arguments, and its result in terms of them."""
        if isinstance(function, ast.Lambda) and len(function.args.args) == arity:
            renamed = {
                arg.arg: self._fresh(arg.arg) if arg.arg in self._local else arg.arg for arg in function.args.args
            }
            for node in ast.walk(function.body):
                if isinstance(node, ast.Name):
                    node.id = renamed.get(node.id, node.id)
            return list(renamed.values()), function.body
        names = [self._fresh(name) for name in ("total", "item")[-arity:]]
        if ast.unparse(function) == "None":
            return names, expression(names[0], function)
        match function:
            case ast.Call(maker, [key]) if _called(maker) == "itemgetter":
                return names, expression(f"{names[0]}[key]", function, key=key)
            case ast.Call(maker, [ast.Constant(str(field))]) if _called(maker) == "attrgetter" and field.isidentifier():
                return names, expression(f"{names[0]}.{field}", function)
        return names, expression(f"function({', '.join(names)})", function, function=function)


def _replaces_by_function(given: list[ast.expr]) -> bool:
    return len(given) in (2, 3) and isinstance(given[-2], ast.Lambda) and isinstance(given[-1], ast.Name)


def _called(function: ast.expr) -> str:
    return re.sub(r"^(functools|itertools|operator)\.", "", ast.unparse(function))


def _pair_up(block: list[ast.stmt]) -> None:
    """`zip` of an iterator with itself, straight after it is made. An iterator's own `iter` is itself."""
    names: list[str] = []
    made: list[ast.stmt] = []
    for statement in list(block):
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("iter"), [items])):
                is_same = ast.unparse(items) in names
                names = [*names, name] if is_same else [name]
                made = [*made, statement] if is_same else [statement]
                continue
        for call in (
            node for node in ast.walk(statement) if isinstance(node, ast.Call) and _called(node.func) == "zip"
        ):
            if len(call.args) == 2 and all(ast.unparse(side) in names for side in call.args):
                call.func, call.args = ast.Name(PAIRED, ast.Load()), [ast.Name(names[0], ast.Load())]
                block[:] = [step for step in block if step not in made[1:]]
        names = []


def _breaks(node: ast.AST) -> Iterator[tuple[list[ast.stmt], int]]:
    for block in (getattr(node, name, []) for name in ("body", "orelse", "handlers")):
        for index, inner in enumerate(block):
            if isinstance(inner, ast.Break):
                yield block, index
                break
            if not isinstance(inner, ast.For | ast.While | ast.FunctionDef):
                yield from _breaks(inner)
