"""Time `read` against igraph's reader on one Pajek file, plain or compressed.

    python benchmarks/reading.py NDwww.zip

igraph reads only plain files, so both are given an unpacked copy. Imports are not timed.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import igraph

from bayesnet.data import read
from bayesnet.data.formats.files import File


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    readers: dict[str, Callable[[str], object]] = {"bayesnet": read, "igraph": igraph.Graph.Read_Pajek}
    seconds: dict[str, list[float]] = {name: [] for name in readers}
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "network.net")
        plain.write_bytes(File(arguments.path).data)
        print(read(plain))
        for _ in range(arguments.repeats):
            for name, reader in readers.items():  # in turns, so that a change of load falls on both
                start = time.perf_counter()
                reader(str(plain))
                seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name:<9}{median:6.2f} s (median of {arguments.repeats})")
    print(f"ratio    {medians['bayesnet'] / medians['igraph']:6.2f}")


if __name__ == "__main__":
    main()
