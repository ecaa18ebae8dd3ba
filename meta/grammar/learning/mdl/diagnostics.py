"""Where a hypothesis rests on little, and which sentences would settle that: query by committee (Seung 1992)."""

from collections.abc import Sequence

import numpy as np

from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack, unpack
from meta.grammar.learning.mdl import moves, proposals
from meta.grammar.learning.scoring.candidates import Candidate, advantage
from meta.grammar.learning.scoring.length import description_length
from meta.grammar.learning.scoring.training import TrainingSet

_FEW_EXAMPLES = 2
_MAX_QUESTIONS = 6
_CLOSE = 25.0
"""A rival that is worse by more nats than this is not in doubt."""
_NARROWINGS_TRIED, _NARROWINGS_KEPT = 12, 4
_TRIALS = 400


def questions(ranking: Sequence[Candidate], data: TrainingSet) -> list[tuple[str, bool]]:
    """Short sentences on which the best hypothesis and a close rival disagree, each with the best one's verdict."""
    best = ranking[0].hypothesis
    rivals = [rival.hypothesis for rival in ranking[1:] if advantage(ranking[0], rival, data) < _CLOSE]
    labelled = {*data.positive, *data.negative}
    found: dict[str, bool] = {}
    for rival in rivals + _stricter(best, data):
        for source, judge in (best, rival), (rival, best):
            verdict = source is best
            # One sentence that tells two hypotheses apart is enough.
            asked = [sentence for sentence in found if found[sentence] == verdict]
            if len(source.accepted(asked)) > len(judge.accepted(asked)):
                continue
            drawn = [sentence for sentence in _short_sentences(source, data) if sentence not in labelled]
            for index in judge.derive(pack(drawn), most_rejected=1).rejected:
                found[drawn[index]] = verdict
    first = list(found.items())[:_MAX_QUESTIONS]
    return sorted(first, key=lambda question: len(question[0]))


def _stricter(best: Hypothesis, data: TrainingSet) -> list[Hypothesis]:
    """Narrowings that were nearly chosen. All attempts may agree, and still lean on the same guess."""
    length = description_length(best, data).total
    losses = {}
    for _, move in proposals.narrowings(best, best.derive(data.positive_text))[:_NARROWINGS_TRIED]:
        narrowed = moves.narrow(best, *move.arguments)
        losses[narrowed] = description_length(narrowed, data).total - length
    close = [narrowed for narrowed, loss in losses.items() if loss < _CLOSE / 3]
    return sorted(close, key=losses.__getitem__)[:_NARROWINGS_KEPT]


def _short_sentences(hypothesis: Hypothesis, data: TrainingSet) -> list[str]:
    sizes = np.resize(np.arange(1, data.longest_trial + 5, dtype=np.int32), _TRIALS)
    even = hypothesis.with_counts(np.ones(len(hypothesis.rules))).frequencies
    drawn = unpack(hypothesis.draw(even, sizes, np.random.default_rng(0)))
    return sorted(dict.fromkeys(drawn), key=len)


def thin_rules(hypothesis: Hypothesis, sentences: list[str]) -> dict[str, int]:
    """The rules that very few of the sentences use, each with how many do."""
    users = hypothesis.derive(pack(sentences)).users(len(hypothesis.rules))
    support = (len(np.unique(some)) for some in users)
    return {rule: count for rule, count in zip(hypothesis.rules, support, strict=True) if count <= _FEW_EXAMPLES}
