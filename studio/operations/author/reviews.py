"""The curator's mark that they have read an API or spec. It lapses when the item changes."""

from enum import StrEnum

from studio.checks.items import Item
from studio.errors import InputError
from studio.operations.operation import Needs, Operation, instant
from studio.task.curation import read_record, with_entry, with_model_draft
from studio.task.edit import Edit
from studio.task.model import Task


class Review(StrEnum):
    NONE = "not reviewed"
    CURRENT = "reviewed"
    LAPSED = "changed since its review"


def reviews(task: Task) -> dict[str, str]:
    """Read the basis of each reviewed item. A record that cannot be read is a finding, and holds none."""
    try:
        return dict(read_record(task).get("reviewed", {}))
    except InputError:
        return {}


def review_of(marks: dict[str, str], item: Item) -> Review:
    basis = marks.get(_key(item))
    if basis is None:
        return Review.NONE
    return Review.CURRENT if basis in (item.basis, item.weak_hashes.get(item.basis)) else Review.LAPSED


def toggle_review(task: Task, item: Item) -> Edit:
    marks = reviews(task)
    if review_of(marks, item) is Review.CURRENT:
        del marks[_key(item)]
        return task.edit_to(with_entry(task, "reviewed", marks), f"Withdraw the review of {item.name}")
    read = with_model_draft(task, item.name, None)
    return task.edit_to(with_entry(read, "reviewed", marks | {_key(item): item.basis}), f"Review {item.name}")


def _key(item: Item) -> str:
    # Two modules may each have an API of one name.
    return f"{item.kind} {item.lean_name}"


REVIEW = Operation("review", "Mark as Reviewed", instant(toggle_review), needs=Needs.REPORT)
