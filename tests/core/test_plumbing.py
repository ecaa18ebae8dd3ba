import itertools
import os
import signal

import pytest

from meta import MetaError, Strategy
from meta.core.jobs import map_ordered
from meta.core.reports import Report, plotting
from meta.core.tokenizer import WordTokenizer, tokenizers
from meta.core.workers import WorkerPool
from tests.core.work import worker_id


def test_a_registry_takes_a_name_or_an_instance():
    assert tokenizers.get("words") == tokenizers.get(WordTokenizer())
    assert tokenizers.name_of(WordTokenizer()) == "words"
    with pytest.raises(MetaError, match=r"no tokenizer named 'wrds'.*chars.*words"):
        tokenizers.get("wrds")


def test_settings_may_follow_a_name():
    spelt = tokenizers.get("code:quotes=',compounds=<=,0.0")
    assert spelt == tokenizers.get("code", quotes="'", compounds=["<=", "0.0"]) != tokenizers.get("code")


def test_bad_settings_are_named():
    class Sized(Strategy):
        size: int = 1

    with pytest.raises(MetaError, match=r"no setting 'sise'.*size"):
        Sized(sise=2)
    with pytest.raises(MetaError, match="bad setting size"):
        Sized(size="many")


def test_work_on_endless_items_comes_back_in_order():
    assert list(itertools.islice(map_ordered(lambda n: n * n, itertools.count(), 3), 50)) == [n * n for n in range(50)]


def test_a_page_keeps_users_text_as_text():
    hostile = "<script>$\\bad{$"
    with plotting() as figure:
        figure.subplots().set_title(hostile)
    page = str(
        Report(hostile).heading(hostile).paragraph(hostile).table([hostile], [[hostile]]).figure(figure, hostile)
    )
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 7


def test_a_pool_shares_work_and_tells_of_a_dead_worker(caplog):
    with WorkerPool(2, os.getpid) as pool:
        pool.start()
        workers = set()
        while len(workers) < 2:
            workers |= set(pool.map(worker_id, range(4), lambda: False))
        with pytest.raises(ZeroDivisionError):
            pool.map(worker_id, [1, None, 1, 1], lambda: False)
        os.kill((workers - {os.getpid()}).pop(), signal.SIGKILL)
        assert pool.map(worker_id, range(4), lambda: False) == [os.getpid()] * 4
    assert "worker process died" in caplog.text
