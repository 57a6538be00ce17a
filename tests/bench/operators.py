#!/usr/bin/env python3
"""Prints the tables of docs/tensor.md. Usage: tests/bench/operators.py [SWSIM]"""

import csv
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SWSIM = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "build/swsim"
FUNCTIONS = "exp(x), log(x), x^1.7, sin(x), cos(x), tan(x/8), atan(x), tanh(x), erf(x)"
OPERATORS = "sigmoid, tanh, gelu, silu, softplus, mish, elu"


def sweep(workload, axes):
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "sweep.cfg"
        config.write_text(f"[machine]\nmodel = sw26010pro\n[workload]\nkind = tensor\n{workload}\n"
                          f"[sweep]\n{axes}\n")
        subprocess.run([SWSIM, "sweep", config, "-o", f"{folder}/out"], check=True,
                       capture_output=True)
        with open(f"{folder}/out/results.csv", newline="") as file:
            return list(csv.DictReader(file))


def mean(rows, field, **wanted):
    return statistics.geometric_mean(
        float(row[field]) for row in rows
        if all(row[key.replace("__", ".")] == value for key, value in wanted.items()))


def functions():
    common = "range.x = 0.1 10\nshape = 65536\n"
    axes = f"workload.expr = {FUNCTIONS}\nmachine.cores = 1\n"
    vector = sweep(common, f"{axes}workload.unroll = 1, auto")
    print("| The scalar code's table is | One vector at a time | Several in flight |\n|---|---|---|")
    for label, cache in (("read by gld", "0 B"), ("in a 32 KiB data cache", "32 KiB")):
        scalar = sweep(f"{common}simd = no\nunroll = 1\ntable = gld\ntable_size = 128",
                       f"{axes}machine.cache = {cache}")
        for row in scalar:
            row["busy"] = float(row["breakdown.compute"]) + float(row["breakdown.memory"])
        gains = [mean(scalar, "busy") / mean(vector, "breakdown.compute", workload__unroll=unroll)
                 for unroll in ("1", "auto")]
        print(f"| {label} | {gains[0]:.1f} | {gains[1]:.1f} |")


def operators():
    rows = sweep("", f"workload.expr = {OPERATORS}\nworkload.precision = f32, f64\n"
                 "workload.shape = 65536, 1048576, 16777216\nmachine.groups = 1, 2")
    print("| Elements | f32, one group | f32, two | f64, one group | f64, two |\n|---|---|---|---|---|")
    for shape in ("65536", "1048576", "16777216"):
        cells = [mean(rows, "speedup_vs_host", workload__shape=shape, workload__precision=precision,
                      machine__groups=groups) for precision in ("f32", "f64") for groups in "12"]
        print(f"| {int(shape):,} | " + " | ".join(f"{cell:.0f}" for cell in cells) + " |")


functions()
print()
operators()
