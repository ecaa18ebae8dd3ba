"""Signs that behave as a decimal mark or as a minus, whichever they are. They belong to their numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from meta.core.code_tokenizer import CodeTokenizer

_FEWEST_USES = 3
_SIGN = re.compile(r"""[^\w\s()\[\]{}<>"'`]""")
_OPERAND_END = r"""[\w)\]}"'`]"""


def with_number_marks(tokenizer: CodeTokenizer, sentences: Sequence[Sequence[str]]) -> CodeTokenizer:
    """The tokeniser itself, if there are none that it does not know."""
    counts = Counter(token for sentence in sentences for token in sentence if _SIGN.fullmatch(token))
    signs = [sign for sign, count in counts.items() if count >= _FEWEST_USES]
    text = "\n".join(map("".join, sentences)) if not tokenizer.skip else ""
    numbers = ["0", *(f"0{sign}0" for sign in _decimal_marks(text, signs))]
    signed = [sign + number for sign in _minuses(text, signs) for number in numbers]
    if not (new := numbers[1:] + signed):
        return tokenizer
    return tokenizer.model_copy(update={"compounds": (*tokenizer.compounds, *new)})


def _decimal_marks(text: str, signs: list[str]) -> Iterator[str]:
    """One always stands between digits, and never twice in a number. No other sign does, as operators would."""
    between = [sign for sign in signs if 0 < len(re.findall(rf"\d{re.escape(sign)}(?=\d)", text)) == text.count(sign)]
    if len(between) == 1 and not re.search(rf"{re.escape(between[0])}\d+{re.escape(between[0])}", text):
        yield between[0]


def _minuses(text: str, signs: list[str]) -> Iterator[str]:
    """Where one follows no operand, a digit follows it; and where it follows one, no digit does."""
    for sign in signs:
        escaped = re.escape(sign)
        prefixes = re.sub(rf"{_OPERAND_END} ?{escaped}(?!\d)", "", text)
        is_infix = re.search(rf"{_OPERAND_END} ?{escaped}\d", text)
        if not is_infix and _FEWEST_USES <= len(re.findall(rf"{escaped}\d", prefixes)) == prefixes.count(sign):
            yield sign
