"""Finished runs on disk, a file for each, so that a comparison can go on where it stopped."""

import contextlib
import hashlib
import inspect
import json
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle

from meta.core.errors import MetaError
from meta.core.files import PathLike
from meta.core.saving import check_writable, save
from meta.grammar.comparison.problems import Source
from meta.grammar.comparison.results import Outcome
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy

VERSION = 1


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def learner_digest(learner: LearnStrategy) -> str:
    """Changes with the learner's settings and the code of its module, so that an edited learner runs again."""
    kind = type(learner)
    try:
        code = Path(inspect.getfile(kind)).read_bytes()
    except (OSError, TypeError):  # it was typed into a notebook or a prompt
        code = cloudpickle.dumps(kind)
    return digest(metadata.version("meta-grammar"), kind.__qualname__, code.hex(), learner.settings())


def source_digest(source: Source | None) -> str:
    if source is None or isinstance(source, Grammar):
        return digest(source and source.to_text("xml"))
    groups = [[(s, s.text, sorted(s.brackets)) for s in group] for group in (source.positive, source.negative)]
    return digest(repr(source.tokenizer), groups)


class Journal:
    """A run's key is the digest of all that decides its result. Without a folder, nothing is kept."""

    def __init__(self, folder: PathLike | None) -> None:
        self._folder = None if folder is None else Path(folder)
        if self._folder is not None:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise MetaError(
                    f"cannot keep results in {folder}: {error.strerror}", "Choose another folder."
                ) from None
            check_writable(self._folder / "run.json")

    def get(self, key: str) -> dict[str, Any] | None:
        """The fields of the outcome. A run whose file is damaged, or of another version, is made again."""
        if self._folder is not None:
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
                record = json.loads((self._folder / f"{key}.json").read_bytes())
                fields: dict[str, Any] = record["outcome"]
                if record["version"] == VERSION and Outcome("", "", 0, **fields):
                    return fields
        return None

    def put(self, key: str, fields: dict[str, Any]) -> None:
        if self._folder is not None:
            save(self._folder / f"{key}.json", json.dumps({"version": VERSION, "outcome": fields}))

    def forget(self, key: str) -> None:
        if self._folder is not None:
            (self._folder / f"{key}.json").unlink(missing_ok=True)
