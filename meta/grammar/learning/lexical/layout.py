"""White space, line ends and indentation, found by asking where they may be added and taken away."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from meta.core.program_tokenizer import BRACKETS, ProgramTokenizer
from meta.core.sequences import thinned
from meta.grammar.learning.lexical.places import Oracle, Scan, is_sign

_GAPS = 14
_HOSTS = 8
_CONTINUATION = r"\\\r?\n"
_DIRECTIVE = r"#(?:[^\n\\]|\\[\s\S])*"
_CLINGING = ".", "(", "[", ")", "]", ","
_INFIX = ".", "?.", "&.", "&&", "||", "?", "|>", ",", ")", "]"
"""No statement begins with one of these, so a line that does goes on from the last."""
Gaps = Callable[[Scan], Sequence[int]]


def spaces_are_free(hosts: Sequence[Scan], ask: Oracle) -> bool:
    """Whether a space may be put between most tokens that touch. Two signs may be one operator, and do not count."""
    touching: dict[tuple[str, str], str] = {}
    spaced: dict[tuple[str, str], str] = {}
    for host in hosts:
        for at in range(1, len(host.tokens)):
            pair = host.looks(at)
            gap = host.gaps[at]
            found = spaced if gap else touching
            if len(found) < _GAPS and pair not in found and "\n" not in gap and not all(map(is_sign, pair)):
                found[pair] = host.with_gaps({at: gap + " "})
    if not touching:
        return all(ask.each(spaced.values())) if spaced else ask(f" {hosts[0].text} ")
    share = sum(ask.each(touching.values())) / len(touching)
    # Few examples may be full of dates and hyphens. Spaces that can be doubled then tip the balance.
    return share > 1 / 2 or (share > 1 / 4 and bool(spaced) and all(ask.each(spaced.values())))


def directives(hosts: Sequence[Scan], ask: Oracle) -> list[str]:
    """Lines for a preprocessor are skipped, if they alone keep the line ends from being free."""
    host = next(
        (host for host in hosts if any(host.tokens[at] == "#" for at in [0, *_line_ends(host)] if host.tokens)), None
    )
    if host is None or ask(_flattened(host)):
        return []
    lines = [match.span() for match in re.finditer(rf"(?m)^[ \t]*{_DIRECTIVE}", host.text)]
    gone = {at: "" for at, (start, _) in enumerate(host.spans) if any(first <= start < last for first, last in lines)}
    bare = "".join(" " * bool(host.gaps[at]) + gone.get(at, token) for at, token in enumerate(host.tokens))
    return [_DIRECTIVE] if bare.strip() and ask(bare) else []


def with_layout(tokenizer: ProgramTokenizer, hosts: Sequence[Scan], ask: Oracle, free: bool) -> ProgramTokenizer:
    broken = [host for host in hosts if _line_ends(host)]
    skip = " " + "".join(space for space in "\t\r\f" if _may_follow_tokens(space, hosts, ask)) if free else ""
    if free and _breaks_anywhere(hosts, ask) and _needs_no_line_ends(broken, ask):
        return tokenizer.replace(skip=skip + "\n")
    if not broken or not ask(broken[0].text.replace("\n", "\n\n", 1) + "\n"):
        return tokenizer.replace(skip=skip)
    if "\r" not in skip and ask(broken[0].text.replace("\n", "\r\n")):
        skip += "\r"
    tokenizer = tokenizer.replace(skip=skip, lines=True)
    if _all_valid(" \\\n ", lambda host: [at for at in _inner(host) if host.gaps[at] == " "][:1], hosts, ask):
        tokenizer = tokenizer.replace(comments=(*tokenizer.comments, _CONTINUATION))
    open_lines = "".join(bracket for bracket in BRACKETS if _ignores_lines(bracket, hosts, ask))
    tokenizer = tokenizer.replace(open_lines=open_lines)
    indented = [host for host in broken if _indented(host)]
    flush = (host.with_gaps(dict.fromkeys(_indented(host), "\n")) for host in thinned(indented, _HOSTS))
    if not all(ask.each(flush)):
        by_tabs = sum("\n\t" in host.text for host in indented) > len(indented) / 2
        return tokenizer.replace(indent="\t" if by_tabs else "    ")
    return _with_continuations(tokenizer, hosts, ask) if free else tokenizer


def _flattened(host: Scan) -> str:
    return host.with_gaps(dict.fromkeys(_line_ends(host), " "))


def _needs_no_line_ends(hosts: Sequence[Scan], ask: Oracle) -> bool:
    """Where they are seldom needed, it is better to lose those texts than to learn all places where they may stand."""
    some = thinned(hosts, 3 * _HOSTS)
    refusals = (valid for valid in ask.each(map(_flattened, some)) if not valid)
    allowed = len(some) // (2 * _HOSTS)
    return len(list(itertools.islice(refusals, allowed + 1))) <= allowed


def _inner(host: Scan) -> range:
    return range(1, len(host.tokens))


def _line_ends(host: Scan) -> list[int]:
    return [at for at in _inner(host) if "\n" in re.sub(_CONTINUATION, "", host.gaps[at])]


def _indented(host: Scan) -> list[int]:
    return [at for at in _line_ends(host) if not host.gaps[at].endswith("\n")]


def _all_valid(gap: str, where: Gaps, hosts: Sequence[Scan], ask: Oracle, most: int = 2) -> bool | None:
    """Whether such gaps may be changed to that one. None if no example has any."""
    changed = (host.with_gaps(dict.fromkeys(gaps, gap)) for host in hosts if (gaps := where(host)))
    trials = list(itertools.islice(changed, most))
    return all(ask.each(trials)) if trials else None


def _may_follow_tokens(space: str, hosts: Sequence[Scan], ask: Oracle) -> bool:
    def spaced(host: Scan) -> list[int]:
        return [at for at in _inner(host) if host.gaps[at] == " "]

    if space == "\r" and (broken := next((host for host in hosts if "\n" in host.text), None)):
        return "\r" in broken.text or ask(broken.text.replace("\n", "\r\n"))
    verdict = _all_valid(space, spaced, hosts, ask, 1)
    return ask(hosts[0].text + space) if verdict is None else verdict


def _breaks_anywhere(hosts: Sequence[Scan], ask: Oracle) -> bool:
    """Whether a line may end at most places where a space may stand."""
    trials: dict[tuple[str, str], str] = {}
    for host in hosts:
        for at in _inner(host):
            pair = host.looks(at)
            may_be_spaced = host.gaps[at] == " " or (not host.gaps[at] and {*pair} & {*"()[]{},"})
            if may_be_spaced and len(trials) < _GAPS // 2 and pair not in trials:
                trials[pair] = host.with_gaps({at: "\n"})
    return sum(ask.each(trials.values())) > 0.8 * len(trials) if trials else ask(f"\n{hosts[0].text}\n")


def _directly_inside(bracket: str, host: Scan) -> Iterator[int]:
    inside = [""]
    for at, token in enumerate(host.tokens):
        if inside[-1] == bracket:
            yield at
        if token in BRACKETS:
            inside.append(token)
        elif token in BRACKETS.values() and len(inside) > 1:
            inside.pop()


def _ignores_lines(bracket: str, hosts: Sequence[Scan], ask: Oracle) -> bool:
    def ends(host: Scan) -> list[int]:
        return [at for at in _directly_inside(bracket, host) if "\n" in host.gaps[at]]

    def spaces(host: Scan) -> list[int]:
        return [at for at in _directly_inside(bracket, host) if host.gaps[at] == " "]

    if not any(map(spaces, hosts)):  # then a line end is tried behind each opening bracket
        opened = _all_valid(
            "\n", lambda host: [at for at in _inner(host) if host.tokens[at - 1] == bracket], hosts, ask
        )
        return _all_valid(" ", ends, hosts, ask, _HOSTS) is not False and (any(map(ends, hosts)) or bool(opened))
    richest = sorted(hosts, key=lambda host: -len(ends(host)))
    if _all_valid(" ", ends, richest, ask, _HOSTS) is False:
        return False
    # In a few places a line may end anyway, because a statement may.
    richest = sorted(hosts, key=lambda host: -len({host.context(at) for at in spaces(host)}))
    trials = [host.with_gaps(dict.fromkeys(spaces(host), "\n")) for host in richest[: _HOSTS // 2] if spaces(host)]
    return bool(trials) and all(ask.each(trials))


def _with_continuations(tokenizer: ProgramTokenizer, hosts: Sequence[Scan], ask: Oracle) -> ProgramTokenizer:
    tokens = {token for host in hosts for token in host.tokens}
    signs = sorted(token for token in tokens if token in tokenizer.operators or (len(token) == 1 and is_sign(token)))
    openings, closings = sorted(tokens & set(BRACKETS)), sorted(tokens & set(BRACKETS.values()))
    after = [sign for sign in (*signs, *openings) if _goes_on(sign, 1, hosts, ask)]
    before = [sign for sign in (*signs, *closings, *tokens & {"{"}) if _goes_on(sign, 0, hosts, ask)]
    return tokenizer.replace(continue_after=tuple(after), continue_before=tuple(before))


def _goes_on(sign: str, side: int, hosts: Sequence[Scan], ask: Oracle) -> bool:
    """Whether line ends may be both removed and added before a sign (side 0), or after it (side 1)."""
    is_bracket, text = not is_sign(sign), hosts[0].text
    # Where a text may end or begin with the sign, a line end beside it is valid for that reason alone.
    if sign not in (";", "+" * (not side), "-" * (not side)) and ask(
        f"{text}\nzq {sign}\n" if side else f"{sign} zq\n{text}"
    ):
        return False

    def beside(host: Scan) -> list[int]:
        return [at for at in _inner(host) if host.tokens[at - side] == sign]

    def ends(host: Scan) -> list[int]:
        return [at for at in beside(host) if "\n" in host.gaps[at]]

    def spaces(host: Scan) -> list[int]:
        return [at for at in beside(host) if host.gaps[at] == " " or (not host.gaps[at] and sign in _CLINGING)][:3]

    removable = _all_valid(" ", ends, sorted(hosts, key=lambda host: -len(ends(host))), ask, 3)
    if removable is False or (removable is None and not side and sign not in _INFIX):
        return False
    if removable and is_bracket and sign != "{":
        return True
    addable = _all_valid("\n", spaces, hosts, ask, 1)
    return bool(addable or (addable is None and removable))
