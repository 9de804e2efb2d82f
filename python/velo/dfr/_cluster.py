"""Carries the lab's tasks to Dask workers and their answers back. The lab decides all the rest."""

from __future__ import annotations

import asyncio
import concurrent.futures
import pickle
import queue
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from velo import _native
from velo.dfr._decoding import DecoderFunction, driver
from velo.dfr._identity import identity

if TYPE_CHECKING:
    from distributed import Client, Future

_WAIT_SECONDS = 0.1
_CENSUS_SECONDS = 1.0
# Dask takes five minutes to drop a frozen worker, and never drops one that still sends heartbeats.
# So a task is copied to an idle thread after this long, and again after twice as long each time.
_PATIENCE_SECONDS = 5.0
# Dask gives up on a task that was on four workers when they died, which is mere bad luck when a
# batch system ends many jobs at once. A task that is lost this often is the cause.
_MOST_LOSSES = 5


class ClusterError(RuntimeError):
    """The cluster cannot do the run. A result file keeps what was done, and the call resumes it."""


@contextmanager
def pool_of(
    client: Client | None, threads: int | None, function: DecoderFunction | None = None
) -> Iterator[Pool | None]:
    """The client's workers, if there is a client. No task is left on the scheduler afterwards."""
    if client is None:
        yield None
        return
    if not hasattr(client, "nthreads") or client.asynchronous:
        raise TypeError(f"client must be a blocking dask.distributed.Client, not {client!r}")
    if threads is not None:
        raise ValueError("threads is for local runs; a cluster's workers use all of theirs")
    pool = Pool(client, function)
    try:
        pool.check_versions()
        yield pool
    finally:
        pool.release()


def _pack(function: DecoderFunction) -> tuple[bytes, str]:
    """The function as bytes, which the scheduler need not open, and its name once unpacked."""
    import cloudpickle  # type: ignore[import-untyped]

    try:
        data = cloudpickle.dumps(function)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"the decoder cannot be sent to the workers: {error}") from error
    return data, identity(pickle.loads(data))


def unpack(data: bytes, name: str) -> Callable[[_native.Decoding], None] | None:
    """On a worker. A function of a module travels as its name, and the module may differ here."""
    function = pickle.loads(data)
    if (found := identity(function)) != name:
        raise ClusterError(
            f"a worker has the decoder {found}, expected {name}: its code, its Python or a value "
            "that it uses is different there. If that is harmless, give it a `velo_version`"
        )
    return driver(function)


def _remote(
    version: str, packed: tuple[bytes, str] | None
) -> Callable[[str, str], tuple[str | None, str]]:
    # A local function is pickled by value. So the scheduler needs no Velo, and a worker with any
    # other version, or none, can still say so.
    def velo_task(kind: str, task: str) -> tuple[str | None, str]:
        """Gives the worker's version, and the answer if there is a task and that is ours."""
        from distributed import get_worker

        try:
            import velo
        except ImportError:
            return None, ""
        found = getattr(velo, "__version__", None)
        if not task or found != version:
            return found, ""
        worker = get_worker()
        state = worker.state.tasks[worker.get_current_task()]

        def check() -> None:
            # Dask cannot stop a thread, and a rare-event task may run for minutes.
            if state.state == "cancelled":
                raise RuntimeError("the run no longer needs this task")

        function = None if packed is None else velo.dfr._cluster.unpack(*packed)
        return found, velo._native.work(kind, task, check, function)

    return velo_task


@dataclass(eq=False)
class _Task:
    kind: str
    text: str
    late_at: float
    # Oldest first. Every copy gives the same answer, and only the first answer is used.
    copies: list[_Copy] = field(default_factory=list)
    losses: int = 0


@dataclass(eq=False)
class _Copy:
    """One submission of a task to Dask."""

    task: _Task
    future: Future[Any]
    download: concurrent.futures.Future[Any] | None = None


class Pool:
    """The extension calls `threads`, `submit` and `finished`. None of them waits for a worker."""

    def __init__(self, client: Client, function: DecoderFunction | None = None) -> None:
        self._client = client
        self._remote = _remote(_native.VERSION, None if function is None else _pack(function))
        self._raised: BaseException | None = None
        self._copies: dict[str, _Copy] = {}
        self._unanswered: set[_Task] = set()
        # Copies whose future or download has ended.
        self._news: queue.SimpleQueue[_Copy] = queue.SimpleQueue()
        # The threads of each worker that may be given tasks.
        self._usable: dict[str, int] = {}
        self._avoids_a_worker = False
        self._next_census = time.monotonic()

    def check_versions(self) -> None:
        """Checks the workers that are there now. Every task checks again, for the others."""
        with self._connection(), suppress(asyncio.TimeoutError):
            answers = self._client.run(
                self._remote, "", "", on_error="ignore", callback_timeout=_PATIENCE_SECONDS
            )
            for worker, (version, _) in answers.items():
                _check_version(f"the worker {worker}", version)

    def threads(self) -> int:
        if time.monotonic() >= self._next_census:
            with self._connection():
                self._take_census()
            self._next_census = time.monotonic() + _CENSUS_SECONDS
        return sum(self._usable.values())

    def submit(self, kind: str, text: str) -> None:
        task = _Task(kind, text, late_at=time.monotonic() + _PATIENCE_SECONDS)
        self._unanswered.add(task)
        with self._connection():
            self._send(task)

    def finished(self) -> list[str]:
        news = []
        with suppress(queue.Empty):
            news.append(self._news.get(timeout=_WAIT_SECONDS))
            while True:
                news.append(self._news.get_nowait())
        with self._connection():
            answers = [self._advance(copy) for copy in news if copy.future.key in self._copies]
        if self._raised is not None:
            raise self._raised
        return [answer for answer in answers if answer is not None]

    def release(self) -> None:
        for copy in list(self._copies.values()):
            self._withdraw(copy)

    def _send(self, task: _Task, workers: list[str] | None = None) -> None:
        if workers is None and self._avoids_a_worker:
            workers = list(self._usable)
        key = f"velo_{task.kind}-{uuid.uuid4().hex}"
        future = self._client.submit(self._remote, task.kind, task.text, key=key, workers=workers)
        copy = self._copies[key] = _Copy(task, future)
        task.copies.append(copy)
        future.add_done_callback(lambda _: self._news.put(copy))

    def _withdraw(self, copy: _Copy) -> None:
        del self._copies[str(copy.future.key)]
        copy.task.copies.remove(copy)
        copy.future.release()
        if copy.download:
            copy.download.cancel()

    def _advance(self, copy: _Copy) -> str | None:
        """Takes the next step with a copy that has news, and gives its answer if that is new."""
        from distributed import KilledWorker

        if copy.download:
            reply = copy.download.result()
            if reply["status"] == "OK":
                return self._accept(copy, *reply["data"][copy.future.key])
            self._replace(copy, cause=None)
        elif copy.future.cancelled():
            raise concurrent.futures.CancelledError(copy.future.key)
        elif copy.future.status != "error":
            self._start_download(copy)
        elif isinstance(error := copy.future.exception(), KilledWorker):
            self._replace(copy, cause=error)
        else:
            # Raised here, a decoder's own OSError would be taken for the loss of the scheduler.
            self._raised = error
        return None

    def _start_download(self, copy: _Copy) -> None:
        # `Client.gather` would wait for a lost answer to be computed again, and would put other
        # answers in one batch with that of a frozen worker.
        client: Any = self._client
        request = client.scheduler.gather(keys=[copy.future.key])
        copy.download = asyncio.run_coroutine_threadsafe(request, client.loop.asyncio_loop)
        copy.download.add_done_callback(lambda _: self._news.put(copy))

    def _accept(self, copy: _Copy, version: str | None, answer: str) -> str | None:
        _check_version("a worker that joined the run", version)
        task = copy.task
        is_first = task in self._unanswered
        self._unanswered.discard(task)
        # The older copies were overtaken. They stay, to show when their workers are well again.
        for needless in task.copies[task.copies.index(copy) :]:
            self._withdraw(needless)
        return answer if is_first else None

    def _replace(self, lost: _Copy, cause: BaseException | None) -> None:
        self._withdraw(lost)
        task = lost.task
        if task in self._unanswered:
            task.losses += 1
            if task.losses == _MOST_LOSSES:
                message = "workers keep dying on one task, or the scheduler cannot reach them"
                raise ClusterError(message) from cause
            self._send(task)

    def _take_census(self) -> None:
        """Counts the threads, avoids workers that were overtaken, and copies late tasks."""
        threads: dict[str, int] = self._client.nthreads()
        late = [task for task in self._unanswered if task.late_at <= time.monotonic()]
        overtaken = [copy for copy in self._copies.values() if copy.task not in self._unanswered]
        holders = self._holders() if late or overtaken else {}

        for copy in overtaken:
            if copy not in holders:
                self._withdraw(copy)
        avoided = {holders[copy] for copy in overtaken if copy in holders}
        self._usable = {name: threads[name] for name in threads.keys() - avoided} or threads
        self._avoids_a_worker = len(self._usable) < len(threads)

        idle = Counter(self._usable) - Counter(holders.values())
        for task in sorted(late, key=lambda task: task.late_at):
            tried = {holders.get(copy) for copy in task.copies}
            if worker := next((name for name in idle if idle[name] and name not in tried), None):
                idle[worker] -= 1
                task.late_at = time.monotonic() + _PATIENCE_SECONDS * 2 ** len(task.copies)
                self._send(task, [worker])

    def _holders(self) -> dict[_Copy, str]:
        """The worker that has each copy, or its answer. Only the scheduler is asked."""
        workers = {key: name for name, keys in self._client.processing().items() for key in keys}
        answered = self._client.who_has([copy.future for copy in self._copies.values()])
        workers |= {key: names[0] for key, names in answered.items() if names}
        return {copy: workers[key] for key, copy in self._copies.items() if key in workers}

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            if self._client.status in ("closing", "closed"):
                raise ClusterError("the Dask client is closed, or has lost its scheduler")
            yield
        except (OSError, concurrent.futures.CancelledError) as error:
            raise ClusterError(
                f"the Dask scheduler is lost, or cancelled the run: {error}"
            ) from error


def _check_version(worker: str, version: str | None) -> None:
    if version != _native.VERSION:
        found = "no Velo" if version is None else f"Velo {version}"
        raise ClusterError(f"{worker} has {found}, expected Velo {_native.VERSION} as here")
