"""The operations that build a task up: marking, renaming, modules, properties, calls and suggested specs."""

from collections.abc import Sequence

from studio.authoring.api import mark_api
from studio.authoring.marking import mark_many
from studio.authoring.proposal import propose_marks, require_markable_file
from studio.authoring.region import mark_helper, mark_region
from studio.authoring.rename import rename
from studio.authoring.selected import mark_selected
from studio.authoring.spec import mark_spec
from studio.authoring.unmark import unmark
from studio.checks.items import Item
from studio.checks.report import Report
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.author.playground import call_api, call_by_name, callable_apis, pin_call
from studio.operations.author.suggestions import Suggestion, add_suggestion, suggest_specs
from studio.operations.operation import Needs, Operation, instant
from studio.task.curation import set_source_folder
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.scaffold import add_module, set_properties


def _suggest(task: Task, job: Job, api: Item, report: Report) -> list[Suggestion]:
    if report.ok and not report.complete:
        raise InputError("suggestions are ranked by a full check; wait for it to end, or start one")
    return suggest_specs(task, report, api, job)


def _unmark_many(task: Task, job: Job, names: Sequence[str]) -> Edit:
    unmarked = task
    for name in names:
        unmarked = unmarked.apply(unmark(unmarked, job, name=name))
    return task.edit_to(unmarked, f"Unmark {', '.join(names)}")


MARK_API = Operation("mark_api", "Mark as API", mark_api, runs_code=True)
MARK_HELPER = Operation("mark_helper", "Mark as Helper", mark_helper, runs_code=True)
MARK_REGION = Operation("mark_region", "Mark as Editable Region", mark_region, runs_code=True)
MARK_SPEC = Operation("mark_spec", "Mark as Spec", mark_spec, runs_code=True)
MARK_MANY = Operation("mark_many", "Mark", mark_many, runs_code=True)
MARK_SELECTED = Operation("mark_selected", "Mark the Selection", mark_selected, runs_code=True)
PROPOSE_MARKS = Operation("mark_file", "Mark the File", propose_marks, runs_code=True, require=require_markable_file)
UNMARK = Operation("unmark", "Unmark", unmark, runs_code=True)
UNMARK_MANY = Operation("unmark_many", "Unmark", _unmark_many, runs_code=True)
RENAME = Operation("rename", "Rename an API, Spec or Module", rename, runs_code=True)
NEW_MODULE = Operation("new_module", "New Module", instant(add_module))
SET_PROPERTIES = Operation("properties", "Properties", instant(set_properties))
SET_SOURCE = Operation("source", "Choose the Source Folder", instant(set_source_folder))
CALL = Operation("playground", "Call an API", call_api, runs_code=True)
CALL_BY_NAME = Operation("call", "Call an API", call_by_name, runs_code=True)
LIST_APIS = Operation("list_apis", "Reading the APIs", callable_apis, runs_code=True)
PIN_CALL = Operation("pin_call", "Pin as #guard", pin_call, runs_code=True)
SUGGEST = Operation("suggest", "Suggest Specs", _suggest, runs_code=True, needs=Needs.REPORT)
ADD_SUGGESTION = Operation("add_suggestion", "Add Spec", add_suggestion, runs_code=True)
