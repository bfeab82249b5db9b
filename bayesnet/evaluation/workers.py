"""Running trials here, on local processes or on a Dask cluster. Each gives its results as they finish."""

import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from bayesnet.crew import ALLOTTED_CORES, on_cluster
from bayesnet.evaluation.trials import Scores, failure
from bayesnet.memory import installed_memory

type Work = Callable[[Any], Scores]
type Finished = Generator[tuple[int, Scores]]

CORES = "LOKY_MAX_CPU_COUNT"  # every fit sizes its threads by joblib's count, which this caps
BYTES_A_WORKER = 1.5e9
IDLE_SECONDS = 20  # after which a worker exits, so that none outlives a killed comparison for long
DIED = "The worker process died, perhaps for lack of memory. Try workers=1."


def affordable_workers(bytes_a_fit: float) -> int:
    """One a core, as far as the free memory allows."""
    free = min(psutil.virtual_memory().available, installed_memory())
    return max(1, min(cpu_count(), int(free / (BYTES_A_WORKER + bytes_a_fit))))


def run_locally(work: Work, tasks: Sequence[Any], workers: int) -> Finished:
    """The workers share the cores out. Each has a pool to itself, so that its death fails one task alone."""
    workers = min(workers, len(tasks))
    if workers <= 1:
        yield from enumerate(map(work, tasks))
        return

    def new_pool() -> ProcessPoolExecutor:
        threads = {CORES: str(max(1, cpu_count() // workers)), "OPENBLAS_NUM_THREADS": "1"}
        return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_leave_interrupts, env=threads)

    waiting, idle = deque(enumerate(tasks)), [new_pool() for _ in range(workers)]
    running: dict[Future, tuple[int, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                (at, task), pool = waiting.popleft(), idle.pop()
                running[pool.submit(work, task)] = at, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (at, pool), error = running.pop(future), future.exception()
                if isinstance(error, BrokenExecutor):
                    pool.shutdown(kill_workers=True)
                    idle.append(new_pool())
                    yield at, {"error": DIED}
                else:
                    idle.append(pool)
                    yield at, failure(error) if error else future.result()
    finally:
        for pool in [*idle, *(pool for _, pool in running.values())]:
            pool.shutdown(kill_workers=True)


def run_on_dask(work: Work, tasks: Sequence[Any], client: Any) -> Finished:
    """The scheduler runs a lost worker's tasks again elsewhere."""
    from distributed import as_completed

    shared = on_cluster(client, (work, tasks))
    futures = {
        client.submit(_on_one_core, shared, at, pure=False, priority=-at): at for at in range(len(tasks))
    }
    try:
        for future in as_completed(futures, loop=client.loop):
            try:
                scores = future.result()
            except Exception as error:
                scores = failure(error)
            yield futures[future], scores
    finally:
        if client.status == "running":
            client.cancel([shared, *futures])


def _on_one_core(shared: tuple[Work, Sequence[Any]], at: int) -> Scores:
    """Dask counts a task as one thread."""
    work, tasks = shared
    before = ALLOTTED_CORES.set(1)
    try:
        return work(tasks[at])
    finally:
        ALLOTTED_CORES.reset(before)


def _leave_interrupts() -> None:
    """Ctrl-C is the parent's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
