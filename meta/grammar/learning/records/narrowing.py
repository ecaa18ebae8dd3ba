"""Negatives narrow a log's grammar: a field in which one differs from all the positives gets a pattern of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.sequences import numberings
from meta.grammar.extraction.classes import form_of
from meta.grammar.extraction.matcher import Template, TemplateMatcher
from meta.grammar.learning.records.field_types import TYPES
from meta.grammar.learning.records.shapes import secrets_in
from meta.grammar.learning.records.values.patterns import value_pattern
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import TokenClass

_FEWEST_VALUES = 3


def narrowed(grammar: Grammar[Any], positives: Sequence[str], negatives: Sequence[str]) -> Grammar[Any]:
    matcher = grammar.derived(TemplateMatcher.of)
    assert matcher
    right, wrong = _by_template(matcher, positives), _by_template(matcher, negatives)
    names = {terminal.name for terminal in grammar.terminals}
    changed = {}
    for template, rows in wrong.items():
        tail = list(template.tail)
        for field, pattern in _patterns(right[template], rows, secrets_in(positives)).items():
            at, group = list(_places(template))[field]
            if isinstance(kind := tail[at], TokenClass):
                name = next(name for name in numberings(template.tail[at].name) if name not in names)
                names.add(name)
                tail[at] = TokenClass(name, _with_field(kind.pattern, group, pattern))
        changed[template.name, template.tail] = tail
    rules = (ProductionRule(rule.head, changed.get((rule.left.name, rule.tail), rule.tail)) for rule in grammar.rules)
    return grammar.replace(rules=rules)


def _by_template(matcher: TemplateMatcher, lines: Sequence[str]) -> dict[Template, list[list[str]]]:
    """The values of each line's message."""
    rows = defaultdict(list)
    for kind, values in filter(None, map(matcher.match, lines)):
        rows[kind.template].append(values[len(values) - len(kind.template.symbols) :])
    return rows


def _patterns(right: list[list[str]], wrong: list[list[str]], secrets: str) -> dict[int, str]:
    """For some fields. A value of a strange form is blamed before one that is only out of range."""
    columns = {at: column for at, column in enumerate(zip(*right, strict=True)) if len(column) >= _FEWEST_VALUES}
    plain = {at: value_pattern(column, secrets=secrets) for at, column in columns.items()}
    blamed: dict[int, list[str]] = defaultdict(list)
    for row in wrong:
        unseen = [at for at, column in columns.items() if row[at] not in column]
        strange = [at for at in unseen if not re.fullmatch(plain[at], row[at])]
        beyond = (at for at in unseen if not re.fullmatch(value_pattern(columns[at], [row[at]], secrets), row[at]))
        if (at := strange[0] if strange else next(beyond, None)) is not None:
            blamed[at].append(row[at])
    return {at: value_pattern(columns[at], values, secrets) for at, values in blamed.items()}


def _places(template: Template) -> Iterator[tuple[int, str]]:
    """For each field, its place in the rule and, if it is only a part of a token, its group."""
    for at, symbol in enumerate(template.tail):
        if isinstance(symbol, TokenClass):
            form = form_of(symbol)
            yield from ((at, name if group else "") for name, group in zip(form.names, form.groups, strict=True))
        elif symbol.name != template.words[at]:
            yield at, ""


def _with_field(pattern: str, group: str, narrower: str) -> str:
    if not group:
        return narrower
    wide = TYPES.get(re.sub(r"_\d+$", "", group))
    return pattern.replace(f"(?P<{group}>{wide})", f"(?P<{group}>{narrower})")
