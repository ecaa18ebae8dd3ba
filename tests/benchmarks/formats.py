"""Reading, writing, generating and comparing grammars, beside NLTK, pyformlang and Hypothesis."""
# ruff: noqa: B023

import itertools

import hypothesis
import hypothesis.extra.lark
import lark
import nltk
import nltk.parse.generate
import pyformlang.cfg

import meta_corpora
from meta import Grammar, MarkovAlgorithm, NonTerminal, all_sentences, check, diff, generate, to_cnf, to_nltk
from tests.benchmarks.harness import best_time, main


def example(name):
    return Grammar.load(meta_corpora.path(name))


def to_pyformlang(grammar):
    def theirs(symbol):
        return (pyformlang.cfg.Variable if isinstance(symbol, NonTerminal) else pyformlang.cfg.Terminal)(str(symbol))

    rules = {pyformlang.cfg.Production(theirs(rule.left), list(map(theirs, rule.tail))) for rule in grammar.rules}
    return pyformlang.cfg.CFG(start_symbol=theirs(*grammar.starts), productions=rules)


def files(data):
    atis = Grammar.load(data / "parsing/atis.cfg")
    copies = [
        type(rule)(
            NonTerminal(f"{rule.left}_{n}"),
            [NonTerminal(f"{s}_{n}") if isinstance(s, NonTerminal) else s for s in rule.tail],
        )
        for n in range(10)
        for rule in atis.rules
    ]
    for grammar in atis, Grammar(copies):
        print(f"{len(grammar.rules)} rules")
        for format in "cfg", "xml", "gr":
            writing, text = best_time(lambda: grammar.to_text(format))
            reading, _ = best_time(lambda: Grammar.from_text(text, format))
            print(f"  {format:4} read {reading * 1000:5.0f} ms  write {writing * 1000:5.0f} ms")
        text = str(grammar)
        print(f"  NLTK read {best_time(lambda: nltk.CFG.fromstring(text), 1)[0] * 1000:5.0f} ms")


def rate(name, work, repeats=3):
    seconds, sentences = best_time(work, repeats)
    tokens = sum(len(s.split() if isinstance(s, str) else s) for s in sentences)
    print(f"  {name:32}{len(sentences) / seconds:10.0f} sentences/s {tokens / seconds:10.0f} tokens/s")


def drawing(data):
    """A copy of the grammar for each run, so that building its tables is counted."""
    toy, sql, atis = (
        Grammar.load(data / "parsing/toy1.pcfg"),
        example("large-sql.cfg"),
        Grammar.load(data / "parsing/atis.cfg"),
    )
    print("toy1.pcfg, by probability")
    rate("META", lambda: generate(toy.replace(), 50_000))
    print("large-sql.cfg")
    rate("META, by variety", lambda: generate(sql.replace(), 20_000))
    rate("META, length 100", lambda: generate(sql.replace(), 2000, length=100))

    def from_lark():
        found = []
        strategy = hypothesis.extra.lark.from_lark(lark.Lark(plain_lark(sql)))
        settings = hypothesis.settings(
            max_examples=300, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
        )
        settings(hypothesis.given(strategy)(lambda text: found.append(text)))()
        return found

    rate("Hypothesis from_lark", from_lark, 1)
    print("atis.cfg")
    rate("META, by variety", lambda: generate(atis.replace(), 10_000), 1)


def plain_lark(grammar):
    """Each word is a string that ends in a space, which is the easiest for Hypothesis to draw."""
    spelt = {s: f"n{n}" if isinstance(s, NonTerminal) else f'"{s.name} "' for n, s in enumerate(grammar.symbols)}
    tails = {
        head: [" ".join(map(spelt.get, r.tail)) for r in grammar.rules if r.left == head]
        for head in grammar.nonterminals
    }
    return "start: n0\n" + "\n".join(f"{spelt[head]}: {' | '.join(group)}" for head, group in tails.items())


def listing(data):
    grammar = example("syntax-arithmetic.cfg")
    print("syntax-arithmetic.cfg")
    rate("META, all up to length 9", lambda: list(all_sentences(grammar.replace(), 9)))
    rate("META, all up to length 7", lambda: list(all_sentences(grammar.replace(), 7)))
    rate("pyformlang, all up to length 7", lambda: list(to_pyformlang(grammar).get_words(7)), 1)
    theirs = to_nltk(grammar)
    rate(
        "NLTK, by depth, not by length",
        lambda: list(itertools.islice(nltk.parse.generate.generate(theirs, depth=7), 5000)),
    )


def comparing(data):
    for name in "syntax-json.cfg", "large-sql.cfg", "large-c.cfg", "large-english.cfg":
        grammar = example(name)
        normal = to_cnf(grammar)
        diffing, difference = best_time(lambda: diff(grammar, normal, 20), 1)
        checking, findings = best_time(lambda: check(grammar, 20), 1)
        ambiguity = (
            f"ambiguous at {len(findings.ambiguous)}"
            if findings.ambiguous
            else f"clear to {findings.unambiguous_up_to}"
        )
        print(f"{name:18} diff {diffing:5.2f} s (to {difference.agree_up_to})  check {checking:5.2f} s ({ambiguity})")


def rewriting(data):
    sort = MarkovAlgorithm([("ba", "ab")])
    seconds, _ = best_time(lambda: sort.rewrite("b" * 100 + "a" * 100))
    print(f"sorting 200 letters: {100 * 100 / seconds:.0f} steps/s")


if __name__ == "__main__":
    main(__doc__, files, drawing, listing, comparing, rewriting)
