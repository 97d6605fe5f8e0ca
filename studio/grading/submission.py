"""What a solver handed in: the bodies of the scheduled slots, and nothing else."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from studio.errors import InputError
from studio.grading.schedule import SlotId, schedule
from studio.task.manifest import Mode
from studio.task.markers import fill_slots, read_markup
from studio.task.model import Task
from studio.task.reading import read_file
from studio.task.render import graded_copy


@dataclass(frozen=True)
class Submission:
    task_id: str
    mode: Mode
    bodies: Mapping[SlotId, str]  # of the slots that were found; each line ends in a line feed
    file_errors: Mapping[str, str] = field(default_factory=dict)
    origin: str = ""

    def body(self, slot: SlotId) -> str:
        return self.bodies.get(slot, "")

    def applied_to(self, task: Task) -> dict[SlotId, str]:
        """The bodies that are pasted. In proof mode the code is the task's own."""
        frozen = task.manifest.impl_files if self.mode is Mode.PROOF else []
        scheduled = schedule(task.manifest, self.mode)
        return {slot: self.bodies[slot] for slot in scheduled if self.body(slot) and slot.file not in frozen}


def pasted(copy: Task, bodies: Mapping[SlotId, str]) -> Task:
    """Paste bodies into a copy of the task. One whose slot the copy lacks is left out."""
    by_file: dict[str, list[SlotId]] = {}
    for slot in bodies:
        by_file.setdefault(slot.file, []).append(slot)
    texts = {}
    for file in by_file.keys() & copy.documents.keys():
        places = {(place.key, place.name): place for place in copy.markup(file).slots}
        filling = {places[slot[1:]]: bodies[slot] for slot in by_file[file] if slot[1:] in places}
        texts[file] = fill_slots(copy.text(file), filling)
    return copy.with_texts(texts)


def read_solver_copy(task: Task, folder: Path, mode: Mode) -> Submission:
    """Read the scheduled slots of an edited copy. A file that cannot be read loses only its own slots."""
    scheduled = schedule(task.manifest, mode)
    pristine = graded_copy(task, mode)
    bodies: dict[SlotId, str] = {}
    file_errors = {}
    for file in dict.fromkeys(slot.file for slot in scheduled):
        try:
            bodies |= _bodies_in(folder, file, pristine, scheduled)
        except InputError as error:
            file_errors[file] = str(error)
    return Submission(task.id, mode, bodies, file_errors, str(folder))


def _bodies_in(folder: Path, file: str, pristine: Task, scheduled: Iterable[SlotId]) -> dict[SlotId, str]:
    if not (folder / file).resolve().is_relative_to(folder.resolve()):
        raise InputError("a link to something outside the solver's copy", file)
    text = read_file(folder / file, folder, file).text
    markup = read_markup(text)
    if markup.problems:
        problem = markup.problems[0]
        raise InputError(f"`{problem.marker.label}`: {problem.message}", file, problem.marker.line)
    allowance = Counter(slot.label for slot in pristine.markup(file).slots)
    bodies = {}
    for slot in markup.slots:
        if (identity := SlotId(file, slot.key, slot.name)) in scheduled:
            allowance[slot.label] -= 1
            if identity in bodies and allowance[slot.label] < 0:
                raise InputError(f"`{slot.label}` is opened a second time", file, slot.start_line)
            bodies[identity] = slot.body(text)
    return bodies
