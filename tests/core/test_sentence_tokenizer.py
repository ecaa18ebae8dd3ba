import random

import pytest

from meta.core.sentence_tokenizer import SentenceTokenizer


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The dog runs.", "the dog runs ."),
        ("Mary sleeps, but John doesn't.", "Mary sleeps , but John doesn't ."),
        ("¿Dónde está Mary?", "¿ dónde está Mary ?"),
        ("L'homme voit l'eau.", "l' homme voit l' eau ."),
        ("Set Mary's alarm for 7:30, at 21.5°.", "set Mary 's alarm for 7:30 , at 21.5 ° ."),
        ('He said "stop" (twice).', 'he said " stop " ( twice ) .'),
        ("TV off! Ask Dr. Lee.", "TV off ! ask Dr. Lee ."),
        ("Он спит.", "он спит ."),
    ],
)
def test_cuts_and_writes_back(text, tokens):
    tokenizer = SentenceTokenizer(names=("Mary",))
    assert tokenizer.split(text) == tokens.split()
    assert tokenizer.join(tokens.split()) == text


def test_writes_as_the_sample_does():
    french = SentenceTokenizer.fitted(["Paul dort ?", "Le chat voit Paul.", "Qui dort ?"])
    assert french.names == ("Paul",)
    assert french.join(["le", "chat", "dort", "?"]) == "Le chat dort ?"
    assert SentenceTokenizer.fitted(["turn it on", "stop"]).join(["stop"]) == "stop"


def test_any_tokens_are_read_back():
    tokenizer, rng = SentenceTokenizer(names=("Mary",)), random.Random(0)
    pool = ["the", "eau", "Mary", "3", "7:30", ".", ",", "?", ":", "(", ")", '"', "l'", "'s", "%", "¿"]
    for _ in range(2000):
        tokens = rng.choices(pool, k=rng.randint(1, 6))
        if "l'" not in tokens:  # it is a token only before a vowel
            assert tokenizer.split(tokenizer.join(tokens)) == tokens


@pytest.mark.parametrize("marker", ["{}. ", "({}) ", "{}a)\t", "({})  b. ", "- "])
def test_the_numbers_of_examples_are_passed_over(marker):
    texts = ["Il gatto dorme.", "Vedo Anna.", "Anna ha 2 gatti."]
    tokenizer = SentenceTokenizer.fitted(marker.format(at) + text for at, text in enumerate(texts, 9))
    assert tokenizer == SentenceTokenizer.fitted(texts).model_copy(update={"numbered": True})
    assert tokenizer.split(marker.format(1) + texts[0]) == tokenizer.split(texts[0]) == ["il", "gatto", "dorme", "."]
