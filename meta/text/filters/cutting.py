"""Filters that cut a text into sentences, and sentences into tokens."""

import functools
import re
from typing import Any

from pydantic import field_serializer, field_validator

from meta.core.arguments import public
from meta.core.documents.document import Document
from meta.core.errors import MetaError
from meta.core.tokenizer import Tokenizer, tokenizers
from meta.text.filters.base import Filter
from meta.text.tokenizer import UnicodeTokenizer

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|[\f\u2029]")
_CLOSERS = r"""["'”’»«“›‹)\]」』）]*+(?: [»›”)\]](?![^ .,;:!?)]))*+"""
"""French sets a space before a closing quote. In German `»` opens a quote, but clings to the next word."""
_STOP = "[.!?…؟۔।॥։።]"
_END = re.compile(rf"(?<!{_STOP}){_STOP}++(?: {_STOP}++(?!\w))*+{_CLOSERS}(?= |$)|[。！？]++{_CLOSERS}")
_NEXT_LETTER = re.compile(r"\W{0,5}(\w)")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_ABBREVIATIONS = """
mr mrs ms dr prof st jr sr vs cf fig figs eq vol pp approx ca mt gen col capt rev
pl kb ún vö ifj özv bzw vgl nr mme mlle sra
"""
_BEFORE_NUMBERS = re.compile("nos?|art|sec|ch|al|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec", re.IGNORECASE)


class SentenceSplitter(Filter):
    """Split the text into sentences, at closing punctuation and empty lines.

    A paragraph without any closing punctuation is a list, and each of its lines a sentence.
    """

    lines: bool = False
    """Take every line as one sentence."""
    abbreviations: tuple[str, ...] = ()
    """More words whose full stop ends no sentence."""

    @public
    def apply(self, document: Document) -> Document:
        if _is_cut(document, "sentences"):
            return document
        return document.replace(sentences=self.split(document.text))

    @public
    def split(self, text: str) -> list[str]:
        abbreviations = _with_built_in(self.abbreviations)
        sentences: list[str] = []
        for paragraph in _PARAGRAPH_BREAK.split(text):
            flowing = " ".join(paragraph.split())
            if self.lines or not _END.search(flowing):
                sentences += paragraph.split("\n")
                continue
            start = 0
            for mark in _END.finditer(flowing):
                if _ends_sentence(flowing, mark, start, abbreviations):
                    sentences.append(flowing[start : mark.end()])
                    start = mark.end()
            sentences.append(flowing[start:])
        return [stripped for sentence in sentences if (stripped := sentence.strip())]


@functools.lru_cache
def _with_built_in(abbreviations: tuple[str, ...]) -> set[str]:
    return {word.casefold().rstrip(".") for word in (*_ABBREVIATIONS.split(), *abbreviations)}


def _ends_sentence(text: str, mark: re.Match[str], start: int, abbreviations: set[str]) -> bool:
    if text[mark.start() - 1 : mark.end()] == " .":  # text that has been tokenised before
        return True
    following = _letter_at(text, mark.end())
    if following.islower() and (". ." in mark[0] or not _letter_at(text, start).islower()):
        return False  # an ellipsis, or a text that starts its sentences with capitals
    if mark.start() <= start + 1 and not text[start : mark.start()].strip() and len(mark[0]) > 1:
        return False  # an ellipsis that opens a sentence
    if mark[0] != ".":
        return True
    word = text[text.rfind(" ", 0, mark.start()) + 1 : mark.start()].lstrip("([\"'“„‘")
    if word.casefold() in abbreviations or (following.isdigit() and _BEFORE_NUMBERS.fullmatch(word)):
        return False
    if word.isdigit() and len(word) < 3:
        return mark.start() - len(word) > start + 1  # or it numbers an item of a list
    return not (_INITIALS.fullmatch(word) and word != "I" and (word.isupper() or "." in word))


def _letter_at(text: str, position: int) -> str:
    """The first letter or digit from there on, past an opening quote or dash."""
    return match[1] if (match := _NEXT_LETTER.match(text, position)) else ""


class Tokenize(Filter):
    """Cut each sentence into tokens."""

    tokenizer: Tokenizer = UnicodeTokenizer()
    """A tokeniser, or its name."""

    @field_validator("tokenizer", mode="before")
    @classmethod
    def _by_name(cls, choice: Any) -> Tokenizer:
        if isinstance(choice, dict):
            return tokenizers.get(choice["name"], **choice["settings"])
        return tokenizers.get(choice)

    @field_serializer("tokenizer")
    def _as_record(self, tokenizer: Tokenizer) -> dict[str, Any]:
        return {"name": tokenizers.name_of(tokenizer), "settings": tokenizer.settings()}

    @public
    def apply(self, document: Document) -> Document:
        if _is_cut(document, "tokenize"):
            return document
        sentences = SentenceSplitter().split(document.text) if document.sentences is None else document.sentences
        return document.replace(sentences=sentences, tokens=[self.tokenizer.split(text) for text in sentences])


def _is_cut(document: Document, name: str) -> bool:
    """Whether a treebank has done the work. Cutting again would undo other filters."""
    if document.tokens is not None and document.annotations is None:
        raise MetaError(f"the filter {name} came after the text was tokenised", "Put it earlier in the chain.")
    return document.tokens is not None


@public
def tokenized(document: Document) -> Document:
    """The document itself if it has tokens, or else cut in the default way."""
    return Tokenize().apply(document) if document.tokens is None else document
