"""The learners of raw text."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from meta.core.code_tokenizer import CodeTokenizer
from meta.core.errors import MetaError
from meta.grammar.learning.oracle.membership import needs_callers_thread
from meta.grammar.learning.programs.strategy import ProgramsStrategy
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import TokenClass

RawTextStrategy = ProgramsStrategy


class ActiveStrategy(LearnStrategy):
    """Ask an oracle which phrases may stand in which contexts."""

    uses: ClassVar[frozenset[str]] = frozenset({"oracle"})

    def suitability(self, sample: Sample, run: Run) -> float:
        return 3 if run.oracle else 0

    def needs_callers_thread(self, run: Run) -> bool:
        return needs_callers_thread(run)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.raw.aided import learn_with_oracle

        if run.oracle is None:
            raise MetaError("active needs an oracle", "Give --oracle.")
        return _described(learn_with_oracle(sample, run), sample, run)


def _described(grammars: Iterable[Grammar[Any]], sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
    from meta.grammar.learning.raw.writing import usual_lengths

    notes = run.account.setdefault("notes", [])
    told = 0
    for grammar in grammars:
        notes[:told] = lines = _about_tokens(grammar)
        told = len(lines)
        run.account["lengths"] = usual_lengths(grammar, sample)
        yield grammar


def _about_tokens(grammar: Grammar[Any]) -> list[str]:
    if not isinstance(tokenizer := grammar.tokenizer, CodeTokenizer):
        return []
    skipped = "White space is" if "\n" in tokenizer.skip else "Spaces, but not line ends, are"
    spaces = f"{skipped} skipped." if tokenizer.skip else "White space is kept, since it may matter."
    classes = sorted(terminal.name for terminal in grammar.terminals if isinstance(terminal, TokenClass))
    return [f"Read as raw text. {spaces} Token classes: {', '.join(classes) or 'none'}."]
