"""Parsing and training beside pyformlang, lark, Marpa, torch-struct and NLTK, on one core, with loading left out."""

# Each lambda is timed within the turn of the loop that makes it.
# ruff: noqa: B023

import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from importlib import resources
from pathlib import Path

import numpy as np

import meta_corpora
from meta import Grammar, NonTerminal, ProbabilisticRule, Terminal, generate
from meta.core.jobs import job_count
from meta.core.startup import allowance
from meta.grammar.parsing.brackets import BracketScore, compare_trees, score_trees
from meta.grammar.parsing.training.dense import DenseParameters, expected_counts
from meta.grammar.parsing.training.trees import train_on_trees
from meta.grammar.parsing.treebank import cleaned, read_treebank
from tests.benchmarks.harness import best_time, main

EXPRESSION = "E -> E '+' T | T\nT -> T '*' F | F\nF -> '(' E ')' | 'a'"
SUFFIXES = ("ing", "ed", "ly", "ion", "er", "est", "al", "ity", "y", "s")


def pyformlang_recogniser(grammar):
    from pyformlang import cfg

    def symbol(ours):
        return cfg.Terminal(ours.name) if isinstance(ours, Terminal) else cfg.Variable(f"#{ours.name}")

    rules = {cfg.Production(symbol(rule.left), list(map(symbol, rule.tail))) for rule in grammar.rules}
    peer = cfg.CFG(start_symbol=symbol(next(iter(grammar.starts))), productions=rules)
    peer.to_normal_form()
    known = {terminal.name for terminal in grammar.terminals}
    return lambda texts: [known.issuperset(text.split()) and peer.contains(text.split()) for text in texts]


def batch(data):
    """500 sentences of each bundled language, up to 30 tokens, half of them with one token changed."""
    ratios = []
    for file in sorted(resources.files("meta_corpora").joinpath("languages").iterdir(), key=str):
        if file.name.startswith(("formal", "syntax")):
            grammar, rng = Grammar.load(file), random.Random(0)
            sentences = [list(sentence) for sentence in generate(grammar, 1500, seed=0) if 0 < len(sentence) <= 30]
            for sentence in sentences[::2]:
                sentence[rng.randrange(len(sentence))] = rng.choice(grammar.terminals).name
            texts = [" ".join(sentence) for sentence in sentences[:500]]
            peer = pyformlang_recogniser(grammar)
            theirs, expected = best_time(lambda: peer(texts), 2)
            ours, verdicts = best_time(lambda: grammar.accepts_many(texts, jobs=1), 3)
            assert verdicts == expected
            ratios.append(theirs / ours)
            print(f"{file.name:26} {500 / ours:11,.0f}/s, pyformlang {500 / theirs:7,.0f}/s: {ratios[-1]:,.0f}x")
    print(f"least {min(ratios):,.0f}x, median {np.median(ratios):,.0f}x")


def readme_grammar(trees):
    """The grammar that the peers' figures were measured with: NLTK's binarisation, and classes for words seen once."""
    import nltk

    frequency = Counter(word for tree in trees for word in tree.leaves())

    def signature(word):
        marks = ["-C"] * word[0].isupper() + ["-N"] * any(map(str.isdigit, word)) + ["-H"] * ("-" in word)
        return "".join(["UNK", *marks, *[f"-{suffix}" for suffix in SUFFIXES if word.lower().endswith(suffix)][:1]])

    def spelt(word):
        return word if frequency[word] > 1 else signature(word)

    productions = []
    for tree in trees:
        peer = tree.fold(lambda label, below: nltk.Tree(label, [spelt(c) if isinstance(c, str) else c for c in below]))
        peer.chomsky_normal_form(factor="right", horzMarkov=2, vertMarkov=1)
        productions += peer.productions()

    def symbol(theirs):
        if isinstance(theirs, str):
            return Terminal(theirs)
        return NonTerminal(f"//{theirs}" if "|<" in str(theirs) else str(theirs).replace("^<", "//<"))

    induced = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), productions).productions()
    rules = [ProbabilisticRule(symbol(rule.lhs()), map(symbol, rule.rhs()), rule.prob()) for rule in induced]
    grammar = Grammar(rules, NonTerminal("ROOT"))
    known = {terminal.name for terminal in grammar.terminals}
    return grammar, lambda word: spelt(word) if spelt(word) in known else "UNK"


def atis_with_counts(data):
    lines = re.findall(r"^(\d+) : (.*)$", (data / "parsing/atis_sentences.txt").read_text(), re.MULTILINE)
    return Grammar.load(data / "parsing/atis.cfg"), lines


def charts(data):
    """ATIS counts and GUM's best trees, as multiples of pyformlang's rate of recognition on ATIS."""
    atis, lines = atis_with_counts(data)
    texts = [text for _, text in lines]
    peer = pyformlang_recogniser(atis)
    seconds, verdicts = best_time(lambda: peer(texts), 2)
    unit = len(texts) / seconds
    print(f"pyformlang, ATIS recognition: {unit:.1f} sentences/s")

    def report(work, count, seconds):
        print(f"{work}: {count / seconds:,.0f} sentences/s, {count / seconds / unit:,.1f} times that rate")

    seconds, ours = best_time(lambda: atis.accepts_many(texts, jobs=1), 5)
    assert ours == verdicts
    report("ATIS recognition", len(texts), seconds)
    seconds, counts = best_time(lambda: [atis.parse(text).count for text in texts], 5)
    assert counts == [int(count) for count, _ in lines]
    report(f"ATIS, all {len(counts)} counts right", len(texts), seconds)

    grammar, spelt = readme_grammar([cleaned(tree) for tree in read_treebank(data / "parsing/train.mrg")])
    golds = [gold for gold in map(cleaned, read_treebank(data / "parsing/dev.mrg")) if len(gold.leaves()) <= 40]
    sentences = [list(map(spelt, gold.leaves())) for gold in golds]
    seconds, best = best_time(lambda: [grammar.parse(sentence).best(1)[0] for sentence in sentences], 2)
    report("GUM best trees", len(golds), seconds)
    score = sum((compare_trees(tree, gold) for (tree, _), gold in zip(best, golds, strict=True)), BracketScore())
    print(
        f"  {len(golds)} sentences, sum of log probabilities {math.fsum(log for _, log in best):.3f}, F1 {score.f1:.2%}"
    )


def inside_outside(data):
    """One E step with 30 phrases and 60 preterminals. Needs torch and torch-struct."""
    import torch
    from torch_struct import SentCFG

    leaves = (cleaned(tree).leaves() for tree in read_treebank(data / "parsing/train.mrg"))
    texts = [[word.lower() for word in words] for words in leaves if 2 <= len(words) <= 20][:500]
    numbers = {word: number for number, word in enumerate(sorted({word for text in texts for word in text}))}
    sentences = [[numbers[word] for word in text] for text in texts[:100]]
    rng = np.random.default_rng(0)
    root, rules, words = (rng.random(shape) + 0.5 for shape in (30, (30, 90, 90), (60, len(numbers))))
    root, rules, words = (
        root / root.sum(),
        rules / rules.sum((1, 2), keepdims=True),
        words / words.sum(1, keepdims=True),
    )
    model = DenseParameters(np.append(root, np.zeros(60)), rules, words.T.copy())
    ours, (counts, logs) = best_time(lambda: expected_counts(model, sentences, np.ones(100), jobs=1), 5)

    def peer():
        torch.set_num_threads(1)
        tensors = [
            torch.tensor(np.log(array), dtype=torch.float32, requires_grad=True) for array in (words.T, rules, root)
        ]
        total = 0
        for low in range(0, 100, 8):
            part = [torch.tensor(sentence) for sentence in sorted(sentences, key=len)[low : low + 8]]
            terms = tensors[0][torch.nn.utils.rnn.pad_sequence(part, batch_first=True)]
            shared = [tensor.expand(len(part), *tensor.shape) for tensor in tensors[1:]]
            partition = SentCFG((terms, *shared), lengths=torch.tensor(list(map(len, part)))).partition.sum()
            partition.backward()
            total += partition.item()
        return total, tensors[1].grad.numpy()

    theirs, (total, their_counts) = best_time(peer, 2)
    assert np.allclose(counts.rules, their_counts, rtol=1e-2)
    print(f"META {100 / ours:,.0f} sentences/s, log likelihood {logs.sum():.3f}")
    print(f"torch-struct {100 / theirs:.1f} sentences/s, log likelihood {total:.3f}: {theirs / ours:.0f}x")


def expression(length):
    return "( a + a ) * a + " * (length // 8) + "a"


def marpa(data):
    """Recognition beside libmarpa, an Earley parser in C, which gets tokens as numbers. Needs Perl's Marpa::R2."""
    atis, lines = atis_with_counts(data)
    sql = Grammar.load(meta_corpora.path("large-sql.cfg"))
    for work, grammar, texts in [
        ("ATIS", atis, [text for _, text in lines]),
        ("500 SQL statements", sql, list(map(str, generate(sql, 500, seed=0)))),
        ("expression of 10,001 tokens", Grammar.from_text(EXPRESSION), [expression(10_001)]),
        ("S -> S S | 'a', 200 tokens", Grammar.from_text("S -> S S | 'a'"), ["a " * 200]),
    ]:
        numbers = {symbol: number for number, symbol in enumerate(grammar.symbols)}
        job = {
            "symbols": len(numbers) + 1,
            "start": 0,
            "rules": [[numbers[rule.left], [numbers[symbol] for symbol in rule.tail]] for rule in grammar.rules],
            "sentences": [[numbers.get(Terminal(word), len(numbers)) for word in text.split()] for text in texts],
        }
        script = Path(__file__).with_name("marpa.pl")
        theirs, expected = json.loads(subprocess.check_output(["perl", script], input=json.dumps(job).encode()))
        ours, verdicts = best_time(lambda: grammar.accepts_many(texts, jobs=1), 5)
        assert verdicts == expected
        print(f"{work}: {ours * 1000:.2f} ms, Marpa {theirs * 1000:,.1f} ms: {theirs / ours:,.1f}x")


def long_sentences(data):
    from lark import Lark

    def versus(work, ours, theirs):
        (ours, accepted), (theirs, _) = best_time(ours, 9), best_time(theirs, 2)
        assert accepted
        print(f"{work}: {ours * 1000:.2f} ms, lark {theirs * 1000:,.0f} ms: {theirs / ours:,.0f}x")

    grammar, text = Grammar.from_text(EXPRESSION), expression(10_001)
    peer = Lark(
        'e: e "+" t | t\nt: t "*" f | f\nf: "(" e ")" | "a"\n%ignore " "', start="e", lexer="basic", ambiguity="forest"
    )
    versus("expression of 10,001 tokens", lambda: grammar.accepts(text), lambda: peer.parse(text))
    pairs, peer = (
        Grammar.from_text("S -> S S | 'a'"),
        Lark('s: s s | "a"', start="s", lexer="basic", ambiguity="forest"),
    )
    versus("S -> S S | 'a', 1,000 tokens against 50", lambda: pairs.accepts("a " * 1000), lambda: peer.parse("a" * 50))
    right = Grammar.from_text("S -> A S | A\nA -> 'a'")
    for name, parsed, make in ("expression", grammar, expression), ("right recursion", right, "a ".__mul__):
        for length in 10_000, 100_000:
            text = make(length)
            recognition, _ = best_time(lambda: parsed.accepts(text))
            tree, _ = best_time(lambda: parsed.parse(text).tree, 2)
            print(f"{name}, {length:,} tokens: recognition {recognition * 1000:.1f} ms, a tree {tree * 1000:.0f} ms")
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(f"peak memory of this process, lark's included: {int(peak) >> 10} MB")


def treebank(data):
    """Default training on GUM, scored on its development set."""
    trees, dev = read_treebank(data / "parsing/train.mrg"), read_treebank(data / "parsing/dev.mrg")
    seconds, grammar = best_time(lambda: train_on_trees(trees), 1)
    print(f"training: {seconds:.1f} s, {len(grammar.rules):,} rules")
    for limit, jobs in (40, 1), (None, None):
        seconds, score = best_time(lambda: score_trees(grammar, dev, limit, jobs), 1)
        parsed = f"{score.sentences - score.unparsed} of {score.sentences} parsed"
        print(f"up to {limit or 'any number of'} words: F1 {score.f1:.2%}, {parsed}")
        print(f"  {score.sentences / seconds:.1f} sentences/s on {job_count(jobs)} cores")


def one_sentence(data):
    """A whole process that prints the tree of one sentence."""
    script = (
        "import nltk, sys; grammar = nltk.CFG.fromstring(open(sys.argv[1]).read());"
        "print(next(nltk.ChartParser(grammar).parse(input().split())))"
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "expression.cfg")
        file.write_text(EXPRESSION)
        for name, arguments in ("meta parse", ["-m", "meta", "parse"]), ("NLTK script", ["-c", script]):
            command = [sys.executable, *arguments, file]
            seconds, _ = best_time(
                lambda: subprocess.run(command, input=b"( a + a ) * a", check=True, capture_output=True), 5
            )
            print(f"{name}: {seconds * 1000:.0f} ms")


if __name__ == "__main__":
    allowance.seconds = allowance.first_run_seconds = 0
    main(__doc__, batch, charts, marpa, inside_outside, long_sentences, treebank, one_sentence)
