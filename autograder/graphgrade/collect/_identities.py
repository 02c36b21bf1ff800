"""Gives each sender in a download a student id, and never one that may be another's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.collection import Roster
from graphgrade.gradebook.people import Person, folder_name, match


@dataclass
class Identities:
    people: dict[Person, Person] = field(default_factory=dict)
    """By sender."""
    doubtful: dict[Person, Person] = field(default_factory=dict)
    """The senders who get no id, each with the student whom they may be."""


def identify(senders: Sequence[Person], roster: Roster, known: Sequence[Person]) -> Identities:
    """The id that a sender already has, or else the roster's, or else a new one."""
    rows = {sender: row.person for sender, row in roster.rows_of(list(senders)).items()}
    people = {sender: rows.get(sender, Person()).completed_by(sender) for sender in senders}
    # Once the roster has given a login, a namesake in the gradebook must not claim the work.
    clues = {s: replace(p, name="") if p.id or p.email else p for s, p in people.items()}
    clues |= {sender: sender for sender in senders if sender not in rows}
    earlier = match(list(clues.values()), known)
    for sender, person in people.items():
        same = earlier.get(clues[sender], Person(id=person.new_id))
        if roster.is_moodle_teams and sender.moodle_id and sender not in rows:
            same = Person(id=sender.new_id)  # A team's number may be some participant's too.
        if sender not in rows and same.name:
            person = replace(person, name=same.name)
        people[sender] = replace(person.completed_by(same), id=same.id)

    listed = [replace(row.person, id=row.person.new_id) for row in roster.rows]
    unknown = [s for s in senders if s.id and s not in rows and clues[s] not in earlier]
    return _without_doubtful(people, unknown, [*listed, *known])


def _without_doubtful(
    people: dict[Person, Person], unknown: list[Person], students: list[Person]
) -> Identities:
    """`A B` may be `A_B`, and `s01_second` may be `s01`."""
    by_key = {person.id.casefold(): person for person in [*students, *people.values()]}
    claims = defaultdict(list)
    for sender, person in people.items():
        claims[person.id.casefold()].append(sender)
    doubtful = match(unknown, students)  # Another sender in this download has their row.
    for sender in unknown:
        key = folder_name(sender.id).casefold()
        starts = [key[: gap.start()] for gap in re.finditer(r"[_.-]", key)]
        if others := [by_key[start] for start in starts if start in by_key]:
            doubtful[sender] = others[-1]
    for rivals in claims.values():
        owner = next((sender for sender in rivals if sender.id == people[sender].id), rivals[0])
        doubtful |= {sender: people[owner] for sender in rivals if sender != owner}
    return Identities({s: p for s, p in people.items() if s not in doubtful}, doubtful)


def refuse_foreign_worksheet(roster: Roster, senders: Sequence[Person]) -> None:
    """In another language its first column still ends in the numbers that the download has."""
    numbers = {sender.moodle_id for sender in senders if sender.moodle_id}
    ids = (re.fullmatch(r"\D{4,}(\d+)", row.person.id) for row in roster.rows)
    unread = not any(row.person.moodle_id for row in roster.rows)
    if unread and numbers and numbers <= {found[1] for found in ids if found}:
        raise GraphgradeError(
            "The roster is a Moodle worksheet in another language, so who was late cannot be "
            "read. Switch Moodle to English, and download the worksheet again."
        )
