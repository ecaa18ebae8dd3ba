"""Grammars for Lark's default parser, `Lark(text)`, which then accepts the same texts as META."""

import re
from typing import Any

from meta.core.files import PathLike
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.escapes import SHORT_ESCAPES
from meta.grammar.formats.export import gap_regex, identifiers, readable_rules, token_regex
from meta.grammar.formats.lark_reader import read_lark
from meta.grammar.lexing.patterns import literal, regex
from meta.grammar.model.format import StartedFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass
from meta.grammar.model.tree import ANNOTATION


class LarkFormat(StartedFormat):
    """Lark's notation."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        return read_lark(text, source, start)

    def write(self, grammar: Grammar[Any]) -> str:
        start, tails = readable_rules(grammar, "Lark")
        used = dict.fromkeys(symbol for group in tails.values() for tail in group for symbol in tail)
        terminals: dict[Symbol, str] = {
            symbol: _terminal(symbol, grammar) for symbol in used if isinstance(symbol, Terminal)
        }
        named = [symbol for symbol, text in terminals.items() if text[0] == "/"]
        spelt: dict[Symbol, str] = {**identifiers(tails, "_", "rule", ["start"]), **terminals}
        spelt.update((symbol, name.upper()) for symbol, name in identifiers(named, "_", "token", ()).items())
        spelt.update((head, f"_{spelt[head]}") for head in tails if head.name.startswith(ANNOTATION) and head != start)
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
        if gap := gap_regex(grammar, "Lark's notation"):
            definitions.append(f"%ignore {_slashed(gap)}")
        return "\n".join([*lines, "", *definitions]).rstrip() + "\n"


def _terminal(symbol: Terminal, grammar: Grammar[Any]) -> str:
    pattern = token_regex(symbol, grammar, "Lark's notation")
    is_plain = not isinstance(symbol, TokenClass) and symbol.name.isprintable() and "\\" not in symbol.name
    if is_plain and pattern in (re.escape(symbol.name), regex(literal(symbol.name))):
        return '"{}"'.format(symbol.name.replace('"', '\\"'))
    return _slashed(pattern)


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
        code = ord(character)
        return SHORT_ESCAPES.get(character) or (f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}")

    spelt = re.sub(r"\\(?:x\w\w|u\w{4}|U\w{8}|[\s\S])|[^ -~]|/", spell, pattern)
    return "/{}/".format(spelt.replace('\\"', r"\\x22"))  # Lark would drop the backslash before a quote
