from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from meta.cli.options import StrategyCommand, encoding_option, jobs_option, json_option, output_option
from meta.core.saving import MODELS

if TYPE_CHECKING:
    from meta.core.conllu import AnnotatedSentence
    from meta_tagging.strategy import TagStrategy


@click.group()
def tag() -> None:
    """Tag words with their types, their roles, or any other column of CoNLL-U."""


@tag.command(cls=StrategyCommand, kind="taggers", default="crf")
@click.argument("treebank")
@output_option("Where to save the tagger.", required=True, extensions=MODELS, any_name=True)
@click.option("--column", default="upos", metavar="NAME", help="The column to learn, such as upos, deprel or feats.")
@click.option("--types", metavar="NAME", help="A column of word types, such as upos, to take as input with the words.")
@encoding_option
def train(
    treebank: str, output: str, column: str, types: str | None, encoding: str | None, strategy: "TagStrategy"
) -> None:
    """Learn a tagger from a treebank in CoNLL-U."""
    from meta.cli.output import note, progress
    from meta_tagging.tagger import Tagger

    with progress("Training"):
        tagger = Tagger.train(treebank, column, strategy, types=types, encoding=encoding)
    tagger.save(output)
    note(f"Saved a tagger of {tagger.column} to {output}.")


@tag.command()
@click.argument("model")
@click.argument("file", default="-")
@click.option(
    "--format",
    type=click.Choice(["conllu", "text", "words"]),
    help="CoNLL-U, or a sentence a line: as text to tokenise, or as words between spaces.  [default: by the content]",
)
@encoding_option
@jobs_option
@json_option
def apply(model: str, file: str, format: str | None, encoding: str | None, jobs: int | None, as_json: bool) -> None:
    """Tag sentences, and print them as CoNLL-U. A treebank's other columns and comments are kept."""
    from meta.cli.output import print_json
    from meta_tagging.tagger import Tagger

    tagger = Tagger.load(model)
    for sentence, tags in tagger.annotate(_sentences(file, format, encoding), jobs):
        if as_json:
            print_json({"words": sentence.column("form"), "tags": tags})
        else:
            print(sentence.rewritten(tagger.column, tags), end="")


def _sentences(file: str, format: str | None, encoding: str | None) -> Iterator["AnnotatedSentence"]:
    import itertools
    import re

    from meta.core.conllu import AnnotatedSentence, parse_conllu
    from meta.core.files import extension, nfc, read_lines
    from meta.core.tokenizer import tokenizers

    lines = read_lines(file, encoding)
    top = list(itertools.islice(lines, 100))
    has_columns = extension(file) == ".conllu" or any(re.match(r"\d+(\t[^\t]*){5}", line) for line in top)
    if format == "conllu" or (format is None and has_columns):
        return parse_conllu(itertools.chain(top, lines), file)
    tokenizer = tokenizers.get("words" if format == "words" else "unicode")
    tokenized = (tokenizer.split(nfc(line)) for line in itertools.chain(top, lines))
    return map(AnnotatedSentence.of, filter(None, tokenized))


@tag.command()
@click.argument("model")
@click.argument("treebank")
@click.option("--by-role", is_flag=True, help="Print the precision, recall and F1 of each tag.")
@encoding_option
@jobs_option
@json_option
def evaluate(model: str, treebank: str, by_role: bool, encoding: str | None, jobs: int | None, as_json: bool) -> None:
    """Score a tagger on a treebank, with words that training did not see apart."""
    from meta.cli.output import print_table, progress
    from meta_tagging.tagger import Tagger

    with progress("Tagging"):
        result = Tagger.load(model).evaluate(treebank, encoding, jobs)
    if by_role:
        print_table(["role", "support", "precision", "recall", "f1"], result.by_role(), as_json)
    else:
        row = result.words, result.accuracy, result.known_accuracy, result.unknown.total(), result.unknown_accuracy
        print_table(["words", "accuracy", "known_accuracy", "unknown_words", "unknown_accuracy"], [row], as_json)


@tag.command()
@click.argument("train")
@click.argument("test")
@click.option("--upos/--no-upos", "types", default=True, help="Take each word's upos as input, as the paper does.")
@click.option("--lexicon/--no-lexicon", default=True, help="Weigh known words by their counts, not by letters alone.")
@encoding_option
@json_option
def compare(train: str, test: str, types: bool, lexicon: bool, encoding: str | None, as_json: bool) -> None:
    """Compare the HMM and the fuzzy tagger, with three labellings each, on dependency relations.

    The scores for independent and dependent roles are each role's recall, averaged over the roles.
    """
    from meta.cli.output import note, print_table, progress
    from meta_tagging.comparison import ComparisonRow, compare_labellings

    with progress("Comparing"):
        rows = compare_labellings(train, test, "upos" if types else None, lexicon, encoding)
    print_table(ComparisonRow._fields, rows, as_json)
    highest = max(row.mean for row in rows)
    best = [f"{row.strategy} {row.labelling}" for row in rows if row.mean == highest]
    verdict = "holds" if best == ["fuzzy bigram"] else "does not hold"
    note(f"Best: {', '.join(best)}. The paper's finding, that fuzzy bigram is best, {verdict} here.")
