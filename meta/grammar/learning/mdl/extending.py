"""What the search needs in order to start from a given grammar."""

from collections.abc import Sequence
from typing import Any

from meta.grammar.analysis.scoring import probes, spread
from meta.grammar.learning.hypotheses.alphabet import UNKNOWN, Alphabet
from meta.grammar.learning.hypotheses.hypothesis import pack
from meta.grammar.learning.listing import terminals_of
from meta.grammar.learning.scoring.training import LONG
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sample import Sample

_DRAWN = 150


def unexercised(grammar: Grammar[Any], sample: Sample) -> list[Sequence[str]]:
    """Sentences through those rules that no example uses. The search would drop such rules."""
    alphabet, terminal_of = Alphabet(grammar.terminals), terminals_of(grammar)
    hypothesis = alphabet.hypothesis(grammar)
    longest = min(max(map(len, sample.positive)) + 2, LONG)
    sentences = probes(grammar, 0, 0, 0) + spread(grammar, _DRAWN, longest, 0)
    tokens = set().union(*sample.positive, *sample.negative, *sentences)
    codes = {token: alphabet.codes.get(terminal_of(token), UNKNOWN) for token in tokens}

    def rules_used(*some: Sequence[str]) -> set[int]:
        steps = hypothesis.derive(pack(alphabet.encode(some, codes))).steps
        return set(steps[:, 0].tolist())

    exercised = rules_used(*sample.positive)
    refuted = rules_used(*sample.negative) - exercised

    def is_needed(sentence: Sequence[str]) -> bool:
        used = rules_used(sentence)
        return not used <= exercised and used.isdisjoint(refuted)

    return list(filter(is_needed, sentences))
