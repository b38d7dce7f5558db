"""Many independent tasks, in this process, on this machine's cores, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from superlevel.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_SOLO_SECONDS = 1.5
_ONE_THREAD_EACH = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Workers:
    """`jobs` processes here (by default one per core), or the Dask cluster at `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError("the number of jobs must be at least 1")

    def run(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        lost: Callable[[Task], Result] | None = None,
    ) -> Generator[tuple[Task, Result]]:
        """Each task with its result, as they finish. Closing the generator stops the rest.

        Tasks are taken only as workers come free, so there may be no end to them. If a process
        dies, the tasks under way run again, each alone. `lost` gives the result of one that kills
        its process once more; without it, that is an error.
        """
        from loky import BrokenProcessPool, cpu_count

        processes = self.jobs or cpu_count()
        if isinstance(tasks, Sized):
            processes = min(processes, len(tasks))
        if self.scheduler is None and processes <= 1:
            yield from ((task, function(task)) for task in tasks)
            return
        waiting = iter(tasks)
        while True:
            under_way: list[Task] = []
            try:
                with self._cluster() if self.scheduler else _processes(processes) as (pool, slots):
                    yield from _feed(pool, 2 * slots, function, waiting, under_way)
                return
            except BrokenProcessPool:
                print("A worker process died. Its tasks run again.", file=sys.stderr)
            for task in under_way:
                yield task, _alone(function, task, lost)

    def in_order(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        lost: Callable[[Task], Result] | None = None,
    ) -> Generator[Result]:
        """The results of `run` in the order of their tasks, however many workers there are.

        After Ctrl-C, those that finished ahead of their turn still come.
        """
        waiting: deque[Task] = deque()
        early: dict[int, Result] = {}

        def noted() -> Iterator[Task]:
            for task in tasks:
                waiting.append(task)
                yield task

        with closing(self.run(function, noted(), lost)) as finished:
            try:
                for task, result in finished:
                    early[id(task)] = result
                    while waiting and id(waiting[0]) in early:
                        yield early.pop(id(waiting.popleft()))
            except KeyboardInterrupt:
                yield from early.values()
                raise

    def solo_until(self, deadline: float) -> float:
        """How long a search works in this process. Most end sooner than workers can start."""
        return min(deadline, time.time() + (0 if self.scheduler else _SOLO_SECONDS))

    @contextmanager
    def _cluster(self) -> Iterator[tuple[Executor, int]]:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise InputError("a scheduler needs Dask: install superlevel's `dask` extra") from error
        try:
            client = Client(self.scheduler, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {self.scheduler}: {error}") from error
        with client:
            threads = sum(client.nthreads().values())
            if not threads:
                print(f"Waiting for a worker to join {self.scheduler}.", file=sys.stderr)
                client.wait_for_workers(1)
            try:
                yield client.get_executor(pure=False), max(threads, 1)
            except (KilledWorker, CancelledError) as error:
                raise InputError(f"the cluster could not finish a task: {error}") from error


def _feed(
    pool: Executor,
    most: int,
    function: Callable[[Task], Result],
    waiting: Iterator[Task],
    under_way: list[Task],
) -> Iterator[tuple[Task, Result]]:
    futures: list[Future[Result]] = []
    while True:
        for task in islice(waiting, most - len(futures)):
            under_way.append(task)
            futures.append(pool.submit(function, task))
        if not futures:
            return
        done = wait(futures, return_when=FIRST_COMPLETED).done
        for future in sorted(done, key=lambda each: each.exception() is not None):
            result, place = future.result(), futures.index(future)
            del futures[place]
            yield under_way.pop(place), result


def _alone(
    function: Callable[[Task], Result], task: Task, lost: Callable[[Task], Result] | None
) -> Result:
    from loky import BrokenProcessPool

    try:
        with _processes(1) as (pool, _):
            return pool.submit(function, task).result()
    except BrokenProcessPool as error:
        if lost:
            return lost(task)
        raise InputError(
            f"a worker process failed twice; try again with --jobs 1. {str(error).splitlines()[0]}"
        ) from error


def _start_worker(parent: int) -> None:
    """Signals and standard output belong to the main process, which saves and prints results."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.stdout = sys.stderr
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, int]]:
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        count,
        env={**_ONE_THREAD_EACH, **os.environ},
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )
    try:
        yield executor, count
    finally:
        executor.shutdown(kill_workers=True)
