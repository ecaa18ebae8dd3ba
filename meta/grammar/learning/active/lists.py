"""Two known phrases in a row are a list, or one is a joint, like `else`, that takes what stands beside it."""

from collections.abc import Iterator

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.chart import Gap, PhraseChart
from meta.grammar.learning.active.table import Context, Hole, ObservationTable, Pattern, Phrase, Tokens

_ITEMS = 6


class Lists:
    def __init__(self, table: ObservationTable, teacher: Teacher) -> None:
        self._table, self._teacher = table, teacher

    def patterns(self, chart: PhraseChart, gap: Gap) -> Iterator[Pattern]:
        """The likeliest first. Those of lists have two parts."""
        home, start, end = gap
        for cut in reversed(range(start + 1, end)) if home.is_enclosed else ():
            first, second = chart.phrases(start, cut), chart.phrases(cut, end)
            lefts, rights = (self._table.phrases_in(side & home.members) for side in (first, second))
            # In `a , b` the `a ,` may be known, but is no item.
            if not (first and second) or any(left.is_open_left and left.holes[0].members & second for left in lefts):
                continue
            are_members = bool(lefts and rights)
            yield from (grown(phrase) for phrase in (*lefts, *rights) if self._is_joint(phrase, home, are_members))
            if are_members and not any(all(side.is_list for side in sides) for sides in (lefts, rights)):
                yield from self._lists(chart.tokens[start:cut], chart.tokens[cut:end], home)

    def _lists(self, first: Tokens, second: Tokens, home: Context) -> Iterator[Pattern]:
        """One of any items, if the context has none of its own yet. Then one for just such a pair."""
        members = self._table.phrases_in(home.members & ~1)
        atoms = [member.instance for member in members if member.instance in self._teacher.alphabet.classes]
        if atoms and not all(self._teacher(home.frame.around(2 * atom)) for atom in atoms[:2]):
            return  # `(a) (b)` is a call
        if any(member.is_list and member.home.valid == home.valid for member in members):
            yield Hole(first), Hole(second)
            return
        # The item should tell this list from others, and end so that nothing can join it.
        items = [item for item in members if not item.is_list]
        items.sort(key=lambda item: (item.is_open_right, not item.holes, item.is_open_left, self._table.width(item)))
        instances = [item.instance for item in items[:_ITEMS]]
        doubled = [item for item in instances if self._teacher(home.frame.around(first + 2 * item + second))]
        if doubled and 3 * len(doubled) >= len(instances):
            yield Hole(doubled[0]), Hole(doubled[0])
        if any(member.is_list for member in members):
            yield Hole(first), Hole(second)

    def _is_joint(self, phrase: Phrase, home: Context, are_members: bool) -> bool:
        """Whether it stands out from a list that has most other members, or comes with what is no member."""
        alphabet = self._teacher.alphabet
        if phrase.home is not home or home.owner is None or phrase.is_copy or phrase.instance in alphabet.classes:
            return False
        brackets = alphabet.brackets()
        ends = phrase.parts[0], phrase.parts[-1]
        if any(not isinstance(end, str) or end in brackets or end in brackets.values() for end in ends):
            return False
        lists = [member for member in self._table.phrases_in(home.members) if member.is_list]
        items = [known.holes[1].members for known in lists]
        is_outsider = bool(items) and not any(own & phrase.bit for own in items)
        return not are_members or (is_outsider and 3 * max(map(int.bit_count, items)) > home.members.bit_count())


def grown(phrase: Phrase) -> Pattern:
    """Its pattern, with a hole that may be empty at each end."""
    return Hole(""), *phrase.pattern, Hole("")
