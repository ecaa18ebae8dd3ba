"""Tells a slip of the pen from an irregular form. The rest of its row points elsewhere, and only a little."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from meta_inflection.completion.proportions import Vote
from meta_inflection.completion.ranking import consensus
from meta_inflection.strategy import Guess

_LEAST_SHARE, _LEAST_RELIABILITY = 0.7, 0.8
_MOST_SUPPORT = 0.1
_MOST_EDITS = 2


def correction(form: str, votes: Sequence[Vote]) -> Guess | None:
    """What was probably meant, if the form looks like a slip."""
    shares = consensus(votes)
    if not shares or any(vote.shares.get(form, 0) > _MOST_SUPPORT for vote in votes):
        return None
    meant = max(shares, key=shares.__getitem__)
    # The lemma alone cannot tell, since it is what an irregular form departs from.
    backers = [vote for vote in votes if vote.column and vote.shares.get(meant, 0) > 0.5]
    is_clear = shares[meant] >= _LEAST_SHARE and any(vote.reliability >= _LEAST_RELIABILITY for vote in backers)
    return (meant, shares[meant]) if is_clear and OSA.distance(form, meant) <= _MOST_EDITS else None
