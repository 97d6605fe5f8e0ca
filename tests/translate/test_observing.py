from studio.lean.job import Job
from studio.task.saving import write_files
from studio.translate.catalogue import Catalogue
from studio.translate.python.interpreter import Interpreter
from studio.translate.python.observing import Observer


def test_only_the_tests_of_the_chosen_files_are_run(tmp_path):
    files = {f"{name}.py": f"def {name}(x):\n    return x\n" for name in ("chosen", "other")}
    files |= {
        f"test_{name}.py": f"from {name} import {name}\n\ndef test_it():\n    {name}('a')\n"
        for name in ("chosen", "other")
    }
    write_files(tmp_path, {path: text.encode() for path, text in files.items()})
    catalogue = Catalogue.read(tmp_path, Job())
    with Interpreter(tmp_path, Job()) as interpreter:
        observer = Observer(catalogue, interpreter, {"chosen.py"})
        calls = [observer.calls_of(catalogue.by_key[f"{name}.py:{name}"]) for name in ("chosen", "other")]
    assert [[call.before for call in own] for own in calls] == [[{"x": "a"}], []]
