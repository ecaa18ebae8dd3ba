"""What a user should know about a learned grammar: where it rests on little, and what would settle that."""

from collections.abc import Sequence

import numpy as np

from meta.grammar.learning.mdl import moves
from meta.grammar.learning.mdl.draft import Draft, pack, unpack
from meta.grammar.learning.mdl.examples import LONG, Examples
from meta.grammar.learning.mdl.judging import Candidate, advantage

FEW_EXAMPLES = 2
_MAX_QUESTIONS = 6
_CLOSE = 25.0
"""A rival that is worse by more nats than this is not in doubt."""
_TRIALS = 400


def questions(ranking: Sequence[Candidate], examples: Examples) -> list[tuple[str, bool]]:
    """Short sentences on which the best draft and a close rival disagree, each with the best draft's verdict."""
    best = ranking[0].draft
    rivals = [rival.draft for rival in ranking[1:] if advantage(ranking[0], rival, examples) < _CLOSE]
    labelled = {*examples.positive, *examples.negative}
    found: dict[str, bool] = {}
    for rival in [*rivals, *_neighbours(ranking[0], examples)]:
        for source, judge in (best, rival), (rival, best):
            # One sentence that tells two drafts apart is enough.
            telling = [sentence for sentence, verdict in found.items() if verdict == (source is best)]
            if source.derive(pack(telling)).accepted > judge.derive(pack(telling)).accepted:
                continue
            drawn = [sentence for sentence in _short_sentences(source, examples) if sentence not in labelled]
            if rejected := judge.derive(pack(drawn), most_rejected=1).rejected:
                found[drawn[rejected[0]]] = source is best
    return sorted(list(found.items())[:_MAX_QUESTIONS], key=lambda question: len(question[0]))


def _neighbours(best: Candidate, examples: Examples) -> list[Draft]:
    """Stricter drafts that were nearly chosen. All attempts may agree, and still lean on the same guess."""
    narrowings = moves.narrowings(best.draft, best.draft.derive(examples.positive_text))[:12]
    drafts = [moves.narrow(best.draft, *move.arguments) for _, move in narrowings]
    prices = [examples.price(draft).total - examples.price(best.draft).total for draft in drafts]
    return [drafts[at] for at in np.argsort(prices, kind="stable")[:4].tolist() if prices[at] < _CLOSE / 3]


def _short_sentences(draft: Draft, examples: Examples) -> list[str]:
    longest = min(len(examples.positive[-1]), LONG) + 4
    sizes = np.resize(np.arange(1, longest + 1, dtype=np.int32), _TRIALS)
    even = Draft(draft.start, draft.rules, np.ones(len(draft.rules))).frequencies
    return sorted(dict.fromkeys(unpack(draft.draw(even, sizes, np.random.default_rng(0)))), key=len)


def thin_rules(draft: Draft, examples: Examples) -> dict[str, int]:
    """The rules that very few examples use, each with how many do."""
    users = draft.derive(examples.positive_text).users(len(draft.rules))
    support = {rule: len(np.unique(some)) for rule, some in zip(draft.rules, users, strict=True)}
    return {rule: count for rule, count in support.items() if count <= FEW_EXAMPLES}
