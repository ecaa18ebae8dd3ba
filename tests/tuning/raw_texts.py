"""Languages of raw text, for learning without an oracle: markup, logic and programs. A model wrote them.

Each is a Lark grammar. A comment `// NAME: a b c` lists the words to draw for that terminal, the commonest first.
"""

import functools
import random
import re
import re._parser as regex_parser
from collections import defaultdict
from pathlib import Path

from lark import Lark

_FOLDER = Path(__file__).parent / "texts"
DEVELOPMENT, HELD_BACK = (sorted((_FOLDER / name).glob("*.lark")) for name in ("development", "held_back"))
_LONGEST = 120
_REPEAT_AGAIN = 0.6


class Language:
    def __init__(self, path):
        self.name, source = path.stem, path.read_text()
        self.parser = Lark(source, ambiguity="forest")
        self._is_spaced = "%ignore" in source
        self._words = {name: words.split() for name, words in re.findall(r"(?m)^// ([A-Z]+): (.*)", source)}
        self._patterns = {terminal.name: terminal.pattern.to_regexp() for terminal in self.parser.terminals}
        self._rules = defaultdict(list)
        for rule in self.parser.rules:
            self._rules[rule.origin.name].append(rule)

    def draw(self, rng):
        """A text and the rules that made it. Rules are equally likely, and a text that grows too long is dropped."""
        while True:
            pending, tokens, used = ["start"], [], set()
            while pending and len(tokens) + len(pending) < _LONGEST:
                symbol = pending.pop()
                if symbol in self._patterns:
                    tokens.append(self._token(symbol, rng))
                else:
                    used.add(rule := rng.choice(self._rules[symbol]))
                    pending += [part.name for part in reversed(rule.expansion)]
            if not pending:
                return self._joined(tokens), used

    def texts(self, count, seed):
        rng, found = random.Random(seed), {}
        while len(found) < count:
            text, used = self.draw(rng)
            found[text] = used
        return found

    def seed_sets(self):
        """Thirty texts by chance; and as a person might choose them, the two shortest that show each rule."""
        drawn = self.texts(600, seed=1)
        shortest = sorted(drawn, key=len)
        chosen = (text for rule in self.parser.rules for text in [t for t in shortest if rule in drawn[t]][:2])
        return {"drawn": list(drawn)[:30], "chosen": list(dict.fromkeys(chosen))}

    def _token(self, name, rng):
        if words := self._words.get(name):
            return rng.choices(words, [1 / (rank + 3) for rank in range(len(words))])[0]
        while not re.fullmatch(self._patterns[name], token := _spelt(_parsed(self._patterns[name]), rng)):
            pass
        return token

    def _joined(self, tokens):
        if not self._is_spaced:
            return "".join(tokens)
        return re.sub(r"(?<=[(\[]) | (?=[,;)\]])", "", " ".join(tokens))


_parsed = functools.cache(regex_parser.parse)


def _spelt(parts, rng):
    text = ""
    for kind, value in parts:
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "RANGE":
                text += chr(rng.randint(*value))
            case "IN":
                text += _spelt([rng.choice(value)], rng)
            case "BRANCH":
                text += _spelt(rng.choice(value[1]), rng)
            case "MAX_REPEAT":
                count, most, part = value
                while count < most and rng.random() < _REPEAT_AGAIN:
                    count += 1
                text += "".join(_spelt(part, rng) for _ in range(count))
    return text
