"""Fitting the trained predictor with the shared trainer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bayesnet.compiling import call
from bayesnet.embeddings.rating.metapath2vec import WIDTH
from bayesnet.embeddings.rating.observed import Observed
from bayesnet.embeddings.rating.regression import (
    Batch,
    Context,
    Design,
    Parameters,
    Side,
    Tables,
    initial_parameters,
    loss,
    predict,
    tables,
)
from bayesnet.embeddings.training import Schedule, train

STEPS = 8  # a round, which is about one pass over the ratings
LEAST_BATCH = 512
STOPPED_EARLY = Schedule(learning_rate=0.03, rounds=40, patience=2, averaging=0.3)
LAST_ROUNDS = Schedule(learning_rate=0.01, rounds=3, averaging=0.5)


@dataclass
class Descent:
    """`seen.value` is the target, in units of the ratings' spread, as is `feedback`."""

    design: Design
    seen: Observed
    random: np.random.Generator
    vectors: tuple[np.ndarray, np.ndarray] | None = None
    feedback: np.ndarray | None = None

    def stop_early(self, held: np.ndarray, progress: bool = False) -> Tables:
        """Train without the ratings `held`, for as long as their errors fall."""
        context, validation = self._context(~held), self._batch(np.flatnonzero(held))
        self._noise = 1.0

        def validate(parameters: Parameters) -> float:
            errors = validation.target - predict(call(tables, self.design, parameters, context), validation)
            error = float(np.square(errors).mean())
            # On a few held-out ratings a small error is luck, and no reason to lift the penalties.
            self._noise = (errors.size * error + 20) / (errors.size + 20)
            return round(error, 4)  # smaller gains are not worth a round

        start = initial_parameters(self.design, context, self.random)
        rounds = self._rounds(~held, context)
        self._parameters = train(
            loss, self.design, start, rounds, STOPPED_EARLY, validate, progress
        ).parameters
        return call(tables, self.design, self._parameters, context)

    def finish(self) -> Tables:
        """Go on from `stop_early` for a few rounds, on every rating."""
        everything = np.ones(self.seen.row.size, bool)
        context = self._context(everything)
        trained = train(loss, self.design, self._parameters, self._rounds(everything, context), LAST_ROUNDS)
        return call(tables, self.design, trained.parameters, context)

    def _context(self, used: np.ndarray) -> Context:
        seen, part = self.seen, self.seen.where(used)
        vectors = self.vectors or [np.zeros((0, size, WIDTH)) for size in seen.shape]
        users, items = (
            Side(side.counts.astype(np.float32), own)
            for side, own in zip((part, part.T), vectors, strict=True)
        )
        weight = used / np.sqrt(np.maximum(part.counts, 1))[seen.row]
        history = (seen.row, seen.column, np.float32(weight)) if self.design.history else None
        return Context(users, items, history, np.float32(1))

    def _rounds(self, used: np.ndarray, context: Context) -> Iterator[tuple[Batch, Context]]:
        # Sizes are powers of two, so that few shapes are compiled.
        rows, size = np.flatnonzero(used), max(LEAST_BATCH, 2 ** round(math.log2(used.size / STEPS)))
        stream = np.empty(0, int)
        while True:
            while stream.size < STEPS * size:
                stream = np.r_[stream, self.random.permutation(rows)]
            now, stream = np.split(stream, [STEPS * size])
            yield (
                self._batch(now.reshape(STEPS, size)),
                context._replace(noise=np.float32(self._noise * size / rows.size)),
            )

    def _batch(self, rows: np.ndarray) -> Batch:
        seen = self.seen
        feedback = np.zeros((*rows.shape, 2), np.float32) if self.feedback is None else self.feedback[rows]
        return Batch(seen.row[rows], seen.column[rows], seen.value[rows], feedback)
