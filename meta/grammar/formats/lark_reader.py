"""Reads Lark's notation through Lark's own loader, which turns options, repeats and templates into plain rules."""

import functools
import re
from collections.abc import Sequence
from typing import Any

from pydantic import field_validator

from meta.core.errors import InputError
from meta.core.extras import import_extra
from meta.core.files import PathLike
from meta.core.tokenizer import Tokenizer
from meta.grammar.formats.building import located
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass


class PatternTokenizer(Tokenizer):
    """The next token is the longest match of any pattern, or else one character."""

    patterns: tuple[str, ...] = ()
    """Regular expressions of the tokens."""
    skip: tuple[str, ...] = ()
    """Regular expressions of what is skipped, unless a token that is as long begins there."""

    @field_validator("patterns", "skip")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        try:
            _compiled(patterns)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(str(error)) from None
        return patterns

    def split(self, text: str) -> list[str]:
        tokens, at, kinds = [], 0, (_compiled(self.patterns), _compiled(self.skip))
        while at < len(text):
            token, gap = (max((m.end() for p in some if (m := p.match(text, at))), default=at) for some in kinds)
            end = max(token, gap, at + 1)
            if gap <= token:
                tokens.append(text[at:end])
            at = end
        return tokens

    def join(self, tokens: Sequence[str]) -> str:
        return (" " if any(pattern.fullmatch(" ") for pattern in _compiled(self.skip)) else "").join(tokens)

    def gap(self) -> str:
        return "|".join(self.skip)


@functools.lru_cache(64)
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return list(map(re.compile, patterns))


def read_lark(text: str, source: PathLike = "") -> Grammar[Any]:
    lark = import_extra("lark", "lark")
    try:
        # The path lets `%import .other.RULE` find its file.
        parser = lark.Lark(text, source_path=str(source) or None)
    except (lark.LarkError, OSError, re.error, RecursionError, AssertionError) as error:
        line = re.search(r"at line (\d+)", problem := re.split(r"\n|(?<=\d) in ", str(error).strip())[0])
        remedy = "Correct it, and see that a rule is named start."
        raise InputError(
            source, line and int(line[1]), f"Lark cannot load it: {problem.rstrip(':.')}", remedy
        ) from None
    patterns = {str(terminal.name): terminal.pattern for terminal in parser.terminals}

    def symbol(given: Any) -> Symbol:
        name = str(given.name)
        if not given.is_term:
            return NonTerminal(name)
        if (pattern := patterns.get(name)) is None:
            problem = f"the terminal {name} is declared but has no pattern"
            raise InputError(source, None, problem, "Only Python code could supply it, so define it in the grammar.")
        # META's own exports guard a keyword against the letters that may follow it.
        keyword = re.fullmatch(r"(\w+)\(\?!\\[wS]\)", pattern.value) if pattern.type == "re" else None
        if not pattern.flags and (keyword or pattern.type == "str"):
            return Terminal(keyword[1] if keyword else pattern.value)
        return TokenClass(name.lstrip("_"), pattern.to_regexp())

    with located(source):
        rules = [ProductionRule(symbol(rule.origin), map(symbol, rule.expansion)) for rule in parser.rules]
        used = {str(given.name) for rule in parser.rules for given in rule.expansion}
        tokens = tuple(pattern.to_regexp() for name, pattern in patterns.items() if name in used)
        skip = tuple(patterns[name].to_regexp() for name in parser.ignore_tokens)
        return Grammar(rules, NonTerminal("start"), tokenizer=PatternTokenizer(patterns=tokens, skip=skip))
