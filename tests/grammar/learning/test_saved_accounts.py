from meta import Account, Grammar, LearnStrategy, Sample


def saved_with_an_error(rules, path):
    class Fixed(LearnStrategy):
        uses = frozenset({"noise"})

        def learn(self, sample, run):
            yield Grammar.from_text(rules)

    sample = Sample(positive=["pin 1"] * 9 + ["pin 2", "pin 3", "key 31337"], tokens="words")
    grammar = Grammar.learn(sample, Fixed(), noise=0.3)
    assert Account.of(grammar).rejected_positives == ["key 31337"]
    grammar.save(path)
    return Account.of(Grammar.load(path))


def test_an_example_that_is_got_wrong_does_not_give_away_its_values(tmp_path):
    account = saved_with_an_error("%class <PIN> '[0-9]+'\nS -> 'pin' <PIN>", tmp_path / "g.xml")
    assert account.errors == 1
    assert "31337" not in (tmp_path / "g.xml").read_text()


def test_a_grammar_of_plain_words_keeps_the_examples_that_it_gets_wrong(tmp_path):
    account = saved_with_an_error("S -> 'pin' '1' | 'pin' '2' | 'pin' '3'", tmp_path / "g.xml")
    assert account.rejected_positives == ["key 31337"]
