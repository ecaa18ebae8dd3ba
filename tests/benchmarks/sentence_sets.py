"""Draws sets of sentences, written as people write them, from the small grammars in `typed_languages/`.

In those files `$g = m f` declares a variable, a rule stands for one copy for each value of its variables, `[ ]` holds
an optional part, and `#` is a number. Whatever heads no rule is a word. This shares no code with the product.
"""

import itertools
import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "typed_languages"
LONGEST = 18
SIZES = {"train": 100, "valid": 100, "invalid": 100, "negative": 30}


class Language:
    def __init__(self, path):
        self.rules, variables = defaultdict(list), {}
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("$"):
                name, _, *values = line.split()
                variables[name] = values
                continue
            head, bodies = line.split(" -> ")
            for body in bodies.split(" | "):
                used = [name for name in variables if name in head + body]
                for values in itertools.product(*(variables[name] for name in used)):
                    rule = f"{head} {body}"
                    for name, value in zip(used, values, strict=True):
                        rule = rule.replace(name, value)
                    self._add(*re.findall(r"\[.*?\]|\S+", rule))
        self.kin = defaultdict(set)
        for head, bodies in self.rules.items():
            self.kin[head.split("_")[0]] |= {body[0] for body in bodies if len(body) == 1} - self.rules.keys()
        self.words = sorted(
            {word for bodies in self.rules.values() for body in bodies for word in body if word.isalpha()}
            - self.rules.keys()
        )

    def _add(self, head, *body):
        self.rules[head].append(body)
        for part in body:
            if part.startswith("["):
                self.rules[part] = [(), tuple(part[1:-1].split())]

    def draw(self, rng, symbol="S", depth=0):
        if symbol not in self.rules or depth > 30:
            return (symbol,)
        return sum((self.draw(rng, part, depth + 1) for part in rng.choice(self.rules[symbol])), ())

    def accepts(self, words):
        @cache
        def ends(symbol, start):
            if symbol not in self.rules:
                return {start + 1} if words[start : start + 1] == (symbol,) else set()
            found = set()
            for body in self.rules[symbol]:
                reached = {start}
                for part in body:
                    reached = {end for at in reached for end in ends(part, at)}
                found |= reached
            return found

        return len(words) in ends("S", 0)

    def spoil(self, words, rng):
        """Two words swapped, one doubled, dropped or put in, or one replaced by another form or word of its kind."""
        words = list(words)
        at = rng.randrange(len(words) - (words[-1] in ".?"))
        kin = sorted({other for group in self.kin.values() if words[at] in group for other in group})
        way = rng.choice(["swap", "double", "drop", "insert", "replace", "replace", "replace", "replace"])
        if way == "swap" and at:
            words[at - 1 : at + 1] = words[at], words[at - 1]
        elif way == "replace" and kin:
            words[at] = rng.choice(kin)
        elif way == "drop" and len(words) > 2:
            del words[at]
        elif way in ("double", "insert"):
            words.insert(at, words[at] if way == "double" else rng.choice(self.words))
        return tuple(words)


def written(words, rng):
    text = " ".join(str(rng.randint(2, 60)) if word == "#" else word for word in words)
    text = re.sub(" (?=[.,?])", "", text)
    return text[0].upper() + text[1:] if text[-1] in ".?" else text


def draw_set(path, seed=0, size=SIZES["train"]):
    """The lines of train, valid, invalid and negative. No sentence is in two of them."""
    language, rng, seen = Language(path), random.Random(seed), set()

    def lines(count, valid):
        found = []
        while len(found) < count:
            words = language.draw(rng)
            words = words if valid else language.spoil(words, rng)
            if len(words) <= LONGEST and language.accepts(words) == valid and (text := written(words, rng)) not in seen:
                seen.add(text)
                found.append(text)
        return found

    return {name: lines(count, name in ("train", "valid")) for name, count in (SIZES | {"train": size}).items()}
