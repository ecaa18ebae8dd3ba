"""Markup, in which a closing tag must repeat the name of its element and any text may stand between tags."""

from collections.abc import Sequence

from meta.core.program_tokenizer import ProgramTokenizer
from meta.grammar.learning.lexical.patterns import Form
from meta.grammar.learning.lexical.places import JUNK, Oracle, Place

_NAME = r"[^\W\d][\w:.\-]*"
_SKIPPED = r"<!--[\s\S]*?-->", r"<\?[\s\S]*?\?>"
_DATA = r"<!\[CDATA\[[\s\S]*?\]\]>"
TAG = Form("<zq", "<[a-w][a-z0-9]*", f"<{_NAME}")
TEXT = Form(">zq", ">[a-z]+(?: [a-z]+)*", rf">(?:(?>\s|{'|'.join(_SKIPPED)})*(?>[^<\s]|{_DATA}))+")
"""It takes the end of the tag before it along, which tells it from the name of an attribute."""


def is_markup(texts: Sequence[str], ask: Oracle) -> bool:
    text = next((text for text in texts if text.lstrip().startswith("<") and "</" in text), None)
    if text is None:
        return False
    end = text.rindex("</")
    place = Place(text[:end], text[end:], ask)
    return place.fits(f"<zq>{JUNK}</zq>") and not place.fits("<zq></qz>")


def markup_tokenizer() -> ProgramTokenizer:
    return ProgramTokenizer(tags=True, comments=_SKIPPED, compounds=(TEXT.accepted, f"<[/!]?{_NAME}"), word=_NAME)
