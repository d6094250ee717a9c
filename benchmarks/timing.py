"""Whole processes, timed from outside."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# These hold OpenBLAS to an older processor's code and make Python compile every import, for the peers and hmrec alike.
UNSET_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {key: value for key, value in os.environ.items() if key not in UNSET_VARIABLES}


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds > 3 else 2}f} s | {self.gigabytes:.1f} GB"


def time_python(*arguments: object) -> Timing:
    """Time Python with `arguments`. A process inherits its parent's peak memory, so a small one starts it."""
    command = [sys.executable, __file__, *map(str, arguments)]
    process = subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True, check=False)
    if process.returncode:
        raise SystemExit(f"Failed: python {' '.join(command[2:])}")
    return Timing(*json.loads(process.stdout))


def time_hmrec(*arguments: object) -> Timing:
    return time_python("-m", "hmrec", *arguments)


def time_first_build(source: Path, out: Path, *options: object) -> Timing:
    shutil.rmtree(out, ignore_errors=True)
    return time_hmrec("build", source, "--out", out, *options)


def generate_shop(work: Path, scale: float) -> Path:
    """Return the data directory of the synthetic shop at `scale`, which is written once."""
    directory = work / f"shop-{scale:g}"
    if not (directory / "written").exists():
        time_hmrec("demo", "--data-only", "--scale", scale, "--out", directory)
        (directory / "written").touch()
    return directory / "data"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


if __name__ == "__main__":
    start_time = time.perf_counter()
    output = subprocess.check_output([sys.executable, *sys.argv[1:]], text=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([time.perf_counter() - start_time, peak / 1e9, output]))
