"""The header of a log: the columns that nearly all lines begin with, around a time stamp or a level."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meta.core.log_tokenizer import compiled_headers
from meta.core.sequences import thinned
from meta.grammar.learning.records.field_types import LEVELS, TYPES, escaped
from meta.grammar.learning.records.stamps import stamp_pattern

_NEARLY_ALL = 0.95
_MAX_HEADERS, _MAX_COLUMNS, _MAX_READ, _STAMPS_TRIED = 4, 14, 1500, 9
_LATEST_ANCHOR = {"timestamp": 6, "level": 2, "uptime": 0}
"""How many columns may stand before the one that shows that there is a header."""
_BRIDGES = {"timestamp": 3, "level": 3, "source": 1, "context": 1, "label": 1}
"""How many columns of any words may stand before such a column. Others must follow the header at once."""
_BRACKETS = [("[", "]"), ("(", ")"), ("<", ">"), ('"', '"'), ("", "")]
_LEVELS = [LEVELS.upper(), LEVELS, LEVELS.title(), "[VDIWEF]"]
_NESTED = r"(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*"
_PID = r"(?:\[(?P<pid>[0-9]+)\])?"
_SEPARATORS = "|\t;,:"
_PLAIN_WORD, _FEWEST_AFTER_A_LABEL = re.compile(r"(?<!\S)[^\W\d_]+(?![^\s=])"), 4
_DIGITS = re.compile("[0-9]+")


class Column(NamedTuple):
    kind: str
    pattern: str
    """With a group for its value."""
    gap: str = " +"


def headers_of(lines: Sequence[str]) -> tuple[str, ...]:
    """A pattern for each form of header, in the order in which to try them. Its named groups are the fields."""
    headers: list[str] = []
    # Each kind of line has one vote, or the commonest message would pass for a part of the header.
    voters = list({_DIGITS.sub("0", line): line.lstrip() for line in lines if line.strip()}.values())
    while voters and len(headers) < _MAX_HEADERS:
        some = thinned(voters, _MAX_READ)
        header = _header(some) or _header(_stamped(some, lines if not headers else ()))
        if not header:
            break
        (pattern,) = compiled_headers((header,))
        others = [line for line in voters if not pattern.match(line)]
        if len(others) == len(voters):
            break
        headers.append(header)
        voters = others
    return tuple(headers)


def _stamped(voters: Sequence[str], lines: Sequence[str]) -> list[str]:
    """The lines that begin with the commonest form of time stamp, as among stack traces, unless they are strays."""
    forms: dict[tuple[str, str], list[str]] = {}
    known: dict[str, str | None] = {}
    for line in voters:
        opener = line[0] * (line[0] in "[(<")
        shape = _DIGITS.sub("0", line[:20])
        if shape not in known:
            known[shape] = stamp_pattern(line[len(opener) :], loose=True)
        if stamp := known[shape]:
            forms.setdefault((opener, stamp), []).append(line)
    if not forms:
        return []
    (opener, stamp), stamped = max(forms.items(), key=lambda form: len(form[1]))
    begins = re.compile(escaped(opener) + stamp).match
    unindented = [line for line in lines if line[:1].strip()]
    return stamped if sum(map(bool, map(begins, unindented))) >= len(unindented) / 5 else []


def _header(lines: Sequence[str]) -> str | None:
    if not lines or _share("{", lines) > 0.5:  # JSON names its fields itself
        return None
    delimited = _delimited(lines)
    is_spaced = not delimited or _share(r"[^|]* \| ", lines) > 0.5
    columns = (is_spaced and _trimmed(list(_spaced(lines)))) or delimited
    if not columns:
        return None
    pattern = re.sub(r" [+*]?\Z", "", "".join(column.pattern + column.gap for column in columns))
    uses = Counter[str]()

    def numbered(group: re.Match[str]) -> str:
        uses[group[1]] += 1
        return group[0] if uses[group[1]] == 1 else f"(?P<{group[1]}_{uses[group[1]]}>"

    return re.sub(r"\(\?P<(\w+)>", numbered, pattern)


def _share(pattern: str, texts: Sequence[str]) -> float:
    return sum(map(bool, map(re.compile(pattern).match, texts))) / len(texts)


def _typed(texts: Sequence[str], end: str) -> tuple[str, str] | None:
    """The kind and pattern of what the texts begin with, up to `end`."""
    some = thinned(texts, _STAMPS_TRIED)
    stamps = filter(None, (stamp_pattern(text, loose) for loose in (False, True) for text in some))
    shares = {stamp: _share(stamp + end, texts) for stamp in dict.fromkeys(stamps)}
    if shares and max(shares.values()) >= _NEARLY_ALL:
        return "timestamp", max(shares, key=shares.__getitem__)
    for levels in _LEVELS:
        if (share := _share(f"(?:{levels}){end}", texts)) >= 0.9:
            return "level", levels if share == 1 else "[A-Za-z]+"
    for kind, name in ("number", "INTEGER"), ("number", "NUMBER"), ("address", "ADDRESS"), ("address", "SOCKET"):
        if _share(f"(?:{TYPES[name]}){end}", texts) == 1:
            return kind, TYPES[name]
    return None


def _delimited(lines: Sequence[str]) -> list[Column]:
    """Columns that a sign such as `|` parts. The last is the message."""
    for sign in _SEPARATORS:
        counts = sorted(line.count(sign) for line in lines)
        count = min(counts[int(len(counts) * (1 - _NEARLY_ALL))], 4 * _MAX_COLUMNS)
        if sign == ":":  # as in INFO:source:message
            count = min(count, 2) if _share(r"[A-Z]+:[\w.]+:(?! )", lines) >= _NEARLY_ALL else 0
        rows = [line.split(sign, count)[:count] for line in lines if line.count(sign) >= count]
        if count < (1 if sign in "|\t" else 2) or any(cell.count('"') % 2 for row in rows for cell in row):
            continue
        columns = []
        for cells in zip(*rows, strict=True):
            pad = " *" * any(cell != cell.strip(" ") for cell in cells)
            anything = f"[^{escaped(sign)}]*" + "?" * bool(pad)
            kind, pattern = _typed([cell.strip(" ") for cell in cells], r"\Z") or ("column", anything)
            columns.append(Column(kind, f"{pad}(?P<{kind}>{pattern}){pad}", escaped(sign)))
        if any(column.kind in _LATEST_ANCHOR for column in columns):
            return [*columns[:-1], columns[-1]._replace(gap=f"[{sign}]")]
    return []


def _spaced(lines: Sequence[str]) -> Iterator[Column]:
    rests = list(lines)
    anchored = False
    for at in range(_MAX_COLUMNS):
        if sum(map(bool, rests)) < _NEARLY_ALL * len(rests) or (at > max(_LATEST_ANCHOR.values()) and not anchored):
            return
        column = _column(rests, anchored)
        if at == 0 and column.kind == "number" and _share(r"\[ *[0-9]+\.[0-9]{3}", rests) == 1:
            column = column._replace(kind="uptime", pattern=column.pattern.replace("<number>", "<uptime>"))
        yield column._replace(gap=" ") if column.gap == " +" and _is_unpadded(column, rests) else column
        anchored |= column.kind in _LATEST_ANCHOR
        read = re.compile(rf"{column.pattern}(?:{column.gap}|\Z)").match
        rests = [rest[match.end() :] for rest in rests if (match := read(rest))]
        if not rests:
            return


def _is_unpadded(column: Column, texts: Sequence[str]) -> bool:
    """Levels and numbers may be padded to a width, which shows only once they have had several widths."""
    pattern = re.compile(rf"({column.pattern})( *)(?:(?P<next>[A-Z]+|[0-9]+) )?")
    matches = list(filter(None, map(pattern.match, texts)))
    if any(match.string.startswith("  ", match.end(1)) for match in matches):
        return False
    own, following = ({len(match[group] or "") for match in matches} for group in (1, "next"))
    return (len(own) > 1 or column.kind not in ("level", "number")) and (len(following) > 1 or following == {0})


def _column(texts: Sequence[str], anchored: bool) -> Column:
    """The likeliest reading of what the texts begin with."""
    for opener, closer in _BRACKETS:
        if opener and _share(escaped(opener), texts) < _NEARLY_ALL:
            continue
        pad = " *" * bool(opener and _share(r".(?: |\w+ +[])>])", texts))
        inner = [text[len(opener) :].lstrip(" ") for text in texts]
        ending = r"(?:\[|[:,]?(?!\S))" if closer == "]" else r"[:,]?(?!\S)"
        typed = _typed(inner, pad + escaped(closer) + ending)
        if not typed and opener == "[" and _share(rf"\[{_NESTED}\]{ending}", texts) >= _NEARLY_ALL:
            is_padded = _share(r"\[(?: |[^\[\]]* \])", texts) > 0.1
            typed, pad = ("context", _NESTED + "?" * is_padded), " *" * is_padded
        if typed:
            kind, body = typed
            return _closed(kind, f"{escaped(opener)}{pad}(?P<{kind}>{body}){pad}{escaped(closer)}", texts)
    first, count = Counter(text.partition(" ")[0] for text in texts).most_common(1)[0]
    if anchored and count == len(texts) and re.fullmatch(r"[-:|>*#]+", first):
        return Column("sign", escaped(first))
    if anchored and (source := _source(texts)):
        return Column("source", source)
    if _share(r'[^\s"=]*(?:[0-9]|\w\.\w)[^\s=]*(?!\S)', texts) >= _NEARLY_ALL and not _share('"', texts):
        return Column("name", r"(?P<name>\S+)")
    kind = "label" if anchored and _is_label(texts) else "word"
    return Column(kind, rf"(?P<{kind}>\S+)")


def _is_label(texts: Sequence[str]) -> bool:
    """Whether their first word is no part of the message: it is padded, or the same messages follow several."""
    if _share(r"\S+  ", texts) >= _NEARLY_ALL:
        return True
    firsts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for text in texts:
        first, _, rest = text.partition(" ")
        firsts[tuple(_PLAIN_WORD.findall(rest)[:2])][first] += 1
    shared = [counts.total() for words, counts in firsts.items() if words and len(counts) > 1]
    kinds = {words[0] for words, counts in firsts.items() if words and len(counts) > 1}
    return len(kinds) >= _FEWEST_AFTER_A_LABEL and sum(shared) >= 0.7 * len(texts)


def _closed(kind: str, pattern: str, texts: Sequence[str]) -> Column:
    """With the sign that follows it, if any."""
    whole = _share(pattern, texts)
    for sign in ":,":
        if share := _share(rf"{pattern}{sign}(?!\S)", texts):
            pattern += sign if share >= _NEARLY_ALL * whole else sign + "?"
            break
    return Column(kind, pattern, " *" if pattern.endswith("]") and _share(pattern + r"\[", texts) else " +")


def _source(texts: Sequence[str]) -> str | None:
    """The name of a program or class, up to a colon or dash. A few such names have spaces."""
    if _share(r"\S+:(?!\S)", texts) >= 0.8:
        pid = _PID if _share(r"\S+\[[0-9]+\]:", texts) else ""
        pattern = rf"(?P<source>\S+?(?: +\S+?){{0,3}}?){pid}:"
    elif 0.2 < _share(r"\S+ +- ", texts) < _NEARLY_ALL:
        pattern = r"(?P<source>\S+(?: +\S+){0,2}?) +-"
    else:
        return None
    return pattern if _share(pattern + r"(?!\S)", texts) >= _NEARLY_ALL else None


def _trimmed(columns: list[Column]) -> list[Column]:
    """Without the columns that belong to the message."""
    anchors = (at for at, column in enumerate(columns) if at <= _LATEST_ANCHOR.get(column.kind, -1))
    if (anchor := next(anchors, None)) is None:
        return []
    end = anchor + 1
    for at in range(end, len(columns)):
        kind = columns[at].kind
        has_level = any(column.kind == "level" for column in columns[:end])
        if kind != "word" and at - end <= (0 if has_level else _BRIDGES.get(kind, 0)):
            end = at + 1
        if kind == "source":
            break
    header = columns[:end]
    names = [at for at in range(anchor, end) if header[at].kind == "name"]
    if names and all(column.kind != "source" for column in header):
        header[names[-1]] = Column("name", r"(?P<source>\S+)", header[names[-1]].gap)
    if [column.kind for column in header[1:]] == ["word", "word", "timestamp"] and "/" in header[
        3
    ].pattern:  # the common log format
        header[:3] = [
            column._replace(pattern=column.pattern.replace(f"<{column.kind}>", f"<{name}>"))
            for column, name in zip(header, ("client", "identity", "user"), strict=False)
        ]
    if len(header) > 2 and [column.kind for column in header[-3::2]] == ["timestamp", "source"]:
        header[-2] = header[-2]._replace(pattern=re.sub("<(word|name)>", "<host>", header[-2].pattern))  # syslog
    return header
