"""A language's letters as vectors of phonetic features, and the alphabet that PCA makes of them (thesis, 3.2 to 3.4).

The thesis says that it normalised the features, but its Table 3.3 comes from the raw values, so they are the default.
"""

import functools
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc, read_text

_LANGUAGES = Path(__file__).parent / "languages"
_FIRST_SIGN = 0x10F000
"""Letters of several code points stand for a while as private ones from here."""
_Number = Annotated[float, Field(ge=-1e6, le=1e6)]


@public
class Alphabet(BaseModel):
    """The fields are those of a language file."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    version: Literal[1] = 1
    name: str = ""
    features: dict[str, dict[str, _Number]] = Field(min_length=1, max_length=100)
    """For each feature, the value of each of its categories. A letter without the feature has 0."""
    letters: dict[str, str] = Field(min_length=2, max_length=1000)
    """The categories of each letter, between spaces, in the traditional order of the letters."""
    spellings: dict[str, str] = {}
    """Other ways to write letters, such as ssz for sz sz."""
    sounds: dict[str, str] = {}
    """Letters that sound as others do, such as ly as j. In distances they have the other's features."""
    weights: dict[str, Annotated[_Number, Field(ge=0)]] = {}
    normalize: bool = False
    """Scale each feature to a standard deviation of 1 before weighting it."""

    @classmethod
    def builtin(cls, code: str) -> Self:
        known = sorted(path.stem for path in _LANGUAGES.glob("*.toml"))
        if code.lower() not in known:
            raise MetaError(f"there is no language {code!r}", f"Choose from {', '.join(known)}, or name a .toml file.")
        return cls.load(_LANGUAGES / f"{code.lower()}.toml")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        try:
            return cls.from_record(tomllib.loads(nfc(read_text(path, limit=1 << 20))), path)
        except tomllib.TOMLDecodeError as error:
            raise InputError(path, None, f"not TOML: {error}", 'Put quotes around letters such as "á".') from None

    @classmethod
    def find(cls, language: PathLike) -> Self:
        """A built-in language by its code, or a file by its path."""
        name = os.fspath(language)
        return cls.builtin(name) if name.removesuffix("-binary").isalpha() else cls.load(name)

    @classmethod
    def from_record(cls, record: Mapping[str, Any], source: PathLike = "") -> Self:
        try:
            return cls.model_validate(record)
        except ValidationError as error:
            fault = error.errors()[0]
            problem = f"{'.'.join(map(str, fault['loc']))} {fault['msg'].removeprefix('Value error, ')}".strip()
            raise InputError(source, None, problem, "`meta phonetic language` prints a file to start from.") from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self._feature_of) < sum(map(len, self.features.values())):
            raise ValueError("two features have a category of the same name")
        if unknown := self.weights.keys() - self.features:
            raise ValueError(f"there is no feature {min(unknown)!r}, only {', '.join(self.features)}")
        for letter, text in self.letters.items():
            if not letter or letter != letter.lower():
                raise ValueError(f"the letter {letter!r} must be in lower case, and not empty")
            if unknown := set(text.split()) - self._feature_of.keys():
                raise ValueError(f"the letter {letter!r} has {min(unknown)!r}, which is a category of no feature")
            if len({self._feature_of[category] for category in text.split()}) < len(text.split()):
                raise ValueError(f"the letter {letter!r} has two categories of one feature")
        for spelling, text in self.spellings.items():
            if not spelling or not text.split() or set(text.split()) - self.letters.keys():
                raise ValueError(f"the spelling {spelling!r} must stand for letters of the alphabet, between spaces")
        if unknown := {*self.sounds, *self.sounds.values()} - self.letters.keys():
            raise ValueError(f"{min(unknown)!r} under sounds is not among the letters")
        return self

    def adjusted(
        self,
        values: Mapping[str, float] | None = None,
        weights: Mapping[str, float] | None = None,
        normalize: bool | None = None,
    ) -> Self:
        """The same letters with other values of categories, weights of features or normalisation."""
        record = self.model_dump()
        for category, value in (values or {}).items():
            if category not in self._feature_of:
                raise MetaError(f"there is no category {category!r}", f"Choose from: {', '.join(self._feature_of)}.")
            record["features"][self._feature_of[category]][category] = value
        record["weights"] |= weights or {}
        return self.from_record(record if normalize is None else record | {"normalize": normalize})

    @functools.cached_property
    def _feature_of(self) -> dict[str, str]:
        return {category: feature for feature, categories in self.features.items() for category in categories}

    @property
    def vectors(self) -> NDArray[np.float64]:
        """A row for each letter and a column for each feature, weighted."""
        raw = np.array(
            [
                [sum(values.get(category, 0) for category in text.split()) for values in self.features.values()]
                for text in self.letters.values()
            ],
            dtype=float,
        )
        spread = np.where(raw.std(axis=0) > 0, raw.std(axis=0), 1) if self.normalize else 1
        return np.asarray(raw / spread * [self.weights.get(feature, 1.0) for feature in self.features])

    def coordinates(self, dimensions: int = 1) -> NDArray[np.float64]:
        """The letters' first principal components. Each points the way of the feature that counts most in it."""
        if not 1 <= dimensions <= len(self.features):
            raise MetaError(f"the dimensions must be from 1 to {len(self.features)}, not {dimensions}")
        centred = self.vectors - self.vectors.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimensions]
        return np.asarray(centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(dimensions)])))

    @property
    def values(self) -> dict[str, float]:
        """The position of each letter in the phonetic alphabet."""
        return dict(zip(self.letters, self.coordinates()[:, 0].tolist(), strict=True))

    def as_sounded(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """From a row for each letter, the row of the letter that it sounds as."""
        places = {letter: place for place, letter in enumerate(self.letters)}
        return rows[[places[self.sounds.get(letter, letter)] for letter in self.letters]]

    def distance_matrix(self, dimensions: int | None = None) -> NDArray[np.float64]:
        """Euclidean distances between the letters' features or, given `dimensions`, their coordinates."""
        points = self.as_sounded(self.vectors if dimensions is None else self.coordinates(dimensions))
        return np.array([np.linalg.norm(points - point, axis=1) for point in points])

    @functools.cached_property
    def _splitter(self) -> tuple[dict[int, str], re.Pattern[str], dict[str, str], dict[str, str]]:
        """The language's own capitals, a pattern for what needs replacing, the replacements, and the signs' letters."""
        signs = {letter: chr(_FIRST_SIGN + at) for at, letter in enumerate(self.letters) if len(letter) > 1}
        written = {
            name: "".join(signs.get(part, part) for part in text.split()) for name, text in self.spellings.items()
        }
        capitals = {ord(name): text for name, text in written.items() if len(name) == 1 and name.isupper()}
        longest_first = sorted(written | signs, key=len, reverse=True)
        pattern = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        return capitals, pattern, written | signs, {sign: letter for letter, sign in signs.items()}

    def signs(self, text: str) -> str:
        """The text in lower case with one code point for each letter, the longest spelling first."""
        capitals, pattern, replacements, _ = self._splitter
        parts = pattern.split((nfc(text).translate(capitals) if capitals else nfc(text)).lower())
        parts[1::2] = map(replacements.__getitem__, parts[1::2])
        return "".join(parts)

    def letter(self, sign: str) -> str:
        return self._splitter[3].get(sign, sign)

    def split(self, word: str, keep_unknown: bool = False) -> list[str]:
        """The letters of a word, in lower case."""
        names = self._splitter[3]
        letters = [names.get(sign, sign) for sign in self.signs(word)]
        if not keep_unknown and (unknown := [letter for letter in letters if letter not in self.letters]):
            problem = f"{unknown[0]!r} in {excerpt(word)} is not in the {self.name or 'given'} alphabet"
            raise MetaError(problem, "Add it to a language file, choose another --language, or pass --keep-unknown.")
        return letters
