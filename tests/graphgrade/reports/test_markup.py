import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from graphgrade.reports import _markup

PIECES = [
    *("<script>", "</script>", "<img src=x onerror=f()>", "<svg onload=f()>", "<style>", "<math>"),
    *("<a href='javascript:f()'>", "[a](javascript:f())", "![a](http://localhost/a.png)", "<p "),
    *("<iframe>", "<mtext>", "<!--", "-->", "$", "$$", r"\text{", r"\href{javascript:f()}{", "}"),
    *("`", "\n", "\n\n", "onclick=f()>", "&lt;", "x", r"\begin{align}", r"\end{align}"),
]


@pytest.mark.parametrize(
    "render", [_markup.markdown, _markup.remark, _markup.clean, _markup.python]
)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_no_text_runs_or_fetches_anything(render, text):
    for tag in BeautifulSoup(render(text), "html.parser").find_all():
        assert tag.name not in ("script", "style", "iframe", "svg")
        assert not any(name.startswith("on") or name in ("src", "href") for name in tag.attrs)


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        (r"$\bigl\{ h_u \bigr\}$", "msub"),
        (r"So $\frac{a_1}{b_1}$.", "mfrac"),
        ("So\n$$\\sum_{i} r_i$$\nand on.", "mo"),
        (r"$$\begin{aligned} a &= b \\ c &< d \end{aligned}$$", "mtable"),
        ("\\begin{equation}\n\\sqrt{2}\n\\end{equation}", "msqrt"),
    ],
)
def test_maths_becomes_mathml(text, tag):
    page = BeautifulSoup(_markup.markdown(text), "html.parser")
    assert page.select(f"math {tag}") and "\\" not in page.text and "&" not in page.text


def test_broken_maths_and_html_in_a_remark_stay_readable():
    assert r"<code>\left( x^</code>" in _markup.markdown(r"$\left( x^$")
    assert "a*b*c &lt;b&gt;" in _markup.remark("a*b*c <b>")
