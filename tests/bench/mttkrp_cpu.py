#!/usr/bin/env python3
"""Checks the CPU model against this computer, which should be quiet.

It measures the machine, times real COO and CSF kernels, and sets the predictions beside them.
Usage: tests/bench/mttkrp_cpu.py FOLDER [TENSOR.tns...]. FOLDER gets host.cfg and copies of the tensors.
A generated tensor of four times the last-level cache is always included.
"""

import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("SWSIM_BUILD", Path(__file__).resolve().parents[2] / "build"))
FOLDER = Path(sys.argv[1])
MACHINE = FOLDER.resolve() / "host.cfg"
RANKS = (16, 64)
FORMATS = ("coo", "csf")
ROUNDS = 5
MOST_ERROR = 0.2
COO_BYTES = 20
Case = tuple[str, int, int]  # format, rank, threads
Timings = dict[Case, tuple[float, float]]


def output_of(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "OMP_PROC_BIND": "spread"}).stdout


def predict(*options: str, machine: object = MACHINE, threads: int = 1, **settings: object) -> dict[str, Any]:
    words = ["--set", f"machine.model={machine}", "--set", f"machine.cores={threads}"]
    for key, value in {"kind": "mttkrp", "conflicts": "copies", **settings}.items():
        words += ["--set", f"workload.{key}={value}"]
    report: dict[str, Any] = json.loads(
        output_of(BUILD / "swsim", "run", "/dev/null", "--json", "--no-baseline", *options, *words))
    return report


def time_kernels(path: Path, order: int) -> Timings:
    """The seconds of an iteration, and the norm of its last mode."""
    rows = map(str.split, output_of(BUILD / "tests/native_mttkrp", path, order, *RANKS).splitlines()[1:])
    return {(form, int(rank), int(threads)): (float(seconds), float(norm)) for form, rank, threads, seconds, norm in rows}


def measure(orders: dict[Path, int]) -> dict[Path, Timings]:
    """Writes the machine file too. The probe and the kernels take turns, and each figure is a median."""
    probes: list[list[str]] = []
    rounds: dict[Path, list[Timings]] = {path: [] for path in orders}
    for _ in range(ROUNDS):
        for path, order in orders.items():
            probes.append(output_of(BUILD / "tests/native_probe", *cache_sizes()).splitlines())
            rounds[path].append(time_kernels(path, order))
    MACHINE.write_text("".join(
        (sorted(lines, key=lambda line: float(line.split()[2]))[len(lines) // 2] if len(set(lines)) > 1 else lines[0])
        + "\n" for lines in zip(*probes)))
    drift = statistics.mean(abs(statistics.median(timings[case][0] for timings in own[0::2]) /
                                statistics.median(timings[case][0] for timings in own[1::2]) - 1)
                            for own in rounds.values() for case in own[0])
    print(f"the real times of the odd and the even rounds differ by {drift:.1%} on average")
    return {path: {case: statistics.median_low(timings[case] for timings in own) for case in own[0]}
            for path, own in rounds.items()}


def compare(path: Path, order: int, measured: Timings) -> tuple[list[float], int, int]:
    """The errors, the pairs of formats that clearly differ, and how many of those are misjudged."""
    errors: list[float] = []
    pairs = misjudged = 0
    for rank in RANKS:
        norm = predict("--verify", file=path, rank=rank, mode=order)["workload"]["norms"][0]
        for threads in (1, 2):
            real, norms = zip(*(measured[form, rank, threads] for form in FORMATS))
            if not all(math.isclose(found, norm, rel_tol=1e-9) for found in norms):
                sys.exit(f"{path.stem}: a real kernel's result is wrong")
            ours = [predict(file=path, format=form, rank=rank, threads=threads)["time_s"] for form in FORMATS]
            own = [predicted / seconds - 1 for predicted, seconds in zip(ours, real)]
            differs = max(real) / min(real) > 1 + MOST_ERROR
            is_wrong = differs and (real[0] < real[1]) != (ours[0] < ours[1])
            errors, pairs, misjudged = errors + own, pairs + differs, misjudged + is_wrong
            print(f"{path.stem[:12]:<13}{rank:>4}{threads:>8}{real[0] * 1e3:>10.3f}{own[0]:>+7.0%}"
                  f"{real[1] * 1e3:>10.3f}{own[1]:>+7.0%}{'  MISJUDGED' if is_wrong else ''}", flush=True)
    return errors, pairs, misjudged


def plain_copy(name: str, **source: object) -> tuple[Path, int]:
    """As the real kernels read it, and its order."""
    path = FOLDER / f"{name}.tns"
    return path, len(predict(machine="xeon6148", save=path, rank=1, mode=1, **source)["workload"]["dims"])


def cache_sizes() -> list[int]:
    folders = sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"))
    return [int((folder / "size").read_text().strip().removesuffix("K")) * 1024 for folder in folders
            if (folder / "type").read_text().strip() != "Instruction"]


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    orders = dict([*(plain_copy(Path(path).name.split(".")[0], file=Path(path).resolve()) for path in sys.argv[2:]),
                   plain_copy("generated", dims="3000x40000x100000", nnz=4 * cache_sizes()[-1] // COO_BYTES)])
    measured = measure(orders)
    print(f"{'tensor':<13}rank threads   COO, ms  error   CSF, ms  error")
    results = [compare(path, order, measured[path]) for path, order in orders.items()]
    errors = [abs(error) for own, _, _ in results for error in own]
    misjudged = sum(result[2] for result in results)
    print(f"mean error {statistics.mean(errors):.1%}, worst {max(errors):.0%}, on {len(errors)} runs; "
          f"{misjudged} of {sum(result[1] for result in results)} clear pairs misjudged")
    sys.exit(statistics.mean(errors) > MOST_ERROR or misjudged > 0)


if __name__ == "__main__":
    main()
