"""Tables of word forms as people keep them: pairs, triples, lexicons, treebanks, and sheets with a column a tag."""

import itertools
import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import Any, TypeAlias

from meta.core.arguments import public
from meta.core.conllu import Word, read_conllu
from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, extension
from meta.core.sequences import thinned
from meta.core.tables import Row, Table, read_table
from meta_inflection.entries import HEADINGS, SAY_COLUMNS, Entry, checked_entries, checked_tag, checked_word
from meta_inflection.sheets import SAMPLE, as_sheet, is_heading, likeness
from meta_inflection.tags import is_positional, looks_like_tag

Source: TypeAlias = PathLike | Iterable[Sequence[Any]]

_NUMBER = re.compile(r"\d{1,18}(\.\d+)?|\d(\.\d+)?[eE](-\d+|\+?(0?\d|1[0-6]))")


@public
def read_entries(
    source: Source, columns: str | None = None, encoding: str | None = None, separator: str | None = None
) -> list[Entry]:
    """The entries of a file, or of rows of (lemma, form[, tag]). `columns` is such as `form,-,lemma,tag`."""
    if not isinstance(source, str | os.PathLike):
        entries, name = checked_entries(source), None
    elif extension(source) == ".conllu":
        entries, name = counted(read_treebank(source, encoding)), source
    else:
        entries, name = _table(read_table(source, encoding, separator), columns), source
    if not entries:
        raise InputError(name, None, "there are no word forms", "Give at least one lemma with its form.")
    return entries


def read_treebank(source: Source, encoding: str | None = None) -> list[list[Entry]]:
    """The sentences, without the words that have no lemma; none if the source is no treebank."""
    if not isinstance(source, str | os.PathLike) or extension(source) != ".conllu":
        return []

    def entry(word: Word, line: int) -> Entry:
        tag = checked_tag("|".join(part for part in (word.upos, word.feats) if part != "_"), source, line)
        return Entry(
            checked_word(word.lemma, "lemma", source, line), checked_word(word.form, "form", source, line), tag
        )

    sentences = read_conllu(source, encoding)
    entries = ([entry(word, sentence.line) for word in sentence.words if word.lemma != "_"] for sentence in sentences)
    return list(filter(None, entries))


def counted(sentences: Iterable[Iterable[Entry]]) -> list[Entry]:
    counts = Counter(itertools.chain.from_iterable(sentences))
    return [entry._replace(frequency=count) for entry, count in counts.items()]


def _table(table: Table, columns: str | None) -> list[Entry]:
    rows = [row for row in table.rows if not (row.cells[0].startswith("# ") and len(row.cells) == 1)]
    if not rows:
        return []
    either_way = [{**HEADINGS, role: HEADINGS[role] | {"word", "token"}} for role in ("form", "lemma")]
    headed = table.find_header(HEADINGS, ["lemma", "form"]) or next(
        filter(None, (table.find_header(names, ["lemma", "form"]) for names in either_way)), None
    )
    if headed:
        places, rows = headed[0], list(headed[1])
    if columns:
        names = [name.strip().lower() for name in columns.split(",")]
        places = {name: at for at, name in enumerate(names) if name != "-"}
        if not {"lemma", "form"} <= places.keys() <= HEADINGS.keys() or len(places) + names.count("-") < len(names):
            raise MetaError(f"bad columns {columns!r}", "Name lemma and form, and if wanted tag, frequency or -, once.")
    elif not headed:
        if (sheet := as_sheet(table)) is not None:
            return sheet.entries()
        rows = _below_title(table.source, rows)
        places = _told_columns(table.source, rows)
    return [_entry(table.source, row, places) for row in rows]


def _below_title(source: PathLike, rows: list[Row]) -> list[Row]:
    """Without a header, a title is told from a short row by having several words or an empty row below it."""
    body = Table(source, tuple(rows)).below_title()
    title = rows[: len(rows) - len(body)]
    if title and (body[0].line > title[-1].line + 1 or all(" " in row.cells[0] for row in title)):
        message = "%s, line %d: %s is passed over as a title."
        logging.getLogger("meta").warning(message, source, title[0].line, excerpt("".join(title[0].cells)))
        return list(body)
    return rows


def _entry(source: PathLike, row: Row, places: dict[str, int]) -> Entry:
    cells = {name: row.cell(at) for name, at in places.items()}
    for name, cell in cells.items():
        if not cell:
            raise InputError(source, row.line, f"the row has no {name}", "Fill it in, or remove the row.")
    return Entry(
        checked_word(cells["lemma"], "lemma", source, row.line),
        checked_word(cells["form"], "form", source, row.line),
        checked_tag(cells.get("tag"), source, row.line),
        frequency(cells["frequency"], source, row.line) if "frequency" in cells else 1,
    )


def frequency(cell: str, source: PathLike, line: int) -> float:
    if not _NUMBER.fullmatch(cell):
        raise InputError(source, line, f"the frequency is {excerpt(cell)}", "Write a plain number, such as 1200.")
    return float(cell)


def _told_columns(source: PathLike, rows: Sequence[Row]) -> dict[str, int]:
    """The columns of a table without a header, as far as its content and the known formats settle them."""
    counts = Counter(len(row.cells) for row in rows)
    width = max(counts, key=lambda size: (size > 1, counts[size], size))
    for row in rows:
        if len(row.cells) != width or width < 2:
            problem = f"the row has {len(row.cells)} of {max(width, 2)} columns"
            raise InputError(source, row.line, problem, "Give each row its lemma, form and tag in cells of their own.")
    columns = dict(enumerate(zip(*(row.cells for row in rows), strict=True)))
    places = {}
    if width > 2 and all(map(_NUMBER.fullmatch, columns[width - 1])):
        # Small whole numbers in a third column are as likely to be persons or classes.
        if width == 3:
            raise InputError(source, None, "cannot tell whether the numbers are tags or frequencies", SAY_COLUMNS)
        places["frequency"] = width - 1
        del columns[width - 1]
    if len(columns) == 2:
        lemmas, forms = columns.values()
        if all(map(looks_like_tag, forms)) and not any(map(looks_like_tag, lemmas)):
            raise InputError(source, None, "the second column holds tags or classes, not forms", SAY_COLUMNS)
        if _mostly_shorter(forms, lemmas):
            logging.getLogger("meta").warning("%s: the longer words are read as the lemmas. %s", source, SAY_COLUMNS)
        return {"lemma": 0, "form": 1}
    tag = _tag_column(list(columns.values())) if len(columns) == 3 else None
    if tag is None:
        raise InputError(source, None, "cannot tell which columns hold the lemma, the form and the tag", SAY_COLUMNS)
    first, second = (at for at in columns if at != tag)
    lemma_first = _lemma_comes_first(columns[first], columns[second], columns[tag], usual=tag > 0)
    if lemma_first is None:
        problem = f"cannot tell whether column {first + 1} or column {second + 1} holds the lemma"
        raise InputError(source, None, problem, SAY_COLUMNS)
    return places | {"tag": tag, "lemma": first if lemma_first else second, "form": second if lemma_first else first}


def _tag_column(columns: Sequence[Sequence[str]]) -> int | None:
    """The column that is spelled as tags are or, failing that, the one without which the other two look most alike."""
    columns = [thinned(column, SAMPLE) for column in columns]
    spelled = [mean(is_heading(cell) or is_positional(cell) for cell in column) for column in columns]
    # Tags recur. A third column of forms, as in go, went, gone, does not.
    recurring = [2 * len(set(column)) <= len(column) + 1 for column in columns]
    alike = [mean(map(likeness, columns[at - 1], columns[at - 2])) * recurring[at] for at in range(3)]
    for scores, lead in (spelled, 0.5), (alike, 0.2):
        _, second, best = sorted(scores)
        if best - second >= lead and best >= 0.4:
            return scores.index(best)
    distinct = [len(set(column)) for column in columns]
    in_usual_place = spelled[2] > 0.9 or (recurring[2] and distinct[2] < distinct[1])
    return 2 if in_usual_place and len(columns[2]) > 1 else None


def _lemma_comes_first(first: Sequence[str], second: Sequence[str], tags: Sequence[str], usual: bool) -> bool | None:
    """UniMorph's order holds for its kind of tags, unless the table clearly shows the other."""
    if _are_lemmas(second, first, tags):
        return False
    if _are_lemmas(first, second, tags) or (usual and not all(map(is_positional, set(tags)))):
        return True
    return True if _mostly_shorter(first, second) else False if _mostly_shorter(second, first) else None


def _are_lemmas(words: Sequence[str], partners: Sequence[str], tags: Sequence[str]) -> bool:
    """Whether the words have far more partners than those have words, and that often or as the shorter ones."""
    ours, theirs = _further_partners(words, partners, tags), _further_partners(partners, words, tags)
    if sum(ours) >= 3 and len(set(partners)) >= 3 * len(set(words)):
        return True
    if sum(ours) < 3 or sum(ours) <= 4 * sum(theirs):
        return False
    return (len(ours) >= 3 and _mostly_shorter(words, partners, odds=2)) or 2 * sum(ours) >= len(words)


def _further_partners(words: Sequence[str], partners: Sequence[str], tags: Sequence[str]) -> list[int]:
    """For each word that has several partners under several tags, how many beyond the first."""
    found = defaultdict(set)
    for word, partner, tag in zip(words, partners, tags, strict=True):
        found[word].add((partner, tag))
    counts = (min(len(set(side)) for side in zip(*pairs, strict=True)) for pairs in found.values() if len(pairs) > 1)
    return [count - 1 for count in counts if count > 1]


def _mostly_shorter(first: Sequence[str], second: Sequence[str], odds: int = 9) -> bool:
    differences = [len(other) - len(word) for word, other in zip(first, second, strict=True)]
    return sum(gap > 0 for gap in differences) > odds * sum(gap < 0 for gap in differences)


def read_queries(
    path: PathLike, role: str, encoding: str | None = None, separator: str | None = None, tagged: bool = False
) -> list[tuple[str, str]]:
    """Words with their tags, if any, or always if `tagged`.

    `role` is `lemma` or `form`; of a whole table of forms, that column is taken.
    """
    table = read_table(path, encoding, separator)
    names = {role: HEADINGS[role] | {"word"}, "tag": HEADINGS["tag"]}
    places, rows = table.find_header(names) or ({}, table.rows)
    if not places and all(len(row.cells) == 3 and not row.cells[1] for row in rows):
        places = {"tag": 2}  # a shared task's test file, with the forms left out
    elif not places and any(len(row.cells) > 2 for row in rows):
        return [(getattr(entry, role), entry.tag) for entry in _table(table, None)]
    queries = []
    for row in rows:
        word, tag = row.cell(places.get(role, 0)), row.cell(places.get("tag", 1))
        if tagged and not tag:
            remedy = "Write it after a tab, or give --tag for all rows without one."
            raise InputError(path, row.line, f"{excerpt(word)} has no tag, and the model knows several", remedy)
        queries.append((checked_word(word, role, path, row.line), checked_tag(tag, path, row.line)))
    return queries


def read_frequencies(path: PathLike, encoding: str | None = None) -> dict[str, float]:
    """A table of words and their counts, in either order."""
    table = read_table(path, encoding)
    words = HEADINGS["form"] | HEADINGS["lemma"] | {"word", "token"}
    if headed := table.find_header({"word": words, "frequency": HEADINGS["frequency"]}):
        places, rows = headed
    else:
        rows = table.below_title()
        rows = rows[1:] if rows and not any(map(_NUMBER.fullmatch, rows[0].cells)) else rows
        counts_last = not rows or bool(_NUMBER.fullmatch(rows[-1].cells[-1]))
        places = {"word": int(not counts_last), "frequency": int(counts_last)}
    counts: dict[str, float] = defaultdict(float)
    for row in rows:
        if len(row.cells) <= max(places.values()) or (len(row.cells) > 2 and not headed):
            remedy = "Part them with a tab, or head their columns word and count."
            raise InputError(path, row.line, "the row is not a word and a count", remedy)
        counts[row.cells[places["word"]]] += frequency(row.cells[places["frequency"]], path, row.line)
    if not counts:
        raise InputError(path, None, "there are no words with counts", "Give a word and its count in each row.")
    return dict(counts)
