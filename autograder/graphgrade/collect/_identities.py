"""Gives each sender in a download a student id, and never one that may be another's."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from graphgrade.collect._layouts import Upload
from graphgrade.errors import GraphgradeError
from graphgrade.files.spreadsheet import squash
from graphgrade.gradebook.collection import Roster
from graphgrade.gradebook.people import Person, match, spellings


@dataclass
class Identities:
    people: dict[Person, Person]
    """By sender."""
    doubtful: dict[Person, list[Person]]
    """The senders who get no id, each with the students whom they may be."""


def identify(
    sent: Mapping[Person, list[Upload]], roster: Roster, known: Sequence[Person]
) -> Identities:
    """The id that a sender already has, or else the roster's, or else a new one."""
    senders = list(sent)
    rows = {sender: row.person for sender, row in roster.rows_of(list(senders)).items()}
    # `Full Name 20231111` holds an id. One without a digit could be part of another's name.
    numbered = {squash(r.person.id): r.person for r in roster.rows if re.search(r"\d", r.person.id)}
    for sender in (s for s in senders if s.id and s not in rows):
        if len(ids := _phrases(sender.id) & numbered.keys()) == 1:
            rows[sender] = numbered[ids.pop()]
    people = {sender: rows.get(sender, Person()).completed_by(sender) for sender in senders}
    # Once the roster has given a login, a namesake in the gradebook must not claim the work.
    clues = {s: replace(p, name="") if p.id or p.email else p for s, p in people.items()}
    clues |= {sender: sender for sender in senders if sender not in rows}
    earlier = match(list(clues.values()), known)
    for sender, person in people.items():
        same = earlier.get(clues[sender], Person(id=person.new_id))
        if sender.moodle_id and sender not in rows:
            # A team's number may be a participant's too, and Moodle never reorders a name.
            is_same = sender.moodle_id == same.moodle_id or squash(sender.name) == squash(same.name)
            same = same if is_same and not roster.is_moodle_teams else Person(id=sender.new_id)
        if sender not in rows and same.name:
            person = replace(person, name=same.name)
        people[sender] = replace(person.completed_by(same), id=same.id)

    listed = [replace(row.person, id=row.person.new_id) for row in roster.rows]
    students = {key: p for p in [*listed, *known] for key in {squash(p.id), *spellings(p)}}
    everyone = {squash(person.id): person for person in people.values()} | students
    doubtful = {}
    for sender in (s for s in senders if s.id and s not in rows and clues[s] not in earlier):
        # `s01_second` and `late/s01.ipynb` may be from `s01`.
        own, files = squash(sender.id), [squash(u.path.stem) for u in sent[sender] if u.is_work]
        others = [everyone.get(key) for key in {*_phrases(sender.id), *files} - {own}]
        if found := list(filter(None, [students.get(own), *others])):
            doubtful[sender] = found
    claims = defaultdict(list)
    for sender, person in people.items():
        claims[person.id.casefold()].append(sender)
    for rivals in claims.values():  # `A B` may be `A_B`.
        owner = next((sender for sender in rivals if sender.id == people[sender].id), rivals[0])
        doubtful |= {sender: [people[owner]] for sender in rivals if sender != owner}
    return Identities({s: p for s, p in people.items() if s not in doubtful}, doubtful)


def _phrases(name: str) -> set[str]:
    """Every run of neighbouring words."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return {"".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)}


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
