"""Jason Eisner's weighted grammars: `WEIGHT HEAD SYMBOL...` on each line. What heads no rule is a terminal."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc, read_text
from meta.core.tokenizer import WordTokenizer
from meta.grammar.formats.building import (
    located,
    read_tokenizer,
    require,
    text_lines,
    tokenizer_text,
    unique_names,
)
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal

ROOTS = ("ROOT", "TOP", "START")
"""What the courses that use this format call the start symbol."""
_STANDS_IN = "#%starts ROOT"
"""Says that the writer added ROOT above the grammar's own start symbols."""


class GrFormat(GrammarFormat):
    """Eisner's weighted rules. Weights are normalised for each head."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        return _read([(text, source)])

    def write(self, grammar: Grammar[Any]) -> str:
        require(grammar, "a .gr file", context_free=True, literal=True)
        spelt: dict[Symbol, str] = {terminal: terminal.name for terminal in grammar.terminals}
        for word in spelt.values():
            if word.split() != [word] or word[0] == "#" or not word.isprintable():
                raise MetaError(f"a .gr file cannot hold the terminal {excerpt(word)}", "Save it as .xml or .cfg.")
        if "ROOT" in spelt.values():
            raise MetaError("a .gr file cannot hold the terminal 'ROOT'", "Save it as .xml or .cfg.")
        own_root = [start.name for start in grammar.starts] in ([root] for root in ROOTS if root not in spelt.values())
        kept = {start.name for start in grammar.starts} if own_root else set()
        reserved = {*spelt.values(), *(set(ROOTS) - kept if own_root else ["ROOT"])}
        names = unique_names(grammar.nonterminals, lambda s: re.sub(r"^$|^#|[\s\x00-\x1f]", "_", s.name), reserved)
        spelt.update(names.items())
        lines = [] if grammar.tokenizer == WordTokenizer() else [f"#%tokens {tokenizer_text(grammar.tokenizer)}"]
        if not own_root:
            lines += [_STANDS_IN, *(f"{share!r}\tROOT\t{spelt[start]}" for start, share in grammar.starts.items())]
        for rule in grammar.rules:
            tail = " ".join([spelt[symbol] for symbol in rule.tail])
            lines.append(f"{getattr(rule, 'probability', 1)!r}\t{spelt[rule.left]}\t{tail}".rstrip())
        # Without a rule, which here leads nowhere, a nonterminal would come back as a terminal.
        heads = {rule.left for rule in grammar.rules}
        lines += [f"1\t{names[symbol]}\t{names[symbol]}" for symbol in grammar.nonterminals if symbol not in heads]
        return "\n".join(lines) + "\n"


@public
def load_gr(paths: Iterable[PathLike], encoding: str | None = None) -> Grammar[Any]:
    """The one grammar that several .gr files make."""
    return _read([(read_text(path, encoding), path) for path in paths])


def _read(files: list[tuple[str, PathLike]]) -> Grammar[Any]:
    weights: dict[str, dict[tuple[str, ...], float]] = defaultdict(lambda: defaultdict(float))
    tokenizer, stands_in = None, False
    for text, source in files:
        for number, line in text_lines(nfc(text)):
            if "#" in line:
                stands_in |= line.strip() == _STANDS_IN
                if line.startswith("#%tokens "):
                    with located(source):
                        tokenizer = read_tokenizer(line.removeprefix("#%tokens "))
                line = re.split(r"(?<!\S)#", line, maxsplit=1)[0]
            if fields := line.split():
                weight = _weight(fields, source, number)
                weights[fields[1]][tuple(fields[2:])] += weight
    with located(", ".join(str(source) for _, source in files)):
        if not weights:
            raise MetaError("there are no rules", "Write one a line, such as: 1 S NP VP")
        start = next(name for name in (*ROOTS, "S", *weights) if name in weights)
        shares = {head: _normalised(head, tails) for head, tails in weights.items()}
        symbols: dict[str, Symbol] = {name: Terminal(name) for row in shares.values() for t in row for name in t}
        symbols.update((head, NonTerminal(head)) for head in shares)
        starts = {NonTerminal(start): 1.0}
        is_choice = start == "ROOT" and all(len(tail) == 1 and tail[0] in shares for tail in shares[start])
        if stands_in and is_choice and not any(start in tail for tails in shares.values() for tail in tails):
            starts = {NonTerminal(tail[0]): share for tail, share in shares.pop(start).items()}
        rules = [
            ProbabilisticRule(symbols[head], [symbols[name] for name in tail], share)
            for head, tails in shares.items()
            for tail, share in tails.items()
        ]
        return Grammar(rules, starts, tokenizer=tokenizer)


def _weight(fields: list[str], source: PathLike, line: int) -> float:
    try:
        weight = float(fields[0])
    except ValueError:
        weight = math.nan
    if not 0 <= weight < 1e300 or len(fields) < 2:
        problem = f"expected a weight of 0 or more, a head and its symbols, found {excerpt(' '.join(fields))}"
        raise InputError(source, line, problem, "Write a rule like: 0.5 S NP VP")
    if fields[2:3] in (["->"], ["→"]) and len(fields) > 3:
        raise InputError(source, line, "a .gr rule has no arrow", "Write it like: 0.5 S NP VP")
    return weight


def _normalised(head: str, tails: dict[tuple[str, ...], float]) -> dict[tuple[str, ...], float]:
    if not (total := math.fsum(tails.values())):
        raise MetaError(f"the weights of {head} are all 0", "Give one of its rules some weight.")
    return {tail: weight / total for tail, weight in tails.items()}
