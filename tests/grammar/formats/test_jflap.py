import pytest

from meta import Grammar, MetaError, NonTerminal, ProductionRule, Terminal

VERSION_8 = """<?xml version="1.0" encoding="UTF-8"?><structure mode="Default mode" type="grammar">
<structure type="terminal_alph"><symbol>x</symbol><symbol>y</symbol></structure>
<structure type="start_var"><value>T</value></structure>
<structure type="variable_alph"><symbol>A</symbol><symbol>T</symbol></structure>
<structure type="production_set">
<production><rhs/><lhs>A</lhs></production><production><rhs>xAy</rhs><lhs>A</lhs></production>
<production><rhs>yA</rhs><lhs>T</lhs></production></structure></structure>"""
AUTOMATON = """<structure><type>fa</type><automaton>
<state id="0" name="q0"><initial/></state><state id="1" name="q0"/><state id="2" name="end"><final/></state>
<transition><from>0</from><to>1</to><read>ab</read></transition>
<transition><from>1</from><to>1</to><read>[0-2]</read></transition>
<transition><from>1</from><to>2</to><read/></transition></automaton></structure>"""


@pytest.mark.parametrize("format", ["jff", "jflap", "xml", "cfg"])
def test_a_grammar_of_version_8(format):
    assert Grammar.from_text(VERSION_8, format) == Grammar.from_text("T → yA\nA → xAy | ε")


def test_a_finite_automaton():
    grammar = Grammar.from_text(AUTOMATON, "jff")
    assert grammar.accepts_many(["ab", "ab021", "a", "ab3", "abab"]) == [True, True, False, False, False]
    with pytest.raises(MetaError, match="no initial state"):
        Grammar.from_text(AUTOMATON.replace("<initial/>", ""), "jff")


@pytest.mark.parametrize("encoding", ["ISO-8859-2", "UTF-16", "windows-1250"])
def test_xml_is_read_in_the_encoding_that_it_declares(meta, tmp_path, encoding):
    for format in "jff", "xml":
        text = Grammar.from_text("S → ő").to_text(format).replace("UTF-8", encoding)
        (tmp_path / f"g.{format}").write_bytes(text.encode(encoding))
        assert meta("parse", f"g.{format}", "-s", "ő").exit_code == 0


def test_white_space_around_a_name_is_layout():
    text = Grammar.from_text("S -> 'a' S | ' b'").to_text("xml").replace(">S<", ">\n   S <")
    assert Grammar.from_text(text, "xml").accepts(["a", " b"])
    spaced = Grammar([ProductionRule(NonTerminal(" S "), [Terminal("a")])])
    assert Grammar.from_text(spaced.to_text("xml"), "xml") == spaced
