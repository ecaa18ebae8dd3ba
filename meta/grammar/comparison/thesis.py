"""The thesis's experiment (section 5.5), on sets rebuilt to the sizes of its Tables 5.2 and 5.4."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import meta_corpora
from meta.grammar.comparison.problems import Problem
from meta.grammar.comparison.results import Comparison

LEARNERS = ("tbl", "itbl", "htbl", "hitbl", "inductive-cyk", "inductive-cyk:search=random,restarts=1")
"""The last is the search that the thesis timed."""
_NUMERALS = ("I", "II", "III", "IV", "V")
_TARGETS = {"TS_abc": "formal-abc.cfg", "TS_SQL": "ts-sql.cfg"}
_TABLES = {"TS_abc": "Table 5.3", "TS_SQL": "Table 5.5"}
_PUBLISHED_MILLISECONDS = {
    "TS_abc": {
        "tbl": (737, 2798, 5278, 106281, 459550),
        "itbl": (516, 2772, 5668, 102435, 450272),
        "inductive-cyk": (3, 5, 6, 33, 53),
    },
    "TS_SQL": {
        "tbl": (1952, 47134, 86926, 304511, 636345),
        "itbl": (1697, 48357, 87381, 303317, 635760),
        "inductive-cyk": (248, 218, 233, 289, 256),
    },
}


def problems() -> list[Problem]:
    return [
        dataclasses.replace(
            Problem.read(meta_corpora.path(f"ts-{family[3:].lower()}-{number}.tsv"), meta_corpora.path(target)),
            name=f"{family} {numeral}",
        )
        for family, target in _TARGETS.items()
        for number, numeral in enumerate(_NUMERALS, 1)
    ]


def tables(comparison: Comparison) -> Iterator[tuple[str, list[str], list[list[Any]]]]:
    """The title, header and rows of Tables 5.3 and 5.5, with the published figures below ours."""
    cells = {(summary.problem, summary.learner): summary for summary in comparison.summaries()}
    for family, title in _TABLES.items():
        rows: list[list[Any]] = []
        for learner in dict.fromkeys(learner for _, learner in cells):
            sets = [cells[f"{family} {numeral}", learner] for numeral in _NUMERALS]
            times = [None if cell.seconds is None else round(1000 * cell.seconds) for cell in sets]
            rows.append([learner, *times, f"{sum(cell.fit for cell in sets)} of {sum(cell.runs for cell in sets)}"])
        rows += [[f"{learner} (thesis)", *times, ""] for learner, times in _PUBLISHED_MILLISECONDS[family].items()]
        yield f"{title}: milliseconds on {family}", ["learner", *_NUMERALS, "runs that fit"], rows
