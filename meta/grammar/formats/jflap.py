"""JFLAP's grammar files, where a symbol is one character and capitals are nonterminals.

Other symbols are written under stand-in letters. Their names, the tokeniser and probabilities go where JFLAP does
not look, so that META reads the same grammar back.
"""

import string
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc
from meta.grammar.formats.building import located, make_rule, read_tokenizer, require, tokenizer_text, with_one_start
from meta.grammar.formats.escapes import escape, unescape
from meta.grammar.formats.jflap_parts import automaton_7, automaton_8, grammar_8
from meta.grammar.formats.layout import EMPTY_MARKS
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.formats.xml import DECLARATION, Element, parse_xml, probability_of
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal


class JFLAPFormat(GrammarFormat):
    """JFLAP's grammars, and for reading its finite automata."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        return read_structure(parse_xml(text, source), source)

    def write(self, grammar: Grammar[Any]) -> str:
        require(grammar, "JFLAP", literal=True)
        start, rules = with_one_start(grammar)
        if not rules or rules[0].head != (start,):  # JFLAP starts from the first rule's head
            rules.insert(0, make_rule(start, [start], 1 if grammar.is_probabilistic else None))
        letters = _letters(dict.fromkeys([start, *grammar.nonterminals]), capital=True)
        letters |= _letters(grammar.terminals, capital=False)
        root = etree.Element("structure")
        etree.SubElement(root, "type").text = "grammar"
        for rule in rules:
            weight = {"probability": repr(rule.probability)} if isinstance(rule, ProbabilisticRule) else {}
            production = etree.SubElement(root, "production", weight)
            for tag, side in ("left", rule.head), ("right", rule.tail):
                etree.SubElement(production, tag).text = "".join([letters[symbol] for symbol in side]) or None
        for symbol, letter in letters.items():
            if letter != symbol.name:
                etree.SubElement(root, "meta-symbol", letter=letter, name=escape(symbol.name))
        if grammar.tokenizer != LetterTokenizer():
            etree.SubElement(root, "meta-tokens").text = tokenizer_text(grammar.tokenizer)
        return f"{DECLARATION}\n{etree.tostring(root, encoding='unicode', pretty_print=True)}"


def read_structure(root: Element, source: PathLike) -> Grammar[Any]:
    """JFLAP 7 names the type in an element. JFLAP 8 does so in an attribute, and may wrap it in the window's layout."""
    kind = (root.findtext("type") or "").strip()
    inner = root.xpath("descendant-or-self::structure[@type='grammar' or @type='fsa']")
    if root.tag == "structure" and kind == "grammar":
        return _grammar(root, source)
    with located(source):
        if root.tag == "structure" and kind == "fa":
            return automaton_7(root)
        if root.tag == "structure" and not kind and inner:
            return grammar_8(inner[0]) if inner[0].get("type") == "grammar" else automaton_8(inner[0])
    if root.tag != "structure" or not (kind := kind or root.get("type", "")):
        raise InputError(source, None, "not a JFLAP file", "Save a grammar or a finite automaton in JFLAP.")
    problem = f"holds JFLAP's type {excerpt(kind)}, not a grammar or a finite automaton"
    raise InputError(source, None, problem, "In JFLAP, choose Convert to Grammar and save that.")


def _grammar(root: Element, source: PathLike) -> Grammar[Any]:
    rules, node = [], root
    with located(source, lambda: node.sourceline if node is not root else None):
        names = {entry.get("letter"): unescape(entry.get("name", "")) for entry in root.iterfind("meta-symbol")}
        symbols: dict[str, Symbol] = {}
        for node in root.iterfind("production"):
            left, right = (nfc((node.findtext(tag) or "").strip("\n\r\t")) for tag in ("left", "right"))
            if not left and not right:  # an empty row of JFLAP's table
                continue
            right = "" if right.strip() in EMPTY_MARKS else right
            for letter in set(left + right).difference(symbols):
                symbols[letter] = (NonTerminal if letter.isupper() else Terminal)(names.get(letter, letter))
            rules.append(
                make_rule(map(symbols.__getitem__, left), map(symbols.__getitem__, right), probability_of(node))
            )
        node = root
        if not rules:
            raise MetaError("there are no rules")
        stated = root.findtext("meta-tokens") or ("chars" if " " in symbols else "letters")
        return Grammar(rules, tokenizer=read_tokenizer(stated))


def _letters(symbols: Iterable[Symbol], capital: bool) -> dict[Symbol, str]:
    """A character for each symbol: itself if it can be, or else its initial, or else any that is free."""

    def fits(letter: str) -> bool:
        plain = len(letter) == 1 and letter.isprintable() and letter not in (" ", *EMPTY_MARKS)
        return plain and letter.isupper() == capital and (letter.isascii() or _is_lone_letter(letter))

    symbols = list(symbols)
    letters = {symbol: symbol.name for symbol in symbols if fits(symbol.name)}
    taken = set(letters.values())
    spare: Iterator[str] = filter(fits, (*string.ascii_letters, *string.digits, *map(chr, range(0xC0, 0xA000))))
    for symbol in symbols:
        if symbol not in letters:
            initial = symbol.name[:1].upper() if capital else symbol.name[:1].lower()
            letter = (
                initial if fits(initial) and initial not in taken else next((c for c in spare if c not in taken), "")
            )
            if not letter:
                kind = "nonterminals" if capital else "terminals"
                raise MetaError(f"JFLAP has too few letters for {len(symbols)} {kind}", "Save it as .xml or .cfg.")
            letters[symbol] = letter
            taken.add(letter)
    return letters


def _is_lone_letter(letter: str) -> bool:
    """Whether it is one Java character, and never joins with its neighbours."""
    return ord(letter) < 0x10000 and letter.isalpha() and nfc(letter) == letter and not "\u1100" <= letter <= "\u11ff"
