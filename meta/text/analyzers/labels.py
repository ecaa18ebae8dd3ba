"""Labels as people type them."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Iterable

from meta.core.documents.document import DataSource

HOW_TO_LABEL = (
    "Name the labels' column with --label-column, read the file with --format table, "
    "or put each label's files in a folder of that name."
)


def labels_of(sources: Iterable[DataSource], known: Iterable[str] = ()) -> list[str]:
    """Each source's label, or an empty string.

    Labels that differ only in letter case or a closing full stop are one, spelt as in `known` or else as most often.
    """
    key = functools.cache(lambda label: unicodedata.normalize("NFKC", label).casefold().rstrip(".") or label)
    labels = [source.label or "" for source in sources]
    spelling = {key(label): label for label, _ in reversed(Counter(labels).most_common())}
    spelling |= {key(label): label for label in known}
    return [spelling[key(label)] for label in labels]
