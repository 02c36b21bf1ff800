"""The line above the picture: what came of the learner's function, here and on other graphs."""

import numpy as np

from graphstep.checks._scope import fails_its_checks
from graphstep.widgets._algorithm import Algorithm
from graphstep.widgets._counterexample import Search
from graphstep.widgets._learner import Unwritten
from graphstep.widgets._text import counted
from graphstep.widgets._trace import Entry, Verdict

# A wrong result that a slip does not explain counts less against it: there may be a second slip.
UNEXPLAINED = 0.4


def verdict_on(run: Algorithm, search: Search | None) -> Verdict:
    if not run.learner:
        return Verdict()
    name, trace = run.learner.name, run.trace
    if excuse := run.excuse():
        return Verdict("unchecked", f"{name} is not checked now. {excuse}")
    if fault := trace.fault:
        step = f"{run.unit} {fault.entry.step}"
        if isinstance(fault.problem, Unwritten):
            return Verdict("unwritten", f"{fault.text} The reference plays on its own.")
        if fault.problem:
            return Verdict(fault.problem.kind, f"At {step}, {fault.text}")
        return Verdict("differs", f"{name} first differs at {step}, {_reason(run, search)}")
    if search and (case := search.smallest):
        here = "is right here, but" if trace.checked else "is"
        where = "At " if case.trace.divergence else ""
        text = f"{name} {here} wrong on this {size_of(case)}. {where}{_reason(case, search)}"
        return Verdict("differs", text)
    if fails_its_checks(run.learner.written):
        return Verdict(
            "error",
            f"{name} gives the reference's values, but it failed its exercise's checks when they "
            "last ran. Their cell says why.",
        )
    return Verdict("same", _agreement(name, run, len(search.runs) if search else 0))


def size_of(case: Algorithm) -> str:
    return f"{len(case.graph):,}-node {'directed ' * case.graph.directed}graph"


def _agreement(name: str, run: Algorithm, cases: int) -> str:
    trace, extents = run.trace, []
    if trace.cut_short:
        extents.append(f"at the first {counted(trace.checked, run.unit)} here")
    elif trace.checked:
        extents.append(run.extent())
    extents += [f"on {counted(cases, 'small generated case')}"] * bool(cases)
    slow = f" It is too slow to check at every {run.unit}." * trace.cut_short
    alone = " No other graph was tried." * (not cases)
    return f"{name} agrees with the reference {', and '.join(extents)}.{slow}{alone}"


def hint(run: Algorithm, search: Search | None) -> str:
    """The likely cause of the run's fault, or else something true about it, or nothing."""
    clue, fault = search.clue if search else "", run.trace.fault
    if not (fault and run.trace.divergence and (yours := fault.entry.yours)):
        return clue
    entry, row = fault.entry, run.graph.row(run.trace.divergence.node)
    return (
        _confirmed_slip(run, entry, search.runs if search else [])
        or run.broken_rule(row, entry.before or entry.frame, entry.frame, yours)
        or clue
    )


def _reason(run: Algorithm, search: Search | None) -> str:
    assert run.trace.fault
    node = f"node {run.trace.divergence.node}: " if run.trace.divergence else ""
    return f"{node}{run.trace.fault.text.removesuffix('.')}. {hint(run, search)}".strip()


def _confirmed_slip(run: Algorithm, entry: Entry, others: list[Algorithm]) -> str:
    """The slip that best explains the function's results, if the evidence is for it.

    Two slips often give the same numbers on one input, so one input is not enough to name either.
    """
    votes = {advice: 1.0 for advice, fits in _slips(run, entry).items() if fits}
    # A function that suits only one kind of graph has a second fault, which would outvote this one.
    alike = [other for other in others if votes and other.graph.directed == run.graph.directed]
    for other in alike:
        for each in filter(lambda each: each.asked, other.trace.entries):
            is_wrong = bool(np.size(each.wrong))
            for advice, fits in _slips(other, each).items():
                if advice in votes:
                    votes[advice] += is_wrong if fits else -UNEXPLAINED if is_wrong else -1
    best = max(votes, key=votes.__getitem__, default="")
    return best if best and votes[best] > 0 else ""


def _slips(run: Algorithm, entry: Entry) -> dict[str, bool]:
    assert entry.yours
    with np.errstate(all="ignore"):
        return dict(run.slips(entry.before or entry.frame, entry.frame, entry.yours))
