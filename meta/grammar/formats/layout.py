"""Finds the rules in a text that a person laid out: among prose, in a list or a set, in Markdown or in LaTeX.

Whatever could be a rule with a slip in it is kept, so that its reader refuses it.
"""

import re
from typing import NamedTuple

from meta.grammar.formats.building import text_lines

ARROWS = ("->", "→", "::=", "⟶")
EMPTY_MARKS = ("ε", "ϵ", "λ", "Λ")
ARROW = re.compile("|".join(["[-–—=]{1,2}>", "[⇒➔➝➞🡪\uf0e0]", *ARROWS]))
"""Also what word processors make of a typed arrow."""
BRACKETED = r"[<⟨]\w[\w -]*[>⟩]"
_NAME = rf"(?:{BRACKETED}|\w+['′’]*)"
_EMPTY = f"[{''.join(EMPTY_MARKS)}]"
_LOOK_ALIKES = str.maketrans("∣│｜∗−", "|||*-")
_TEX_ARROW = re.compile(r"\\(?:to|(?:long)?rightarrow|Rightarrow)(?![A-Za-z])")
_TEX = {
    _TEX_ARROW.pattern: "→",
    r"\\(?:mid|vert)(?![A-Za-z])|\\\|": "|",
    r"\\(?:(?:var)?epsilon|lambda)(?![A-Za-z])": "ε",
    r"\\(?:text|math)[a-z]{0,2}\{([^{}]*)\}": r"\1",
    r"_\{(\w+)\}": r"_\1",
    r"\\\\|\\[][,;:! ]|\\(?:q?quad|item)\b|(?<!\\)[&~]": " ",
    r"(?<!\\)(?:\$|%.*)": "",
    r"\\([{}#$&%])": r"\1",
}
_FRAME = re.compile(r"(?:```|~~~)\w*|[-=*_]{3,}|\\(?:begin|end|documentclass|usepackage)\b.*|\\[][]|\$\$")
_DEFINITION = re.compile(r"(?:\w+ )*(\w+)\s*[:=]\s*(?:(\{.*\})|[(<⟨]([^,]*,[^,]*,.*)[)>⟩])[,;.]?")
"""The parts of G = (V, Σ, P, S)."""
_LONGEST_DEFINITION = 500
_START = re.compile(
    rf"(?i:(?:the )?(?:start(?:ing)?(?: symbol| variable| nonterminal)?|axiom))(?:\s*[:=]\s*| is )({_NAME})\.?"
    rf"|({_NAME}) is (?:the |my )?start(?:ing)?(?: symbol| variable| nonterminal)?\.?"
)
_RULE_SET = re.compile(r"(?:\w+\s*[:=]\s*)?\{\s*")
_MARKER = re.compile(rf"(?:[-*•]|\(?\w{{1,3}}[.):])\s+(?={_NAME}\s*(?:{ARROW.pattern}))")
_NEXT_RULE = re.compile(rf"[,;]\s*(?={_NAME}\s*(?:{'|'.join(ARROWS)}))")

Lines = list[tuple[int, str]]


class Page(NamedTuple):
    lines: Lines
    """Numbered, and without prose."""
    start: str | None
    """The start symbol, if the prose names it."""


def without_prose(text: str) -> Page:
    """Prose may stand above the rules, or in paragraphs of its own."""
    lines = [(number, line.strip()) for number, line in text_lines(text)]
    if _TEX_ARROW.search(text) and not any(arrow in text for arrow in ARROWS):
        lines = [(n, line if _FRAME.fullmatch(line) else _untexed(line)) for n, line in lines]
    elif "'" not in text and '"' not in text:
        lines = [(number, re.sub("‘([^‘’]*)’|“([^“”]*)”", _straightened, line)) for number, line in lines]
    loose = {number for number, line in lines if line and line[0] not in "#%|" and not ARROW.search(line)}
    if not loose:
        return Page(lines, None)
    prose = _Prose([line for _, line in lines if ARROW.search(line) or line.startswith("|")])
    if not prose.heads:  # rules with = for an arrow may have a title, but look too like definitions for more
        first = next((at for at, (_, line) in enumerate(lines) if re.match(rf"{_NAME}\s*:?=", line)), 0)
        return Page([line for line in lines[:first] if not prose.is_informal(line[1])] + lines[first:], None)
    kept, amid_rules = [], False
    for number, line in lines:
        if number in loose and (prose.is_formal(line) or (not amid_rules and prose.is_informal(line))):
            amid_rules = False
        else:
            kept.append((number, line))
            amid_rules = amid_rules if line.startswith("#") else bool(line)
    return Page(kept, prose.start)


def numbered_text(lines: Lines) -> str:
    """A text in which each line has the place that its number says."""
    by_number = dict(lines)
    return "\n".join(by_number.get(number, "") for number in range(1, max(by_number, default=0) + 1))


def _untexed(line: str) -> str:
    for pattern, plain in _TEX.items():
        line = re.sub(pattern, plain, line)
    return " ".join(line.split())


def _straightened(quoted: re.Match[str]) -> str:
    return f"'{quoted[1]}'" if quoted[2] is None else f'"{quoted[2]}"'


class _Prose:
    def __init__(self, rules: list[str]) -> None:
        self.start: str | None = None
        self.heads = {name for line in rules for name in re.findall(rf"({_NAME})\s*(?:{ARROW.pattern})", line[:200])}
        self._words = set(re.findall(r"\w+", "\n".join(rules)))
        self._names = self.heads | {word for word in self._words if word[0].isupper()}

    def is_formal(self, line: str) -> bool:
        """Whether the line is markup, or a part of the grammar's definition other than its rules."""
        if stated := _START.fullmatch(line):
            self.start = stated[1] or stated[2]
            return self.start in self.heads
        if len(line) <= _LONGEST_DEFINITION and (part := _DEFINITION.fullmatch(line)) and "|" not in line:
            members = [name for name in re.findall(_NAME, re.sub(r"\{.*\}", "", part[3] or "")) if name in self.heads]
            self.start = members[0] if len(members) == 1 else self.start
            return bool(part[3]) or part[1] not in self._names or "," in part[2]
        return bool(_FRAME.fullmatch(line))

    def is_informal(self, line: str) -> bool:
        if re.search(r"""[|=<>]|[(/]\*|\*[)/]|^['"]""", line) or not (words := re.findall(r"\w+", line)):
            return False
        if line.endswith(":") and words[0] not in self._names:
            return True
        foreign = [word for word in words if word not in self._words and re.match(r"[^\W\d]{2}", word)]
        if words[0] in self._names:
            return words[0] in self.heads and len(foreign) >= 4
        if re.fullmatch(r"[A-Z]\d*", words[0]):
            return len(foreign) >= 3
        return len(foreign) >= 3 or (self._names.isdisjoint(words) and any(len(word) > 2 for word in foreign))


def plain_rules(lines: Lines) -> Lines:
    """A rule or its continuation on each line, without comments, numbering, or the punctuation of a list or set."""
    lines = [
        (number, re.sub(r"^\(?\d+[.)]\s+", "", line))
        for number, raw in lines
        if (line := _without_comment(raw.translate(_LOOK_ALIKES)))
        and (not line.startswith(("#", "//", "%")) or re.match(rf"#\S*\s*(?:{ARROW.pattern})", line))
    ]
    if not lines:
        return lines
    is_set = bool(_RULE_SET.match(lines[0][1])) and lines[-1][1].rstrip(".").endswith("}")
    if is_set:
        lines[0] = lines[0][0], _RULE_SET.sub("", lines[0][1], count=1)
        lines[-1] = lines[-1][0], lines[-1][1].rstrip(".")[:-1].strip()
    if all(_MARKER.match(line) for _, line in lines if ARROW.search(line)):
        lines = [(n, line[marker.end() :] if (marker := _MARKER.match(line)) else line) for n, line in lines]
    lines = [(number, _with_arrow(line)) for number, line in _unpunctuated([n for n in lines if n[1]], is_set)]
    if not any("|" in line for _, line in lines) and any(re.search(rf"/\s*{_EMPTY}", line) for _, line in lines):
        lines = [(number, line.replace("/", "|")) for number, line in lines]
    return [(number, rule) for number, line in lines for rule in _NEXT_RULE.split(line)]


def _with_arrow(line: str) -> str:
    """After a lone name, `=` and an arrow with a space in it are arrows too."""
    return line if ARROW.search(line) else re.sub(rf"^((?=[A-Z<⟨]){_NAME})\s*(?:-+ >|:?=)", r"\1 →", line)


def _unpunctuated(lines: Lines, is_set: bool) -> Lines:
    """Any of `,;.` may be a terminal, but not straight after ε, nor where they end the lines as in a sentence."""
    endings = [re.search(rf"({_EMPTY}\s*)?([,;.]?)$", line[-9:]) for _, line in lines]
    signs = "".join(ending[2] or " " for ending in endings if ending)
    after_empty = any(ending and ending[1] and ending[2] for ending in endings) and " " not in signs[:-1]
    if after_empty or (re.fullmatch(r"(,+|;+)[. ]", signs) and (is_set or re.search(r"\S\.$", lines[-1][1]))):
        return [(number, line if sign == " " else line[:-1]) for (number, line), sign in zip(lines, signs, strict=True)]
    return lines


def _without_comment(line: str) -> str:
    """`#` is a common terminal, so it opens a comment only if words follow. Other remarks must stand apart."""
    after = max(line.rfind("|"), 0)
    if aside := re.compile(r"(?<=[^\s|>→=])\s{2,}(?:--\s+[^\W\d]{3}.*|\((?:\d+|[a-z]{3}[a-z ]*)\))$").search(
        line, after
    ):
        return line[: aside.start()]
    mark = re.compile(r"\s(?:#|//).*").search(line, after)
    return line[: mark.start()].rstrip() if mark and re.search(r"(?<!\S)[#/]*[^\W\dA-Z]{3}", mark[0]) else line
