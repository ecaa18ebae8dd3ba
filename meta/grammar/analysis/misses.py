"""Near misses: strings that a grammar rejects, each one step away from a sentence."""

from collections.abc import Iterable
from random import Random
from typing import Any

from meta.core.arguments import public
from meta.grammar.analysis.generation import Length, Mode, NoSentenceError, generate
from meta.grammar.analysis.tokens import TokenSource, leaf, without_unwritable
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence, SentenceLike

_ATTEMPTS_EACH = 30
_MAX_MODELS = 2000


@public
def near_misses(
    grammar: Grammar[Any],
    count: int = 10,
    seed: int = 0,
    *,
    sentences: Iterable[SentenceLike] | None = None,
    length: Length = None,
    by: Mode = "variety",
    jobs: int | None = None,
) -> list[Sentence]:
    """`count` distinct, non-empty strings that the grammar rejects; fewer if it accepts nearly everything.

    Each is one of `sentences` (by default, ones generated with `length` and `by`) with a token added, dropped,
    replaced or moved by one place, or the beginning of one joined to the end of another.
    """
    if sentences is None:
        sentences = generate(grammar, min(max(count, 20), _MAX_MODELS), seed, length=length, by=by)
    models = [tuple(grammar.sentence(sentence)) for sentence in sentences]
    if not models:
        raise NoSentenceError("near misses need at least one sentence to start from")
    random = Random(f"near misses {seed}")
    source, tokenizer = TokenSource(grammar, random), grammar.tokenizer
    leaves = [leaf(terminal) for terminal in grammar.derived(without_unwritable).terminals]

    def edited() -> tuple[str, ...]:
        model = random.choice(models)
        place = random.randrange(len(model) or 1)
        match random.randrange(6):
            case 0:
                return model[:place] + model[place + 1 :]
            case 1:
                return model[:place] + model[place : place + 2][::-1] + model[place + 2 :]
            case 2 | 3:
                other = random.choice(models)
                return model[:place] + other[random.randrange(len(other) or 1) :]
            case kind:
                place = random.randrange(len(model) + 1) if kind == 4 else place
                return (*model[:place], source.token(random.choice(leaves)), *model[place + (kind == 5) :])

    found: list[Sentence] = []
    tried = {(), *models}
    attempts = _ATTEMPTS_EACH * max(count, 20) if leaves else 0
    while len(found) < count and attempts > 0:
        batch = []
        for _ in range(size := max(2 * (count - len(found)), count // 4, 20)):
            if (tokens := edited()) not in tried:
                tried.add(tokens)
                batch.append(Sentence(tokens, tokenizer.join(tokens)))
        attempts -= size
        misses = _rejected(grammar, batch, jobs)
        # Tokens may run together when they are written down, and the text must be wrong too.
        recut = [miss for miss in misses if grammar.sentence(miss.text) != miss]
        healed = set(recut) - set(_rejected(grammar, recut, jobs, as_text=True))
        found += [miss for miss in misses if miss not in healed]
    return found[:count]


def _rejected(grammar: Grammar[Any], batch: list[Sentence], jobs: int | None, as_text: bool = False) -> list[Sentence]:
    verdicts = grammar.accepts_many(map(str, batch) if as_text else batch, jobs=jobs)
    return [sentence for sentence, accepted in zip(batch, verdicts, strict=True) if not accepted]
