"""A comparison's checkpoint: the scores of its finished trials, in one JSON file."""

import json
from os import PathLike
from pathlib import Path

from bayesnet.errors import InputError
from bayesnet.evaluation.trials import Design, Scores, Trial
from bayesnet.storage import atomic_write, fingerprint

FORMAT = "bayesnet comparison 1"


class Ledger:
    """Trials are known by their model and fold, so a later run may add models or repeats."""

    def __init__(self, path: str | PathLike[str] | None, design: Design) -> None:
        self._path = None if path is None else Path(path).expanduser()
        self._trials: dict[str, Scores] = {}
        if self._path is None:
            return
        self._design = fingerprint(vars(design) | {"lengths": vars(design.lengths)})
        if self._path.exists():
            self._trials = self._read(self._path)
        self._write(self._path)  # a path that cannot be written is found out before the first fit

    def find(self, trial: Trial) -> Scores | None:
        return self._trials.get(_key(trial)) if self._path else None

    def add(self, trial: Trial, scores: Scores) -> None:
        """Failures are not kept, so that resuming tries them again."""
        if self._path and "error" not in scores:
            self._trials[_key(trial)] = scores
            self._write(self._path)

    def _read(self, path: Path) -> dict[str, Scores]:
        try:
            saved = json.loads(path.read_bytes())
            known = saved["format"] == FORMAT and all(
                isinstance(row, dict) for row in saved["trials"].values()
            )
        except OSError, ValueError, KeyError, TypeError, AttributeError:
            known = False
        if not known:
            raise InputError(f"{path} is not a comparison's checkpoint, or it is damaged. Give another path.")
        if saved.get("design") != self._design:
            raise InputError(
                f"{path} is the checkpoint of a comparison with other data, folds, seed, labels or "
                "sampling lengths. Use the same, or give another path."
            )
        return saved["trials"]

    def _write(self, path: Path) -> None:
        with atomic_write(path) as temporary:
            temporary.write_text(
                json.dumps({"format": FORMAT, "design": self._design, "trials": self._trials})
            )


def _key(trial: Trial) -> str:
    return f"{fingerprint(trial.model)} {trial.repeat} {trial.fold}"
