"""What decides which parser serves a grammar or a sentence. Asking loads no parser."""

from typing import Any

from meta.grammar.lexing.text_tokenizer import TextTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.tree import LEFT_ASSOCIATIVE, RIGHT_ASSOCIATIVE
from meta.grammar.parsing.tokens import TypedSentence

LONG = 20_000
"""From so many tokens on, a sentence is worth building an LR table for."""


def has_precedence(grammar: Grammar[Any]) -> bool:
    """Whether the order of its rules is to choose among trees, as the precedence of operators does."""
    marked = any(symbol.name.endswith((LEFT_ASSOCIATIVE, RIGHT_ASSOCIATIVE)) for symbol in grammar.nonterminals)
    return marked and not grammar.is_probabilistic


def reads_text(grammar: Grammar[Any]) -> bool:
    return isinstance(grammar.tokenizer, TextTokenizer) and grammar.is_context_free


def typed(grammar: Grammar[Any], sentence: Sentence) -> Sentence:
    """For the parsers that take tokens: where a text decides which terminal each token is, tokens that know it."""
    if reads_text(grammar) and not isinstance(sentence, TypedSentence):
        from meta.grammar.parsing.text_parse import text_parse

        return text_parse(grammar, sentence).sentence
    return sentence
