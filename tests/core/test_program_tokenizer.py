import io
import random
import textwrap
import tokenize
from pathlib import Path

import pytest

from meta import MetaError
from meta.core.program_tokenizer import DEDENT, INDENT, LINE_END, ProgramTokenizer
from meta.core.tokenizer import tokenizers

BLOCKS = ProgramTokenizer(skip=" \t\r", comments=("#.*",), lines=True, open_lines="([", indent="  ")
STATEMENTS = ProgramTokenizer(skip=" ", lines=True, continue_after=("+",), continue_before=(".",), tight=(("a", "("),))
MARKUP = ProgramTokenizer(tags=True, compounds=(r"</?\w+",))


def test_the_first_pattern_and_the_longest_operator_win():
    tokenizer = ProgramTokenizer(comments=("--.*",), strings=('"[^"]*"',), operators=("<<", "<<=", "--="))
    assert tokenizer.split('a<<=b<<<"--" --= c\nd') == ["a", "<<=", "b", "<<", "<", '"--"', "d"]


def test_layout_agrees_with_pythons_own_tokenizer():
    source = Path(textwrap.__file__).read_text(encoding="utf-8")
    names = {tokenize.NEWLINE: LINE_END, tokenize.INDENT: INDENT, tokenize.DEDENT: DEDENT}
    dropped = tokenize.NL, tokenize.COMMENT, tokenize.ENDMARKER
    theirs = [
        names.get(t.type, t.string)
        for t in tokenize.generate_tokens(io.StringIO(source).readline)
        if t.type not in dropped
    ]
    strings = r'r?"""[\s\S]*?"""', r"r?'''[\s\S]*?'''", r"r?'(?:[^'\\]|\\.)*'", r'r?"(?:[^"\\]|\\.)*"'
    ours = BLOCKS.replace(strings=strings, comments=("#.*", r"\\\n"), open_lines="([{").split(source)
    assert "".join(ours) == "".join(theirs)
    assert ours.count(INDENT) > 30


@pytest.mark.parametrize("text", ["a\n  b\nc", "\n\na # x\r\n\r\n\tb \r\n   # y\r\nc\r\n\r\n"])
def test_blank_lines_comments_and_the_last_line_end_change_nothing(text):
    assert BLOCKS.split(text) == ["a", "\n", INDENT, "b", "\n", DEDENT, "c", "\n"]


def test_a_dedent_to_no_open_block_is_not_hidden():
    assert BLOCKS.split("a\n    b\n  c")[5:7] == [DEDENT, INDENT]


def test_only_the_innermost_bracket_decides_on_line_ends():
    assert BLOCKS.replace(indent="").split("(\n{a\nb}\n)") == ["(", "{", "a", "\n", "b", "}", ")", "\n"]


def test_lines_go_on_beside_signs():
    tokens = STATEMENTS.split("a +\n b\n .c (d)\ne")
    assert STATEMENTS.join(tokens) == "a + b . c( d )\ne\n"


def test_keywords_are_folded_and_names_are_not():
    assert ProgramTokenizer(caseless=("SELECT",)).split("Select Name") == ["SELECT", "Name"]


def test_an_end_tag_must_repeat_its_name():
    tokens = MARKUP.split("<a><b/><c></c></a>")
    assert tokens.count("</") == 2
    assert MARKUP.join(tokens).replace(" ", "") == "<a><b/><c></c></a>"
    assert "</b" in MARKUP.split("<a></b>")


@pytest.mark.parametrize("tokenizer", [BLOCKS, STATEMENTS, MARKUP, BLOCKS.replace(skip=""), ProgramTokenizer(skip="")])
def test_joined_tokens_are_cut_alike_and_spans_point_at_them(tokenizer):
    chance = random.Random(0)
    pieces = ["a", "bc", "7", " ", "  ", "\n", "\n  ", "(", ")", "+", ".", "<a>", "</a>"]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randrange(14)))
        tokens = tokenizer.split(text)
        for token, (start, end) in zip(tokens, tokenizer.spans(text), strict=True):
            assert tokenizer.is_layout(token) or token in ("</", " ") or text[start:end] == token
        if [DEDENT, INDENT] not in [tokens[at : at + 2] for at in range(len(tokens))] and "  " not in tokens:
            assert tokenizer.split(tokenizer.join(tokens)) == tokens, text


def test_settings_survive_saving():
    assert tokenizers.get("program", **STATEMENTS.settings()) == STATEMENTS


def test_a_faulty_pattern_is_refused():
    with pytest.raises(MetaError, match="not valid"):
        ProgramTokenizer(strings=("(",))
