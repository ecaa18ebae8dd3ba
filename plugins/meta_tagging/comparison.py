"""The paper's experiment: two taggers with three labellings each, scored on independent and dependent roles."""

import statistics
from collections.abc import Collection, Sequence
from typing import NamedTuple

from meta.core.arguments import public
from meta.core.conllu import read_conllu
from meta.core.errors import InputError
from meta.core.files import PathLike
from meta.core.scores import LabelScore
from meta_tagging.tagger import Tagger

# The Universal Dependencies relations nearest to the paper's roles. Function words and punctuation are in neither.
INDEPENDENT = frozenset({"nsubj", "csubj", "obj", "iobj", "obl", "xcomp", "ccomp", "root"})
DEPENDENT = frozenset({"amod", "nmod", "nummod", "det", "acl", "advmod", "advcl", "appos", "conj", "vocative"})


class ComparisonRow(NamedTuple):
    strategy: str
    labelling: str
    independent: float
    """The paper's success: the share of each role's words that are found, averaged over the roles."""
    dependent: float
    mean: float
    accuracy: float
    """The share of all words that get their relation."""


@public
def compare_labellings(
    train: PathLike, test: PathLike, types: str | None = "upos", lexicon: bool = True, encoding: str | None = None
) -> list[ComparisonRow]:
    """Learn dependency relations in all six ways. As in the paper, word types are input, unless `types` is None."""
    training, testing = list(read_conllu(train, encoding)), list(read_conllu(test, encoding))
    rows = []
    for strategy in "hmm", "fuzzy":
        for labelling in "unigram", "bigram", "combined":
            tagger = Tagger.train(training, "deprel", strategy, types=types, labelling=labelling, lexicon=lexicon)
            evaluation = tagger.evaluate(testing)
            groups = [_success(evaluation.by_role(), roles, test) for roles in (INDEPENDENT, DEPENDENT)]
            rows.append(ComparisonRow(strategy, labelling, groups[0], groups[1], sum(groups) / 2, evaluation.accuracy))
    return rows


def _success(scores: Sequence[LabelScore], roles: Collection[str], source: PathLike) -> float:
    """The mean recall of the roles that occur. A subtype such as `obl:arg` must be exact, and counts towards `obl`."""
    by_role = [
        [score for score in scores if score.support and score.label.partition(":")[0] == role] for role in sorted(roles)
    ]
    recalls = [statistics.fmean([s.recall for s in found], [s.support for s in found]) for found in by_role if found]
    if not recalls:
        problem = f"no word has any of the relations {', '.join(sorted(roles))}"
        raise InputError(source, None, problem, "Give a treebank with the relations of Universal Dependencies.")
    return statistics.fmean(recalls)
