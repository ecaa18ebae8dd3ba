"""Names for the nonterminals of a program's grammar, by the part that each plays."""

import functools
import re
from collections import Counter
from collections.abc import Mapping

from meta.grammar.learning.active.nonterminals import Body, Rules
from meta.grammar.model.symbols import Terminal, TokenClass

_SEPARATORS = {",", ";", " ", "\n"}
_JOINTS = {"(": "Call", "[": "Index", ".": "Path", "=": "Assignment", ":=": "Assignment", ":": "Pair", "<": "Generic"}
_OPENINGS = {"(": "Parens", "[": "Brackets", "{": "Braces", "\n": "Suite"}
_MANY = 3


def names_of(rules: Rules, terminals: Mapping[str, Terminal]) -> dict[int, str]:
    """The start is `S`. Nonterminals that play one part are numbered."""
    roles = _Roles(rules, terminals)
    counts = Counter(terminal.name for terminal in terminals.values())
    start, *others = rules
    names = {start: "S"}
    for head in sorted(others, key=lambda head: -roles.uses[head]):
        counts[role := roles.name(head)] += 1
        names[head] = role + (str(counts[role]) if counts[role] > 1 else "")
    return names


class _Roles:
    def __init__(self, rules: Rules, terminals: Mapping[str, Terminal]) -> None:
        self._rules, self._terminals = rules, terminals
        self.uses = Counter(part for bodies in rules.values() for body in bodies for part in body)
        self._names: dict[int, str] = {}
        self._forms = functools.cache(self._all_forms)

    def name(self, head: int) -> str:
        if head not in self._names:
            self._names[head] = "Part"  # for those that come back to it meanwhile
            self._names[head] = self._role(head)
        return self._names[head]

    def _role(self, head: int) -> str:
        own, forms = self._rules[head], self._forms(head)
        if all(len(form) == 1 and self._text(form[0]) for form in forms):
            return self._word_class([self._text(form[0]) for form in forms])
        if item := self._item(head, forms):
            return "Block" if self._part(item) == "Statement" else f"{self._part(item)}List"
        if () in own and len(own) == 2:
            return "Optional" + self._body(next(body for body in own if body))
        if any(self._is_operation(form) for form in forms):
            has_atoms = any(len(form) == 1 for form in forms)
            return "Expression" if has_atoms else "Operation"
        keywords = {self._word(form[0]) for form in forms if len(form) > 1} - {""}
        atoms = [form for form in forms if len(form) == 1 and self._is_class(form[0])]
        if len(keywords) >= _MANY and not atoms:
            return "Statement"
        if len(atoms) > 1:
            return "Operand" if any(len(form) > 1 for form in forms) else "Literal"
        kinds = Counter(self._body(form) for form in forms if len(form) > 1)
        if atoms and len(kinds) > 1:
            return "Primary"
        return kinds.most_common(1)[0][0] if kinds else "Atom"

    def _all_forms(self, head: int) -> list[Body]:
        """Its alternatives, also by way of others, but for the empty one."""
        heads, forms = [head], []
        for current in heads:
            for body in self._rules[current]:
                if len(body) == 1 and isinstance(body[0], int):
                    heads += [body[0]] * (body[0] not in heads)
                elif body:
                    forms.append(body)
        return forms

    def _item(self, head: int, forms: list[Body]) -> str | int | None:
        """What it is a list of."""
        for form in forms:
            is_parted = all(self._text(part) in _SEPARATORS for part in form[1:-1])
            is_recursive = isinstance(form[0], int) and form in self._forms(form[0])
            if len(form) > 1 and is_parted and is_recursive and not self._text(form[-1]):
                is_suffix = len(form) == 2 and (self._is_value(form[0]) or self._is_value(form[-1]))
                if not is_suffix:
                    return form[-1]
        return None

    def _is_value(self, part: str | int) -> bool:
        forms = self._forms(part) if isinstance(part, int) else [(part,)]
        return any(len(form) == 1 and self._is_class(form[0]) for form in forms)

    def _is_operation(self, form: Body) -> bool:
        if len(form) != 3 or not (self._is_value(form[0]) and self._is_value(form[2])):
            return False
        signs = self._forms(form[1]) if isinstance(form[1], int) else [(form[1],)]
        return any(
            len(sign) == 1 and self._text(sign[0]) in ("+", "-", "*", "==", "&&", "and", "AND") for sign in signs
        )

    def _part(self, part: str | int) -> str:
        if isinstance(part, int):
            return self.name(part)
        return self._word(part) or _capitalised(self._terminals[part].name) or "Mark"

    def _body(self, body: Body) -> str:
        if word := next(filter(None, map(self._word, body)), ""):
            return word
        if self._text(body[0]) in _OPENINGS:
            return _OPENINGS[self._text(body[0])]
        joints = (_JOINTS.get(self._text(part)) for part in body[1:])
        return next(filter(None, joints), "") or self._part(max(body, key=lambda part: not self._text(part)))

    def _word_class(self, texts: list[str]) -> str:
        words = list(filter(None, map(_capitalised, texts)))
        if 2 * len(words) <= len(texts):
            return "Separator" if _SEPARATORS.issuperset(texts) else "Operator"
        return "Or".join(words) if len(words) < _MANY else f"{words[0]}Etc"

    def _is_class(self, part: str | int) -> bool:
        return isinstance(part, str) and isinstance(self._terminals[part], TokenClass)

    def _text(self, part: str | int) -> str:
        """Empty unless the part is a literal."""
        terminal = self._terminals.get(part) if isinstance(part, str) else None
        return terminal.name if type(terminal) is Terminal else ""

    def _word(self, part: str | int) -> str:
        return _capitalised(text) if (text := self._text(part)).isidentifier() else ""


def _capitalised(text: str) -> str:
    """As a part of a name that every notation accepts."""
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z]+", text))[:20]
