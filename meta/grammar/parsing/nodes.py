"""Trees for other programs: nested records, whose tokens have a class and a place in the text."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.arguments import public
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass
from meta.grammar.model.tree import ANNOTATION, Tree
from meta.grammar.parsing.binary import BinaryGrammar
from meta.grammar.parsing.text_parse import TextParse

Node = dict[str, Any]


@public
def tree_nodes(parse: Parse, tree: Tree | None = None) -> Node | None:
    """The parse's tree, or another of its trees, as dictionaries. None if the sentence is rejected.

    A node has `label` and `children`. A token has `text`, `class` (None for a literal), `start` and `end`.
    """
    if (tree := tree or parse.tree) is None:
        return None
    known = parse.terminals_in(tree) if isinstance(parse, TextParse) else None
    classes = (t.name if isinstance(t, TokenClass) else None for t in known or _terminals(parse, tree))
    spans = iter(parse.spans)
    top: Node = {"children": []}
    opened = [top]
    for node in tree.events():
        if node is None:
            opened.pop()
        elif isinstance(node, Tree):
            opened.append({"label": node.label, "children": []})
            opened[-2]["children"].append(opened[-1])
        else:
            start, end = next(spans)
            opened[-1]["children"].append({"text": node, "class": next(classes), "start": start, "end": end})
    root: Node = top["children"][0]
    return root


def nodes_json(root: Node | None) -> str:
    """As `json.dumps`, at any depth."""
    try:
        return json.dumps(root, ensure_ascii=False, check_circular=False)
    except RecursionError:
        pieces, pending = [], list[Any]([root])
    while pending:
        if isinstance(node := pending.pop(), str):
            pieces.append(node)
        elif "children" in node:
            pieces.append(f'{{"label": {json.dumps(node["label"], ensure_ascii=False)}, "children": [')
            pending += ["]}", *[part for child in node["children"] for part in (", ", child)][:0:-1]]
        else:
            pieces.append(json.dumps(node, ensure_ascii=False))
    return "".join(pieces)


def _terminals(parse: Parse, tree: Tree) -> Iterator[Terminal]:
    """A token may match several terminals. It counts as the first one that the rules of its parent have."""
    grammar = parse.grammar
    lexicon, below = grammar.derived(BinaryGrammar).lexicon, grammar.derived(_terminals_below)
    kinds = iter(lexicon.kinds(parse.sentence).tolist())
    labels: list[str] = []
    for node in tree.events():
        if node is None:
            labels.pop()
        elif isinstance(node, Tree):
            labels.append(node.label)
        else:
            matched: Sequence[Terminal] = lexicon.terminals[next(kinds)]
            yield next((t for t in matched if t in below[labels[-1]]), matched[0])


def _terminals_below(grammar: Grammar[Any]) -> dict[str, set[Symbol]]:
    """For each label, the symbols of its rules and of the hidden symbols in them."""
    tails: dict[Symbol, set[Symbol]] = defaultdict(set)
    for rule in grammar.rules:
        tails[rule.left].update(rule.tail)
    below: dict[str, set[Symbol]] = defaultdict(set)
    for head in list(tails):
        found, pending = below[head.name.partition(ANNOTATION)[0]], [head]
        for symbol in pending:
            new = tails[symbol] - found
            found |= new
            pending += [part for part in new if part.name.startswith(ANNOTATION)]
    return below
