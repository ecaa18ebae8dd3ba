import pickle
from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
import pytest

from meta import Grammar, MetaError, Terminal, Tree
from meta.core.arguments import public


@public
def total(numbers: list[float], *scales: int, costs: Mapping[str, int] | None = None, way: Literal["up"] = "up"):
    return sum(numbers) * sum(scales) + sum((costs or {}).values()) + {"up": 0}[way] + numbers[2]


@public
def rules_of(grammar: "Grammar") -> Iterator[str]:
    yield from grammar.rules


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: total(5), r"total\(\) takes numbers as list\[float\], not 5"),
        (lambda: total([1, "2"]), "numbers as list"),
        (lambda: total([1], 1, "2"), "scales as int, not '2'"),
        (lambda: total([1], costs={"a": "1"}), r"costs as Mapping\[str, int\] \| None"),
        (lambda: total([1], way="down"), r"way as Literal\['up'\]"),
        (lambda: list(rules_of("g.xml")), r"as Grammar, not 'g.xml'. For a file, pass Grammar.load\(path\)"),
        (lambda: Grammar(["S -> a"]), r"Grammar\(\) takes rules as Iterable\[GrammaticalRule\]"),
        (lambda: Grammar.load(None), "path as str"),
        (lambda: Terminal(5), r"Terminal\(\) takes name as str"),
        (lambda: Tree.from_text(5), "text as str"),
    ],
)
def test_the_argument_at_fault_is_named(call, message):
    with pytest.raises(MetaError, match=message) as raised:
        call()
    assert isinstance(raised.value, TypeError)


def test_other_calls_and_errors_are_left_alone():
    assert total((1, 2, 3), 1) == 9
    assert pickle.loads(pickle.dumps(total)) is total
    with pytest.raises(IndexError):
        total([np.float32(1), 2], np.int64(1))
    with pytest.raises(TypeError, match="unexpected keyword"):
        total([], unknown=1)
