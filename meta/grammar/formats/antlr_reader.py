"""An ANTLR 4 grammar, with its lexer and the grammars that it imports, as a `Grammar` with a `Lexer`."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from meta.core.errors import InputError
from meta.core.files import PathLike, nfc, read_text
from meta.grammar.formats.antlr_syntax import IGNORE, ANTLRFile, OtherToken, TokenRule
from meta.grammar.formats.building import located
from meta.grammar.formats.end_of_file import EOF, without_end_of_file
from meta.grammar.formats.inlining import inlined, substituted
from meta.grammar.formats.lowering import called_from, calls_in, lowered, raise_refusal
from meta.grammar.lexing.lexer import DEFAULT_MODE, Lexer, LexerRule, token_name
from meta.grammar.lexing.patterns import (
    AT_END,
    EMPTY,
    NO_MATCH,
    Pattern,
    Repeat,
    WholeToken,
    either,
    pieces,
    regex,
    series,
    with_leaves,
)
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal, TokenClass

_SHOWN_CHANNELS = ("0", "DEFAULT_TOKEN_CHANNEL")


def read_antlr(text: str, source: PathLike, start: str | None, lenient: bool) -> Grammar[Any]:
    files = _files(ANTLRFile(text, source, lenient), lenient)
    rules: dict[str, Pattern] = {}
    for file in files:  # the importer's rule overrides the imported
        rules |= {name: pattern for name, pattern in file.rules.items() if name not in rules}
    if not rules:
        raise InputError(source, None, "it has no parser rules", "Name the parser grammar that uses this lexer.")
    with located(source):
        tokens = _Tokens(files, rules, lenient)
        ending = [name for name, rule in rules.items() if "EOF" in _references(rule)]
        used = {name for head, rule in rules.items() for name in calls_in(rule) if name != head}
        start = start or next((name for name in ending if name not in used), None)
        rules = {name: with_leaves(pattern, tokens.resolved) for name, pattern in rules.items()}
        for file in files:
            missing = file.missing_rules("Give it one.")
            rules |= {name: missing[name] for name in missing if name not in rules and name[0].islower()}
        return without_end_of_file(lowered(rules, start, tokens.lexer))


def _files(main: ANTLRFile, lenient: bool) -> list[ANTLRFile]:
    """The file, and those that it needs, which lie in its folder. A lexer grammar brings in its parser."""
    folder, files, seen = Path(main.source).parent, [], {Path(main.source).stem}

    def add(file: ANTLRFile) -> None:
        files.append(file)
        vocabulary = [file.options["tokenVocab"]] if "tokenVocab" in file.options else []
        for name in [*file.imports, *vocabulary]:
            if name not in seen:
                seen.add(name)
                if not (path := folder / f"{name}.g4").is_file():
                    raise InputError(file.source, None, f"it needs {path.name}", "Put that file in the same folder.")
                ignores_case = name not in vocabulary and file.options["caseInsensitive"] == "true"
                add(ANTLRFile(read_text(path), path, lenient, ignores_case))

    add(main)
    partner = folder / re.sub(r"Lexer(?=\.g4$)", "Parser", Path(main.source).name)
    if main.kind == "lexer" and partner != Path(main.source) and partner.is_file():
        add(ANTLRFile(read_text(partner), partner, lenient))
    return files


def _references(pattern: Pattern) -> list[str]:
    names: list[str] = []
    for piece in pieces(pattern):
        if isinstance(piece, WholeToken):
            names.append(piece.terminal.name)
        elif isinstance(piece, OtherToken):
            names += piece.excluded
    return names


def _kind(rule: TokenRule) -> str:
    return dict(rule.commands).get("type", rule.name)


def _commands(rule: TokenRule) -> tuple[str, ...]:
    """A token on a hidden channel never reaches the parser, and so is as good as skipped."""
    commands = []
    for command, argument in rule.commands:
        if command == "channel":
            commands += ["skip"] * (argument not in _SHOWN_CHANNELS)
        elif command != "type":
            commands.append(f"{command} {DEFAULT_MODE if argument == '0' else argument}".strip())
    return tuple(commands)


class _Tokens:
    """The lexer, and the terminal for each way in which parser rules name a token."""

    def __init__(self, files: list[ANTLRFile], parser_rules: dict[str, Pattern], lenient: bool) -> None:
        self._main = files[0]
        rules: list[TokenRule] = []
        for file in files:
            overridden = {rule.name for rule in rules}
            rules += [rule for rule in file.token_rules if rule.name not in overridden]
        self._aliases = {f"'{r.spelling}'": r.name for r in reversed(rules) if r.spelling and not r.is_fragment}
        if not self._main.kind:
            rules = self._implicit_rules(parser_rules) + rules
        self._known = {rule.name for rule in rules}
        self._by_code = not lenient and any(file.has_lexer_code or "superClass" in file.options for file in files)
        self._rules, self._fragments = self._written_out(rules, files)
        self._extending = [rule for rule in self._rules if ("more", "") in rule.commands]
        self._terminals = self._terminals_by_kind()
        fragments = tuple((name, regex(pattern) or "") for name, pattern in self._fragments.items())
        self.lexer = Lexer(rules=tuple(map(self._lexer_rule, self._rules)), fragments=fragments)

    def _implicit_rules(self, parser_rules: dict[str, Pattern]) -> list[TokenRule]:
        """In a combined grammar, a string that no lexer rule spells is a token, and goes before all others."""
        named = [name for rule in parser_rules.values() for name in _references(rule)]
        strings = [name for name in dict.fromkeys(named) if name[0] == "'" and name not in self._aliases]
        folding = self._main.options["caseInsensitive"] == "true"
        return [TokenRule(s, ANTLRFile.spelt(s[1:-1], folding), (), DEFAULT_MODE, False, s[1:-1]) for s in strings]

    @staticmethod
    def _written_out(rules: list[TokenRule], files: list[ANTLRFile]) -> tuple[list[TokenRule], dict[str, Pattern]]:
        """The rules that make tokens, calling only what is recursive; and those recursive rules."""
        bodies: dict[str, Pattern] = {}
        for rule in rules:
            bodies[rule.name] = either([bodies.get(rule.name, NO_MATCH), rule.pattern])
        for file in files:
            bodies = file.missing_rules("Give it one.") | bodies
        roots = [rule for rule in rules if not rule.is_fragment]
        needed = called_from([rule.name for rule in roots], bodies)
        for name in needed:
            raise_refusal(bodies[name])
        whole = inlined({name: bodies[name] for name in needed})
        recursive = {name: whole[name] for body in whole.values() for name in calls_in(body)}
        plain = {name: body for name, body in whole.items() if name not in recursive}
        return [rule._replace(pattern=substituted(rule.pattern, plain)) for rule in roots], recursive

    def _terminals_by_kind(self) -> dict[str, Terminal]:
        makers = defaultdict(list)
        for rule in self._rules:
            if not {"skip", "more"} & set(_commands(rule)):
                makers[_kind(rule)].append(rule)
        literals = {kind: text for kind, some in makers.items() if (text := self._literal(some))}
        shared = Counter(literals.values())
        return {
            kind: Terminal(literals[kind])
            if shared[literals.get(kind, "")] == 1
            else TokenClass(kind, self._pattern(some))
            for kind, some in makers.items()
        }

    def _literal(self, rules: list[TokenRule]) -> str | None:
        text = rules[0].spelling
        exact = text and all(r.pattern == ANTLRFile.spelt(text, False) and self._lead(r.mode) == EMPTY for r in rules)
        return text if exact and text == nfc(text or "") else None

    def _lead(self, mode: str) -> Pattern:
        """What rules that end in `more` put before a token of this mode."""
        entering = [r.pattern for r in self._extending if {("mode", mode), ("pushMode", mode)} & set(r.commands)]
        within = [r.pattern for r in self._extending if r.mode == mode and len(r.commands) == 1]
        return series([either(entering or [EMPTY]), Repeat(either(within), 0, None) if within else EMPTY])

    def _pattern(self, rules: list[TokenRule]) -> str:
        """For drawing tokens and for people, as the lexer alone decides. Recursion goes two levels deep."""
        pattern = either(dict.fromkeys(series([self._lead(rule.mode), rule.pattern]) for rule in rules))
        for fragments in self._fragments, dict.fromkeys(self._fragments, NO_MATCH):
            pattern = substituted(pattern, fragments)
        return regex(with_leaves(pattern, lambda leaf: NO_MATCH if leaf == AT_END else leaf)) or ""

    def _lexer_rule(self, rule: TokenRule) -> LexerRule:
        terminal = self._terminals.get(_kind(rule))
        token = token_name(terminal) if terminal else _kind(rule)
        return LexerRule(token=token, pattern=regex(rule.pattern) or "", mode=rule.mode, commands=_commands(rule))

    def resolved(self, leaf: Pattern) -> Pattern:
        if isinstance(leaf, OtherToken):
            excluded = {self._aliases.get(name, name) for name in leaf.excluded}
            return either(WholeToken(terminal) for kind, terminal in self._terminals.items() if kind not in excluded)
        if not isinstance(leaf, WholeToken):
            return leaf
        kind = self._aliases.get(leaf.terminal.name, leaf.terminal.name)
        if kind == "EOF" or kind in self._terminals:
            return WholeToken(self._terminals.get(kind, EOF))
        place = re.search(rf"(?<!\w){re.escape(kind)}(?!\w)", self._main.text)
        offset = place.start() if place else 0
        if kind[0] == "'" and kind not in self._known:
            return self._main.refusal(f"no rule of the lexer spells {kind}", "Give it a rule of its own there.", offset)
        if self._by_code:
            return self._main.refusal(
                f"only the lexer's code, which is never run, makes the token {kind}", IGNORE, offset
            )
        return NO_MATCH
