"""Short valid texts cut out of long examples, since an oracle takes longer over a longer text."""

import itertools
import re
from collections.abc import Iterator, Sequence

from meta.grammar.learning.lexical.places import Oracle

_SHORT = 4000
_ENOUGH = 6
_CUTS = 2
_LINE_START = re.compile(r"\n(\n*)([ \t]*)(?=[^\s)\]}])")


def excerpts(texts: Sequence[str], ask: Oracle) -> list[str]:
    """Enough of them to make up for the short examples that are lacking. The texts come shortest first."""
    long = [text for text in texts[:_ENOUGH] if len(text) > _SHORT]
    found = (next(filter(ask, _heads(text)), None) for text in long)
    return [excerpt for excerpt in found if excerpt]


def _heads(text: str) -> Iterator[str]:
    """The text up to a line that is little indented, and perhaps its last lines, which close what is open."""
    starts = list(_LINE_START.finditer(text, _SHORT // 4, min(len(text), 2 * _SHORT)))
    starts.sort(key=lambda start: (len(start[2]), not start[1], abs(start.start() - _SHORT // 2)))
    by_depth = itertools.groupby(starts, lambda start: len(start[2]))
    cuts = [start for _, group in itertools.islice(by_depth, 3) for start in itertools.islice(group, _CUTS)]
    last_lines = text[-_SHORT:].rstrip().split("\n")[1:]
    for cut, count in itertools.product(cuts, range(3)):
        head = text[: cut.start()].rstrip().removesuffix(",")
        yield "\n".join([head, *last_lines[len(last_lines) - count :], ""])
