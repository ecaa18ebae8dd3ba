"""To and from NLTK's grammars and trees. Only `to_nltk` needs NLTK."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.grammar.formats.building import make_rule, require, with_one_start
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.model.tree import Tree

Copy = TypeVar("Copy")


@public
def from_nltk(thing: Any) -> Any:
    """The `Grammar` for NLTK's `CFG` or `PCFG`, or the `Tree` for its `Tree`."""
    if hasattr(thing, "start") and hasattr(thing, "productions"):
        rules = [
            make_rule(_symbol(rule.lhs()), map(_symbol, rule.rhs()), rule.prob() if hasattr(rule, "prob") else None)
            for rule in thing.productions()
        ]
        return Grammar(rules, NonTerminal(_symbol(thing.start()).name))
    if _is_nltk_tree(thing):
        return _copy_tree(thing, lambda node: (str(node.label()), node) if _is_nltk_tree(node) else None, Tree)
    raise MetaError(f"expected a grammar or a tree of NLTK's, not {type(thing).__name__}")


@public
def to_nltk(thing: Grammar[Any] | Tree) -> Any:
    """NLTK's `CFG` or `PCFG` for a grammar, or its `Tree` for a tree. Several start symbols go under a new one."""
    try:
        nltk = importlib.import_module("nltk")
    except ImportError:
        raise MetaError("this needs NLTK, which is not installed", "Install it with: pip install nltk") from None
    if isinstance(thing, Tree):
        return _copy_tree(
            thing, lambda node: (node.label, node.children) if isinstance(node, Tree) else None, nltk.Tree
        )
    if not isinstance(thing, Grammar):
        raise MetaError(f"expected a Grammar or a Tree, not {type(thing).__name__}")
    require(thing, "NLTK", context_free=True, literal=True)
    start, rules = with_one_start(thing)
    theirs = {s: nltk.Nonterminal(s.name) if isinstance(s, NonTerminal) else s.name for s in (start, *thing.symbols)}
    productions = [
        nltk.ProbabilisticProduction(theirs[rule.left], [theirs[s] for s in rule.tail], prob=rule.probability)
        if isinstance(rule, ProbabilisticRule)
        else nltk.Production(theirs[rule.left], [theirs[s] for s in rule.tail])
        for rule in rules
    ]
    try:
        return (nltk.PCFG if thing.is_probabilistic else nltk.CFG)(theirs[start], productions)
    except ValueError as error:
        raise MetaError(f"NLTK refuses the grammar: {error}") from None


def _symbol(theirs: Any) -> Symbol:
    if isinstance(theirs, dict):
        raise MetaError("META has no feature grammars", "Expand the features into plain nonterminals first.")
    return NonTerminal(str(theirs.symbol())) if hasattr(theirs, "symbol") else Terminal(str(theirs))


def _is_nltk_tree(thing: Any) -> bool:
    return isinstance(thing, list) and hasattr(thing, "label")


def _copy_tree(
    root: Any, parts: Callable[[Any], tuple[str, Sequence[Any]] | None], make: Callable[[str, list[Any]], Copy]
) -> Copy:
    """Copies without recursion. `parts` gives a node's label and children, and None for a leaf."""
    order = []
    pending = [root]
    while pending:
        order.append((node := pending.pop(), split := parts(node)))
        pending.extend(split[1] if split else ())
    built: list[Any] = []
    for node, split in reversed(order):
        if split is None:
            built.append(node if isinstance(node, str) else "/".join(node) if isinstance(node, tuple) else str(node))
        else:
            first = len(built) - len(split[1])
            built[first:] = [make(split[0], built[first:])]
    copy: Copy = built[0]
    return copy
