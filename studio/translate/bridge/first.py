"""Write a first `bridge.py` from the source items that the APIs stand for."""

import ast
import json
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from studio.errors import InputError
from studio.task.links import BRIDGE, Link, Links, Role
from studio.task.manifest import Api
from studio.translate.catalogue import Catalogue
from studio.translate.python.inside.bridging import python_name
from studio.translate.python.inside.wire import GLOBAL
from studio.translate.python.meanings import unmangled
from studio.translate.python.trees import Tree

_HEAD = '"""What each API means in the source: a function with its name takes and returns what the API does."""\n'
_STATES = "# The Lean types that are never compared. Each side keeps its own, from earlier calls.\n"
_OPERATORS = {
    "__getitem__": "{}[{}]",
    "__setitem__": "{}[{}] = {}",
    "__delitem__": "del {}[{}]",
    "__contains__": "{1} in {0}",
}


def needs_bridge(links: Links) -> bool:
    """A class that can be made, and has a skeleton among its methods, is likely to get a model."""
    apis = [link for link in links.items if link.role is Role.API and link.file.endswith(".py") and link.drafted_types]
    made = {link.name.removesuffix(".__init__") for link in apis if link.name.endswith(".__init__")}
    return any(made & _classes_in(link) for link in apis if link.is_skeleton)


def first_bridge(apis: Sequence[Api], links: Links, catalogue: Catalogue | None) -> str:
    bridged = [link for api in apis if (link := links.of_lean(api.name)) and link.file.endswith(".py")]
    classes = {name for link in bridged for name in _classes_in(link)}
    states = [link.lean for link in links.items if link.name in classes and link.lean]
    imports, functions = _parts(apis, links, catalogue)
    head = "\n".join(filter(None, [_HEAD, "".join(imports), f"{_STATES}STATES = {json.dumps(states)}\n"]))
    return "\n\n".join([head, *functions])


def completed_bridge(text: str, apis: Sequence[Api], links: Links, catalogue: Catalogue | None) -> str:
    """With a function for each API that has none."""
    try:
        tree = ast.parse(text, "bridge.py")
    except SyntaxError as error:
        raise InputError(error.msg, BRIDGE, error.lineno) from error
    names = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    names |= {ast.unparse(target) for node in tree.body if isinstance(node, ast.Assign) for target in node.targets}
    imports, functions = _parts([api for api in apis if python_name(api.name) not in names], links, catalogue)
    lacking = "".join(line for line in imports if line.strip() not in text.splitlines())
    return "\n\n".join(filter(None, [text.rstrip("\n") + "\n", lacking, *functions])) if functions else text


def _parts(apis: Sequence[Api], links: Links, catalogue: Catalogue | None) -> tuple[list[str], list[str]]:
    """The import lines, and the functions."""
    imports, functions, taken = set(), [], {python_name(api.name) for api in apis}
    for api in apis:
        link = links.of_lean(api.name)
        item = catalogue.by_key.get(link.key) if catalogue and link and link.file.endswith(".py") else None
        node = Tree(catalogue.text(item.file), item.file).definitions.get(item.line) if catalogue and item else None
        if (
            link
            and link.drafted_types
            and isinstance(node, ast.FunctionDef)
            and GLOBAL not in " ".join(link.parameters)
        ):
            module = _module_of(link.file)
            alias = f"{module}_source" if module in taken else module
            imports.add(f"import {module}\n" if alias == module else f"import {module} as {alias}\n")
            functions.append(_function(link, node, alias))
        else:
            functions.append(_stub(api))
    return sorted(imports), functions


def _stub(api: Api) -> str:
    type_ = outermost = " ".join((api.type or "").split())
    while "(" in (inner := re.sub(r"\(([^()]*)\)", _one_for_each_name, outermost)) and inner != outermost:
        outermost = inner
    count = inner.count("→") + inner.count("->")
    parameters = ", ".join(f"argument{number + 1}" for number in range(count)) if type_ else "*arguments"
    return f"def {python_name(api.name)}({parameters}):{f'  # {type_}' * bool(type_)}\n    raise NotImplementedError\n"


def _one_for_each_name(bracketed: re.Match[str]) -> str:
    names, colon, _ = bracketed[1].partition(" : ")
    return " → ".join("_" * (len(names.split()) if colon else 1))


def _module_of(file: str) -> str:
    parts = [part for part in PurePosixPath(file).with_suffix("").parts if part != "__init__"]
    return ".".join(parts[1:] if parts[:1] == ["src"] and parts[1:] else parts)


def _types_of(link: Link) -> tuple[list[ast.expr], ast.expr]:
    taken, _, result = link.drafted_types.partition(" -> ")
    parameters = ast.parse(f"[{taken[1:-1]}]", mode="eval").body
    assert isinstance(parameters, ast.List)
    return parameters.elts, ast.parse(result or "None", mode="eval").body


def _classes_in(link: Link) -> set[str]:
    """With the names of Python's own types."""
    parameters, result = _types_of(link) if " -> " in link.drafted_types else ([], ast.Constant(None))
    return {node.id for part in (*parameters, result) for node in ast.walk(part) if isinstance(node, ast.Name)}


def _function(link: Link, node: ast.FunctionDef, module: str) -> str:
    types, result = _types_of(link)
    written = [unmangled(name) for name in link.parameters]
    names = [f"{name}_" if name == module.partition(".")[0] else name for name in written]
    made = {name: _converted(name, type_) for name, type_ in zip(names, types, strict=True)}
    changed = [names[at] for at in link.changed_arguments]
    lines = [f"{name} = {made[name]}" for name in changed if made[name] != name]
    given = (name if name in changed else made[name] for name in names)
    call = _call(link, node, module, dict(zip(written, given, strict=True)))
    is_changed_returned = ast.unparse(result) in (ast.unparse(types[at]) for at in link.changed_arguments)
    if changed and (ast.unparse(result) == "None" or (is_changed_returned and not link.is_skeleton)):
        lines += [call, f"return {', '.join(changed)}"]
    else:
        is_set = ast.unparse(result).startswith("set[")
        lines += [f"return {', '.join([f'sorted({call})' if is_set else call, *changed])}"]
    return f"def {python_name(link.lean)}({', '.join(names)}):\n" + "".join(f"    {line}\n" for line in lines)


def _call(link: Link, node: ast.FunctionDef, module: str, given: dict[str, str]) -> str:
    owner, decorators = link.name.rpartition(".")[0], {ast.unparse(it).rpartition(".")[2] for it in node.decorator_list}
    positional = [unmangled(parameter.arg) for parameter in (*node.args.posonlyargs, *node.args.args)]
    if owner and "staticmethod" not in decorators:
        this, *positional = positional
        if this in given:
            this, rest = given[this], {name: text for name, text in given.items() if name != this}
            if decorators & {"property", "cached_property", "setter"}:
                return " = ".join([f"{this}.{node.name}", *rest.values()])
            if node.name in _OPERATORS:
                return _OPERATORS[node.name].format(this, *rest.values())
            return f"{this}.{node.name}({_arguments(node, positional, rest)})"
    return f"{module}.{link.name.removesuffix('.__init__')}({_arguments(node, positional, given)})"


def _arguments(node: ast.FunctionDef, positional: list[str], given: dict[str, str]) -> str:
    """By name from the first that is left at its default."""
    count = next((at for at, name in enumerate(positional) if name not in given), len(positional))
    starred = node.args.vararg.arg if node.args.vararg else ""
    return ", ".join(
        text if name in positional[:count] else f"*{text}" if name == starred else f"{name}={text}"
        for name, text in given.items()
    )


def _converted(value: str, type_: ast.expr, depth: int = 0) -> str:
    """From its form in a bridge, where every collection is a `list`."""
    key, item = f"key{depth or ''}", f"item{depth or ''}"
    match type_:
        case ast.BinOp(inner) if (made := _converted(value, inner, depth)) != value:
            return f"(None if {value} is None else {made})"
        case ast.Name("bytes" | "bytearray" as name):
            return f"{name}({value})"
        case ast.Subscript(ast.Name("dict"), ast.Tuple([keys, items])):
            pair = f"{_converted(key, keys, depth + 1)}: {_converted(item, items, depth + 1)}"
            return f"dict({value})" if pair == f"{key}: {item}" else f"{{{pair} for {key}, {item} in {value}}}"
        case ast.Subscript(ast.Name("tuple"), ast.Tuple([items, ast.Constant(more)])) if more is ...:
            return f"(*{_converted(value, ast.Subscript(ast.Name('list'), items), depth)},)"
        case ast.Subscript(ast.Name("list" | "set" as name), items):
            made = _converted(item, items, depth + 1)
            each = f"*{value}" if made == item else f"{made} for {item} in {value}"
            return f"{{{each}}}" if name == "set" else value if made == item else f"[{each}]"
    return value
