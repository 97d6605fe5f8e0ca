"""Python's declarations. tree-sitter reads them, since the source may be newer than the interpreter that runs this."""

import inspect
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from studio.sources.declarations import ItemKind, Reading, SourceItem, one_line

_LANGUAGE = Language(tree_sitter_python.language())
_DEFINITIONS = ("function_definition", "class_definition")
_TEST_NAME = re.compile(r"test(_|$)|Test[A-Z_]")


def read_python(file: str, text: str) -> Reading:
    root, reading = Parser(_LANGUAGE).parse(text.encode("utf-8", "replace")).root_node, Reading()
    pending = [(root, "", True)]
    overload_names, stubs = {"overload"}, set()
    while pending:
        node, scope, is_module_level = pending.pop()
        if node.is_error or node.is_missing:
            reading.problem = reading.problem or f"line {node.start_point.row + 1}: not valid Python"
        if node.type in ("import_statement", "import_from_statement"):
            reading.imports.update(_words(node))
            aliased = (list(_words(child)) for child in node.named_children if child.type == "aliased_import")
            overload_names.update(words[-1] for words in aliased if words[0] == "overload")
        elif name := _declared_name(node, is_module_level):
            reading.declarations.append(_declaration(file, node, name, scope))
            scope = f"{reading.declarations[-1].name}."
            if _is_decorated_with(node, overload_names):
                stubs.add(reading.declarations[-1])
        # Assignments under `if __name__ == "__main__"` and the like are no part of what a module offers.
        stays_outermost = node.type in ("module", "expression_statement") and is_module_level
        pending += [(child, scope, stays_outermost) for child in reversed(node.children) if _may_declare(child)]
    reading.declarations = list(_with_stubs_merged(reading.declarations, stubs))
    return reading


def _is_decorated_with(node: Node, names: Container[str]) -> bool:
    siblings = node.parent.named_children if node.parent and node.parent.type == "decorated_definition" else []
    decorators = (list(_words(sibling)) for sibling in siblings if sibling.type == "decorator")
    return any(words and words[-1] in names for words in decorators)


def _with_stubs_merged(items: Sequence[SourceItem], stubs: Container[SourceItem]) -> Iterator[SourceItem]:
    """An implementation stands for the `@overload` stubs before it. Where there is none, the last stub does."""
    left = Counter(item.name for item in items)
    waiting: dict[str, list[SourceItem]] = {}
    for item in items:
        left[item.name] -= 1
        if item in stubs and left[item.name]:
            waiting.setdefault(item.name, []).append(item)
        elif own := waiting.pop(item.name, None):
            yield replace(item, overloads=len(own), doc=item.doc or next((stub.doc for stub in own if stub.doc), ""))
        else:
            yield item


def _may_declare(node: Node) -> bool:
    statements = ("_statement", "_definition", "_clause", "block", "assignment")
    return node.has_error or node.type.endswith(statements)


def _declared_name(node: Node, is_module_level: bool) -> Node | None:
    if node.type in _DEFINITIONS:
        return node.child_by_field_name("name")
    if is_module_level and node.type in ("assignment", "type_alias_statement"):
        left = node.child_by_field_name("left")
    else:
        left = None
    if left and left.type in ("identifier", "type"):
        names = [part for part in _nodes(left) if part.type == "identifier"]
    else:
        names = []
    return names[0] if names else None


def _declaration(file: str, node: Node, name: Node, scope: str) -> SourceItem:
    body, whole = node.child_by_field_name("body"), node
    if node.parent and node.parent.type == "decorated_definition":
        whole = node.parent
    head = (node.text or b"")[: body.start_byte - node.start_byte if body else None].decode()
    kind = {"function_definition": ItemKind.FUNCTION, "assignment": ItemKind.CONSTANT}.get(node.type, ItemKind.TYPE)
    return SourceItem(
        name=scope + _text(name),
        kind=ItemKind.TEST if node.type in _DEFINITIONS and _TEST_NAME.match(_text(name)) else kind,
        file=file,
        line=name.start_point.row + 1,
        first_line=whole.start_point.row + 1,
        last_line=whole.end_point.row + 1,
        signature=one_line(re.sub(r":\s*(#[^\n]*\s*)*$", "", head)) if body else one_line(head[:200].partition("=")[0]),
        doc=_docstring(body) if body else "",
        mentions=frozenset(_words(whole)),
    )


def _docstring(body: Node) -> str:
    statement = next((child for child in body.named_children if child.type != "comment"), None)
    literal = statement.named_children[0] if statement and statement.type == "expression_statement" else None
    if literal is None or literal.type != "string":
        return ""
    return inspect.cleandoc("".join(_text(part) for part in literal.children if part.type == "string_content"))


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _words(root: Node) -> Iterator[str]:
    return (_text(node) for node in _nodes(root) if node.type == "identifier")


def _text(node: Node) -> str:
    return (node.text or b"").decode()
