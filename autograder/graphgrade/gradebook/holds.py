"""What the facts of a hand-in say against calling its mark final."""

from collections.abc import Iterator

from graphgrade.gradebook.collection import HandIn

FRESH = "collect a fresh download with a fresh worksheet as --roster"


def doubts(hand_in: HandIn, *, is_blank: bool = False, lateness_counts: bool = False) -> list[str]:
    """The holds that the instructor may accept, and has not."""
    found = [*hand_in.doubts.values(), *_from_moodle(hand_in, lateness_counts)]
    if is_blank and hand_in.replaced_work:
        found.append("the latest attempt has no answers, and it replaced an earlier one")
    return [doubt for doubt in found if doubt not in hand_in.accepted]


def _from_moodle(hand_in: HandIn, lateness_counts: bool) -> Iterator[str]:
    if hand_in.source != "moodle":
        return
    if not (status := hand_in.status):
        if lateness_counts:
            yield f"Moodle's download does not say whether the work was late: {FRESH}"
    elif status.version == hand_in.version_before:
        yield f"the Moodle worksheet is older than this attempt, which may be late: {FRESH}"
    elif len({hand_in.modified, status.modified} - {""}) > 1:
        yield f"Moodle's worksheet is of another attempt ({status.modified}): {FRESH}"
    elif status.text and not status.is_submitted:
        yield f"Moodle's worksheet does not call the work submitted: {status.text!r}"
