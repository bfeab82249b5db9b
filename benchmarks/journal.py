"""Finished runs, one JSON line each, so that a benchmark can be stopped, resumed and reported later."""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.isolation import Record, isolated


def common_flags(description: str | None, cores: int | None) -> argparse.ArgumentParser:
    """The flags of every benchmark. With `cores` unset, their number is a flag too."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--report", action="store_true", help="run nothing, and print the runs so far")
    parser.add_argument("--again", action="store_true", help="repeat runs that have already finished")
    parser.add_argument("--limit", type=float, default=1800, help="wall seconds that one run may take")
    parser.add_argument("--runs", type=full_path, default=Path(__file__).with_name("runs"), help="its folder")
    parser.add_argument("--first-core", type=int, default=0, help="so that benchmarks can run side by side")
    parser.set_defaults(cores=cores, cold=False)
    if cores is None:
        parser.add_argument("--cores", type=int, help="how many to use (default: all)")
    return parser


def full_path(text: str) -> Path:
    return Path(text).resolve()


class Journal:
    def __init__(self, name: str, flags: argparse.Namespace) -> None:
        self._name, self._flags, self._path = name, flags, flags.runs / f"{name}.jsonl"
        self.cores = sorted(os.sched_getaffinity(0))[flags.first_core :][: flags.cores]
        if not self.cores:
            sys.exit("--first-core and --cores leave no core to run on.")
        self._failed = False

    def entries(self) -> list[tuple[Record, Record]]:
        """Each job with its latest result."""
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        latest = {json.dumps(entry["job"], sort_keys=True): entry for entry in map(json.loads, lines)}
        return [(entry["job"], entry["result"]) for entry in latest.values()]

    def run(self, function: str, job: Record, **paths: Path | None) -> None:
        """Call the benchmark's `function(job, **paths)` in a new process, unless that has been done."""
        flags = self._flags
        known = next((result for earlier, result in self.entries() if earlier == job), None)
        done = known is not None and known.get("unfinished", flags.limit) >= flags.limit
        if flags.report or (done and not flags.again):
            return
        flags.runs.mkdir(parents=True, exist_ok=True)
        start, target = time.perf_counter(), f"benchmarks.{self._name}:{function}"
        result = isolated(target, {"job": job, **paths}, self.cores, flags.cold, flags.limit)
        print(f"{job}: {shortfall(result) or 'done'} ({time.perf_counter() - start:.0f} s)", file=sys.stderr)
        self._failed |= "failed" in result
        if not result.keys() & {"skipped", "failed"}:
            with self._path.open("a") as file:
                file.write(json.dumps({"job": job, "result": result}) + "\n")

    def finish(self, *tables: Sequence[Record]) -> None:
        """Print the tables, and exit with an error if a run failed."""
        print("\n\n".join(markdown(rows) for rows in tables if rows) or "No runs yet.")
        sys.exit(self._failed)


def shortfall(result: Record) -> str | None:
    """Why a run has no figures, if it has none."""
    reasons = {
        "skipped": "skipped: {}",
        "failed": "failed with status {}",
        "unfinished": "not finished in {:g} s",
    }
    return next((words.format(result[key]) for key, words in reasons.items() if key in result), None)


def lengths(job: Record) -> str:
    """Warm-up and draws, where they were set."""
    return (
        ", ".join(f"{name} {job[name]}" for name in ("warmup", "draws") if job[name] is not None) or "default"
    )


def markdown(rows: Sequence[Record]) -> str:
    columns = list(dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row))

    def line(cells: Iterable[Any]) -> str:
        return f"| {' | '.join(map(_cell, cells))} |"

    return "\n".join(
        [line(columns), "|---" * len(columns) + "|", *(line(map(row.get, columns)) for row in rows)]
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)
