from random import Random

import pytest
from lxml import etree, html

from meta import (
    Grammar,
    MetaError,
    NonTerminal,
    ProductionRule,
    Terminal,
    Tree,
    cyk_table,
    tree_svg,
    tree_tex,
    tree_text,
)
from meta.grammar.drawing.railroad import _Diagrams
from meta.grammar.drawing.tracks import Loop, Station, Stretch
from meta.grammar.drawing.trees import trees_page
from tests.grammar.analysis.brute_force import derivations, random_grammar

TREE = Tree.from_text("(S (N 猫) (V runs) (G))")
MARKUP = "<script>&\"'</svg>"


def test_a_tree_as_text():
    assert tree_text(TREE).split("\n") == ["     S", "┌────┼────┐", "N    V    G", "│    │    │", "猫  runs  ε"]
    assert tree_text(TREE, width=5).split("\n") == ["S", "├─ N ── 猫", "├─ V ── runs", "└─ G ── ε"]


def test_labels_never_run_into_each_other():
    random = Random(0)

    def grow(depth):
        label = "x" * random.randint(1, 12)
        return (
            Tree(label, [grow(depth - 1) for _ in range(random.randint(1, 3))])
            if depth * random.random() > 0.5
            else label
        )

    for _ in range(100):
        tree = Tree("S", [grow(4), grow(3)])
        drawn = " ".join(tree_text(tree, 10_000).split("\n")[::2]).split()
        assert sorted(drawn) == sorted(getattr(node, "label", node) for node in tree.walk())


def test_a_tree_as_tex():
    drawn = tree_tex(Tree("PRP$", ["a_b,]", r"\input{x}", "--"]))
    assert drawn.split("\n")[1:-1] == [
        r"[{PRP\$} [{a\_b,]}]",
        r"  [{\textbackslash{}input\{x\}}]",
        r"  [{-{}-}]]",
    ]


def test_deep_trees_are_drawn():
    deep = Tree.from_text("(S " * 1500 + "a" + " b)" * 1500)
    assert tree_text(deep).count("b") == tree_svg(deep).count(">b<") == tree_tex(deep).count("{b}") == 1500


def test_users_text_stays_text():
    grammar = Grammar([ProductionRule(NonTerminal(MARKUP), [Terminal(MARKUP), Terminal("\0")])])
    tree, table = grammar.parse([MARKUP, "\0"]).tree, cyk_table(grammar, [MARKUP, "\0"])
    assert list(etree.fromstring(tree._repr_svg_()).itertext()) == [MARKUP, MARKUP, r"\u0000"]
    for page in grammar.to_text("html"), grammar._repr_html_(), table.html(), trees_page([(MARKUP, tree), ("", None)]):
        document = html.fromstring(page)
        assert MARKUP in document.text_content() and not document.xpath("//script | //link | //*[@src]")


def test_the_cyk_table():
    table = cyk_table(Grammar.from_text("S -> A B | A S\nA -> 'a'\nB -> 'b'"), "a a b")
    rows = [[cell.strip() for cell in line.split("│")[1:-1]] for line in str(table).split("\n") if "│" in line]
    assert rows == [["S"], ["·", "S"], ["A", "A", "B"]] and table.accepted
    with pytest.raises(MetaError, match="at most"):
        cyk_table(Grammar.from_text("S -> 'a' S |"), "a " * 1000)


def ways(track, longest):
    """The labels along every way through a track, as far as `longest`."""

    def joined(first, second):
        return {a + b for a in first for b in second if len(a + b) <= longest}

    if isinstance(track, Station):
        return {(track._label,)}
    parts = [ways(part, longest) for part in track._parts]
    if isinstance(track, Stretch | Loop):
        found = {()}
        for part in parts if isinstance(track, Stretch) else parts[:1]:
            found = joined(found, part)
        for _ in range(longest * isinstance(track, Loop)):
            found |= joined(joined(found, parts[1]), parts[0])
        return found
    return set().union(*parts)


def test_diagrams_have_the_language_of_the_grammar():
    loops = ["S -> 'a' | 'a' 'b' 'c' S", "S -> 'a' 'b' | S 'c' 'd' 'a' 'b'", "S -> S 'a' 'b' | S 'c' | 'd' |"]
    for grammar in [*map(Grammar.from_text, loops), *map(random_grammar, range(60))]:
        symbols, diagrams = {symbol.name: symbol for symbol in grammar.symbols}, _Diagrams(grammar)
        redrawn = [
            ProductionRule(head, [symbols[label] for label in way])
            for (head,), rules in diagrams._rules.items()
            for way in ways(diagrams._track(head, rules), 7)
        ]
        assert derivations(grammar.replace(rules=redrawn), 4).keys() == derivations(grammar, 4).keys(), str(grammar)


def test_every_link_of_a_page_leads_to_a_diagram():
    page = html.fromstring(Grammar.from_text("S -> A 'x' B\nA -> 'a'").to_text("html"))
    assert [page.get_element_by_id(link[1:]).text_content() for link in page.xpath("//a/@href")] == ["A", "B"]
