"""The command that analyses words and sentences."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from meta_inflection.cli.models import answering, print_answers

if TYPE_CHECKING:
    from meta_inflection import Answer, Inflector, Reading

_SENTENCES_AT_A_TIME = 5_000


@answering("form")
@click.option("--all", "every", is_flag=True, help="Print all the readings of each word.")
@click.option("--running-text", "text", is_flag=True, help="Read sentences. With a treebank, they choose the reading.")
def lemmatize(
    model: str,
    file: str,
    words: Sequence[str],
    tag: str | None,
    number: int | None,
    every: bool,
    text: bool,
    jobs: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print the lemma and the tag of each form in FILE or standard input, one a line, with its tag if that is known.

    The columns printed are the form, the lemma, the tag, whether it was remembered or predicted, and how surely.
    A FILE.conllu is printed with its lemmas filled in.
    """
    from meta.core.files import extension
    from meta_inflection import Inflector
    from meta_inflection.reading import read_queries

    inflector = Inflector.load(model, "lemmatize")
    if not words and (text or extension(file) == ".conllu"):
        if tag:
            raise click.UsageError("--tag is for single words, not for sentences.")
        shown = None if every else number or 1
        _lemmatize_sentences(inflector, file, reading["encoding"], shown, jobs, as_json)
        return
    queries = [(word, "") for word in words] or read_queries(file, "form", **reading)
    queries = [(word, own or tag or "") for word, own in queries]
    if every:
        rows = _rows((word for word, _ in queries), inflector.analyze_many(queries, jobs), number)
    else:
        results = zip(queries, inflector.answers(queries, "lemmatize", number or 1, jobs), strict=True)
        rows = (
            (word, inflector.readings(word, answer, own)[0].tag, answer)
            for (word, own), answers in results
            for answer in answers[: None if number else 1]
        )
    print_answers("form", "lemma", rows, as_json)


def _lemmatize_sentences(
    inflector: "Inflector", file: str, encoding: str | None, shown: int | None, jobs: int | None, as_json: bool
) -> None:
    from meta.core.conllu import AnnotatedSentence, read_conllu
    from meta.core.files import extension, read_text
    from meta.text import SentenceSplitter, UnicodeTokenizer

    is_treebank = extension(file) == ".conllu"
    if is_treebank:
        sentences = read_conllu(file, encoding)
    else:
        tokens = map(UnicodeTokenizer().split, SentenceSplitter().split(read_text(file, encoding)))
        sentences = map(AnnotatedSentence.of, filter(None, tokens))
    while group := list(itertools.islice(sentences, _SENTENCES_AT_A_TIME)):
        found = inflector.analyze_sentences([sentence.column("form") for sentence in group], jobs)
        for sentence, readings in zip(group, found, strict=True):
            if is_treebank and shown == 1 and not as_json:
                sys.stdout.write(sentence.rewritten("lemma", (best.lemma for best, *_ in readings)))
            else:
                print_answers("form", "lemma", _rows(sentence.column("form"), readings, shown), as_json)
                sys.stdout.write("" if as_json else "\n")


def _rows(
    words: Iterable[str], found: Iterable[Sequence["Reading"]], shown: int | None
) -> Iterator[tuple[str, str, "Answer"]]:
    from meta_inflection import Answer

    for word, readings in zip(words, found, strict=True):
        for lemma, tag, remembered, confidence in readings[:shown]:
            yield word, tag, Answer(lemma, remembered, confidence)
