import gzip
import os
import pickle
import random
import stat
import zipfile

import numpy as np
import pytest

from meta import InputError, MetaError
from meta.core.files import extension, read_lines, read_text
from meta.core.saving import check_writable, loading_model, replacing, save, save_model


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("plain.txt", "é\nb\n".encode(), None),
        ("windows.txt", "é\r\nb\r\n".encode("utf-8-sig"), None),
        ("packed.TXT.gz", gzip.compress("é\nb\n".encode()), None),
        ("old.txt", "é\rb\r".encode("cp1252"), "cp1252"),
    ],
)
def test_text_reads_alike_however_it_was_saved(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content)
    assert read_text(tmp_path / name, encoding) == "é\nb\n"
    assert list(read_lines(tmp_path / name, encoding)) == ["é", "b"]
    assert extension(name) == ".txt"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("old.txt", b"\xe9", "--encoding"),
        ("cut.gz", gzip.compress(b"abc")[:-6], "gzip"),
        ("old.xls", b"\xd0\xcf", "as CSV"),
        ("gone", None, "no such file"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_text(tmp_path / name)


def test_the_size_limit_applies_after_unpacking(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(3 << 20)))
    with pytest.raises(InputError, match="limit of 2 MB"):
        read_text(tmp_path / "bomb.gz", limit=2 << 20)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path):
    save(tmp_path / "g", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "g") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_saving_keeps_permissions_and_links(tmp_path):
    save(tmp_path / "g", "old")
    (tmp_path / "g").chmod(0o600)
    (tmp_path / "link").symlink_to("g")
    save(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "g").read_text(), stat.S_IMODE((tmp_path / "g").stat().st_mode)) == ("new", 0o600)


def test_a_device_is_written_to_and_not_replaced():
    save(os.devnull, "anything")
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)  # noqa: PTH116


def test_an_unwritable_path_is_refused_beforehand(tmp_path):
    for path, cause in (tmp_path, "is a folder"), (tmp_path / "no" / "g", "no folder"):
        with pytest.raises(MetaError, match=cause):
            check_writable(path)
    check_writable(tmp_path / "g")
    assert not list(tmp_path.iterdir())


def test_a_model_comes_back_whole_or_not_at_all(tmp_path):
    path = tmp_path / "model"
    save_model(path, "tagger", 2, {"tags": ["é"]}, {"weights": np.arange(3)})
    with loading_model(path, "tagger", 2) as (record, arrays):
        assert (record, arrays["weights"].tolist()) == ({"tags": ["é"]}, [0, 1, 2])
    for kind, version, message in ("inflector", 2, "kind 'tagger'"), ("tagger", 1, "newer"):
        with pytest.raises(InputError, match=message), loading_model(path, kind, version):
            pass
    with zipfile.ZipFile(path, "a") as archive, archive.open("code.npy", "w") as member:
        np.save(member, np.array([print], object))
    with pytest.raises(InputError, match="not a whole"), loading_model(path, "tagger", 2):
        pass


def test_a_damaged_archive_gives_a_model_or_a_message(tmp_path):
    save_model(tmp_path / "model", "tagger", 1, {"tags": ["a"]}, {"weights": np.arange(3)})
    with zipfile.ZipFile(tmp_path / "model") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    chance, refused = random.Random(0), 0
    for _ in range(300):
        with zipfile.ZipFile(tmp_path / "model", "w") as archive:
            for name, content in members.items():
                at = chance.randrange(2 * len(content))
                archive.writestr(
                    name, content[:at] + chance.choice([b"(", b"9", b"'", b"\0", b"["]) + content[at + 1 :]
                )
        try:
            with loading_model(tmp_path / "model", "tagger", 1):
                pass
        except InputError:
            refused += 1
    assert 100 < refused < 300


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("meta.core.files.LONGEST_LINE", 10)
    (tmp_path / "lines").write_text("short\n" + "x" * 20)
    lines = read_lines(tmp_path / "lines")
    assert next(lines) == "short"
    with pytest.raises(InputError, match="limit of 10 characters"):
        next(lines)


def test_errors_survive_the_way_back_from_a_worker():
    error = pickle.loads(pickle.dumps(InputError("a.txt", 7, "bad", "Mend it.")))
    assert (str(error), error.line) == ("a.txt, line 7: bad. Mend it.", 7)
