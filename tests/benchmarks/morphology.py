"""Completed sheets, lemmas in context, morphemes beside Morfessor, and the exported transducer in foma."""

import random
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from meta_inflection import Inflector, Segmenter, evaluate, read_entries
from meta_inflection.completion.completion import Grid, lines_of_rows
from meta_inflection.export import tag_symbols
from meta_inflection.segmentation.reading import read_segmented
from meta_inflection.segmentation.segmenter import SegmentationScore
from meta_inflection.tag_sizes import accuracy_by_tag_size
from tests.benchmarks.harness import main
from tests.benchmarks.sheets import SPARSE, sheets


def cpu_time(work, *arguments, **named):
    began = time.process_time()
    result = work(*arguments, **named)
    return result, time.process_time() - began


def completion(data):
    """The peer is the inflector, trained on the same known cells and asked with the lemma."""
    totals = {"many forms": Counter(), "few forms": Counter()}
    for name, known, hidden in sheets(data, 1):
        lines, tags = lines_of_rows([*known, *((entry.lemma, None, entry.tag) for entry in hidden)])
        grid, truth = Grid(lines, tags), {(entry.lemma, entry.tag): entry.form for entry in hidden}
        questions, seconds = cpu_time(grid.questions, "auto", 0, None)
        counts = Counter(unfilled=len(hidden) - len(questions))
        for (row, column), question in questions.items():
            right, (form, confidence) = truth[lines[row].lemma, tags[column]], grid.ranker.ranked(*question)[0]
            is_doubtful = confidence < 0.9
            counts.update(gaps=1, lemma_wrong=next(iter(question[1])) != right, wrong=form != right)
            counts.update(doubtful=is_doubtful, wrong_and_doubtful=is_doubtful and form != right)
        totals["few forms" if name in SPARSE else "many forms"].update(counts)
        print(f"{name:12} {dict(counts)}, {seconds:.0f} s", flush=True)
    for name, counts in totals.items():
        print(f"{name}: {dict(counts)}, {1 - counts['wrong'] / counts['lemma_wrong']:.1%} fewer errors")


def slips(data):
    """One known cell in fifty has a letter replaced."""
    counts, chance = Counter(), random.Random(0)
    for _, known, hidden in (sheet for sheet in sheets(data, 1) if sheet[0] not in SPARSE):
        rows, spoiled = [], set()
        for lemma, form, tag, _ in known + hidden:
            at = chance.randrange(len(form))
            if chance.random() < 0.02 and (letter := chance.choice(lemma)) != form[at]:
                form = form[:at] + letter + form[at + 1 :]
                spoiled.add((lemma, tag))
            rows.append((lemma, form, tag))
        flagged = {(cell.lemma, cell.tag) for cell in Grid(*lines_of_rows(rows)).slips().values()}
        counts.update(cells=len(rows), slips=len(spoiled), found=len(flagged & spoiled), others=len(flagged - spoiled))
    print(dict(counts))


def _lemmas(train, test):
    inflector, training = cpu_time(Inflector.train, train, direction="lemmatize")
    tokens = read_entries(test)
    alone = evaluate(inflector, tokens, "lemmatize", tagged=False).results
    right = sum(result.entry.frequency for result in alone if result.answer.word == result.entry.lemma)
    scored, seconds = cpu_time(evaluate, inflector, test, "lemmatize", tagged=False)
    count = len(scored.results)
    print(f"{test.name}: alone {100 * right / count:.2f}, in context {scored.accuracy:.2f}", end=", ")
    print(f"trained in {training:.0f} s, {count / seconds:,.0f} tokens/s", flush=True)


def hungarian_lemmas(data):
    _lemmas(data / "text/hu_szeged-ud-train.conllu", data / "text/hu_szeged-ud-dev.conllu")


def persian_lemmas(data):
    _lemmas(data / "text/fa_perdt-ud-dev.conllu", data / "text/fa_perdt-ud-test.conllu")


def precedents(data):
    """What leaving words alone costs on a language's own forms, and how many German words it spares."""
    folder = data / "inflection/sigmorphon2017"
    foreign = [entry.form for entry in read_entries(folder / "german-uncovered-test")]
    for language in "spanish", "finnish":
        inflector = Inflector.train(folder / f"{language}-train-medium", "transducer", direction="lemmatize")
        for name in "checked", "unchecked":
            accuracy = evaluate(inflector, folder / f"{language}-uncovered-test", "lemmatize", tagged=False).accuracy
            spared = sum(map(str.__eq__, foreign, inflector.lemmatize_many(foreign)))
            print(f"{language}, {name}: {accuracy:.1f} right, {spared} of {len(foreign)} German words left", flush=True)
            inflector._precedents = None


def morphemes(data):
    import morfessor

    folder = data / "inflection/segmentation"
    train, test = (read_segmented(folder / f"ces.word.{name}.tsv.gz") for name in ("train", "test.gold"))
    plain, (words, expected) = [word for word, _ in train], zip(*test, strict=True)

    def report(name, found, training, seconds):
        f1 = SegmentationScore.of(found, expected).f1
        print(f"{name:24} F1 {f1:.2f}, trained in {training:.1f} s, {len(words) / seconds:,.0f} words/s", flush=True)

    few = random.Random(0).sample(train, 300)
    for name, rows in ("300 examples", few), ("all examples", train), ("no examples", plain):
        segmenter, training = cpu_time(Segmenter.train, rows)
        found, seconds = cpu_time(segmenter.segment_many, words)
        report(name, found, training, seconds)
    random.seed(0)
    morfessor.utils.show_progress_bar = False
    peer = morfessor.BaselineModel()
    peer.load_data([(1, word) for word in plain])
    training = cpu_time(peer.train_batch)[1]
    found, seconds = cpu_time(lambda: [peer.viterbi_segment(word)[0] for word in words])
    report("Morfessor Baseline", found, training, seconds)


def foma(data):
    folder = data / "inflection/sigmorphon2017"
    for language, size in ("spanish", "high"), ("hungarian", "medium"), ("german", "medium"), ("navajo", "medium"):
        inflector = Inflector.train(folder / f"{language}-train-{size}", "rules", direction="inflect")
        test = [entry for name in ("dev", "uncovered-test") for entry in read_entries(folder / f"{language}-{name}")]
        rows = [(entry.lemma, entry.tag) for entry in test if entry.tag in inflector.tags][:1000]
        text = "".join(lemma + "".join(tag_symbols(tag)) + "\n" for lemma, tag in rows)
        with tempfile.TemporaryDirectory() as scratch:
            seconds = cpu_time(inflector.export, Path(scratch, "x.att"))[1]
            megabytes = Path(scratch, "x.att").stat().st_size / 1e6
            command = "foma -q -e 'read att x.att' -e 'save stack x.bin' -s > /dev/null && flookup -i -x x.bin"
            done = subprocess.run(command, shell=True, cwd=scratch, input=text, capture_output=True, encoding="utf-8")
        theirs = (sorted(block.split("\n")) for block in done.stdout.strip().split("\n\n"))
        ours = (sorted(answer.word for answer in answers) for answers in inflector.answers(rows))
        same = sum(one == other for one, other in zip(ours, theirs, strict=True))
        print(f"{language}: {same} of {len(rows)} the same, {megabytes:.1f} MB in {seconds:.1f} s", flush=True)


def tag_sizes(data):
    for row in accuracy_by_tag_size(read_entries(data / "inflection/macedonian-nouns.tsv"), (0, 10, 50, 100)):
        print(*row[:4], f"{row.accuracy:.2f} ± {row.deviation:.2f}", flush=True)


if __name__ == "__main__":
    main(__doc__, completion, slips, hungarian_lemmas, persian_lemmas, precedents, morphemes, foma, tag_sizes)
