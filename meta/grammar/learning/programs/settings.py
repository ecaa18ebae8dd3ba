"""Files of settings, such as `.ini` and `.properties`: nothing nests, so a file is any number of the lines' shapes."""

import itertools
from collections.abc import Sequence
from typing import Any

from meta.grammar.learning.programs.skeleton import TokenCoder
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Terminal

_FILE, _LINE, _END = NonTerminal("S"), NonTerminal("Line"), Terminal("\n")


def grammar_of_lines(files: Sequence[Sequence[str]], lexicon: TokenCoder) -> Grammar[Any]:
    runs = itertools.chain.from_iterable(itertools.groupby(file, _END.matches) for file in files)
    lines = dict.fromkeys(tuple(tokens) for is_end, tokens in runs if not is_end)
    shapes = sorted(dict.fromkeys(lexicon.skeleton(line).terminals for line in lines), key=len)
    rules = [ProductionRule(_FILE, [_LINE]), ProductionRule(_FILE, [_FILE, _END, _LINE])]
    return Grammar([*rules, *(ProductionRule(_LINE, shape) for shape in [*shapes, ()])])
