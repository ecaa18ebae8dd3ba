"""NLTK's notation for feature grammars, with plain values and variables: `S -> NP[number=?n] VP[number=?n]`."""

import re
from typing import Any

from meta.core.errors import InputError
from meta.core.files import PathLike
from meta.grammar.formats.cfg import CFGFormat
from meta.grammar.model.format import formats, started_at
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal
from meta.grammar.transforms.features import FEATURED, Category, expanded

SOURCE = "feature grammar"
"""The key under which a learner's account holds the grammar as it was before its features were expanded."""

_PASSED_OVER = r"""\$'(?:[^'\\\n]|\\.)*+'|'[^'\n]*'|"[^"\n]*"|\#.*"""


class FeatureFormat(CFGFormat):
    """NLTK's feature grammars, without nested values. Features are expanded into plain symbols on reading."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        grammar = with_features(text, source)
        if grammar.is_probabilistic or not grammar.is_context_free:
            raise InputError(source, None, "a feature grammar is context-free and has no probabilities", "Remove them.")
        return expanded(grammar if start is None else _started_at(grammar, start))

    def write(self, grammar: Grammar[Any]) -> str:
        source = folded(grammar)
        return super().write(grammar) if source is grammar else feature_text(source)


def _started_at(grammar: Grammar[Any], start: str) -> Grammar[Any]:
    """A symbol may be named without its features."""
    if any(Category.of(rule.left).symbol.name == start for rule in grammar.rules):
        return grammar.replace(starts=NonTerminal(start))
    return started_at(grammar, start)


def with_features(text: str, source: PathLike = "") -> Grammar[Any]:
    """The grammar as it is written, with the features in its symbols' names."""
    pattern = rf"(?P<other>{_PASSED_OVER}|`[^`\n]*`)|(?<![\w/^<>-]){FEATURED.pattern}"
    return formats.get("cfg").read(re.sub(pattern, lambda found: found["other"] or f"`{found[0]}`", text), source)


def feature_text(grammar: Grammar[Any]) -> str:
    pattern = rf"(?P<other>{_PASSED_OVER})|`{FEATURED.pattern}`"
    return re.sub(pattern, lambda found: found["other"] or found[0][1:-1], formats.get("cfg").write(grammar))


def folded(grammar: Grammar[Any]) -> Grammar[Any]:
    """The feature grammar that a learned grammar is the expansion of, or else the grammar itself."""
    if grammar.origin and isinstance(text := grammar.origin.account.get(SOURCE), str):
        source = with_features(text)
        if expanded(source) == grammar:
            return source
    return grammar
