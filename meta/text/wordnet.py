"""How alike two words are in meaning, by their places in a WordNet. NLTK reads it and measures the paths."""

import contextlib
import io
import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError, excerpt
from meta.core.extras import import_extra
from meta.core.files import PathLike

_PARTS_OF_SPEECH = {"noun": "n", "verb": "v"}
"""The others have no hierarchy."""
_TOPIC_FILES = 100


class Relatedness(NamedTuple):
    measure: str
    score: float
    first: str
    second: str
    """The two senses that score highest, such as dog.n.01."""


@public
class WordNet:
    """A WordNet in Princeton's database format: a folder with `data.noun`, `index.noun` and so on."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        folders = [folder for folder in (Path(path), Path(path, "dict")) if (folder / "data.noun").is_file()]
        if not folders:
            raise InputError(path, None, "this is no folder with a WordNet", "Name the folder that holds data.noun.")
        with self._reading():
            self._reader = _reader(folders[0].resolve())

    def similarity(self, first: str, second: str, part_of_speech: str | None = None) -> list[Relatedness]:
        """The path, Wu-Palmer and Leacock-Chodorow measures, each for the closest two senses of one part of speech."""
        if part_of_speech not in (None, *_PARTS_OF_SPEECH):
            raise MetaError(f"there is no hierarchy for {part_of_speech!r}", "Choose noun or verb.")
        with self._reading():
            senses = itertools.product(self._senses(first, part_of_speech), self._senses(second, part_of_speech))
            pairs = [(ours, theirs) for ours, theirs in senses if ours.pos() == theirs.pos()]
            if not pairs:
                raise MetaError(f"{excerpt(first)} and {excerpt(second)} are not both nouns or both verbs")
            measures = {
                "path": self._reader.path_similarity,
                "wu-palmer": self._reader.wup_similarity,
                "leacock-chodorow": self._reader.lch_similarity,
            }
            results = []
            for name, measure in measures.items():
                scored = (Relatedness(name, measure(*pair) or 0.0, pair[0].name(), pair[1].name()) for pair in pairs)
                results.append(max(scored, key=lambda found: found.score))
            return results

    def _senses(self, word: str, part_of_speech: str | None) -> list[Any]:
        kinds = [part_of_speech] if part_of_speech else list(_PARTS_OF_SPEECH)
        spelled = "_".join(word.split())
        if senses := [sense for kind in kinds for sense in self._reader.synsets(spelled, _PARTS_OF_SPEECH[kind])]:
            return senses
        raise MetaError(f"the WordNet has no {' or '.join(kinds)} {excerpt(word)}", "Check its spelling.")

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # that no other language is loaded
                yield
        except MetaError:
            raise
        except Exception as error:  # NLTK lets the errors of its parsing through
            raise InputError(self._path, None, f"not a whole WordNet ({error})", "Unpack it again.") from None


def _reader(folder: Path) -> Any:
    nltk = import_extra("nltk", "wordnet")
    if str(folder) not in nltk.data.path:  # NLTK reads only below the folders on this list
        nltk.data.path.append(str(folder))

    class Reader(nltk.corpus.reader.WordNetCorpusReader):  # type: ignore[misc, name-defined]
        def open(self, file: str) -> Any:
            if file == "lexnames":  # the names of topics, which Debian's WordNet lacks and no path needs
                return io.StringIO("".join(f"{number} {number} 0\n" for number in range(_TOPIC_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            """NLTK would load its own copy of WordNet, to number the senses as other languages' do."""

    return Reader(str(folder), None)
