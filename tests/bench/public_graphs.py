#!/usr/bin/env python3
"""Checks task graphs and matrices against their known facts, and schedules against known optima.

Usage: tests/bench/public_graphs.py FOLDER [SWSIM]. The folder has MANIFEST.csv, dag/ and mtx/.
"""

import csv
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

DATA = Path(sys.argv[1])
SWSIM = sys.argv[2] if len(sys.argv) > 2 else str(Path(__file__).resolve().parents[2] / "build/swsim")
OUR_NAMES = {"expanded": "nnz", "lower_levels": "levels"}
NOT_REPORTED = {"kind", "cols", "declared_tasks", "published_cp", "optimal_makespan_p2_4_8_16"}
failures: list[str] = []


def run(*options: str, **settings: object) -> subprocess.CompletedProcess[str]:
    words = [SWSIM, "run", "/dev/null", "--json", "--no-baseline", *options]
    for key, value in settings.items():
        words += ["--set", f"{'machine' if key == 'cores' else 'workload'}.{key}={value}"]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def facts_of(done: subprocess.CompletedProcess[str]) -> dict[str, Any]:
    if done.returncode != 0:
        failures.append(f"{done.args}: {done.stderr}")
    return json.loads(done.stdout)["workload"] if done.returncode == 0 else {}


def compare(name: str, expected: dict[str, str], facts: dict[str, Any]) -> None:
    for key in expected.keys() - NOT_REPORTED:
        ours = facts.get(OUR_NAMES.get(key, key))
        tolerance = 1e-6 if key.startswith("symgs") else 1e-9
        if ours is None or not math.isclose(ours, float(expected[key]), rel_tol=tolerance, abs_tol=1e-15):
            failures.append(f"{name}: {key} is {ours}, not {expected[key]}")


def expect_refusal(name: str, done: subprocess.CompletedProcess[str], cause: str) -> None:
    if done.returncode != 2 or cause not in done.stderr:
        failures.append(f"{name} is not refused for `{cause}`: {done.stderr}")


def check_graph(name: str, text: str, expected: dict[str, str]) -> None:
    if "refused" in text:
        expect_refusal(name, run(kind="codelet", file=DATA / name), "cycle" if "cyclic" in text else "ends too soon")
        return
    compare(name, expected, facts_of(run(kind="codelet", file=DATA / name)))
    compare(name, expected, facts_of(run("--verify", kind="codelet", file=DATA / name, overheads="no")))


def check_matrix(name: str, expected: dict[str, str]) -> None:
    cause = ("complex" if "complex" in expected["kind"] else "rectangular" if expected["rows"] != expected["cols"]
             else "diagonal" if expected["zero_or_missing_diag"] != "0" else None)
    if cause:
        expect_refusal(name, run(kind="hpcg", file=DATA / name), cause)
    if cause in (None, "diagonal"):
        compare(name, expected, facts_of(run("--verify", kind="hpcg", file=DATA / name, kernel="spmv")))
    for symgs in () if cause else ("dataflow", "levels", "colours", "host"):
        compare(name, expected, facts_of(run("--verify", kind="hpcg", file=DATA / name, symgs=symgs, iterations=3)))


def check_optima() -> None:
    with open(DATA / "dag/stg/optimal_makespans.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if (DATA / "dag/stg" / row["file"]).exists()]
    for policy in ("critical", "static", "locality", "fifo"):
        ratios = [facts_of(run(kind="codelet", file=DATA / "dag/stg" / row["file"], cores=row["processors"],
                               policy=policy, overheads="no"))["makespan"] / float(row["optimal_makespan"])
                  for row in rows]
        print(f"{policy:<9} {len(ratios)} schedules over the optimum: mean {statistics.mean(ratios):.4f}, "
              f"from {min(ratios):.4f} to {max(ratios):.4f}")
        if min(ratios) < 1 or (policy == "critical" and statistics.mean(ratios) > 1.03):
            failures.append(f"{policy} beats an optimum, or is too far from them")


def main() -> None:
    with open(DATA / "MANIFEST.csv", newline="", encoding="utf-8") as file:
        rows = [row for row in csv.reader(file) if row[0].startswith(("dag/", "mtx/")) and not row[0].endswith(".csv")]
    for name, *_, text in rows:
        expected = dict(fact.split("=") for fact in text.split("; ") if "=" in fact)
        if name.startswith("dag/"):
            check_graph(name, text, expected)
        else:
            check_matrix(name, expected)
    print(f"{len(rows)} files, {len(failures)} failures")
    check_optima()
    sys.exit("\n".join(failures) or None)


main()
