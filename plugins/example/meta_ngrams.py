"""An example of a learner for META. Copy this folder, and change the names."""

from collections.abc import Iterator

from pydantic import Field

from meta import Grammar, LearnStrategy, NonTerminal, ProductionRule, Run, Sample, Terminal


class NGramStrategy(LearnStrategy):
    """Accept what is made of the runs of tokens that the examples have."""

    memory: int = Field(4, ge=1)
    """The most tokens to look back."""

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[ProductionRule]]:
        for memory in range(1, self.memory + 1):
            grammar = remembering(memory, sample)
            yield grammar
            if run.expired or not any(grammar.accepts_many(sample.negative)):
                return


def remembering(memory: int, sample: Sample) -> Grammar[ProductionRule]:
    """A regular grammar with a symbol for each run of `memory` tokens."""
    symbols = {(): NonTerminal("S")}
    rules = []
    for sentence in sample.positive:
        state = symbols[()]
        for end, token in enumerate(sentence, 1):
            after = symbols.setdefault(sentence[max(end - memory, 0) : end], NonTerminal(f"Q{len(symbols)}"))
            rules.append(ProductionRule(state, [Terminal(token), after]))
            state = after
        rules.append(ProductionRule(state, []))
    return Grammar(rules)
