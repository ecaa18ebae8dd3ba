"""The outcomes of a comparison, and its tables."""

import dataclasses
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from meta.core.files import PathLike
from meta.core.reports import html_table, text_table
from meta.core.tables import save_table
from meta.grammar.model.grammar import Grammar


class Status(StrEnum):
    FITS = "fits"
    MISFITS = "misfits"
    """The learner's best grammar gets some of its own examples wrong."""
    NO_GRAMMAR = "no grammar"
    REFUSED = "refused"
    CRASHED = "crashed"
    HUNG = "hung"
    OUT_OF_MEMORY = "out of memory"


@dataclass(frozen=True)
class Outcome:
    """One learner on one problem with one seed. A figure that the run did not get to is None."""

    problem: str
    learner: str
    seed: int
    status: str
    identified: bool | None = None
    """Whether the grammar has the target's language, or makes no error on the test sentences."""
    recall: float | None = None
    rejection: float | None = None
    precision: float | None = None
    rules: int | None = None
    size: int | None = None
    seconds: float | None = None
    megabytes: int | None = None
    detail: str = ""
    xml: str = dataclasses.field(default="", repr=False)
    queries: int | None = None
    """How many texts it asked about, where there was an oracle."""

    @property
    def grammar(self) -> Grammar[Any] | None:
        return Grammar.from_text(self.xml, "xml") if self.xml else None


class Summary(NamedTuple):
    """One learner on one problem: counts of runs, means over those that gave a grammar, and the most memory."""

    problem: str
    learner: str
    runs: int
    fit: int
    identified: int
    recall: float | None
    rejection: float | None
    precision: float | None
    size: int | None
    seconds: float | None
    megabytes: int | None
    failures: str
    queries: int | None = None

    @classmethod
    def of(cls, runs: Sequence[Outcome]) -> "Summary":
        def over(figure: str, combine: Callable[[list[Any]], Any] = statistics.fmean) -> Any:
            values = [value for run in runs if (value := getattr(run, figure)) is not None]
            return combine(values) if values else None

        statuses = Counter(run.status for run in runs)
        fit = statuses.pop(Status.FITS, 0)
        return cls(
            runs[0].problem,
            runs[0].learner,
            len(runs),
            fit,
            sum(bool(run.identified) for run in runs),
            over("recall"),
            over("rejection"),
            over("precision"),
            over("size", _whole_mean),
            over("seconds"),
            over("megabytes", max),
            ", ".join(f"{count} {status}" for status, count in statuses.items()),
            over("queries", _whole_mean),
        )


def _whole_mean(counts: list[int]) -> int:
    return round(statistics.fmean(counts))


_RUN_COLUMNS = [field.name for field in dataclasses.fields(Outcome) if field.name not in ("xml", "queries")]
_SUMMARY_COLUMNS = Summary._fields[:-1]


@dataclass(frozen=True)
class Comparison:
    """Every run, by problem, learner and seed."""

    outcomes: tuple[Outcome, ...]
    conditions: str
    """How the runs were made, in words."""

    def table(self, each_run: bool = False) -> tuple[list[str], list[list[Any]]]:
        """A header, and a row for each problem and learner, or for each run. Queries need an oracle."""
        header = list(_RUN_COLUMNS if each_run else _SUMMARY_COLUMNS)
        if any(outcome.queries is not None for outcome in self.outcomes):
            header.insert(header.index("seconds"), "queries")
        records = self.outcomes if each_run else self.summaries()
        return header, [[getattr(record, column) for column in header] for record in records]

    def summaries(self) -> list[Summary]:
        cells = defaultdict(list)
        for outcome in self.outcomes:
            cells[outcome.problem, outcome.learner].append(outcome)
        return list(map(Summary.of, cells.values()))

    def grid(self, cell: Callable[[Summary], Any]) -> tuple[list[str], list[list[Any]]]:
        """A header, and a row for each problem with a column for each learner."""
        rows: dict[str, list[Any]] = {}
        for summary in self.summaries():
            rows.setdefault(summary.problem, [summary.problem]).append(cell(summary))
        return ["problem", *dict.fromkeys(outcome.learner for outcome in self.outcomes)], list(rows.values())

    def save_csv(self, path: PathLike) -> None:
        save_table(path, *self.table(each_run=True))

    def __str__(self) -> str:
        return text_table(*self.table())

    def _repr_html_(self) -> str:
        return html_table(*self.table())
