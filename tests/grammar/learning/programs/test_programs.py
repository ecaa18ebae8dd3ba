"""Raw text without an oracle, against Lark and Python's own readers."""

import ast
import json
import random

import lark
import numpy as np
import pytest

import meta.testing
from meta import Grammar, Sample, generate
from meta.grammar.learning.lexical.vocabulary import keywords
from meta.grammar.learning.programs import annealing, kernels
from meta.grammar.learning.programs.rows import Rows
from meta.grammar.learning.programs.skeleton import TokenCoder
from meta.grammar.learning.programs.strategy import ProgramsStrategy
from meta.grammar.learning.programs.trees import Treebank, _Phrase, _trees
from meta.grammar.learning.programs.writing import grammar_of
from tests.benchmarks.no_oracle import Problem, own_problems, scores
from tests.tuning.raw_texts import DEVELOPMENT


def learned(positive, negative=(), patience=1, **options):
    return Grammar.learn(
        Sample(positive, negative, tokens="code"), ProgramsStrategy(patience=patience), jobs=1, **options
    )


def skeletons(texts):
    sentences = Sample(texts, tokens="code").positive
    return list(map(TokenCoder(sentences).skeleton, sentences))


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def test_the_parser_agrees_with_python_given_pythons_precedence():
    rng = random.Random(0)
    texts = ["".join(f"{rng.randrange(99)}{rng.choice('+*|')}" for _ in range(size)) + "7" for size in range(1, 30)]
    numbers = {}
    rows = Rows(skeletons(texts), numbers)
    powers = np.full((len(numbers) + 1, 3), [kernels.CLOSED, kernels.CLOSED, 0])
    for word, number in numbers.items():
        powers[number, :2] = {"|": 5, "+": 6, "*": 7}.get(word.name, kernels.CLOSED)

    def ours(phrase):
        return [ours(part) for part in phrase.parts if isinstance(part, _Phrase)]

    def pythons(node):
        return [pythons(node.left), pythons(node.right)] if isinstance(node, ast.BinOp) else []

    trees = _trees(rows, (powers, np.zeros(kernels.EXCEPTIONS, np.int8)))
    assert list(map(ours, trees)) == [pythons(ast.parse(text, mode="eval").body) for text in texts]


@pytest.mark.parametrize("seed", range(20))
def test_any_parser_gives_a_grammar_that_accepts_any_examples(seed):
    rng = random.Random(seed)
    pieces = [*"()[]+;, ", " ", "if", "x", "12", '"s"', "\n"] + ["<a>", "</a>", "<b c", "/>", ">"] * (seed % 2)
    texts = ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(12)]
    sample, numbers = Sample(texts, tokens="code"), {}
    examples = skeletons(texts)
    rows, generator = Rows(examples, numbers), np.random.default_rng(seed)
    parser = annealing._first_guess(rows, generator)
    kernels.anneal(rows.arrays, parser, annealing.costs(), generator.choice(len(rows.items), 200), 50.0, generator)
    grammar = grammar_of(Treebank(examples, numbers, parser)).replace(tokenizer=sample.tokenizer)
    assert all(grammar.accepts_many(texts))


def test_keywords_are_told_from_names():
    rng = random.Random(0)
    names = ["".join(rng.choices("abcdefgh", k=rng.randint(1, 6))) for _ in range(60)]
    forms = "zet {} = {} ;", "wenn {} dann {} ;", "{} ( {} ) ;"
    assert keywords([rng.choice(forms).format(*rng.sample(names, 2)).split() for _ in range(40)]) == {
        "zet",
        "wenn",
        "dann",
    }


def test_a_few_examples_generalise():
    grammar = learned(["7", "12", '"ab"', '"c"', '"de"', "true", "[3]", "[true,40]", '{"h":5}', '{"i":6,"j":true}'])
    assert grammar.accepts('[[1,2,{"key":[false]}],"z"]')
    assert all(is_json(str(sentence)) for sentence in generate(grammar, 100, distinct=True))


@pytest.mark.parametrize("swaps", [False, True])
def test_signs_have_no_meaning(swaps):
    rng = random.Random(0)

    def value(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice([rng.randrange(-500, 500), rng.randrange(-500, 500) / 8])
        items = [value(depth - 1) for _ in range(rng.randint(1, 3))]
        return items if rng.random() < 0.5 else {"".join(rng.sample("abcdefgh", 3)): item for item in items}

    texts = [json.dumps(value(3)) for _ in range(60)]
    problem = Problem("json", texts[:20], texts, is_json)
    problem = problem.with_signs_swapped() if swaps else problem
    assert scores(problem, learned(problem.seeds), 30) == (1, 1, 1)


def test_keywords_that_belong_together_make_one_rule():
    problem = next(own_problems([path for path in DEVELOPMENT if path.stem == "modal"]))
    assert scores(problem, learned(problem.seeds, patience=0.3), 15) == (1, 1, 1)


def test_a_tag_is_closed_by_its_own_name():
    grammar = learned(["<a>1</a>", "<b>22</b>", "<b><a>3</a></b>", "<c/>"])
    assert grammar.accepts_many(["<a><b><c/></b></a>", "<a>1</b>", "5"]) == [True, False, False]


def test_negatives_are_kept_out():
    assert learned(["x=10;", "x=20;", "x=300;"], ["x=40;"]).accepts_many(["x=20;", "x=40;"]) == [True, False]
    assert learned(["1", "(2)", "3+4", "(5+6)", "7+(8)"], ["((1))"], patience=0.2).accepts("(9)")


def test_an_example_may_be_long_and_deep():
    text = "[" * 1500 + "1" + ",2]" * 1500
    assert learned([text, "[3]", "4"], patience=0.1, time_limit=30).accepts("[[5,6],7]")


SAMPLE = Sample(["1+2", "(3)", "4", "(5+6)+7"], tokens="code")


@pytest.mark.parametrize("check", meta.testing.learner_checks(ProgramsStrategy(), SAMPLE), ids=str)
def test_it_keeps_the_contract(check):
    check()


def test_a_wrong_label_does_not_cost_a_class():
    texts = [f"x={number};" for number in range(100, 900, 21)]
    assert learned(texts, ["x=555;"], noise=0.05, patience=0.1).accepts("x=777;")


@pytest.mark.parametrize("parts", [("a", "b", ";"), ("a", "[]", "b")])
def test_only_two_phrases_with_at_most_a_separator_are_a_list(parts):
    (example,) = skeletons([" ".join(parts)])
    numbers = {}
    rows = Rows([example], numbers)
    powers = np.full((len(numbers) + 1, 3), [kernels.CLOSED, kernels.CLOSED, 0])
    exceptions = np.zeros(kernels.EXCEPTIONS, np.int8)
    powers[-1, :2] = 5
    if parts[1] == "[]":
        powers[rows.arrays[0][1], :2] = 5
    else:
        exceptions[kernels._joint(-1, rows.arrays[0][2], 1)] = 1
    assert grammar_of(Treebank([example], numbers, (powers, exceptions))).accepts(
        Sample([" ".join(parts)], tokens="code").positive[0]
    )


UNITS = [
    f"# Keeps the {name} up (see below\n[Unit]\n{key}=The {name} here\n\n[Service]\n{other}=/bin/{name}\n"
    for name, key, other in [
        ("clock", "Description", "ExecStart"),
        ("printer", "Summary", "PidFile"),
        ("mailer", "Title", "WorkingDirectory"),
        ("backup", "Remark", "Root"),
    ]
]


def test_in_files_of_settings_a_value_is_the_rest_of_its_line():
    grammar = Grammar.learn(UNITS, jobs=1)
    valid = "[Service]\r\nAfter = a.target b.target # ( \r\n\r\n# why\r\n[Unit]"
    texts = [valid, "[Unit\nAfter=a\n", "[Unit]\nAfter\n", "[Unit]\n=a\n"]
    assert grammar.accepts_many(texts) == [True, False, False, False]
    assert len(grammar.rules) < 10
    assert lark.Lark(grammar.to_text("lark")).parse(valid)


def test_a_comment_is_one_token():
    texts = [f"// adds {word} to it (or not\nx = y + {at};\nf(x);\n" for at, word in enumerate(["one", "two", "six"])]
    assert learned(texts, patience=0.1).accepts("// any ] text\nx = y + 1;\nf(x);\n")
