"""CPU seconds by stage, with JAX's tracing and compiling set apart wherever they happen."""

import time

from jax import monitoring

COMPILE_EVENTS = "/jax/core/compile/"


class Stopwatch:
    """It reads the whole process's clock, so it is for a process that does one thing at a time."""

    def __init__(self) -> None:
        self._seconds = dict.fromkeys(("compile", "warmup", "sampling"), 0.0)
        self._stage, self._depth, self._since = "warmup", 0, time.process_time()
        # JAX reports a scalar as each such event starts, and a duration as it ends. They nest.
        monitoring.register_scalar_listener(lambda event, *_, **__: self._nest(event, 1))
        monitoring.register_event_duration_secs_listener(lambda event, *_, **__: self._nest(event, -1))

    def begin(self, stage: str) -> None:
        self._charge()
        self._stage = stage

    def read(self) -> dict[str, float]:
        self._charge()
        if not self._seconds["compile"]:
            raise RuntimeError("This JAX reported no compiling, so the stages cannot be told apart.")
        return dict(self._seconds)

    def _nest(self, event: str, change: int) -> None:
        if event.startswith(COMPILE_EVENTS):
            self._charge()
            self._depth += change

    def _charge(self) -> None:
        now = time.process_time()
        self._seconds["compile" if self._depth else self._stage] += now - self._since
        self._since = now
