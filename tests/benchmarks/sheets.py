"""Tables of forms with a third of their cells hidden, made from the SIGMORPHON files."""

import random
from collections import Counter, defaultdict

from meta_inflection import read_entries
from meta_inflection.tags import category

WHOLE = ["arz", "eng", "hun", "mkd", "nav"]
"""The 2023 files have many forms of each lemma."""
SPARSE = ["arabic", "german", "navajo", "persian", "spanish", "turkish"]
"""Those of 2017 have a few."""


def hidden_third(entries, seed, cells=900, columns=24):
    """Known and hidden entries of the commonest part of speech, from lemmas that have at least three forms."""
    chance = random.Random(seed)
    kind = Counter(category(entry.tag) for entry in entries).most_common(1)[0][0]
    tags = Counter(entry.tag for entry in entries if category(entry.tag) == kind)
    usual = [tag for tag, count in tags.items() if 2 * count >= max(tags.values())]
    chosen = set(chance.sample(usual, min(columns, len(usual))))
    paradigms = defaultdict(dict)
    for entry in entries:
        if entry.tag in chosen:
            paradigms[entry.lemma].setdefault(entry.tag, entry)
    rows = [list(forms.values()) for forms in paradigms.values() if len(forms) >= 3]
    chance.shuffle(rows)
    taken = []
    while rows and len(taken) < cells:
        taken += rows.pop()
    chance.shuffle(taken)
    return taken[len(taken) // 3 :], taken[: len(taken) // 3]


def sheets(data, seed):
    """Each with its name. Tuning uses the seed 0, and the benchmark another."""
    for language in WHOLE:
        entries = read_entries(data / f"inflection/sigmorphon2023/{language}.trn")
        yield language, *hidden_third(entries, seed)
        yield f"{language}, small", *hidden_third(entries, seed, cells=240, columns=8)
    for language in SPARSE:
        entries = read_entries(data / f"inflection/sigmorphon2017/{language}-train-high")
        yield language, *hidden_third(entries, seed, columns=100)
