"""A made-up language with vowel harmony, a prefix, and a plural and a case that stack."""

import random


def stems(count, seed=0):
    chance = random.Random(seed)
    made = set()
    while len(made) < count:
        vowels = chance.choice(["ao", "eü"])
        syllables = (chance.choice("bdgklmprst") + chance.choice(vowels) for _ in range(chance.randint(2, 3)))
        made.add("".join(syllables) + chance.choice("lr"))
    return sorted(made)


def form(stem, tag):
    vowel = "a" if stem[1] in "ao" else "e"
    endings = {"PL": f"l{vowel}r", "LOC": f"d{vowel}", "ABL": f"t{vowel}n"}
    return "ni" * ("DEF" in tag) + stem + "".join(ending for name, ending in endings.items() if name in tag)


def table(words, tags=("N;PL", "N;SG;LOC", "N;DEF;SG")):
    return [(stem, form(stem, tag), tag) for stem in words for tag in tags]
