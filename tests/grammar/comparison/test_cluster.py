import json
import socket
from subprocess import DEVNULL, PIPE

import pytest

import meta_corpora
from meta import Grammar, MetaError, Sample
from meta.core.cluster import cluster
from tests.grammar.learning.abbadingo import problem, split

pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_a_cluster_outlives_one_of_its_two_workers(meta, start, until, marks, held, tmp_path):
    file = tmp_path / "scheduler.json"
    start("distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, stderr=DEVNULL)
    address = json.loads(until(lambda: file.exists() and file.read_text().endswith("}") and file.read_text()))[
        "address"
    ]
    with pytest.raises(MetaError, match="has no workers"), cluster(address, timeout=2):
        pass
    options = *LOOPBACK, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
    workers = [start("distributed.cli.dask_worker", address, *options, stderr=DEVNULL) for _ in range(2)]

    def threads():
        with cluster(address, timeout=100) as (_, count):
            return count

    until(lambda: threads() == 2)
    sample = Sample.read(meta_corpora.path("ts-abc-3"))
    sparse = Sample(*split(problem(32, 420, seed=0, tests=0)[0]))
    with cluster(address) as (executor, jobs):
        for examples, strategy, settings in [
            (sample, "hitbl", {"small_restarts": 2}),
            (sample, "inductive-cyk", {"search": "random", "restarts": 4}),
            (sparse, "edsm", {"beam": 600}),
        ]:
            remote = Grammar.learn(examples, strategy, executor=executor, jobs=jobs, **settings)
            assert remote == Grammar.learn(examples, strategy, **settings)

    learning = "learn", meta_corpora.path("ts-abc-3"), "--strategy", "tbl", "--restarts", 2
    assert meta(*learning, "--scheduler", address).stdout == meta(*learning).stdout != ""

    comparison = start(*held, "--seeds", 3, "--scheduler", address, stdout=PIPE)
    mark = until(lambda: list(marks.glob("[12] *")))[0]
    seed, parent, _ = mark.name.split()
    (victim,) = (worker for worker in workers if worker.pid == int(parent))
    victim.kill()
    victim.wait()
    (marks / "hold").unlink()
    runs = [json.loads(line) for line in comparison.communicate(timeout=120)[0].splitlines()]
    assert [(run["seed"], run["identified"]) for run in runs] == [(0, True), (1, True), (2, True)]
    assert len(list(marks.glob(f"{seed} *"))) == 2


def test_a_scheduler_that_is_not_there_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(MetaError, match="cannot reach a Dask scheduler"), cluster(address, timeout=0.3):
            pass
    with pytest.raises(MetaError, match="address is empty"), cluster(" "):
        pass
