"""The default learner."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from meta.core.code_tokenizer import CodeTokenizer
from meta.core.errors import MetaError
from meta.grammar.learning.searchers import SearchingStrategy, race
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import TokenClass

if TYPE_CHECKING:
    from meta.grammar.learning.search.attempt import Proposer


class AutoStrategy(SearchingStrategy):
    """Race compression, contrastive and edsm; find token classes in raw text; and ask the oracle if there is one."""

    uses: ClassVar[frozenset[str]] = SearchingStrategy.uses | {"oracle"}

    oracle_timeout: float = Field(10.0, gt=0)
    """Seconds that the oracle may take over one text."""
    oracle_budget: int = Field(100_000, ge=1)
    """The most texts that the oracle is asked about."""

    def new_starts(self, round: int) -> Sequence["Proposer"]:
        return race(round)

    def objection(self, sample: Sample) -> str | None:
        if not isinstance(sample.tokenizer, CodeTokenizer):
            return super().objection(sample)
        # Raw text may have any number of different tokens, since classes will stand for them.
        return super().objection(Sample([max(sample.positive + sample.negative, key=len)]))

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        if run.oracle is None and not isinstance(sample.tokenizer, CodeTokenizer):
            yield from super().learn(sample, run)
            return
        from meta.grammar.learning.raw.aided import learn_with_oracle
        from meta.grammar.learning.raw.unaided import learn_unaided
        from meta.grammar.learning.raw.writing import usual_lengths

        if run.oracle is None:
            grammars = learn_unaided(sample, run, self.patience)
        elif not callable(run.oracle):
            raise MetaError("an oracle is a function of a text", "For a program, pass CommandOracle(command).")
        elif run.start or run.noise:
            raise MetaError(
                "an oracle cannot be combined with --extend or --noise", "It learns anew, from valid examples."
            )
        else:
            grammars = learn_with_oracle(sample, run, self.oracle_timeout, self.oracle_budget)
        notes = run.account.setdefault("notes", [])
        told = 0
        for grammar in grammars:
            grammar = grammar if run.oracle else grammar.replace(tokenizer=sample.tokenizer)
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
