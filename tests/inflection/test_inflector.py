import pytest

from meta import MetaError
from meta_inflection import AMC, Example, Inflector, Transducer, cross_validate, evaluate
from meta_inflection.filter import Lemmatizer
from meta_inflection.tags import features
from meta_inflection.transducer.sounds import shows_harmony
from tests.inflection.tables import form, stems, table

TRAIN = [*table(stems(50)), ("gomar", "xyz", "N;PL"), ("gomar", "gomarlar", "N;PL")]
TEST = table(stems(20, seed=1))
STRATEGIES = {
    "transducer": Transducer(networks=2, effort=0.4),
    "rules": "rules",
    "mlp": "amc",
    "kstar": AMC(classifier="kstar", length=2),
    "bayes": AMC(classifier="naive-bayes", length=2),
}


@pytest.fixture(scope="module", params=STRATEGIES)
def inflector(request):
    return Inflector.train(TRAIN, STRATEGIES[request.param])


@pytest.fixture(scope="module")
def rules():
    return Inflector.train(TRAIN, "rules")


def test_new_words_in_both_directions(inflector):
    assert evaluate(inflector, TEST).accuracy >= 90
    assert evaluate(inflector, TEST, "lemmatize").accuracy >= 90
    assert evaluate(inflector, TEST, "lemmatize", tagged=False).accuracy >= 75


def test_answers_are_ranked_and_say_where_they_come_from(inflector):
    known, new = inflector.answers([("gomar", "PL;N"), (TEST[0][0], "N;PL")], count=4)
    assert known[:2] == [("xyz", True, 0.5, ()), ("gomarlar", True, 0.5, ())]
    shares = [answer.confidence for answer in new]
    assert shares == sorted(shares, reverse=True) and 0 < sum(shares) <= 1.001
    assert not any(answer.remembered for answer in new)
    assert inflector.lemmas("xyz")[0] == inflector.lemmatize("gomar") == "gomar"
    assert [inflector.forms(*row[::2])[0] for row in TEST] == inflector.inflect_many(row[::2] for row in TEST)


def test_a_saved_model_answers_the_same(inflector, tmp_path):
    inflector.save(tmp_path / "model")
    loaded = Inflector.load(tmp_path / "model")
    for direction, rows in ("inflect", [row[::2] for row in TEST]), ("lemmatize", [row[1] for row in TEST]):
        assert loaded.answers(rows, direction, 3) == inflector.answers(rows, direction, 3)


def test_strange_words_get_an_answer(inflector):
    words = ["x", "日本語", "😀 a-b", "a" * 200, "*(-/)"]
    assert all(inflector.inflect_many((word, "N;PL") for word in words)) and all(inflector.lemmatize_many(words))
    assert inflector.inflect_many([]) == []


def test_the_seed_decides_and_the_number_of_jobs_does_not():
    models = [Inflector.train(TRAIN, "auto", seed, jobs=jobs, effort=0.03) for seed, jobs in ((1, 1), (1, 2), (2, 2))]
    first, second, third = (model.answers([row[::2] for row in TEST], count=2) for model in models)
    assert first == second != third


def test_a_combination_of_features_that_training_never_showed():
    tags = ["N;PL", "N;SG", "N;SG;LOC", "N;SG;ABL", "N;PL;LOC", "N;DEF;SG", "N;DEF;SG;ABL", "N;PL;ABL"]
    inflector = Inflector.train(table(stems(15), tags), direction="inflect", networks=2)
    assert evaluate(inflector, table(stems(20, seed=1), ["N;DEF;PL", "N;DEF;SG;LOC"])).accuracy >= 85
    with pytest.raises(MetaError, match="--direction both"):
        inflector.lemmatize("gomarlar")


def test_another_form_of_the_lemma_shows_its_class():
    rows = [(stem, stem + "ui"[at % 2] + tag.lower(), tag) for at, stem in enumerate(stems(150)) for tag in "XYZ"]
    hidden = rows[::15]
    inflector = Inflector.train([row for row in rows if row not in hidden], "transducer", direction="inflect")
    assert evaluate(inflector, hidden).accuracy >= 90


def test_an_unknown_feature_is_marked_and_warned_of_once(caplog):
    inflector = Inflector.train(TRAIN, "rules")
    result = evaluate(inflector, [(stem, form(stem, "PL"), "N;PL;ODD") for stem in stems(4, seed=2)])
    assert result.summary()[-1][:3] == ("unknown features", 4, 4)
    assert inflector.answers([("gomar", "N;PL;ODD")])[0][0].unknown == ("ODD",)
    assert caplog.text.count("never showed") == 1


def test_a_tag_may_be_abbreviated(rules):
    assert rules.answers([("gomar", "pl")]) == rules.answers([("gomar", "N;PL")])


def test_a_heading_may_be_typed_in_any_case_and_without_its_dots():
    inflector = Inflector.train([("a", "ab", "Past"), ("a", "ac", "Gen. sg."), ("a", "ad", "Gen. pl.")], "rules")
    assert inflector.inflect_many(("a", tag) for tag in ("past", "gen sg", "PL gen")) == ["ab", "ac", "ad"]


def test_vowel_harmony_carries_over_to_vowels_that_no_stem_showed():
    rows = table(stems(15))
    new = [("bukul", "bukullar"), ("mırıl", "mırıllar"), ("tököl", "tököller"), ("pöröl", "pöröller")]
    rows += [("muböl", "nimuböl", "N;DEF;SG"), ("sılar", "nisılar", "N;DEF;SG")]
    inflector = Inflector.train(rows, direction="inflect", networks=2)
    assert inflector.inflect_many((lemma, "N;PL") for lemma, _ in new) == [plural for _, plural in new]


def test_harmony_is_told_from_the_table():
    words = stems(40)
    assert shows_harmony([Example(stem, form(stem, "PL"), (), stem) for stem in words])
    assert not shows_harmony([Example(stem, stem + "ae"[at % 2], (), stem) for at, stem in enumerate(words)])


def test_tags_are_sets_of_features():
    assert features("n; pl") == features("PL;N") == ("N", "PL")
    assert features("V;NOM(1,SG);ACC(3)") == features("V;ACC(3);NOM(SG,1)") != features("V;NOM(3,SG);ACC(1)")
    assert len(set(features("Ncfsny")) - set(features("Ncfsnn"))) == 1


def test_paradigm_fill_and_filter(rules, tmp_path):
    assert {tag: found[0].word for tag, found in rules.paradigm("tomal", "SG").items()} == {
        "N;SG;LOC": "tomalda",
        "N;DEF;SG": "nitomal",
    }
    assert rules.fill("{tomal|N;PL} {plain} {|x}\n") == "tomallar {plain} {|x}\n"
    rules.save(tmp_path / "model")
    assert Lemmatizer(model=str(tmp_path / "model")).convert(["xyz", "12", "tomallar"]) == ["gomar", "12", "tomal"]


def test_folds_share_no_lemma_and_frequencies_weigh():
    result = cross_validate([*table(stems(30)), ("gomar", "xyz", "N;PL", 910)], folds=3, strategy="rules")
    everything, seen, _ = result.summary()
    assert (everything.rows, seen.rows, result.errors[0].entry.form) == (91, 0, "xyz")
    assert everything.weighted == pytest.approx(everything.right / 10)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda model: model.inflect("gomar"), "knows 3 tags"),
        (lambda model: model.inflect("", "N;PL"), "is empty"),
        (lambda model: model.inflect("a" * 201, "N;PL"), "limit of 200"),
        (lambda model: model.inflect_many("gomar"), "not one string"),
        (lambda model: Inflector.train([("a", "b"), ("c",)]), "line 2"),
        (lambda model: Inflector.train([]), "no word forms"),
        (lambda model: Inflector.load(__file__), "not a whole inflector"),
    ],
)
def test_bad_use_is_named(rules, use, message):
    with pytest.raises(MetaError, match=message):
        use(rules)


def test_capitals_are_kept_and_never_jumbled(inflector):
    assert inflector.lemmatize_many([("XYZ", "N;PL"), ("Xyz", "N;PL"), "XYZ"]) == ["GOMAR", "Gomar", "GOMAR"]
    forms = inflector.inflect_many(row[::2] for row in TEST)
    for change in str.upper, str.capitalize:
        assert inflector.inflect_many((change(lemma), tag) for lemma, _, tag in TEST) == list(map(change, forms))


@pytest.mark.parametrize(
    "tags", [("Ncmsny", "Ncmpnn", "Ncfsny", "Ncfpnn"), ("N;MASC;SG", "N;MASC;PL", "N;FEM;SG", "N;FEM;PL")]
)
def test_a_noun_has_the_forms_of_its_own_gender(tags):
    rows = [("град", "градот", tags[0]), ("збор", "зборови", tags[1]), ("жена", "жената", tags[2])]
    inflector = Inflector.train([*rows, ("куќа", "куќи", tags[3])], "rules")
    assert tuple(inflector.paradigm("град")) == tuple(inflector.paradigm("двор")) == tags[:2]
    assert tuple(inflector.paradigm("жена")) == tuple(inflector.paradigm("книга")) == tags[2:]
    assert tuple(inflector.paradigm("град", tags[3])) == tags[3:]


def test_the_table_shows_which_features_belong_to_the_lemma():
    words = stems(24)
    rows = [
        row for at, stem in enumerate(words) for row in table([stem], [f"V;{'I' * (at % 2)}PFV;{n}" for n in "123"])
    ]
    inflector = Inflector.train(rows + table(["tomal"], ["ADJ;MASC", "ADJ;FEM"]), "rules")
    assert list(inflector.paradigm(words[1])) == ["V;IPFV;1", "V;IPFV;2", "V;IPFV;3"]
    assert list(inflector.paradigm("tomal")) == ["ADJ;MASC", "ADJ;FEM"]


def test_a_capital_stays_part_of_the_word_where_the_table_has_many():
    rows = [("Nase", "Nasen"), ("Hose", "Hosen"), ("Dose", "Dosen"), ("reisen", "reisen")]
    assert Inflector.train(rows, "rules").lemmatize("Reisen") == "Reise"


def test_a_small_table_makes_a_small_model(tmp_path):
    Inflector.train(table(stems(10)), "transducer", direction="inflect").save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 60_000
