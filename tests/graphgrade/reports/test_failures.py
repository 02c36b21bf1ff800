import pytest

from graphgrade.reports.failures import Check, check_at

VISIBLE = """\
%time pass
with checks.exercise("f"):
    assert f(1) == 1, "Start small."
"""
SOURCE = f"""{VISIBLE}\
    assert f(40) == 2, f"{{f(40)}} is wrong"
    for n in range(3):
        checks.call(f, n).equals(n, hint="In a loop.")
    (
        checks.call(f, 9)
        .is_a(int, hint="A whole number.")
        .equals(3, hint="Three.")
    )
    with checks.without(len, hint="By hand."):
        checks.call(f, 5).equals(5, hint=f(5))
"""


def test_a_visible_check_is_quoted_with_its_message():
    code = "assert f(1) == 1"
    assert check_at(SOURCE, VISIBLE, 3) == Check(code, ("Start small.",), hidden=False)


@pytest.mark.parametrize(
    ("line", "hints"),
    [
        (4, ()),
        (5, ()),
        (6, ("In a loop.",)),
        (8, ("A whole number.", "Three.")),
        (9, ("A whole number.",)),
        (10, ("Three.",)),
        (12, ("By hand.",)),
        (13, ()),
    ],
)
def test_a_hint_is_a_literal_of_the_check_that_failed(line, hints):
    check = check_at(SOURCE, VISIBLE, line)
    assert check.hidden and check.hints == hints


@pytest.mark.parametrize(
    "hidden",
    [
        'assert f(7919) == 62710561, "f(7919) should be 62710561"',
        'assert str(f(7)) == "49", "value of f(7) is not correct"',  # As AUTOTEST writes it.
        'assert f(1), "Start small."',
    ],
)
def test_a_hidden_asserts_message_is_no_hint(hidden):
    visible = f"# {hidden}"
    check = check_at(f"{visible}\n{hidden}", visible, 2)
    assert check.hidden and check.hints == ()


def test_a_cell_magic_does_not_quote_the_hidden_part_of_its_cell():
    check = check_at("%%time\nassert f(1)\nassert f(7919)", "%%time\nassert f(1)", 1)
    assert check.code == "%%time"
