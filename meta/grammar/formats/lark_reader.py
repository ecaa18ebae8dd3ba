"""Reads Lark's notation through Lark's own loader, which turns options, repeats and templates into plain rules."""

import re
from typing import Any

import regex

from meta.core.errors import InputError
from meta.core.extras import import_extra
from meta.core.files import PathLike, nfc
from meta.grammar.formats.building import located
from meta.grammar.lexing.text_tokenizer import PatternTokenizer
from meta.grammar.model.format import known_rule
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.model.tree import ANNOTATION


def read_lark(text: str, source: PathLike = "", start: str | None = None) -> Grammar[Any]:
    lark = import_extra("lark", "lark")
    names = re.findall(r"(?m)^[ \t]*[?!]*(_?[a-z]\w*)(?:\.-?\d+)?\s*:", text)
    if start and "%import" not in text:
        with located(source):
            known_rule(start, names)
    start = start or ("start" if "start" in names or "%import" in text or not names else names[0])
    try:
        # The path lets `%import .other.RULE` find its file.
        parser = lark.Lark(text, start=start, source_path=str(source) or None)
    except (lark.LarkError, OSError, re.error, regex.error, RecursionError, AssertionError) as error:
        line = re.search(r"at line (\d+)", problem := re.split(r"\n|(?<=\d) in ", str(error).strip())[0])
        remedy = "Correct it, and name its first rule start or give --start."
        raise InputError(
            source, line and int(line[1]), f"Lark cannot load it: {problem.rstrip(':.')}", remedy
        ) from None
    patterns = {str(terminal.name): terminal.pattern for terminal in parser.terminals}

    def symbol(given: Any) -> Symbol:
        name = str(given.name)
        if not given.is_term:
            return NonTerminal(ANNOTATION + name[1:] if name.startswith("_") and name != start else name)
        if (pattern := patterns.get(name)) is None:
            problem = f"the terminal {name} is declared but has no pattern"
            raise InputError(source, None, problem, "Only Python code could supply it, so define it in the grammar.")
        # META's own exports guard a keyword against the letters that may follow it.
        keyword = re.fullmatch(r"(\w+)\(\?!\\[wS]\)", pattern.value) if pattern.type == "re" else None
        word = keyword[1] if keyword else pattern.value
        if not pattern.flags and (keyword or pattern.type == "str") and nfc(word) == word:
            return Terminal(word)
        return TokenClass(name.lstrip("_"), pattern.to_regexp())

    with located(source):
        rules = [ProductionRule(symbol(rule.origin), map(symbol, rule.expansion)) for rule in parser.rules]
        used = {str(given.name) for rule in parser.rules for given in rule.expansion}
        tokens = tuple(pattern.to_regexp() for name, pattern in patterns.items() if name in used)
        skip = tuple(patterns[name].to_regexp() for name in parser.ignore_tokens)
        return Grammar(rules, NonTerminal(start), tokenizer=PatternTokenizer(patterns=tokens, skip=skip))
