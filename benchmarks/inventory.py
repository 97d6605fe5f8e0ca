"""The declarations that the inventory misses, against a count that shares no code with it.

Usage: python benchmarks/inventory.py SOURCE [INDEXES]

Python is counted by `ast`, in the interpreter that STUDIO_PYTHON names. Coq is counted from the `.glob` files beside
the source, and Lean from the `.ilean` files in INDEXES. Dafny and Verus are counted by a search for keywords.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from studio.lean.job import Job
from studio.sources.inventory import take_inventory

BY_AST = """
import ast, json, sys
found = {}
for file in json.load(sys.stdin):
    try:
        nodes = ast.walk(ast.parse(open(file, "rb").read()))
    except SyntaxError:
        continue
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    found[file] = [node.name for node in nodes if isinstance(node, kinds)]
print(json.dumps(found))
"""
KEYWORDS = {
    ".dfy": r"\b(?:(?:function|predicate)(?: method)?|method|lemma|datatype|newtype|type|class|trait|const)"
    r"\s+(?:\{:[^}]*\}\s*)*([\w'?]+)",
    ".rs": r"\b(?:fn|struct|enum|trait|type)\s+(\w+)",
}


def counted(root, file, indexes):
    path = root / file
    if path.suffix == ".v":
        glob = path.with_suffix(".glob").read_text("utf-8")
        return re.findall(r"^(?:def|prf|thm|ind|rec|ax|inst) \S+ \S+ (\S+)$", glob, re.MULTILINE)
    if path.suffix == ".lean":
        index = json.loads((Path(indexes) / file).with_suffix(".ilean").read_text("utf-8"))
        lines = path.read_text("utf-8").split("\n")
        places = (reference["definition"] for reference in index["references"].values() if reference["definition"])
        words = ((lines[line][:start], lines[line][start:end]) for line, start, _, end, *_ in places)
        declaring = r"\b(def|theorem|abbrev|structure|inductive|class|opaque|axiom|instance) +$"
        return [name.rpartition(".")[2] for before, name in words if re.search(declaring, before)]
    code = re.sub(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', " ", path.read_text("utf-8"), flags=re.DOTALL)
    return re.findall(KEYWORDS[path.suffix], code)


def main(source, indexes=""):
    root = Path(source)
    inventory = take_inventory(root, Job())
    suffix, _ = Counter(Path(file).suffix for file in inventory.files).most_common(1)[0]
    files = [file for file in inventory.files if file.endswith(suffix)]
    if suffix == ".py":
        command = [os.environ.get("STUDIO_PYTHON", sys.executable), "-Wignore", "-c", BY_AST]
        names = json.loads(subprocess.check_output(command, input=json.dumps(files), text=True, cwd=root))
    else:
        names = {file: counted(root, file, indexes) for file in files}
    expected = Counter((file, name) for file, found in names.items() for name in found)
    missed = expected - Counter((item.file, item.short_name) for item in inventory.declarations)
    print(f"{missed.total()} of {expected.total()} missed, in {len(names)} files:", *list(missed)[:8])


if __name__ == "__main__":
    main(*sys.argv[1:])
