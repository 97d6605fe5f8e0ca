"""`studio grade` beside another grader: `python benchmarks/grading.py PEER TASK...`.

PEER is a program that takes TASK COPY MODE OUT, and writes OUT/report.json. Both graders get the same solver's copy,
filled with the proofs that the studio finds. The studio is timed to its statuses, and again with its remarks.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from studio.analysis.checking import check_task
from studio.checks.report import Report
from studio.checks.verdicts import KEPT, Verdict
from studio.grading.schedule import SlotId
from studio.grading.slot_body import words
from studio.grading.submission import pasted
from studio.lean.job import Job
from studio.lean.toolchain import toolchain_for
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.reading import read_task
from studio.task.render import graded_copy, with_reference_pasted
from studio.task.saving import write_files

REPEATS = 5


def honest_copy(task: Task, report: Report, mode: Mode) -> Task:
    kinds = {Verdict.PROVED: "prove"} | ({Verdict.REFUTED: "disprove"} if mode is Mode.PROOF else {})
    theorems = {spec.theorem("prove") for _, spec in task.manifest.specs}
    bodies = {}
    for module, spec in task.manifest.specs:
        result = report.spec(spec.name)
        earlier = {slot.name for slot in bodies if slot.file == module.proof_file}
        if result.verdict in kinds and result.proof not in (None, KEPT) and words(result.proof) & theorems <= earlier:
            body = "".join(f"  {line}\n" for line in result.proof.split("\n"))
            theorem, stated = spec.theorem(kinds[result.verdict]), words("".join(bodies.values()))
            lemmas = [f"{lemma.text}\n" for lemma in result.lemmas if lemma.name not in stated | earlier]
            bodies[SlotId(module.proof_file, "proof_aux", theorem)] = "".join(lemmas)
            bodies[SlotId(module.proof_file, "proof", theorem)] = body
    if mode is Mode.PROOF:
        return pasted(graded_copy(task, mode), bodies)
    # With the reference's very text, the studio would skip compiling and replaying the code.
    bodies |= {SlotId(file, "imports"): "-- the solver's own\n" for file in task.manifest.impl_files}
    return pasted(with_reference_pasted(task), bodies)


def timed(command: list[str | Path], out: Path, env: dict[str, str]) -> tuple[float, dict[str, str]]:
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True, env=env)
    seconds = time.monotonic() - started
    return seconds, {spec["spec"]: spec["status"] for spec in json.loads((out / "report.json").read_bytes())["specs"]}


def compare(peer: str, task: Task, report: Report, mode: Mode, scratch: Path) -> None:
    copy, out = scratch / "copy", scratch / "out"
    write_files(copy, {path: file.data for path, file in honest_copy(task, report, mode).files.items()})
    env = toolchain_for(task.pinned_lean, Job()).environment()
    own = [sys.executable, "-m", "studio.cli", "grade", task.folder, copy, "--mode", mode, "--out", out]
    timed(own, out, env)  # fills the cache with the task, never with the submission
    commands = [[peer, task.folder, copy, mode, out], [*own, "--no-remarks"], own]
    rounds = [[timed(command, out, env) for command in commands] for _ in range(REPEATS)]
    theirs, ours, in_all = (statistics.median(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
    (_, expected), (_, statuses), _ = rounds[0]
    passed = sum(status == "passed" for status in statuses.values())
    agreement = "equal" if statuses == expected else f"DIFFER: {set(statuses.items()) ^ set(expected.items())}"
    counts = f"{passed:3} of {len(statuses):3} passed"
    times = f"{theirs:6.2f} s / {ours:6.2f} s = {theirs / ours:4.1f}, with remarks {theirs / in_all:4.1f}"
    print(f"{task.id:20}{mode:11}{counts}  {times}  {agreement}", flush=True)


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        loaded = read_task(Path(folder))
        checked = check_task(loaded)
        for each_mode in Mode:
            with tempfile.TemporaryDirectory() as temporary:
                compare(sys.argv[1], loaded, checked, each_mode, Path(temporary))
