"""The account that comes with a learned grammar, in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.tokenizer import tokenizers
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import EMPTY

_MAX_SHOWN = 10
_ENDINGS = {"time limit": " The time limit cut the search short.", "interrupted": " The search was interrupted."}


def account_text(grammar: Grammar[Any], seconds: float | None = None) -> str:
    """What `grammar.origin` says of how well the grammar fits, and of what is in doubt."""
    return "\n".join(_lines(grammar, seconds)) if grammar.origin else ""


def _lines(grammar: Grammar[Any], seconds: float | None) -> Iterator[str]:
    assert grammar.origin
    account = grammar.origin.account
    took = "" if seconds is None else f" in {seconds:.1f} s"
    strategy = grammar.origin.strategy
    winner = account.get("learner", strategy)
    learner = strategy if winner == strategy else f"{strategy} ({winner})"
    yield (
        f"{_counted(len(grammar.rules), 'rule')} learned by {learner}{took}, "
        f"with {tokenizers.name_of(grammar.tokenizer)} as tokens.{_ENDINGS.get(account['ending'], '')}"
    )
    positives, negatives, missed = account["positives"], account["negatives"], account["missed"]
    yield "Fit: " + _score(positives - missed, positives, negatives - account["errors"] + missed, negatives)
    if held := account.get("held out"):
        score = _score(held["accepted"], held["positives"], held["rejected"], held["negatives"])
        yield f"On examples held out from a first search: {score}"
    yield from account.get("notes", ())
    doubted = account["errors"] <= account["noise"] * (positives + negatives)
    for key in "rejected positives", "accepted negatives":
        title = f"{key.capitalize()}{', taken to be labelled wrongly' * doubted}:"
        yield from _listed(title, list(map(_shown, account[key])), None if doubted else _MAX_SHOWN)
    yield from _listed("Given rules that let negatives in, and were dropped:", account.get("dropped rules", ()))
    thin = [f"{rule}   ({_counted(count, 'example')})" for rule, count in account.get("thin rules", {}).items()]
    yield from _listed("Rules that rest on very few examples:", thin)
    yield from _listed(
        "Close rivals disagree on these. Label them, add them to the sample, and run again with --extend:",
        [
            f"{_shown(q['sentence'])}   ({'accepted' if q['accepted'] else 'rejected'} now)"
            for q in account.get("questions", ())
        ],
    )


def _score(accepted: int, positives: int, rejected: int, negatives: int) -> str:
    rejects = f", rejects {rejected} of {_counted(negatives, 'negative')}" if negatives else ""
    return f"accepts {accepted} of {_counted(positives, 'positive')}{rejects}."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _shown(sentence: str) -> str:
    return (sentence or EMPTY) if sentence.isprintable() else repr(sentence)


def _listed(title: str, items: Sequence[str], most: int | None = _MAX_SHOWN) -> Iterator[str]:
    if items:
        yield title
        yield from (f"  {item}" for item in items[:most])
        if most and len(items) > most:
            yield "  and more"
