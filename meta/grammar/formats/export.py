"""What the notations of other tools share: they describe text, so the tokeniser's work must be written into them."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from meta.core.errors import MetaError
from meta.core.graphs import components
from meta.core.program_tokenizer import ProgramTokenizer
from meta.core.sequences import gathered
from meta.core.tokenizer import CharacterTokenizer, WordTokenizer, tokenizers
from meta.grammar.formats.building import require, unique_names, with_one_start
from meta.grammar.formats.program_tokens import cut_regex, require_flat, skipped_regex, with_open_end
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.formats.token_shapes import class_pattern, lexer_automaton, widened
from meta.grammar.lexing.lexer import Lexer
from meta.grammar.lexing.patterns import Pattern, Repeat, either, nonempty, regex, series, size_of, structure
from meta.grammar.lexing.text_tokenizer import PatternTokenizer, TextTokenizer, is_token
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.model.tree import ANNOTATION
from meta.grammar.transforms.cleanup import useful_productions
from meta.grammar.transforms.left_recursion import Tail
from meta.grammar.transforms.semirings import derivable

Tails = dict[Symbol, list[Tail]]

_PLAIN_TOKENIZERS = {CharacterTokenizer: "", LetterTokenizer: r"\s+", WordTokenizer: r"\s+"}
"""Each with the pattern of what it skips."""
_MOST_FOLDED = 30


def readable_rules(grammar: Grammar[Any], format: str) -> tuple[NonTerminal, Tails]:
    """One start symbol, and the rules that some text can use."""
    require(grammar, format, context_free=True)
    start, rules = with_one_start(grammar)
    unreadable = set(unreadable_terminals(grammar))
    readable: list[tuple[Symbol, Tail]] = [(r.left, r.tail) for r in rules if unreadable.isdisjoint(r.tail)]
    if isinstance(grammar.tokenizer, ProgramTokenizer):
        require_flat(grammar.tokenizer, format)
        if grammar.tokenizer.lines and format == "Lark":
            start, readable = with_open_end(start, readable)
    useful = useful_productions([(head, tail, 1) for head, tail in readable], [start])
    tails = gathered((head, tail) for head, tail, _ in useful)
    if not tails:
        raise MetaError(f"{format} cannot hold a grammar that accepts no text", "See `meta grammar check`.")
    return start, tails


def unreadable_terminals(grammar: Grammar[Any]) -> list[Terminal]:
    """The literals that the tokeniser would cut up or drop."""
    tokenizer = grammar.tokenizer
    literals = [terminal for terminal in grammar.terminals if not isinstance(terminal, TokenClass)]
    if isinstance(tokenizer, TextTokenizer):
        return [terminal for terminal in literals if not tokenizer.yields(terminal.name, terminal)]
    return [terminal for terminal in literals if not is_token(terminal.name, tokenizer)]


def gap_regex(grammar: Grammar[Any], format: str) -> str:
    """The pattern of what the tokeniser skips."""
    tokenizer: Any = grammar.tokenizer
    if type(tokenizer) in _PLAIN_TOKENIZERS:
        return _PLAIN_TOKENIZERS[type(tokenizer)]
    if isinstance(tokenizer, Lexer):
        skips = any(rule.commands for rule in tokenizer.rules)
        return lexer_automaton(grammar, format).guarded(None) if skips else ""
    if isinstance(tokenizer, ProgramTokenizer):
        return skipped_regex(tokenizer, format)
    if not hasattr(tokenizer, "gap"):
        problem = f"the tokeniser {tokenizers.name_of(tokenizer)} cannot be written in {format}"
        raise MetaError(problem, "Choose another, with --tokens words for example.")
    return str(tokenizer.gap())


def token_regex(terminal: Terminal, grammar: Grammar[Any], format: str) -> str:
    """A pattern that matches where the tokeniser would cut such a token."""
    tokenizer: Any = grammar.tokenizer
    if isinstance(tokenizer, Lexer):
        return lexer_automaton(grammar, format).guarded(terminal)
    if isinstance(tokenizer, ProgramTokenizer):
        return cut_regex(terminal, tokenizer)
    if isinstance(tokenizer, PatternTokenizer):
        pattern = tokenizer.pattern_of(terminal)
        return f"(?:{pattern})" if "|" in pattern and isinstance(terminal, TokenClass) else pattern
    pattern = _class_regex(terminal, grammar, format) if isinstance(terminal, TokenClass) else re.escape(terminal.name)
    if type(tokenizer) is WordTokenizer:
        return pattern + r"(?!\S)"
    if hasattr(tokenizer, "guarded"):
        return str(
            tokenizer.guarded(pattern, terminal.examples if isinstance(terminal, TokenClass) else [terminal.name])
        )
    return pattern


def _class_regex(symbol: TokenClass, grammar: Grammar[Any], format: str) -> str:
    symbol = widened(symbol)
    part = nonempty(class_pattern(symbol, grammar))
    # The user's own spelling is kept unless flags, anchors or the tokeniser stand in the way.
    as_given = part == structure(symbol.pattern) and not re.search(
        r"^\(\?[a-zA-Z]+\)|^\^|\\[AZ]|(?<!\\)\$$", symbol.pattern
    )
    if (pattern := symbol.pattern if as_given else regex(part)) is None:
        problem = f"the pattern of the token class {symbol.name} has conditions, and matches more than single tokens"
        raise MetaError(f"{format} cannot hold this grammar: {problem}", "Simplify it.")
    return f"(?:{pattern})" if "|" in pattern else pattern


def folded(
    tails: Mapping[Symbol, Sequence[Tail]], start: Symbol, leaf: Callable[[Symbol], Pattern]
) -> dict[Symbol, Pattern]:
    """Extended rules again: small hidden symbols go back into their users, as choices, options and repeats."""
    nullable = derivable((head, tail) for head in tails for tail in tails[head])
    inline: dict[Symbol, Pattern] = {}

    def choice(some: Iterable[Tail]) -> Pattern:
        return either(series(inline.get(symbol) or leaf(symbol) for symbol in tail) for tail in some)

    hidden = {head: tails[head] for head in tails if head.name.startswith(ANNOTATION) and head != start}
    for head, *others in components({head: [s for tail in some for s in tail] for head, some in hidden.items()}):
        solid = [tail for tail in hidden[head] if tail]
        is_loop = () in hidden[head] and all(tail[-1] == head for tail in solid)
        bodies = [tail[:-1] for tail in solid] if is_loop else solid
        if others or not bodies or any(head in body or nullable.issuperset(body) for body in bodies):
            continue
        pattern = Repeat(choice(bodies), 0, None if is_loop else 1) if () in hidden[head] else choice(bodies)
        if size_of(pattern) <= _MOST_FOLDED:
            inline[head] = pattern
    return {head: choice(sorted(tails[head], key=operator.not_)) for head in tails if head not in inline}


def identifiers(symbols: Iterable[Symbol], joiner: str, fallback: str, taken: Iterable[str]) -> dict[Symbol, str]:
    """Distinct names of lower-case ASCII letters and digits. Signs are named after themselves: `+` is `plus`."""

    def spell(symbol: Symbol) -> str:
        text = unicodedata.normalize("NFKD", symbol.name).encode("ascii", "ignore").decode()
        if not re.search("[A-Za-z0-9]", text):
            text = " ".join(unicodedata.name(sign, "").removesuffix(" SIGN") for sign in symbol.name[:3])
        words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
        return joiner.join(words if words and words[0][0].isalpha() else [fallback, *words])

    return unique_names(symbols, spell, taken)
