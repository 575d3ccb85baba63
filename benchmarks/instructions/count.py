"""count.py [WORKLOAD.cl...]: the instructions that each target executes for a work-item, from QEMU's log."""

import argparse
import collections
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOST = "tests/aarch64/run-workload"
EMULATORS = {
    "x86-64-v2": ["qemu-x86_64", "-cpu", "Nehalem", "build"],
    "aarch64": ["qemu-aarch64", "-cpu", "cortex-a53", "build-aarch64"],
    "aarch64-v8.2": ["qemu-aarch64", "-cpu", "cortex-a76", "build-aarch64"],
}
ITEMS = 16384
# The host is static and lies below this, so the log holds only the kernel's code.
KERNELS = "0x10000000..0xffffffffffff"
# The bytes of a long x86 instruction go on to a second line, which has no mnemonic.
INSTRUCTION = re.compile(rb"0x[0-9a-f]+:  (?:[0-9a-f]{2,8} )+ +\S")


def executed(log: Path) -> int:
    """The log has each block's instructions when it is translated, and then a line for each time that it runs."""
    sizes: dict[int, int] = {}
    runs: collections.Counter[bytes] = collections.Counter()
    block = None
    with log.open("rb") as lines:
        for line in lines:
            if line.startswith(b"Trace"):
                runs[line] += 1
            elif line.startswith(b"IN:"):
                block = None
            elif INSTRUCTION.match(line):
                if block is None:
                    block = int(line.split(b":")[0], 16)
                    sizes[block] = 0
                sizes[block] += 1
    return sum(count * sizes[int(line.split(b"/")[1], 16)] for line, count in runs.items())


def per_item(workload: Path, target: str) -> float:
    *emulator, tree = EMULATORS[target]
    settings = {"CRULLER_CPU_TARGET": target, "CRULLER_THREADS": "1", "CRULLER_CACHE_DIR": "none"}
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        logging = ["-d", "in_asm,exec,nochain", "-dfilter", KERNELS, "-D", str(log)]
        command = [*emulator, *logging, str(ROOT / tree / HOST), str(workload), str(ITEMS)]
        items = int(subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, check=True).stdout)
        return executed(log) / items


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="aarch64", choices=["aarch64", "aarch64-v8.2"])
    parser.add_argument("workloads", nargs="*", type=Path, default=sorted(ROOT.glob("benchmarks/workloads/*.cl")))
    arguments = parser.parse_args()

    def measure(workload: Path) -> tuple[float, float]:
        return per_item(workload, "x86-64-v2"), per_item(workload, arguments.target)

    print(f"| {'Instructions':<20} | x86-64-v2 | {arguments.target:>12} | Ratio |\n| --- | ---: | ---: | ---: |")
    ratios = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for workload, (x86, arm) in zip(arguments.workloads, pool.map(measure, arguments.workloads)):
            ratios.append(arm / x86)
            print(f"| {workload.stem:<20} | {x86:9.2f} | {arm:12.2f} | {arm / x86:5.2f} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}. Highest: {max(ratios):.2f}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
