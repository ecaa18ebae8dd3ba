"""What every analyzer is, and what it returns."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from meta.core.arguments import public
from meta.core.documents.corpus import Corpus
from meta.core.registry import Registry
from meta.core.reports import Report, html_table, plotting, text_table
from meta.core.strategy import Strategy
from meta.text.terms import Terms

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ResultTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    detail: bool = False
    """Whether it is too long to show on a terminal unasked."""


@dataclass(frozen=True)
class Analysis:
    title: str
    summary: str
    tables: Mapping[str, ResultTable]
    figures: Mapping[str, Callable[["Axes"], None]] = field(default_factory=dict, repr=False)
    """Each draws on the axes that it is given."""

    @property
    def rows(self) -> Sequence[Sequence[Any]]:
        """The rows of the first table."""
        return next(iter(self.tables.values())).rows

    def report(self, problems: Sequence[object] = ()) -> Report:
        """A page with everything, and with the documents that could not be read."""
        report = Report(self.title).paragraph(self.summary)
        if problems:
            report.heading("Unreadable documents").table(["problem"], [[str(problem)] for problem in problems])
        for name, table in self.tables.items():
            if not table.detail:
                report.heading(name.capitalize()).table(table.header, table.rows)
        for name, draw in self.figures.items():
            with plotting(9, 6) as figure:
                draw(figure.add_subplot())
                report.heading(name.capitalize()).figure(figure, name)
        for name, table in self.tables.items():
            if table.detail:
                report.heading(name.capitalize()).table(table.header, table.rows)
        return report

    def __str__(self) -> str:
        shown = (text_table(table.header, table.rows) for table in self.tables.values() if not table.detail)
        return "\n\n".join([self.summary, *shown])

    def _repr_html_(self) -> str:
        return "\n".join(html_table(table.header, table.rows) for table in self.tables.values() if not table.detail)


@public
class Analyzer(Strategy):
    """Finds something out about a corpus."""

    keep_case: bool = False
    """Tell words apart that differ in letter case."""
    keep_punctuation: bool = False
    """Count punctuation marks as words."""

    @abstractmethod
    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis: ...

    def terms(self, corpus: Corpus) -> Terms:
        """How this analyzer reads the corpus: through its filters, case folding, and the removal of punctuation."""
        return Terms.normalising(corpus.filters, self.keep_case, self.keep_punctuation)


analyzers: Registry[Analyzer] = Registry("analyzers", Analyzer)
