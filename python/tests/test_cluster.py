"""A real scheduler and two worker processes, which listen on 127.0.0.1 only."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy
import psutil
import pytest
from distributed import Client
from support import PATIENCE, SMALL, Stop, command, contents, wait_for

import velo
from velo.dfr import ClusterError, _cluster, load, rare, run

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
POINT = {"r": 9803, "seed": 7, "errors_per_key": 3}
DRIVER = f"""
import sys, distributed, velo
with distributed.Client(sys.argv[1]) as client:
    velo.dfr.run(**{POINT}, trials=int(sys.argv[2]), out="cluster.json", client=client)
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}

    def start(self, *arguments):
        self.processes.append(subprocess.Popen([sys.executable, *arguments]))
        return self.processes[-1]

    def start_scheduler(self):
        contact = self.folder / "scheduler.json"
        options = [*LOOPBACK, "--port=0", f"--scheduler-file={contact}"]
        self.scheduler = self.start("-m", "distributed.cli.dask_scheduler", *options)
        wait_for(lambda: contact.exists() or self.scheduler.poll() is not None)
        self.client = Client(scheduler_file=str(contact), timeout=PATIENCE)
        self.address = self.client.scheduler.address

    def fill_to_two_workers(self):
        options = [*LOOPBACK, "--no-nanny", "--nthreads=1", f"--local-directory={self.folder}"]
        for _ in range(2 - len(self.client.nthreads())):
            name = f"worker-{len(self.workers)}"
            arguments = [self.address, f"--name={name}", *options]
            self.workers[name] = self.start("-m", "distributed.cli.dask_worker", *arguments)
        self.client.wait_for_workers(2, timeout=PATIENCE)

    def names(self):
        """The workers that the scheduler knows, oldest first."""
        known = self.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.aliases))
        return [name for name in self.workers if name in known]

    def tasks(self):
        """The scheduler's tasks, each with the names of the workers that have it or its answer."""
        return self.client.run_on_scheduler(
            lambda dask_scheduler: {
                key: [one.name for one in [task.processing_on, *(task.who_has or [])] if one]
                for key, task in dask_scheduler.tasks.items()
            }
        )


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.start_scheduler()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(scheduler):
    scheduler.fill_to_two_workers()
    wait_for(lambda: not scheduler.tasks())
    return scheduler


@pytest.mark.parametrize("stop", [{"trials": 3000}, {"failures": 150}, {"trials": 1}])
def test_counts_are_those_of_local_threads(cluster, stop):
    options = {"r": [509, 523], "d": 15, "t": 22, "seed": 5, **stop}
    assert run(**options, client=cluster.client) == run(**options)
    wait_for(lambda: not cluster.tasks())


def test_workers_run_a_schedule_that_they_have_no_file_of(cluster):
    text = "velo-schedule 1; r 523; d 15; passes 2; pass 92 0 0 0 0; pass 70 0 0 0 6"
    Path("mine.schedule").write_text(text)
    options = {"d": 15, "t": 14, "schedule": "mine.schedule", "trials": 3000}
    result = run(**options, client=cluster.client)
    assert result == run(**options)
    assert 0 < result.failures < 3000


def test_workers_run_a_python_decoder_and_its_exceptions_come_back(cluster):
    def mine(decoding):
        while decoding.next_iteration():
            decoding.flip(numpy.flatnonzero(decoding.counters() >= decoding.threshold()))

    options = {**SMALL, "t": 20, "failures": 20}
    result = run(**options, decoder=mine, client=cluster.client)
    assert result == run(**options, decoder=mine)
    assert result.first_failures == run(**options, decoder="simple").first_failures

    with pytest.raises(FileNotFoundError, match="no-such-table"):
        run(**options, decoder=lambda _: Path("no-such-table").read_text(), client=cluster.client)
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent to the workers"):
        run(**options, decoder=lambda _: lock.release(), client=cluster.client)
    wait_for(lambda: not cluster.tasks())


def test_a_worker_refuses_a_decoder_that_is_another_there():
    data, name = _cluster._pack(lambda decoding: decoding.flip(1))
    assert _cluster.unpack(data, name)
    with pytest.raises(ClusterError, match="a worker has the decoder"):
        _cluster.unpack(_cluster._pack(lambda decoding: decoding.flip(2))[0], name)


def test_ctrl_c_saves_and_leaves_no_task(cluster, ctrl_c):
    def watch(progress):
        if progress.trials:
            ctrl_c()

    with pytest.raises(KeyboardInterrupt):
        run(**SMALL, trials=10**12, out="run.json", client=cluster.client, progress=watch)
    (saved,) = load("run.json")
    assert saved == run(**SMALL, trials=saved.trials)
    wait_for(lambda: not cluster.tasks())


@pytest.mark.filterwarnings("ignore:.*not converged")
def test_a_rare_event_run_resumes_and_is_that_of_local_threads(cluster):
    def watch(progress):
        if progress.trials:
            raise Stop

    options = {"r": 587, "d": 15, "t": 18, "decodes": 30_000, "seed": 2}
    with pytest.raises(Stop):
        rare(
            **options | {"decodes": 10**12},
            out="stopped.json",
            client=cluster.client,
            progress=watch,
        )
    assert load("stopped.json")[0].decodes > 0
    assert rare(**options, out="cluster.json", client=cluster.client) == rare(**options)
    command("dfr", "rare", **options, out="local.json")
    assert contents("cluster.json") == contents("local.json")


def test_an_abandoned_rare_event_task_stops(cluster):
    def running():
        counts = cluster.client.run(lambda dask_worker: len(dask_worker.active_threads))
        return sum(counts.values())

    def watch(_):
        if running():
            raise Stop

    # However fast the machine, the task now ends only by being stopped.
    forever = """
import velo
def repeat(*task):
    while True:
        velo.original_work(*task)
velo.original_work, velo._native.work = velo._native.work, repeat
"""
    cluster.client.run(exec, forever, {})
    try:
        with pytest.raises(Stop):
            rare(**SMALL, decodes=10**12, client=cluster.client, progress=watch)
        wait_for(lambda: not running())
    finally:
        cluster.client.run(exec, "import velo; velo._native.work = velo.original_work", {})


def test_workers_of_another_version_are_refused(cluster):
    def set_version(version):
        workers = list(cluster.client.nthreads())[:1]
        script = f"import velo; velo.__version__ = {version!r}"
        cluster.client.run(exec, script, {}, workers=workers)
        return workers[0]

    try:
        worker = set_version("0.0.1")
        with pytest.raises(ClusterError, match=f"{worker} has Velo 0.0.1, expected"):
            run(**SMALL, trials=1, client=cluster.client)
        # One that joins later has missed that first check.
        set_version(velo.__version__)
        with pytest.raises(ClusterError, match="joined the run has Velo 9.9, expected"):
            run(
                **SMALL,
                seconds=PATIENCE,
                client=cluster.client,
                progress=lambda _: set_version("9.9"),
            )
    finally:
        set_version(velo.__version__)


def freeze_and_kill_a_worker(cluster):
    """Frozen first, it is sure to die with tasks in hand. Gives their keys."""
    name = cluster.names()[-1]
    cluster.workers[name].send_signal(signal.SIGSTOP)
    lost = wait_for(lambda: {key for key, names in cluster.tasks().items() if name in names})
    cluster.workers[name].kill()
    return lost


@pytest.mark.filterwarnings("ignore:.*not independent")
def test_killing_a_worker_and_then_the_driver_changes_no_count(cluster):
    driver = cluster.start("-c", DRIVER, cluster.address, str(10**12))

    def tasks():
        assert driver.poll() is None
        held = cluster.tasks()
        # Two for each thread, and as many again whose release is still on its way.
        assert len(held) <= 8
        return held

    def saved_trials():
        tasks()
        return load("cluster.json")[0].trials if Path("cluster.json").exists() else 0

    wait_for(saved_trials)
    lost = freeze_and_kill_a_worker(cluster)
    wait_for(lambda: lost.isdisjoint(tasks()))
    before = saved_trials()
    wait_for(lambda: saved_trials() > before)
    driver.kill()
    driver.wait()

    trials = load("cluster.json")[0].trials + 2000
    assert cluster.start("-c", DRIVER, cluster.address, str(trials)).wait(PATIENCE) == 0
    command("dfr", "run", **POINT, trials=trials, out="local.json")
    assert contents("cluster.json") == contents("local.json")


def test_a_task_that_dask_gives_up_is_submitted_again(cluster):
    def allow_no_failure(dask_scheduler):
        dask_scheduler.allowed_failures = 0

    def watch(_):
        running.set()
        if killed.done() and killed.result().isdisjoint(cluster.tasks()):
            raise Stop

    cluster.client.run_on_scheduler(allow_no_failure)
    running = threading.Event()
    with ThreadPoolExecutor() as thread, pytest.raises(Stop):
        killed = thread.submit(lambda: running.wait(PATIENCE) and freeze_and_kill_a_worker(cluster))
        run(**SMALL, trials=10**12, client=cluster.client, progress=watch)


def stop_when_asked_for_an_answer(cluster, how):
    """The newest worker signals itself between finishing a task and handing over its answer."""

    def prepare(dask_worker):
        if dask_worker.name == name:
            hand_over = dask_worker.handlers["get_data"]

            async def get_data(comm, **request):
                dask_worker.handlers["get_data"] = hand_over
                signal.raise_signal(how)
                return await hand_over(comm, **request)

            dask_worker.handlers["get_data"] = get_data

    name = cluster.names()[-1]
    cluster.client.run(prepare)
    return cluster.workers[name]


def test_a_worker_that_dies_with_an_answer_changes_no_count(cluster):
    worker = stop_when_asked_for_an_answer(cluster, signal.SIGKILL)
    assert run(**SMALL, trials=3000, client=cluster.client) == run(**SMALL, trials=3000)
    assert worker.wait(PATIENCE) == -signal.SIGKILL


def test_answers_that_are_always_lost_are_a_cluster_error(cluster):
    def refuse(dask_worker):
        dask_worker.handlers["get_data"] = lambda comm, **_: comm.abort()

    def restore(dask_worker):
        dask_worker.handlers["get_data"] = dask_worker.get_data

    cluster.client.run(refuse)
    try:
        with pytest.raises(ClusterError, match="the scheduler cannot reach them"):
            run(**SMALL, trials=3000, client=cluster.client)
    finally:
        cluster.client.run(restore)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(_cluster, "_PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(_cluster, "_CENSUS_SECONDS", 0.1)


@pytest.mark.filterwarnings("ignore:.*not converged")
@pytest.mark.parametrize("moment", ["before the run", "with an answer"])
@pytest.mark.parametrize(
    "job",
    [partial(run, **SMALL, trials=3000), partial(rare, r=587, d=15, t=18, decodes=30_000)],
    ids=["run", "rare"],
)
def test_a_frozen_worker_does_not_stall_a_run(cluster, impatient, job, moment):
    if moment == "with an answer":
        worker = stop_when_asked_for_an_answer(cluster, signal.SIGSTOP)
    else:
        worker = cluster.workers[cluster.names()[-1]]
        worker.send_signal(signal.SIGSTOP)

    def run_has_met_the_frozen_worker():
        assert job(client=cluster.client) == job()
        return psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED

    try:
        # On a busy machine, a run may end before the worker has its first answer.
        wait_for(run_has_met_the_frozen_worker)
        assert len(cluster.names()) == 2, "the run waited for Dask to drop the worker"
    finally:
        worker.send_signal(signal.SIGCONT)


def test_a_frozen_worker_gets_no_work_until_it_thaws(cluster, impatient):
    def answers_to(tasks):
        def all_are_answered():
            pool.threads()
            answers.extend(pool.finished())
            return len(answers) >= len(tasks)

        answers = []
        for text in tasks:
            pool.submit("echo", text)
        wait_for(all_are_answered)
        return sorted(answers)

    def held():
        return {key for key, names in cluster.tasks().items() if name in names}

    name, pool = cluster.names()[-1], _cluster.Pool(cluster.client)
    pool._remote = lambda _, text, version=velo.__version__: (version, text)
    cluster.workers[name].send_signal(signal.SIGSTOP)
    try:
        assert answers_to(list("abcdef")) == list("abcdef")
        wait_for(lambda: pool.threads() == 1)
        stuck = held()
        assert answers_to(list("ghijkl")) == list("ghijkl")
        assert held() <= stuck

        def has_thawed():
            assert pool.finished() == [], "a task was answered twice"
            return pool.threads() == 2 and not cluster.tasks()

        cluster.workers[name].send_signal(signal.SIGCONT)
        wait_for(has_thawed)
    finally:
        cluster.workers[name].send_signal(signal.SIGCONT)
        pool.release()


# It must come last.
def test_losing_the_scheduler_is_an_error_and_keeps_the_checkpoint(scheduler):
    def watch(progress):
        if progress.trials:
            scheduler.scheduler.kill()

    if not scheduler.client.nthreads():
        scheduler.fill_to_two_workers()
    with pytest.raises(ClusterError, match="scheduler"):
        run(**SMALL, trials=10**12, out="run.json", client=scheduler.client, progress=watch)
    assert load("run.json")[0].trials > 0
