"""From a token in a slot to the class of the tokens that may stand there."""

import string
from collections.abc import Callable, Iterable, Sequence

from meta.core.code_tokenizer import WORD
from meta.core.tokenizer import CharacterTokenizer
from meta.grammar.learning.lexical.patterns import group_of
from meta.grammar.learning.raw.examiner import Examiner
from meta.grammar.learning.raw.probing import Probe
from meta.grammar.learning.raw.sketch import Link, Tokens
from meta.grammar.model.symbols import Terminal, TokenClass


def widen(examiner: Examiner, slot: int, sentence: Tokens, at: int) -> None:
    """A class that is known already serves if the tokens just inside and just outside it fare as they did before."""
    sketch, token, probes = examiner.sketch, sentence[at], examiner.probes
    if isinstance(examiner.tokenizer, CharacterTokenizer) or not (len(token) > 1 or token == " " or WORD.match(token)):
        return

    def fit(*tokens: str) -> bool:
        return examiner.valid([*sentence[:at], *tokens, *sentence[at + 1 :]])

    def is_its_class(phrase: int) -> bool:
        return all(map(fit, _specimens(examiner, phrase, 5))) and not any(map(fit, _unlike(probes[phrase].refused, 5)))

    found = next((phrase for phrase in sketch.matching(token) if phrase in probes and is_its_class(phrase)), None)
    if found is None:
        probe = Probe(fit, examiner.tokenizer, examiner.chance)
        if (kind := probe.token_class(token)) is None:
            return
        probes.setdefault(found := sketch.word(kind), probe)
        examiner.probed.add((slot, found))
    if (slot, found) not in examiner.withdrawn & examiner.earned:
        examiner.earned.add((slot, found))
        sketch.link(slot, found)
        sketch.unlink(slot, sketch.word(Terminal(token)))
        if WORD.fullmatch(token) and examiner.tokenizer.join(["a", "-"]) == "a-":
            _add_free_signs(examiner, slot, found, lambda sign: fit(sign, token, sign, sign, token, sign))


def _add_free_signs(examiner: Examiner, slot: int, kind: int, is_free: Callable[[str], bool]) -> None:
    """In a path or a host name, some signs may stand anywhere among the letters."""
    if not any(map(is_free, "-./,")):
        return
    sketch = examiner.sketch
    signs = [sketch.word(Terminal(sign)) for sign in filter(is_free, string.punctuation + " ")]
    first, rest = sketch.slot(*signs, kind), sketch.slot(kind, *signs)
    sketch.link(rest, text := sketch.row([first, rest]))
    for phrase in (*signs, text):
        sketch.link(slot, phrase)
    examiner.closed |= {first, rest}


def takes_its_class(examiner: Examiner, link: Link) -> bool:
    """Whether the slot, which takes one token of the phrase, takes unlike ones too."""
    if link[1] not in examiner.probes:
        return True
    view, join = examiner.sketch.view, examiner.tokenizer.join
    return all(examiner.ask.each(join(view.with_tokens(link[:1], [t])) for t in _specimens(examiner, link[1], 2)))


def _specimens(examiner: Examiner, phrase: int, count: int) -> Sequence[str]:
    kind = examiner.sketch.terminals[phrase]
    assert isinstance(kind, TokenClass)
    return [*kind.examples[:2], *_unlike(filter(kind.matches, examiner.probes[phrase].accepted[::-1]), count)]


def _unlike(tokens: Iterable[str], count: int) -> list[str]:
    """A few tokens that between them show many kinds of character, at both ends, and many lengths."""
    kinds: dict[frozenset[str], str] = {}
    for token in tokens:
        ends = f"first {group_of(token[0])}", f"last {group_of(token[-1])}", f"length {min(len(token), 3)}"
        kinds.setdefault(frozenset({*ends, *map(group_of, token)}), token)
    chosen: list[str] = []
    shown: set[str] = set()
    while len(chosen) < count and kinds and (traits := max(kinds, key=lambda traits: len(traits - shown))) - shown:
        chosen.append(kinds[traits])
        shown |= traits
    return chosen
