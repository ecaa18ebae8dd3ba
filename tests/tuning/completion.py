"""Fits the weights with which `meta inflect complete` ranks its candidates."""

import numpy as np
from scipy.optimize import minimize

from meta_inflection.completion.completion import Grid, lines_of_rows
from meta_inflection.completion.ranking import Evidence
from tests.benchmarks.harness import main
from tests.benchmarks.sheets import sheets

UNTELLING = {"mkd", "mkd, small", "eng, small", "arz, small", "turkish"}
"""They have few errors or none, or serve the benchmark alone."""


def choices(known, hidden):
    """For each hidden cell the evidence for its candidates, and the place of the right one."""
    lines, tags = lines_of_rows([*known, *((entry.lemma, None, entry.tag) for entry in hidden)])
    grid, truth = Grid(lines, tags), {(entry.lemma, entry.tag): entry.form for entry in hidden}
    for (row, column), question in grid.questions("auto", 0, None).items():
        words, evidence = grid.ranker.evidence(*question)
        form = truth[lines[row].lemma, tags[column]]
        yield evidence, words.index(form) if form in words else len(words)


def weights(data):
    found = [choice for name, *parts in sheets(data, 0) if name not in UNTELLING for choice in choices(*parts)]
    evidence, sizes = np.vstack([rows for rows, _ in found]), [len(rows) for rows, _ in found]
    starts = np.cumsum([0, *sizes[:-1]])
    right = np.add(starts, [place for _, place in found])

    def loss(tried):
        scores = evidence @ tried
        shares = np.exp(scores - np.logaddexp.reduceat(scores, starts).repeat(sizes))
        gradient = shares @ evidence - evidence[right].sum(axis=0) + tried
        return tried @ tried / 2 - np.log(shares[right]).sum(), gradient

    print(Evidence(*minimize(loss, np.zeros(evidence.shape[1]), jac=True).x.round(2).tolist()))


if __name__ == "__main__":
    main(__doc__, weights)
