#!/usr/bin/env python3
"""Checks tensors against their known facts and norms, with every format, strategy and machine.

Usage: tests/bench/public_tensors.py FOLDER [--sample]. The folder has MANIFEST.csv and tns/.
With --sample, each tensor gets one combination in seven, and different ones from the others.
"""

import csv
import itertools
import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(sys.argv[1])
SWSIM = Path(__file__).resolve().parents[2] / "build/swsim"
PARTITIONS = ("static", "dynamic", "fibres", "balanced")
SETUPS = [*itertools.product(("sw26010", "sw26010pro"), PARTITIONS, ("fetch=rows", "fetch=cache", "fetch=tiles")),
          *itertools.product(("xeon6148",), PARTITIONS, ("conflicts=copies", "conflicts=atomics")),
          *itertools.product(("v100", "h100"), ("atomic", "block", "coalesced", "shared", "warp"), ("fetch=direct",))]
FACTS = {name: name for name in ("dims", "nnz", "duplicates", "nonempty_slices", "largest_slice", "value_sum")}
FACTS["mttkrp_norm"] = "norms"


def check(name: str, expected: dict[str, str], form: str, setup: tuple[str, str, str]) -> list[str]:
    words = [str(SWSIM), "run", "/dev/null", "--json", "--verify", "--no-baseline", "--set", f"machine.model={setup[0]}"]
    for setting in ("kind=mttkrp", f"file={DATA / name}", "rank=4", f"format={form}", f"strategy={setup[1]}", setup[2]):
        words += ["--set", f"workload.{setting}"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return [f"{name} {form} {setup}: {done.stderr}"]
    facts = json.loads(done.stdout)["workload"]
    failures = []
    for theirs, ours in FACTS.items():
        found = facts[ours] if isinstance(facts[ours], list) else [facts[ours]]
        if not all(math.isclose(a, float(b), rel_tol=1e-10) for a, b in zip(found, expected[theirs].split(), strict=True)):
            failures.append(f"{name} {form} {setup}: {ours} is {found}, not {expected[theirs]}")
    return failures


def main() -> None:
    with open(DATA / "MANIFEST.csv", newline="", encoding="utf-8") as file:
        tensors = {row[0]: dict(fact.split("=") for fact in row[-1].split("; "))
                   for row in csv.reader(file) if row[0].startswith("tns/")}
    cases = list(itertools.product(("coo", "slices", "fibres", "csf"), SETUPS))
    step = 7 if "--sample" in sys.argv else 1
    runs = [(name, facts, *case) for i, (name, facts) in enumerate(tensors.items()) for case in cases[i % step::step]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [failure for found in pool.map(check, *zip(*runs)) for failure in found]
    print(f"{len(tensors)} tensors, {len(runs)} verified runs, {len(failures)} failures")
    sys.exit("\n".join(failures) or None)


main()
