"""What the benchmarks of real programs share: one driver in sight, and a table of its times beside the program's own."""

import contextlib
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def only_driver(icd: Path) -> Iterator[Path]:
    """Hides other drivers and earlier caches from this process and its children. Yields an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OCL_ICD_VENDORS=str(icd.resolve()), CRULLER_CACHE_DIR=folder, XDG_CACHE_HOME=folder)
        yield Path(folder)


class Table:
    """Prints Markdown, a row at a time."""

    def __init__(self, subject: str) -> None:
        self.ratios: list[float] = []
        self.failures = 0
        print(f"| {subject}, ms | OpenCL | Its own code | Ratio |\n| --- | ---: | ---: | ---: |")

    def add(self, name: str, opencl: float, own: float) -> None:
        self.ratios.append(own / opencl)
        print(f"| {name} | {opencl * 1e3:.2f} | {own * 1e3:.2f} | {own / opencl:.2f}× |", flush=True)

    def fail(self, name: str, why: str) -> None:
        self.failures += 1
        print(f"| {name} | {why} | | |", flush=True)

    def finish(self) -> int:
        """Returns the exit status."""
        if self.ratios:
            print(f"| **Geometric mean** | | | **{statistics.geometric_mean(self.ratios):.2f}×** |")
        return 1 if self.failures else 0
