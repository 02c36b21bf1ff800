"""Nothing that a submission writes or displays runs in the marker's browser."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat import v4

from graphgrade.execution import _sanitising
from tests.graphgrade.execution.notebooks import answer, job

ACTIVE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<svg onload=alert(1)>",
    '<a href="javascript:alert(1)">x</a>',
    '<iframe srcdoc="<script>alert(1)</script>"></iframe>',
    "<style>body { display: none }</style>",
    "<!--><script>alert(1)</script>-->",
    "[x](javascript:alert(1))",
    '# a" onmouseover="alert(1)',
    '![x](x"onerror="alert(1))',
]


def active_parts(page):
    return [
        tag
        for tag in BeautifulSoup(page, "html.parser").find_all()
        if tag.name in ("script", "svg", "iframe", "style")
        or any(
            name.startswith("on") or str(value).startswith("javascript:")
            for name, value in tag.attrs.items()
        )
    ]


@pytest.mark.parametrize(
    "source",
    [
        "Since $a<b$ and $b>c$, $$x<y$$ holds & 1 < 2.",
        "Use `a<b` or `<script>`:\n\n```python\nif a<b and c>d: print('<img>')\n```",
        "# Title\n\n> quoted <b>bold</b><br>\n\n| a | b |\n|:--|--:|\n| 1 | 2 |",
        "[link](https://example.org/?a=1&b=2) ![plot](attachment:plot.png)",
        '<span style="color:red">red</span> <img src="plot.png" width=300>',
        "\\begin{align}a<b\\end{align}\n\n3. third\n4. fourth",
    ],
)
def test_harmless_markdown_is_left_exactly_as_written(source):
    assert _sanitising.markdown(source) == source


def test_maths_and_code_survive_beside_a_script():
    cleaned = _sanitising.markdown("$a<b$ <script>alert(1)</script> `c<d`")
    assert cleaned == "$a<b$ &lt;script>alert(1)&lt;/script> `c<d`"


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*ACTIVE, "$", "$$", "`", "```", "\n", "\n\n", "\\", "    ", "<"])))
def test_no_mix_of_markup_renders_anything_active(pieces):
    assert not active_parts(markdown2html_mistune(_sanitising.markdown("".join(pieces))))


def test_an_executed_notebook_exports_to_a_safe_page(run):
    payload = "\n\n".join(ACTIVE)
    mimes = ["text/html", "text/markdown", "text/latex", "image/svg+xml", "image/png"]
    mimes += ["application/javascript", "text/vnd.mermaid", "text/plain"]
    work = job(
        *(answer(f"display({{{mime!r}: {payload!r}}}, raw=True)") for mime in mimes),
        answer("display({'text/html': '<table><tr><td>kept</td></tr></table>'}, raw=True)"),
        answer(f"print({payload!r}, chr(0xD800))\nraise ValueError({payload!r})"),
    )
    picture = v4.new_markdown_cell("![x](attachment:x) ![lost](attachment:lost.png)")
    picture.attachments = {"x": {"image/png": '"><script>alert(1)</script>'}}
    work.notebook.cells += [v4.new_markdown_cell(payload), v4.new_raw_cell(payload), picture]
    notebook = run(work).notebook
    nbformat.writes(notebook).encode()
    nbformat.validate(notebook)
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert not active_parts(page)
    assert "<td>kept</td>" in page and "data:image/svg+xml;base64" in page
