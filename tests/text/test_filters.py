from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.snowball import SnowballStemmer as NltkStemmer

from meta import Corpus, Document, Grammar, MetaError, Sample, Stemmer
from meta.text import CaseFolding, NGrams, SentenceSplitter, SnowballStemmer, StopWords, Tokenize, UnicodeTokenizer
from meta.text.filters.base import filters
from meta.text.terms import Terms

TEXTS = st.lists(st.sampled_from([*"aAbß.,!'-1 \n\u200c\u0301中。", " the ", "runs", "\n\n"]), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't pay $3.50, e.g. now...", "Don't pay $ 3.50 , e.g. now ..."),
        ("کتاب\u200cها را می\u200cخوانم، نه؟", "کتاب\u200cها را می\u200cخوانم ، نه ؟"),
        ("\u200fکتاب\u200c \ufeff", "کتاب"),
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("„2010-ben” (így)", "„ 2010-ben ” ( így )"),
        ("中文ok👍🏽", "中 文 ok 👍🏽"),
    ],
)
def test_tokens(text, tokens):
    assert UnicodeTokenizer().split(text) == tokens.split()


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. J. Smith paid 3.50 for it, e.g. here. |Why? |“Stop!” he said. |“Go.” |Done",
        "A title\n\n|A line that is\nwrapped. |See No. 5 now. |I said no. |So am I. |Fine.",
        "one line\n|another line",
        "all lower case. |like this.",
        "the dog barks . |the cat sleeps .",
        "او آمد. |چرا رفت؟ |نمی\u200cدانم.",
        "他来了。|她走了！",
        "« Le train part. » |Nous courons ! |« Viens ! » dit-il. |« Oui ? »",
        "Er ging. |»Komm!« |Sie kam.",
        "The soup was . . . rather cold. |It was ... fine . . . . |We ate. |Did we ? !",
        ". . . And so it ends. |“Well,” he said, “no!” and left.",
        "1. First item. |He was 12. |It was 1999. |A 3. helyen végzett.",
    ],
)
def test_sentences(marked):
    expected = [" ".join(sentence.split()) for sentence in marked.split("|")]
    assert SentenceSplitter()(marked.replace("|", "")).sentences == expected


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_splitting_loses_no_text(text):
    assert "".join("".join(SentenceSplitter().split(text)).split()) == "".join(text.split())


def test_filters_chain_and_make_new_documents():
    document = Document("The Cats were running. STRASSE Straße", url="x")
    filtered = (CaseFolding() | StopWords() | SnowballStemmer() | NGrams(shortest=1))(document)
    assert filtered.tokens == [["cat", "run", ".", "cat run", "run ."], ["strass", "strass", "strass strass"]]
    assert (filtered.url, document.tokens) == ("x", None)


@pytest.mark.parametrize(("language", "text"), [("english", "ponies relational"), ("hungarian", "házakban almát")])
def test_stems_agree_with_nltk(language, text):
    assert SnowballStemmer(language=language)(text).tokens == [list(map(NltkStemmer(language).stem, text.split()))]


def test_an_outsiders_stemmer_needs_one_method():
    class FirstThree(Stemmer):
        def stem(self, word):
            return word[:3]

    assert list(Corpus(["walked walking"]).filtered(FirstThree()).sentences()) == [["wal", "wal"]]


@pytest.mark.parametrize(
    ("description", "tokens"),
    [
        ("stopwords", ["az", "B", "c", "."]),
        ("stopwords:hu", ["The", "B", "c", "."]),
        ("stopwords:words=b,c", ["The", "az", "."]),
        ("stopwords:file=mine.txt,language=en", ["az", "c", "."]),
        ("tokenize:words", ["The", "az", "B", "c."]),
        ("ngrams:5", ["The az B c ."]),
    ],
)
def test_filters_by_description_and_from_their_records(description, tokens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("# no az here\nb  | nor c\n")
    step = filters.get(description)
    (tmp_path / "mine.txt").unlink()
    assert step("The az B c.").tokens == [tokens]
    assert filters.get(filters.name_of(step), **step.settings()) == step


@pytest.mark.parametrize("description", ["stem:klingon", "stopwords:klingon", "ngrams:0", "casefold:x", "nothing"])
def test_bad_filters_are_refused(description):
    with pytest.raises(MetaError):
        filters.get(description)


def test_cutting_cannot_undo_other_filters():
    with pytest.raises(MetaError, match="earlier in the chain"):
        (CaseFolding() | Tokenize())("A b")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(TEXTS, min_size=1, max_size=3),
    st.lists(st.sampled_from(["stopwords", "stem", "ngrams"]), max_size=2),
    st.booleans(),
)
def test_counting_distinct_pieces_equals_filtering_every_document(texts, names, keep):
    terms = Terms.normalising(map(filters.get, names), keep, keep)
    expected = [Counter(terms.of(Document(text))) for text in texts]
    assert terms.count(Corpus(texts)) == (sum(expected, Counter()), len(texts))
    _, columns, counts = terms.matrix(Corpus(texts))
    assert [+Counter(dict(zip(columns, row, strict=True))) for row in counts.toarray()] == expected


@pytest.mark.parametrize("name", ["stem", "stopwords:words=don’t", "stopwords:words=don't", "apostrophes"])
def test_either_apostrophe_is_the_same_letter(name):
    straight, curly = filters.get(name)("farmer's don't. farmer’s don’t.").tokens
    assert straight == [token.replace("’", "'") for token in curly]
    assert ("don't" in straight) == ("stopwords" not in name)


def test_spellings_that_look_alike_count_as_one_word():
    corpus = Corpus(["gar\u00adden gar\u00ad\nden gar\u2060den garden it’s It's"])
    assert Terms.normalising([], False, False).count(corpus)[0] == {"garden": 4, "it's": 2}
    assert UnicodeTokenizer().split("gar\u00adden") == ["garden"]


@pytest.mark.parametrize(
    "names", [(), ("casefold", "punctuation"), ("sentences:lines=true", "casefold", "stopwords", "stem")]
)
def test_a_grammar_reads_text_as_its_corpus_was_read(names, tmp_path):
    texts = ["The Cats were running.", "Some dogs barked!", "The Dogs were barking."]
    corpus = Corpus(texts).filtered(*names)
    for sample in corpus, Sample(list(corpus.sentences())):
        for name in "g.xml", "g.cfg":
            Grammar.learn(sample, jobs=1).save(tmp_path / name)
            assert Grammar.load(tmp_path / name).accepts_many([*texts, "Fish swim."]) == [True] * 3 + [False]


def test_a_grammar_with_an_unregistered_filter_works_but_is_not_stored_without_it(tmp_path):
    corpus = Corpus(["A B", "A C"]).filtered(lambda document: document.replace(text=document.text.lower()))
    grammar = Grammar.learn(corpus, jobs=1)
    assert grammar.accepts("A B")
    with pytest.raises(MetaError, match="plugin"):
        grammar.save(tmp_path / "g.xml")


@pytest.mark.parametrize(
    "call",
    [
        lambda: Corpus(["a"]).filtered(["stem"]),
        lambda: Document(b"a"),
        lambda: CaseFolding()(3),
        lambda: StopWords(words=3),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call):
    with pytest.raises(MetaError):
        call()
