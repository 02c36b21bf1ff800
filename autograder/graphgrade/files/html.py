"""The one list of the HTML that a student's text and outputs may hold."""

import re
from collections.abc import Callable

import nh3

TAGS = nh3.ALLOWED_TAGS | {"font", "tfoot"}
ATTRIBUTES = {"align", "alt", "border", "class", "color", "colspan", "height", "href"}
ATTRIBUTES |= {"rowspan", "src", "start", "style", "title", "width"}
STYLES = {"background-color", "border", "color", "font-size", "font-style", "font-weight"}
STYLES |= {"height", "text-align", "text-decoration", "vertical-align", "white-space", "width"}
MATHML = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mroot mrow mspace
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover""".split()  # noqa: SIM905
MATHML_ATTRIBUTES = """accent columnalign display displaystyle fence form largeop linethickness
    lspace mathvariant maxsize minsize movablelimits rspace scriptlevel stretchy
    width""".split()  # noqa: SIM905


def clean_html(
    markup: str, *, maths: bool = False, address: Callable[[str, str], str | None] | None = None
) -> str:
    """HTML without scripts, handlers, frames or forms.

    `address` is given each `href` and `src` with its value, and may change the value or drop it.
    """

    def check(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href" and re.sub(r"[\x00-\x20]", "", value).lower().startswith("data:"):
            return None
        return address(attribute, value) if address and attribute in ("href", "src") else value

    mathml = dict.fromkeys(MATHML if maths else [], set(MATHML_ATTRIBUTES))
    return nh3.clean(
        markup,
        tags=TAGS | mathml.keys(),
        attributes={"*": ATTRIBUTES, **mathml},
        attribute_filter=check,
        url_schemes={"http", "https", "mailto", "data", "attachment"},
        filter_style_properties=STYLES,
        link_rel=None,
    )
