"""Who a roster row or a file name stands for, and which of them are the same person."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from graphgrade.files.spreadsheet import squash


@dataclass(frozen=True)
class Person:
    """What a roster row or a file name says about a student; unknown parts are empty."""

    id: str = ""
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    moodle_id: str = ""

    @property
    def label(self) -> str:
        return self.name or self.id or self.email or self.canvas_id or self.moodle_id

    @property
    def new_id(self) -> str:
        """The student id to give them, if they have none yet."""
        if login := self.id or self.email:
            return folder_name(login)
        return "-".join(filter(None, [folder_name(self.name), self.canvas_id or self.moodle_id]))

    def completed_by(self, other: "Person") -> "Person":
        return Person(**{key: value or getattr(other, key) for key, value in vars(self).items()})


def folder_name(text: str) -> str:
    """Make a student id that is safe as a folder name and in nbgrader's globs and URLs."""
    return re.sub(r"[^\w.@-]+", "_", text)[:60].strip("_.-@") or "student"


def match(senders: Sequence[Person], roster: Sequence[Person]) -> dict[Person, Person]:
    """Pair senders with roster rows: by LMS id, then by id, then by name, and never by a guess."""
    pairs: dict[Person, Person] = {}
    for keys in (_lms_ids, _logins, spellings):
        taken = set(pairs.values())
        index = defaultdict(set)
        for row in roster:
            if row not in taken and (row.name or keys is not spellings):
                for key in keys(row):
                    index[key].add(row)
        candidates = {
            sender: {row for key in keys(sender) for row in index[key] if _may_be(sender, row)}
            for sender in senders
            if sender not in pairs
        }
        claims = Counter(row for rows in candidates.values() for row in rows)
        for sender, rows in candidates.items():
            if len(rows) == 1 and claims[row := rows.pop()] == 1:
                pairs[sender] = row
    return pairs


def absent(roster: Sequence[Person], handed_in: Sequence[Person]) -> list[Person]:
    present = set(match(handed_in, roster).values())
    return [row for row in roster if row not in present]


def _lms_ids(person: Person) -> set[str]:
    ids = {"canvas": person.canvas_id, "moodle": person.moodle_id}
    return {f"{lms}:{number}" for lms, number in ids.items() if number}


def _logins(person: Person) -> set[str]:
    logins = (person.id, person.email, person.email.partition("@")[0])
    return {folder_name(login).casefold() for login in logins if login}


def spellings(person: Person) -> set[str]:
    """Canvas runs a name together, family name first; people drop accents in file names."""
    words = re.split(r"[\s,_]+", unicodedata.normalize("NFKD", person.name or person.id))
    return {squash("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


def _may_be(sender: Person, row: Person) -> bool:
    ids = ((sender.canvas_id, row.canvas_id), (sender.moodle_id, row.moodle_id))
    if any(ours and theirs and ours != theirs for ours, theirs in ids):
        return False
    # Two addresses may share the part before the @, and one student may change theirs.
    has_same_id = any(ours and ours == theirs for ours, theirs in (*ids, (sender.id, row.id)))
    return has_same_id or len({sender.email.casefold(), row.email.casefold()} - {""}) < 2
