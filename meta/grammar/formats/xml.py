"""The native format, which keeps everything about a grammar. `grammar.xsd` is its schema."""

import functools
import re
from pathlib import Path
from typing import Any

from lxml import etree

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike
from meta.core.tokenizer import tokenizers
from meta.grammar.formats.building import located, make_rule, stated_starts, unique_names
from meta.grammar.formats.escapes import UNSEEN, escape, json_object, json_text, unescape
from meta.grammar.model.format import GrammarFormat, formats
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass

VERSION = 1
SCHEMA = Path(__file__).with_name("grammar.xsd")
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
Element = etree._Element
_QUOTING = ("rejected positives", "accepted negatives")
"""These parts of an account quote examples, and so would give away the values that token classes stand for."""


class XMLFormat(GrammarFormat):
    """META's own format, which keeps everything."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        root = parse_xml(text, source)
        if root.tag == "structure":  # JFLAP's files are XML too, and often named so
            return formats.get("jff").read(text, source)
        if root.tag == "grammar" and (version := root.get("version", "")).isdecimal() and float(version) > VERSION:
            raise InputError(source, None, "was written by a newer META", "Upgrade META to open it.")
        schema = etree.XMLSchema(_schema_document())  # one for each call, since it holds the errors
        if not schema.validate(root):
            fault = schema.error_log[0]
            raise InputError(source, fault.line, f"not a META grammar: {fault.message[:300].rstrip('.')}")
        reader = _Reader()
        with located(source, lambda: reader.element.sourceline if reader.element is not None else None):
            return reader.grammar(root)

    def write(self, grammar: Grammar[Any]) -> str:
        # Each symbol is serialised once and each rule is a line, which is fast and compares well between versions.
        classes = [symbol for symbol in grammar.terminals if isinstance(symbol, TokenClass)]
        ids = unique_names(classes, lambda symbol: escape(symbol.name))
        spelt: dict[Symbol, str] = {
            symbol: element("c", ids[symbol])
            if isinstance(symbol, TokenClass)
            else _text_element("t" if isinstance(symbol, Terminal) else "n", symbol.name)
            for symbol in grammar.symbols
        }
        settings = grammar.tokenizer.settings()
        if (name := tokenizers.name_of(grammar.tokenizer)) not in tokenizers.names():
            remedy = "Install it as a plugin (an entry point in meta.tokenizers), or replace the grammar's tokenizer."
            raise MetaError(f"the file could not be opened again, since the tokeniser {name} is not installed", remedy)
        lines = [element("tokenizer", json_text(settings) if settings else None, name=name)]
        if origin := grammar.origin:
            account = dict(origin.account)
            if classes:
                account.update((key, []) for key in _QUOTING if key in origin.account)
            records = element("settings", json_text(origin.settings)), element("account", json_text(account))
            lines += ["<origin>", *("  " + part for part in (_text_element("strategy", origin.strategy), *records))]
            lines.append("</origin>")
        for symbol in classes:
            parts = [_text_element("name", symbol.name), _text_element("pattern", symbol.pattern)]
            parts += [_text_element("example", example) for example in symbol.examples]
            opening = element("token-class", "", id=ids[symbol]).removesuffix("</token-class>")
            lines += [opening, *("  " + part for part in parts), "</token-class>"]
        for start, share in grammar.starts.items():
            lines.append(
                _text_element("start", start.name, **({"probability": repr(float(share))} if share != 1 else {}))
            )
        for rule in grammar.rules:
            weight = f' probability="{rule.probability!r}"' if isinstance(rule, ProbabilisticRule) else ""
            head, tail = ("".join([spelt[symbol] for symbol in side]) for side in (rule.head, rule.tail))
            lines.append(f"<rule{weight}><head>{head}</head><tail>{tail}</tail></rule>")
        return "\n  ".join([f'{DECLARATION}\n<grammar version="{VERSION}">', *lines]) + "\n</grammar>\n"


def parse_xml(text: str, source: PathLike) -> Element:
    """The root of a document that uses no DTD, and so no entities of its own and no other file."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip("\ufeff").encode(errors="surrogatepass"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(source, error.lineno, f"malformed XML: {error.msg}", "Repair it or save it again.") from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(source, None, "a grammar may not have a DOCTYPE or entities", "Delete the DOCTYPE.")
    return root


def element(tag: str, text: str | None, **attributes: str) -> str:
    node = etree.Element(tag, attributes)
    node.text = text
    return etree.tostring(node, encoding="unicode")


def _text_element(tag: str, text: str, **attributes: str) -> str:
    if UNSEEN.search(text) or (tag in ("n", "start") and text != text.strip(" ")):
        return element(tag, re.sub("^ | $", r"\\u0020", escape(text)), **attributes, escaped="true")
    return element(tag, text, **attributes)


def _text(node: Element) -> str:
    return unescape(node.text or "") if node.get("escaped", "").strip() in ("true", "1") else node.text or ""


def _name(node: Element) -> str:
    """White space around a name is layout. A name that has some of its own is written with escapes."""
    node.text = (node.text or "").strip(" \t\r\n")
    return _text(node)


def probability_of(node: Element) -> float | None:
    text = node.get("probability")
    try:
        return None if text is None else float(text)
    except ValueError:
        raise MetaError(f"{excerpt(text or '')} is no probability") from None


@functools.cache
def _schema_document() -> Element:
    return etree.fromstring(SCHEMA.read_bytes())


class _Reader:
    def __init__(self) -> None:
        self.element: Element | None = None
        self.symbols: dict[tuple[object, ...], Symbol] = {}

    def grammar(self, root: Element) -> Grammar[Any]:
        rules, starts, tokenizer, origin = [], {}, None, None
        for self.element in root:
            node = self.element
            if node.tag == "rule":
                rules.append(make_rule(self.side(node[0]), self.side(node[1]), probability_of(node)))
            elif node.tag == "start":
                starts[NonTerminal(_name(node))] = probability_of(node)
            elif node.tag == "token-class":
                name, pattern, *examples = map(_text, node)
                if (key := ("c", node.get("id") or None, None)) in self.symbols:
                    raise MetaError(f"two token classes have the id {node.get('id')}", "Change one.")
                self.symbols[key] = TokenClass(name, pattern, tuple(examples))
            elif node.tag == "tokenizer":
                tokenizer = tokenizers.get(node.get("name", ""), **json_object(node.text))
            else:
                origin = Origin(_text(node[0]), json_object(node[1].text), json_object(node[2].text))
        self.element = None
        return Grammar(rules, stated_starts(starts), tokenizer=tokenizer, origin=origin)

    def side(self, parent: Element) -> list[Symbol]:
        symbols = []
        for node in parent:
            key = node.tag, node.text, node.get("escaped")
            if (symbol := self.symbols.get(key)) is None:
                if node.tag == "c":
                    raise MetaError(
                        f"there is no token class {excerpt(node.text or '')}", "Declare it above the rules."
                    )
                symbol = self.symbols[key] = Terminal(_text(node)) if node.tag == "t" else NonTerminal(_name(node))
            symbols.append(symbol)
        return symbols
