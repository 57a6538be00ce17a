#!/usr/bin/env python3
"""Prints the tables of docs/hpcg.md. Usage: tests/bench/symgs.py [SWSIM [SIDE...]]"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

SWSIM = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).resolve().parents[2] / "build/swsim")
SIDES = sys.argv[2:] or ["32", "64", "128"]
BLOCKS = (4, 8, 16, 32, 64, 128, 256, 1024)


def report(side: str, **settings: object) -> dict[str, Any]:
    words = [SWSIM, "run", "/dev/null", "--json"]
    for key, value in {"kind": "hpcg", "grid": f"{side}x{side}x{side}", **settings}.items():
        words += ["--set", f"workload.{key}={value}"]
    result: dict[str, Any] = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
    return result


print("| Grid | `symgs` | SymGS speedup | HPCG speedup | GFLOP/s | Extra iterations |\n|---|---|---|---|---|---|")
for side in SIDES:
    for symgs in ("host", "levels", "colours", "dataflow"):
        sweep, whole = report(side, symgs=symgs, kernel="symgs"), report(side, symgs=symgs)
        print(f"| {side}^3 | `{symgs}` | {sweep['speedup_vs_host']:.1f} | {whole['speedup_vs_host']:.1f} | "
              f"{whole['gflops']:.2f} | {whole['workload']['extra_iterations']} |")
print("\n| `block` | " + " | ".join(map(str, BLOCKS)) + " |\n|---|" + "---|" * len(BLOCKS))
for side in SIDES:
    gains = (report(side, kernel="symgs", block=block)["speedup_vs_host"] for block in BLOCKS)
    print(f"| {side}^3 | " + " | ".join(f"{gain:.1f}" for gain in gains) + " |")
