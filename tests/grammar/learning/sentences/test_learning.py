import functools
import itertools
import random

import pytest

import meta_corpora
from meta import Grammar, MetaError, Sample
from meta.grammar.analysis.generation import random_sentences
from meta.grammar.learning.sentences.lexicon import read_lexicon
from meta.grammar.model.learner import learners
from meta.grammar.model.run import Run

FORMS = [("El", "o", ""), ("La", "a", ""), ("Los", "os", "n"), ("Las", "as", "n")]
SPANISH = [
    f"{article} {noun}{ending}{adjective and adjective + ending}{negation} {verb}{plural}."
    for article, ending, plural in FORMS
    for noun, adjective, negation, verb in itertools.product(
        ("gat", "niñ", "perr"), ("", " negr", " buen"), ("", " no"), ("canta", "corre", "duerme")
    )
]
WRONG = ["El gata canta.", "Los gatos canta.", "La niña negro corre.", "Las perras buena corren.", "El no gato canta."]
TYPED = random.Random(0).sample(SPANISH, 60)
learn = functools.partial(Grammar.learn, patience=0.2)


@pytest.fixture(scope="module")
def spanish():
    return learn(TYPED)


def test_finds_agreement(spanish):
    assert spanish.origin.account["learner"] == "sentences"
    assert all(spanish.accepts_many(SPANISH))
    assert {sentence.text for sentence in itertools.islice(random_sentences(spanish, 0), 300)} <= set(SPANISH)
    held = spanish.origin.account["held out"]
    assert held["positives"] == 60
    assert held["accepted"] > 45


def test_an_agreeing_grammar_is_shown_once_and_read_back(spanish):
    text = spanish.to_text("fcfg")
    assert "=?agr1" in text
    assert text.count("'.'") <= 4
    assert Grammar.from_text(text) == spanish
    assert Grammar.from_text(spanish.to_text("xml")).to_text("fcfg") == text
    changed = spanish.replace(rules=spanish.rules[:-1])
    assert Grammar.from_text(changed.to_text("fcfg")) == changed


def test_lark_reads_the_sentences_as_typed(spanish):
    lark = pytest.importorskip("lark")
    parser = lark.Lark(spanish.to_text("lark"))
    parser.parse(SPANISH[-1])
    with pytest.raises(lark.LarkError):
        parser.parse(WRONG[0])


def test_negatives_cost_no_new_sentences():
    grammar = learn(Sample(TYPED, WRONG))
    assert all(grammar.accepts_many(SPANISH))


def test_cross_validation_tells_a_sample_without_a_pattern():
    rng = random.Random(0)
    words = sorted({word.lower().strip(".") for sentence in SPANISH for word in sentence.split()})
    words += [word[::-1] + tail for word in words for tail in "xyz"]
    account = learn(
        [" ".join(rng.sample(words, 4)).capitalize() + "." for _ in range(16)], patience=0.01
    ).origin.account
    assert account["held out"]["accepted"] < 6
    assert "will be rejected" in " ".join(account["notes"])


def test_extending_keeps_the_grammar(spanish):
    assert learn(TYPED[:20], extend=spanish) == spanish
    added = ["La vaca canta.", "La vaca no corre.", "El gato canta hoy.", "Las niñas no corren hoy."]
    grammar = learn([*TYPED, *added], extend=spanish)
    assert all(grammar.accepts_many([*SPANISH, "La vaca negra duerme.", "Los perros duermen hoy."]))
    assert not any(grammar.accepts_many(WRONG))


def test_a_word_list_is_kept(tmp_path):
    entries = [
        f"{stem}{ending} Noun gender={ending[0]} number={len(ending)}"
        for stem in ("gat", "niñ", "perr", "lob")
        for _, ending, _ in FORMS
    ]
    entries += [f"{article.lower()} Article gender={ending[0]} number={len(ending)}" for article, ending, _ in FORMS]
    (tmp_path / "words.txt").write_text("\n".join([*entries, "no Negation"]), encoding="utf-8")
    grammar = learn(TYPED, lexicon=str(tmp_path / "words.txt"))
    text = grammar.to_text("fcfg")
    assert "Negation -> 'no'\n" in text
    assert "Noun[gender=?gender,number=?number]" in text
    assert grammar.accepts_many(["Las lobas negras cantan.", "El loba canta.", *WRONG]) == [True] + [False] * 6


@pytest.mark.parametrize(
    "content",
    [
        "gata Noun gender=f\nla Det gender=f",
        "# words\n\ngata\tNoun\tgender=f\nla\tDet\tGender = F\n",
        "gender,class,word,remarks\nf,Noun,gata,a cat\nf,Det,la",
        "My words\nWord;Class;Gender\ngata;Noun;f\nla;Det;f",
        "word,class,features\ngata,Noun,gender=f\n,,\nla,Det,gender=f",
    ],
)
def test_word_lists_as_people_write_them(tmp_path, content):
    (tmp_path / "words.csv").write_text(content, encoding="utf-8")
    assert list(map(str, read_lexicon(tmp_path / "words.csv"))) == ["Noun[gender=f] -> 'gata'", "Det[gender=f] -> 'la'"]


def test_a_bad_word_list_is_refused_with_its_line(tmp_path):
    (tmp_path / "words.txt").write_text("la Det\ngata\n", encoding="utf-8")
    with pytest.raises(MetaError, match=r"words.txt, line 2: expected a word and its class"):
        read_lexicon(tmp_path / "words.txt")


def test_numbers_are_a_class():
    typed = [
        f"{verb} the {thing} to {n} degrees."
        for verb in ("Set", "Turn")
        for thing, n in [("oven", 180), ("heater", 20), ("boiler", 55)]
    ]
    grammar = learn(typed)
    assert grammar.accepts_many(["Set the heater to 21.5 degrees.", "Set the oven to oven degrees."]) == [True, False]
    assert {sentence[4] for sentence in itertools.islice(random_sentences(grammar, 0), 50)} == {"180", "20", "55"}
    pytest.importorskip("lark").Lark(grammar.to_text("lark")).parse("Set the oven to 205 degrees.")


def test_formal_languages_and_given_tokens_are_left_to_others():
    samples = [Sample.read(meta_corpora.path(name)) for name in ("arithmetic.txt", "server.log", "formulas.txt")]
    samples += [Sample(TYPED, tokens="words"), Sample([sentence.split() for sentence in TYPED])]
    for name in "sentences", "prose":
        assert not any(learners.get(name).suitability(sample, Run()) for sample in samples)
