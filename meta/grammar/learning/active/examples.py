"""The examples as the oracle sees them, and the checks that it is of any use."""

from collections.abc import Sequence

from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc
from meta.core.sequences import thinned
from meta.grammar.learning.oracle.membership import MembershipOracle
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence

_FIRST_CHECKED = 100
_MAX_NAMED = 10
_JUNK = ")(", "]\"[{'", "\x01}", "*+\\", "<&<"


class CheckedExamples:
    def __init__(self, sample: Sample, oracle: MembershipOracle) -> None:
        self._oracle = oracle
        self.sentences = {nfc(sentence.text): sentence for sentence in reversed(sample.positive)}
        self.texts = sorted(self.sentences, key=lambda text: (len(text), text))
        """The positives, shortest first, but for those that the oracle has rejected."""
        self.negatives = [nfc(sentence.text) for sentence in sample.negative]
        self.rejected: list[str] = []
        for text in self.negatives:
            oracle.tell(text, False)

    def check_oracle(self) -> None:
        some = thinned(self.texts, _FIRST_CHECKED)
        self.valid_among(some)
        rejected = self.rejected
        if 2 * len(rejected) > len(some):
            others = f", and {len(rejected) - 1} more of {len(some)}" if len(rejected) > 1 else ""
            problem = f"the oracle rejects the example {self.name(rejected[0])}{self._oracle.complaint(rejected[0])}"
            raise MetaError(problem + others, "Check that it exits with 0, or returns True, for valid text.")
        spoilt = [
            text for own in self.texts[:3] for junk in _JUNK for text in (junk + own, own[: len(own) // 2] + junk)
        ]
        cut = [text for own in self.texts[:6] for text in (own[1:], own[:-1], own[::-1], own + own[:1])]
        if all(self._oracle.each(text for text in (*_JUNK, *spoilt, *cut, "") if text not in self.negatives)):
            remedy = "Check that it reads the text, and that it fails, or returns False, if that is invalid."
            raise MetaError(f"the oracle accepts everything, even {excerpt(spoilt[1])}", remedy)

    def valid_among(self, texts: Sequence[str]) -> list[str]:
        """The others are left out from now on."""
        valid = []
        for text, answer in zip(texts, self._oracle.each(texts), strict=True):
            self.check_no_hang()
            if answer:
                valid.append(text)
            elif text not in self.rejected:
                self.rejected.append(text)
                self.texts = [other for other in self.texts if other != text]
        return valid

    def check_no_hang(self) -> None:
        if hung := next((text for text in self._oracle.unanswered if text in self.sentences), None):
            remedy = "Check that it reads standard input or the file {}, or raise --oracle-timeout."
            raise MetaError(f"the oracle hangs: it gave no answer for the example {self.name(hung)}", remedy)

    def name(self, text: str) -> str:
        sentence: Sentence = self.sentences[text]
        return sentence.source or excerpt(text)

    def listed(self, texts: Sequence[str]) -> str:
        """For the account, which is saved with the grammar: files by name, but no example's text."""
        files = [source for text in texts if (source := self.sentences[text].source)]
        if not files:
            return "."
        return f": {', '.join(files[:_MAX_NAMED])}{', and more' if len(files) > _MAX_NAMED else ''}."
