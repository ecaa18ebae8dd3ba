"""The learner for sentences as people type them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import Field

from meta.core.sentence_tokenizer import SentenceTokenizer, without_marker
from meta.core.sequences import thinned
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample

MOST_WORDS = 600
_JUDGED = 1000
_MOST_TYPED = 200
_FEWEST_BARE_WORDS = 15
"""Without capitals, marks or numbers, fewer words than this are more likely those of a formal language."""
_ORDINARY = re.compile(r"""(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff '’".,;:!?¿¡«»“”„…%°$€£،؟\u00a0\u202f-]|(?<=\d)/)+""")
_WRITTEN = re.compile(r"""^[¿¡"«“„]?[^\W\d_].*\s.*[^\W_][.?!।؟]["»”]?$""")


class SentenceStrategy(LearnStrategy):
    """Find word classes, phrases and agreement in a few dozen sentences of a natural or controlled language."""

    uses: ClassVar[frozenset[str]] = frozenset({"start"})

    lexicon: str | None = None
    """A word list to keep: on each line a word, its class, and perhaps features such as number=plural."""
    patience: float = Field(1.0, gt=0)
    """How long to go on without a gain, as a multiple of the usual."""

    def objection(self, sample: Sample) -> str | None:
        from meta.grammar.learning.sentences.chart import LONGEST

        split = (SentenceTokenizer() if sample.is_plain_text else sample.tokenizer).split
        sentences = [split(text) for text in {sentence.text for sentence in sample.positive}]
        if not all(0 < len(sentence) <= LONGEST for sentence in sentences):
            return f"it reads sentences of 1 to {LONGEST} words and marks"
        if len({word for sentence in sentences for word in sentence if not word[0].isdigit()}) > MOST_WORDS:
            return f"it takes up to {MOST_WORDS} different words"
        return None

    def suitability(self, sample: Sample, run: Run) -> float:
        if run.start and not run.start.is_context_free:
            return 0
        if self.lexicon or (run.start and isinstance(run.start.tokenizer, SentenceTokenizer)):
            return 2.9
        may_cut = sample.is_plain_text or run.start or isinstance(sample.tokenizer, SentenceTokenizer)
        return 1.8 if may_cut and is_ordinary_writing(sample) else 0

    def grace(self, run: Run) -> float:
        """It has one grammar to give, at the end."""
        return 10.0

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.sentences.learning import Learning

        return Learning(sample, run, self.lexicon, self.patience).grammars()


def is_ordinary_writing(sample: Sample) -> bool:
    """Whether the texts are words with capitals, closing marks or numbers, or else a few lines of many words."""
    some = thinned(sample.positive, _JUDGED)
    texts = [without_marker(sentence.text).strip() for sentence in some]
    if any(sentence.brackets for sentence in some) or sum(map(bool, map(_ORDINARY.fullmatch, texts))) < 0.9 * len(
        texts
    ):
        return False
    counts = Counter(word for text in texts for word in text.split())
    words = [word for word in counts if len(word) > 1 and not re.search(r"\d", word) and re.search(r"\w", word)]
    numbers = [word for word in counts if word[0].isdigit()]
    if len(words) < 6 or sum(map(counts.__getitem__, words)) < 0.6 * counts.total() or counts.total() < 2 * len(texts):
        return False
    written = sum(bool(_WRITTEN.match(text)) or text.split()[0].istitle() for text in texts if text)
    is_bare = all(word.replace("'", "").isalnum() for word in counts)
    is_small = len(sample.positive) <= _MOST_TYPED
    return (
        written >= 0.6 * len(texts) or len(numbers) >= 4 or (is_bare and is_small and len(words) >= _FEWEST_BARE_WORDS)
    )
