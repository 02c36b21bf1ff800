"""Reads what format version 1 stored."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from graphgrade.assignment.generate import Assignment
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.records import Record
from graphgrade.repair import locate, repair


def collection_from_ledger(path: Path) -> dict[str, Any]:
    """The body of a collection, from the `ledger.json` that version 1 kept beside the work."""
    try:
        ledger = json.loads(path.read_bytes())
        rows = [_with_status(row) for row in ledger["roster"]]
        hand_ins = {name: _hand_in(ledger, name) for name in ledger["students"]}
    except (ValueError, LookupError, TypeError) as error:
        raise GraphgradeError(
            f"{path} is damaged, so it is not known whose work was late or refused. Put back a "
            "whole copy, or delete it and collect each download again."
        ) from error
    roster = {"rows": rows, "points": {}}
    return {"version": 2, "roster": roster, "hand_ins": hand_ins, "unfinished": []}


def _with_status(row: dict[str, Any]) -> dict[str, Any]:
    person = {key: value for key, value in row.items() if key != "seconds_late"}
    status = {"seconds_late": row["seconds_late"]} if row["moodle_id"] else None
    return {"person": person, "status": status}


def _hand_in(ledger: dict[str, Any], student: str) -> dict[str, Any]:
    row = ledger["students"][student]
    hand_in = _with_status(row) | {"refused": ledger["refused"].get(student, "")}
    hand_in["late_in_canvas"] = bool(row["seconds_late"] and not row["moodle_id"])
    if not any(listed["moodle_id"] for listed in ledger["roster"]) and not row["seconds_late"]:
        hand_in["status"] = None  # No worksheet has said that they were on time.
    keys = {"canvas": row["canvas_id"], "moodle": row["moodle_id"]}
    sources = {f"{student}/{number}": lms for lms, number in keys.items() if number}
    for key, source in (sources | {f"{student}/": ""}).items():
        if attempt := ledger["attempts"].get(key):
            order = "number" if source == "canvas" else "date"
            return hand_in | {
                "source": source,
                "attempts": [attempt["digest"]],
                order: attempt["order"],
            }
    return hand_in


def was_read_whole(
    record: Record,
    files: Mapping[str, bytes],
    assignment: Assignment,
    unanswered: Collection[tuple[str, str]],
) -> bool:
    """Whether a version 1 record passed over nothing that now holds a mark or reaches a marker.

    `unanswered` are the written questions that it scored as having no response.
    """
    located = locate(assignment.without_handout(files), assignment.notebooks)
    blank = {
        (template.name, cell)
        for template in assignment.notebooks
        if template.name in located.found
        for cell in repair(located.found[template.name][1], template).no_response
    }
    was_held = bool(record.problems or record.accepted)
    return (was_held or not located.problems) and blank.issuperset(unanswered)
