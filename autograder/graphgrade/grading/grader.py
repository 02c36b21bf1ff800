"""Turns a submitted folder into jobs for the runner, and their outcomes into a record."""

import json
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.generate import Assignment, autograde, generate
from graphgrade.assignment.preprocessors import refuse_own_scoring
from graphgrade.assignment.template import Template
from graphgrade.assignment.text import tidy
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job, Outcome, Runner
from graphgrade.execution.configuration import limits, open_runner
from graphgrade.files import TIMESTAMP, digest, is_notebook, without_clashes
from graphgrade.gradebook.records import Record, tests_digest
from graphgrade.repair import locate, read_notebook, repair
from graphgrade.repair.submission import Submission, read_submission
from graphgrade.settings import Graphgrade, read_settings


@dataclass
class Work:
    """A submission on its way through the runner."""

    record: Record
    submission: Submission
    files: dict[str, bytes] = field(default_factory=dict)
    """What its autograded folder will hold."""
    jobs: dict[str, Job] = field(default_factory=dict)
    """The notebooks that have not come back yet, by name."""
    no_response: dict[str, set[str]] = field(default_factory=dict)

    def in_turn(self) -> list[Job]:
        """As in nbgrader, a notebook can read what the ones before it wrote."""
        return Job.in_turn(list(self.jobs.values()))

    def receive(self, outcome: Outcome) -> None:
        name = next(name for name, job in self.jobs.items() if job.key == outcome.key)
        del self.jobs[name]
        record = self.record
        record.notes += [f"{name}: {note}" for note in outcome.notes]
        record.problems += [f"{name}: {flag}" for flag in outcome.flags]
        if outcome.error:
            record.fail(name, outcome.error)
            del record.answers[name], self.no_response[name]
            return
        record.tests[name] = outcome.tests
        text = json.dumps(outcome.notebook, ensure_ascii=False)
        self.files[f"{name}.ipynb"] = text.encode(errors="replace")


class Grader:
    """Everything that is the same for each submission of one assignment."""

    def __init__(self, course: Course, assignment: Assignment, settings: Graphgrade) -> None:
        self.course = course
        self.assignment = assignment
        self.settings = settings
        self.limits = limits(settings)
        self.converter = autograde(course)
        refuse_own_scoring(self.converter)
        self.tests_digest = tests_digest(course.root, assignment, settings)

    @property
    def has_model_solution(self) -> bool:
        """A file for students to fill in is released as it is, so the source has only its stub."""
        return not self.assignment.editable

    @cached_property
    def other_notebooks(self) -> list[Template]:
        """The rest of the course, to recognise work handed in to the wrong assignment."""
        others = []
        for name in set(self.course.assignments()) - {self.assignment.name}:
            for path in self.course.release(name).glob("*.ipynb"):
                try:
                    others.append(Template(f"{name}/{path.stem}", read_notebook(path.read_bytes())))
                except GraphgradeError:
                    continue  # Its own release will say what is wrong with it.
        return sorted(others, key=lambda template: template.name)

    def open_runner(self) -> Runner:
        return open_runner(
            self.course, self.settings, self.assignment.name, self.assignment.notebooks
        )

    def own_jobs(self, form: str) -> list[Job]:
        """The notebooks in one of `Template`'s forms, up to the last that has tests."""
        templates = list(self.assignment.notebooks)
        while templates and not templates[-1].has_tests:
            templates.pop()
        return [self.own_job(template, getattr(template, form)) for template in templates]

    def own_job(self, template: Template, notebook: NotebookNode) -> Job:
        """A job that grades one of the instructor's own notebooks as a student's would be."""
        repaired = repair(notebook, template).notebook
        key = f"{self.assignment.name}/{template.name}.ipynb"
        given = self.assignment
        editable = {n: data for n, data in given.files.items() if n in given.editable}
        return self._job(key, template, repaired, editable)

    def prepare(self, student: str, folder: Path) -> Work:
        submission = read_submission(folder, self.course.directory)
        theirs = self.assignment.without_handout(submission.files)
        located = locate(theirs, self.assignment.notebooks, self.other_notebooks)
        record = Record(
            student,
            files_digest=submission.digest(),
            tests_digest=self.tests_digest,
            notes=submission.notes + located.notes,
            problems=submission.problems + located.problems,
        )
        work = Work(record, submission, files=dict(self.assignment.fixed_files))
        answered = 0
        for template in self.assignment.notebooks:
            name = template.name
            if name not in located.found:
                record.ungraded += [name] if template.has_marks else []
                continue
            path, notebook = located.found[name]
            try:
                repaired = repair(self._sanitised(notebook, student, name, False), template)
                ready = self._sanitised(repaired.notebook, student, name, True)
            except GraphgradeError as error:
                record.fail(name, str(error))
                continue
            record.notes += [f"{name}: {note}" for note in repaired.notes]
            record.answers[name] = _answer_digests(repaired.notebook, template)
            work.no_response[name] = repaired.no_response
            answered += template.answers - len(repaired.unanswered)
            files = self._student_files(submission.files, beside=path)
            work.files |= without_clashes(files, work.files)
            work.jobs[name] = self._job(f"{student}/{name}", template, ready, files)
        record.blank = not answered and any(work.no_response.values())
        if TIMESTAMP in submission.files:
            work.files[TIMESTAMP] = submission.files[TIMESTAMP]
        return work

    def answers_graded_before(self, student: str) -> dict[str, dict[str, str]]:
        """The notebooks that nbgrader graded show what any manual marks were given for."""
        answers = {}
        for template in self.assignment.notebooks:
            path = self.course.autograded(self.assignment.name, student) / f"{template.name}.ipynb"
            with suppress(OSError, GraphgradeError):
                notebook = repair(read_notebook(path.read_bytes()), template).notebook
                answers[template.name] = _answer_digests(notebook, template)
        return answers

    def _sanitised(
        self, notebook: NotebookNode, student: str, name: str, after_repair: bool
    ) -> NotebookNode:
        about = {"student": student, "assignment": self.assignment.name, "notebook": name}
        for sanitiser in self.assignment.sanitisers:
            if sanitiser.after_repair == after_repair:
                notebook = sanitiser.run(deepcopy(notebook), self.converter, **about)
        return notebook

    def _job(
        self, key: str, template: Template, notebook: NotebookNode, files: dict[str, bytes]
    ) -> Job:
        return Job(key, notebook, template.solved, self.assignment.fixed_files, files, self.limits)

    def _student_files(self, files: Mapping[str, bytes], beside: str) -> dict[str, bytes]:
        """The student's other files, as their notebook saw them from its own folder."""
        prefix = beside[: beside.rfind("/") + 1]
        near = {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}
        far = {name: data for name, data in files.items() if not name.startswith(prefix)}
        usable = {
            name: data
            for name, data in (near | without_clashes(far, near)).items()
            if not any(map(is_notebook, name.split("/"))) and not name.startswith(TIMESTAMP)
        }
        return without_clashes(usable, self.assignment.fixed_files)


def load_grader(course: Course, assignment: str, **overrides: object) -> Grader:
    """`overrides` go over the course's `Graphgrade` settings."""
    return Grader(course, generate(course, assignment), read_settings(course, **overrides))


def _answer_digests(repaired: NotebookNode, template: Template) -> dict[str, str]:
    """For each cell with points, a digest of the work that a marker would have judged.

    That is the answer itself; for a test, the answers above it; for a task, the whole notebook.
    """
    slots = {slot.grade_id: slot for slot in template.slots if slot.grade_id}
    untouched = {text for slot in template.slots for text in slot.texts}
    written, digests = [], {}
    everything, code = "", ""
    for cell in repaired.cells:
        slot = slots.get(grade_id(cell) or "")
        text = tidy(cell.source)
        if text and text not in untouched:
            own = digest({}, text, repr(cell.get("attachments")))
            everything = digest({}, everything, own)
            code = digest({}, code, own) if cell.cell_type == "code" else code
        else:
            own = ""
        if slot and slot.grade_id and slot.is_marked:
            digests[slot.grade_id] = code if slot.is_test else own
            if slot.is_manual and not own:
                written.append(slot.grade_id)  # If answered at all, then in some other cell.
    return digests | dict.fromkeys(written, everything)
