"""Grammars for Lark's default parser, `Lark(text)`, which then accepts the same texts as META."""

import re
from typing import Any

from meta.core.errors import MetaError
from meta.core.files import PathLike
from meta.core.tokenizer import CharacterTokenizer, WordTokenizer, tokenizers
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.export import class_pattern, identifiers, readable_rules
from meta.grammar.formats.lark_reader import read_lark
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.lexing.patterns import nonempty, regex, structure
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass

_PLAIN_TOKENIZERS = {CharacterTokenizer: "", LetterTokenizer: r"\s+", WordTokenizer: r"\s+"}
"""Each with the pattern of what it skips."""


class LarkFormat(GrammarFormat):
    """Lark's notation."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        return read_lark(text, source)

    def write(self, grammar: Grammar[Any]) -> str:
        start, tails = readable_rules(grammar, "Lark")
        used = dict.fromkeys(symbol for group in tails.values() for tail in group for symbol in tail)
        terminals: dict[Symbol, str] = {
            symbol: _terminal(symbol, grammar) for symbol in used if isinstance(symbol, Terminal)
        }
        named = [symbol for symbol, text in terminals.items() if text[0] == "/"]
        spelt: dict[Symbol, str] = {**identifiers(tails, "_", "rule", ["start"]), **terminals}
        spelt.update((symbol, name.upper()) for symbol, name in identifiers(named, "_", "token", ()).items())
        if start in used:
            lines = [f"start: {spelt[start]}"]
        else:
            lines, spelt[start] = [], "start"
        for head, group in tails.items():
            lines.append(
                wrapped(
                    f"{spelt[head]}:", [" ".join(spelt[s] for s in tail) for tail in sorted(group, key=lambda t: not t)]
                )
            )
        definitions = [f"{spelt[symbol]}: {terminals[symbol]}" for symbol in named]
        if gap := _gap(grammar):
            definitions.append(f"%ignore {_slashed(gap)}")
        return "\n".join([*lines, "", *definitions]).rstrip() + "\n"


def _gap(grammar: Grammar[Any]) -> str:
    tokenizer: Any = grammar.tokenizer
    if type(tokenizer) in _PLAIN_TOKENIZERS:
        return _PLAIN_TOKENIZERS[type(tokenizer)]
    if not hasattr(tokenizer, "gap"):
        problem = f"the tokeniser {tokenizers.name_of(tokenizer)} cannot be written in Lark's notation"
        raise MetaError(problem, "Choose another, with --tokens words for example.")
    return str(tokenizer.gap())


def _terminal(symbol: Terminal, grammar: Grammar[Any]) -> str:
    """A string or a pattern that matches where the tokeniser would cut such a token."""
    tokenizer: Any = grammar.tokenizer
    literal = pattern = re.escape(symbol.name)
    if isinstance(symbol, TokenClass):
        pattern = _class_regex(symbol, grammar)
    if type(tokenizer) is WordTokenizer:
        pattern += r"(?!\S)"
    elif hasattr(tokenizer, "guarded"):
        pattern = tokenizer.guarded(pattern, symbol.examples if isinstance(symbol, TokenClass) else [symbol.name])
    if (
        pattern == literal
        and not isinstance(symbol, TokenClass)
        and symbol.name.isprintable()
        and "\\" not in symbol.name
    ):
        return '"{}"'.format(symbol.name.replace('"', '\\"'))
    return _slashed(pattern)


def _class_regex(symbol: TokenClass, grammar: Grammar[Any]) -> str:
    part = nonempty(class_pattern(symbol, grammar))
    # The user's own spelling is kept unless flags, anchors or the tokeniser stand in the way.
    as_given = part == structure(symbol.pattern) and not re.search(
        r"^\(\?[a-zA-Z]+\)|^\^|\\[AZ]|(?<!\\)\$$", symbol.pattern
    )
    if (pattern := symbol.pattern if as_given else regex(part)) is None:
        problem = f"the pattern of the token class {symbol.name} has conditions, and matches more than single tokens"
        raise MetaError(f"Lark cannot hold this grammar: {problem}", "Simplify it.")
    return f"(?:{pattern})" if "|" in pattern else pattern


def _slashed(pattern: str) -> str:
    """Lark resolves some escapes before Python sees the pattern, so `\\x2a` would become a star."""

    def spell(match: re.Match[str]) -> str:
        text = match[0]
        if len(text) > 2:
            text = chr(int(text[2:], 16))
        elif len(text) == 2 and text[1].isprintable() and text[1] not in "\"'":
            return text
        character = text[-1]
        if character.isprintable():
            return r"\/" if character == "/" else re.escape(character)
        short = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
        return short.get(character) or (
            f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"
        )

    spelt = re.sub(r"\\(?:x\w\w|u\w{4}|U\w{8}|[\s\S])|[^ -~]|/", spell, pattern)
    return "/{}/".format(spelt.replace('\\"', r"\\x22"))  # Lark would drop the backslash before a quote
