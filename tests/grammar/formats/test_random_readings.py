"""Random grammars, written here in each notation, against their languages by brute force."""

import itertools
from random import Random
from typing import NamedTuple

import pytest

from meta import Grammar
from meta.grammar.learning.sentences.lexicon import read_lexicon

LONGEST = 4
TEXTS = ["".join(letters) for length in range(LONGEST + 1) for letters in itertools.product("ab", repeat=length)]
NAMES = "root", "x", "y"


def expression(random, depth, kinds):
    if not depth or random.random() < 0.2:
        return random.choice(["a", "b", "a", "b", *NAMES])
    kind = random.choice(kinds)
    return kind, *(expression(random, depth - 1, kinds) for _ in range(2 if kind in ("then", "either") else 1))


def language(rules):
    """The first rule's texts, as a least fixed point."""
    known = {"a": {"a"}, "b": {"b"}} | {name: set() for name in rules}

    def joined(first, second):
        return {left + right for left in first for right in second if len(left + right) <= LONGEST}

    def texts(part):
        if isinstance(part, str):
            return known[part]
        kind, first, *second = part[0], *map(texts, part[1:])
        if second:
            return joined(first, *second) if kind == "then" else first.union(*second)
        found = first
        for _ in range(LONGEST * (kind != "maybe")):
            found = found | joined(found, first)
        return found if kind == "some" else found | {""}

    while (grown := {name: texts(body) for name, body in rules.items()}) != {name: known[name] for name in rules}:
        known |= grown
    return known[NAMES[0]]


class Notation(NamedTuple):
    format: str
    rule: str
    letter: str = '"{}"'
    then: str = "{} {}"
    either: str = "({} | {})"
    maybe: str = "({})?"
    any: str = "({})*"
    some: str = "({})+"
    title: str = ""

    def spelt(self, part):
        if isinstance(part, str):
            return part if part in NAMES else self.letter.format(part)
        return getattr(self, part[0]).format(*map(self.spelt, part[1:]))

    def read(self, rules):
        lines = [self.rule.format(name, self.spelt(body)) for name, body in rules.items()]
        return Grammar.from_text("\n".join([self.title, *lines, ""]), self.format, start=NAMES[0])


NOTATIONS = {
    "antlr": Notation("g4", "{} : {} ;", "'{}'", title="grammar G;"),
    "lark": Notation("lark", "{}: {}"),
    "gbnf": Notation("gbnf", "{} ::= {}"),
    "w3c": Notation("ebnf", "{} ::= {}", "'{}'"),
    "iso": Notation("ebnf", "{} = {} ;", then="{}, {}", maybe="[ {} ]", any="{{ {} }}", some="{{ {} }}-"),
    "abnf": Notation("abnf", "{} = {}", either="({} / {})", maybe="[{}]", any="*({})", some="1*({})"),
}


@pytest.mark.parametrize("notation", NOTATIONS.values(), ids=NOTATIONS)
def test_choices_repeats_and_recursion(notation):
    random, kinds = Random(0), ["then", "then", "either", "either", "maybe", "any", "some"]
    for _ in range(30):
        rules = {name: ("either", expression(random, 3, kinds), random.choice("ab")) for name in NAMES}
        assert set(itertools.compress(TEXTS, notation.read(rules).accepts_many(TEXTS))) == language(rules), rules


def plain_rules(random):
    """Each name with its alternatives, and the same as expressions."""
    rules, expressions = {}, {}
    for name in NAMES:
        rules[name] = [[random.choice("ab")], *(random.choices([*"ab", *NAMES], k=2) for _ in range(2))]
        (letter,), first, second = rules[name]
        expressions[name] = "either", letter, ("either", ("then", *first), ("then", *second))
    return rules, language(expressions)


def test_yacc():
    random = Random(0)
    for _ in range(30):
        rules, expected = plain_rules(random)
        text = "%token b\n%%\n"
        for name, tails in rules.items():
            spelt = (" ".join(tail).replace("a", "'a'") + random.choice(["", " { f('}'); }"]) for tail in tails)
            text += f"{name} : {' | '.join(spelt)} {random.choice(['', ';', '/* ; */'])}\n"
        verdicts = Grammar.from_text(text, "y").accepts_many(list(map(" ".join, TEXTS)))
        assert set(itertools.compress(TEXTS, verdicts)) == expected, text


def test_jflap_grammars():
    random, capitals = Random(0), dict(zip(NAMES, "SXY", strict=True))
    for _ in range(30):
        rules, expected = plain_rules(random)
        pairs = [(capitals[name], "".join(map(capitals.get, tail, tail))) for name in rules for tail in rules[name]]
        random.shuffle(pairs)
        productions = "".join(f"<production><rhs>{tail}</rhs><lhs>{head}</lhs></production>" for head, tail in pairs)
        text = (
            '<structure type="grammar"><structure type="start_var"><value>S</value></structure>'
            '<structure type="variable_alph"><symbol>S</symbol><symbol>X</symbol><symbol>Y</symbol></structure>'
            f'<structure type="production_set">{productions}</structure></structure>'
        )
        assert set(itertools.compress(TEXTS, Grammar.from_text(text, "jff").accepts_many(TEXTS))) == expected, text


def test_jflap_automata():
    random = Random(0)
    for _ in range(30):
        arcs = [(random.randrange(3), random.choice(["a", "b", "ab", ""]), random.randrange(3)) for _ in range(6)]
        start, final = random.randrange(3), random.randrange(3)
        reached = {(start, "")}
        while new := {(to, t + read) for at, t in reached for i, read, to in arcs if i == at and len(t) < 5} - reached:
            reached |= new
        states = (f'<state id="{i}">{"<initial/>" * (i == start)}{"<final/>" * (i == final)}</state>' for i in range(3))
        moves = (f"<transition><from>{i}</from><to>{to}</to><read>{read}</read></transition>" for i, read, to in arcs)
        text = f"<structure><type>fa</type><automaton>{''.join([*states, *moves])}</automaton></structure>"
        assert Grammar.from_text(text, "jff").accepts_many(TEXTS) == [(final, t) in reached for t in TEXTS], text


def test_feature_grammars_beside_nltk():
    nltk = pytest.importorskip("nltk")
    random = Random(0)

    def featured(name, values):
        features = [f"{feature}={random.choice(values)}" for feature in "fg" if random.random() < 0.6]
        return f"{name}[{','.join(features)}]" if features else name

    for _ in range(40):
        places = (featured(name, ["?x", "?x", "?y", "p", "q"]) for name in "AWAWWAW")
        lines = ["S -> {} {}\n{} -> {} {}\n{} -> {}".format(*places)]
        lines += ["W[f=p,g=q] -> 'a'", f"{featured('W', 'pq')} -> 'b'"]
        text = "\n".join(lines)
        parser = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(text))
        sentences = list(map(list, TEXTS[1:15]))
        expected = [any(True for _ in parser.parse(sentence)) for sentence in sentences]
        assert Grammar.from_text(text, "fcfg").accepts_many(sentences) == expected, text


def test_a_word_list_in_any_layout(tmp_path):
    random, path = Random(0), tmp_path / "words.txt"
    for _ in range(40):
        words = random.sample(["gato", "niña", "Ana", "el", "über", "null"], 4)
        entries = [(word, random.choice(["Noun", "Det"]), random.choice(["sg", "pl"])) for word in words]
        separator, end = random.choice("\t,;"), random.choice(["\n", "\r\n"])
        if random.random() < 0.5:
            order = random.sample(range(4), 4)
            rows = [("Word", "CLASS", "number", "gloss"), *((*entry, "a thing") for entry in entries)]
            lines = ["My words", ""] * random.randrange(2) + [separator.join(row[i] for i in order) for row in rows]
        else:
            lines = [separator.join([word, kind, f"number={n}"]) for word, kind, n in entries]
        path.write_text(end.join(lines), encoding="utf-8", newline="")
        found = [(rule.tail[0].name, rule.left.name) for rule in read_lexicon(path)]
        assert found == [(word, f"{kind}[number={n}]") for word, kind, n in entries], lines
