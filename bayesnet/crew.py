"""Work on threads: compiled code releases the GIL, so it uses every core with no set-up."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Self

from joblib import cpu_count
from tqdm.auto import tqdm

from bayesnet.errors import InputError
from bayesnet.process import one_thread

ALLOTTED_CORES: ContextVar[int | None] = ContextVar("allotted_cores", default=None)


def cores() -> int:
    return ALLOTTED_CORES.get() or cpu_count()


def check_client(client: Any) -> None:
    if client is not None and not all(hasattr(client, part) for part in ("submit", "loop")):
        raise InputError(
            f"client must be a distributed.Client, not {client!r}. For local cores, leave it out."
        )


def on_cluster(client: Any, value: Any) -> Any:
    """A future of the value. As a task and not scattered, it is made again if its workers die."""
    import cloudpickle

    return client.submit(cloudpickle.loads, cloudpickle.dumps(value), pure=False)


class Stopped(Exception):
    """Ends a worker after Ctrl-C, or after another worker failed."""


class Crew:
    """Worker threads, the progress bar that they feed, and the flag that stops them."""

    def __init__(self, progress: bool, unit: str = " sweeps") -> None:
        self._stop = threading.Event()
        self._bar = tqdm(
            unit=unit,
            unit_scale=True,
            disable=not progress,
            leave=False,
            mininterval=0.25,
            desc="Compiling",
        )
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._pool = ThreadPoolExecutor(cores(), "bayesnet")
        self._limits = ExitStack()
        self._limits.enter_context(one_thread())
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.stop()
        # A worker that is compiling cannot be stopped, and need not be waited for.
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._limits.close()
        self._bar.close()

    def stop(self) -> None:
        self._stop.set()

    def map[Item, Result](self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        futures = [self._pool.submit(work, item) for item in items]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]

    def announce(self, stage: str, sweeps: int | None = None) -> None:
        """Name the next stage, with its length if that is known."""
        with self._lock:
            self._bar.total = None if sweeps is None else self._bar.n + sweeps
            self._bar.set_description_str(stage)

    def report(self, sweeps: int) -> None:
        """Workers call this between batches."""
        if self._stop.is_set():
            raise Stopped
        with self._lock:
            self._bar.update(sweeps)
