import ast

from hypothesis import given
from hypothesis import strategies as st

from graphgrade.assignment.mutants import mutants
from tests.graphgrade import helpers as h

MODEL = """\
def clip(x, low=0):
    ### BEGIN SOLUTION
    while x > 9:
        x -= 1
    return max(x, low)
    ### END SOLUTION"""
VISIBLE = "assert clip(3) == 3"
EQUIVALENT = "return max(low, x)"


def course_with(root, hidden):
    cells = h.answer_cell("clip", MODEL), h.graded_cell("clip-test", 1, VISIBLE, hidden)
    return h.tiny_course(root, hw1=h.notebook(*cells, h.written_cell("why", 1, "Because.")))


def test_each_kind_of_slip_is_made_once_and_only_in_the_students_lines():
    found = [mutant.change for mutant in mutants(MODEL, "def clip(x, low=0):\n    raise")]
    assert sorted(found) == sorted(
        [
            *["while x >= 9:", "while x < 9:", "while x > 10:", "while x > 8:"],
            *["x += 1", "x -= 2", "x -= 0", "without: while x > 9:", "without: x -= 1"],
            *["return min(x, low)", EQUIVALENT],
        ]
    )


def test_code_under_a_magic_is_mutated_and_repeated_lines_get_different_names():
    found = mutants("%%time\nn = not m\nm = 'x'\nn = not m", "%%time")
    assert len({mutant.change for mutant in found}) == len(found) == 5
    assert all(mutant.source.startswith("%%time\n") for mutant in found)


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "0", "1", "0.5", "True"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["({} - {})", "({} ** {})", "max({}, {})", "({} < {})", "(not {} or {})"]),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_mutants_are_valid_code_that_differs_from_the_model_and_from_each_other(expression):
    model = f"def f(a, b):\n    c = {expression}\n    return c"
    found = [mutant.source for mutant in mutants(model, "def f(a, b):")]
    trees = {ast.dump(ast.parse(source)) for source in [model, *found]}
    assert found and len(trees) == len(found) + 1


def test_a_weak_test_is_shown_up_until_it_is_mended_and_the_rest_are_recorded(tmp_path):
    weak = h.graphgrade(course_with(tmp_path, "assert clip(4) == 4"), "audit", "ps1", status=3)
    assert '"without: while x > 9:" = ""' in weak and "min(x, low)" not in weak

    course = course_with(tmp_path, "assert clip(9) == clip(10) == 9")
    said = h.graphgrade(course, "audit", "ps1", status=3)
    assert "of 11 mutants, 10 lose marks" in said and "audit/ps1/hw1.toml" in said
    (records := tmp_path / "audit/ps1/hw1.toml").parent.mkdir(parents=True)
    records.write_text(said[said.index("[clip]") :])
    assert "0 are recorded" in h.graphgrade(course, "audit", "ps1", status=3)
    records.write_text(said[said.index("[clip]") :].replace('""', '"The order does not matter."'))
    assert "1 are recorded" in h.graphgrade(course, "audit", "ps1", "--exercise", "hw1/c*")


def test_bad_requests_name_their_cause(tmp_path):
    cells = h.answer_cell("one", h.function("one()", "return 1")), h.graded_cell("t", 1, "one()")
    course = h.tiny_course(tmp_path, hw1=h.notebook(*cells))
    assert "matches two" in h.graphgrade(course, "audit", "ps1", "--exercise", "two", status=1)
    (records := tmp_path / "audit/ps1/hw1.toml").parent.mkdir(parents=True)
    for text, cause, status in [
        ('"return 2" = ""', "needs its answer's id", 1),
        ("[one\n", "cannot be read", 1),
        ('[one]\n"return 7" = "Gone."', "not a survivor: [one] return 7", 3),
    ]:
        records.write_text(text)
        assert cause in h.graphgrade(course, "audit", "ps1", status=status)
    broken = course_with(tmp_path, "assert clip(10) == 10")
    assert "model solution" in h.graphgrade(broken, "audit", "ps1", status=1)
