"""What the checks and the report add to a fit of World Trade, with their imports and compiling."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bayesnet as bn


def timed(work: Callable[[], Any]) -> tuple[Any, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


def main(data: Path, saved: Path | None) -> None:
    import jax

    with tempfile.TemporaryDirectory() as folder:
        jax.config.update("jax_compilation_cache_dir", folder)  # so that nothing is compiled already
        net = bn.read(data / "world_trade/world_trade.paj")
        fit, *first = timed(lambda: bn.load(saved) if saved else bn.fit(net, bn.NESBM(5), progress=False))
        check, report = timed(fit.check)[1:], timed(lambda: fit.report(Path(folder) / "report.html"))[1:]
    print("| Step | Wall seconds | CPU seconds |\n|---|---|---|")
    for name, (wall, cpu) in ("load" if saved else "fit", first), ("check", check), ("report", report):
        print(f"| {name} | {wall:.1f} | {cpu:.1f} |")
    if not saved:
        wall, cpu = ((check[at] + report[at]) / first[at] for at in (0, 1))
        print(f"| check and report, over the fit | {wall:.0%} | {cpu:.0%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds world_trade/")
    parser.add_argument("--saved", type=Path, help="a saved fit to use, in place of making one")
    main(**vars(parser.parse_args()))
