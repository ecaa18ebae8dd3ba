"""The shape of a message: its words, one on a line, with a mark in place of each piece that is plainly a value."""

import functools
import re
from collections.abc import Iterable

from meta.core.log_tokenizer import words_of
from meta.grammar.learning.records.stamps import CLOCK, SHORT_MONTH, WEEKDAY

VALUE, WORDS = "\ufdd0", "\ufdd1"
"""Marks for a value within a word, and for any number of words. Unicode sets these aside for a program's own use."""
MARKS = VALUE + WORDS

_MOST_WORDS, _WORDS_KEPT, _LONGEST_WORD, _CHARACTERS_KEPT = 500, 8, 5000, 100
"""Of a dump of data, only the beginning belongs to the template."""
_ATOM = r"""[^\s=,;()\[\]{}<>"'`|:.]"""
_INSIDE, _LAST = r"""[^\s,;()\[\]{}<>"'`|]""", r"""[^\s,;()\[\]{}<>"'`|:.]"""
PIECE = re.compile(
    rf"""[A-Za-z][\w+.-]{{0,60}}://(?:[^\s"'<>()\[\]]*{_LAST})?
    | (?:[A-Za-z]:\\|\.{{0,2}}/){_INSIDE}*{_LAST}
    | [0-9A-Fa-f]{{1,4}}(?:::?[0-9A-Fa-f]{{1,4}}){{2,}}+(?![\w.])
    | (?:{_ATOM}++(?:\.{_ATOM}++)++|(?=[-+]?[0-9]|[\w-]*?[-_][0-9]){_ATOM}++)(?::[0-9]{_ATOM}*+(?:\.{_ATOM}++)*+)*+
    | {_ATOM}++""",
    re.VERBOSE,
)
"""A name, number, address or path. The signs between pieces belong to the template."""
PIECES = re.compile(f"({PIECE.pattern})", re.VERBOSE)
_PART_OF_A_NAME = re.compile(r"(?<=[A-Za-z])(?:[0-9]{1,2}(?![0-9])|[0-9]+(?=[A-Z][A-Za-z]{3}))")
_DIGIT = re.compile("[0-9]")
_PLAIN_VALUE = re.compile(
    rf"""(?i:true|false|null) | [0-9A-Fa-f]{{8,}} | (?=.*[0-9])[0-9a-f]{{5,}} | .*[{MARKS}].* | \w\w(?::\w\w){{3,}}
    | \S*://.* | [.~]*/\w.* | [A-Z]:\\.* | [\w.-]+(?:/[\w.-]+){{2,}}/? | [\w.+-]+@[\w-]+\.[\w.-]+
    | (?:[\w-]+\.){{2,}}(?:com|org|net|edu|gov)""",
    re.VERBOSE,
)
_CALENDAR = re.compile(
    rf"\b(?:{WEEKDAY}(?=,?\s(?:{SHORT_MONTH}|{VALUE})\s)|{SHORT_MONTH}(?=\s{VALUE}))",
)
_HAS_CLOCK = re.compile(CLOCK)
_SECRET_KEY = r"(?i:pass(?:word|wd|phrase)|\bpass|pwd|secret|token|(?:api|access|private|_|-|\b)key|credentials?)"
_SECRET = re.compile(
    rf"""{_SECRET_KEY}["']?\s?(?:=|:(?!:))(?:(?<=:)\s|(?<=\s=)\s)?(?:"(?P<string>(?:[^"\\\n]|\\.)+)"|(?P<bare>[^\s"]+))
    | (?:\bBearer|\bBasic(?=\s\S{{12}})|--password|--token)\s(?P<after>[^\s"]+)
    | {_SECRET_KEY}\s(?P<odd>[A-Za-z]+[0-9!@\#$%^&*][^\s"]*)""",
    re.VERBOSE,
)
_REQUEST = re.compile(r'"[A-Z]+ [^\s"]+ HTTP/[0-9.]+"\n[0-9]{3}\n[-0-9]+((?:\n"(?:[^"\\\n]|\\.)*"){2})?(?![^\n])')
"""The common log format of web servers, perhaps with referrer and agent."""
_MAY_BE_SECRET = re.compile("pass|pwd|secret|token|key|credential|bearer|basic")


def message_of(text: str) -> str:
    """With a line end between words, since a word may have spaces in quotes."""
    return "\n".join(words_of(text))


def shape_of(message: str) -> str:
    if _MAY_BE_SECRET.search(message.lower()):
        message = _SECRET.sub(_without_secret, message)
    if request := _REQUEST.match(message):
        fields = [f'"{VALUE} {VALUE} HTTP/{VALUE}"', VALUE, VALUE, *[f'"{VALUE}"'] * 2 * bool(request[1])]
        return "\n".join([*fields, *map(_word_shape, message[request.end() :].split("\n")[1:])])
    words = message.split("\n")
    words, rest = (words[:_WORDS_KEPT], "\n" + WORDS) if len(words) > _MOST_WORDS else (words, "")
    shape = "\n".join([_word_shape(word if len(word) <= _LONGEST_WORD else _cut_short(word)) for word in words]) + rest
    if _CALENDAR.search(shape) and _HAS_CLOCK.search(message):
        return _CALENDAR.sub(VALUE, shape)
    return shape


def _cut_short(word: str) -> str:
    ends = [piece.start() for piece in PIECE.finditer(word, 0, _CHARACTERS_KEPT)]
    return word[: max(ends, default=0)] + VALUE


def secrets_in(texts: Iterable[str]) -> str:
    """What follows such keys as `password=`, one on a line."""
    return "".join(f"{match[str(match.lastgroup)]}\n" for text in texts for match in _SECRET.finditer(text))


def _without_secret(match: re.Match[str]) -> str:
    group = str(match.lastgroup)
    end = match.start(group) + len(match[group].rstrip(",;)]}") or match[group])
    return match.string[match.start() : match.start(group)] + VALUE + match.string[end : match.end()]


@functools.lru_cache(1 << 16)
def _word_shape(word: str) -> str:
    if (word.isalpha() and len(word) > 8) or word.isdecimal():
        return VALUE if is_value(word) else word
    return PIECE.sub(lambda piece: VALUE if is_value(piece[0]) else piece[0], word)


def is_value(piece: str) -> bool:
    """Digits make a value, unless they are such as names have: `IPv6`, `ext3_fill`."""
    if _DIGIT.search(piece):
        rest, count = _PART_OF_A_NAME.subn("", piece)
        if count > 2 or _DIGIT.search(rest):
            return True
    return _PLAIN_VALUE.fullmatch(piece) is not None
