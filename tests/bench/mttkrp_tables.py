#!/usr/bin/env python3
"""Prints the tables of docs/mttkrp.md. Usage: tests/bench/mttkrp_tables.py [TENSOR.tns...]

With tensors it compares the formats and strategies on them. Without, it predicts nell-2's shape on
the V100, which takes minutes.
"""

import json
import subprocess
import sys
from pathlib import Path

SWSIM = Path(__file__).resolve().parents[2] / "build/swsim"
FORMATS = [(f"`{form}`", {"format": form}) for form in ("coo", "slices", "fibres", "csf")]
PARTITIONS = [(f"`{form}`, `{strategy}`", {"format": form, "strategy": strategy})
              for form, strategy in (("coo", "static"), ("csf", "static"), ("csf", "dynamic"), ("csf", "fibres"))]
FETCHES = [(f"`{form}`, `fetch = {fetch}`", {"format": form, "fetch": fetch})
           for form, fetch in (("coo", "rows"), ("csf", "rows"), ("csf", "tiles"))]
LADDER = [("`coo`, `atomic`", {"format": "coo"}),
          *((f"`csf`, `{rung}`", {"strategy": rung}) for rung in ("block", "coalesced", "shared", "warp")),
          ("`csf`, `warp`, whole slices", {"chunk": "1e8"}), ("`csf`, `atomic`", {"strategy": "atomic"})]


def milliseconds(model: str, **settings: object) -> float:
    words = [str(SWSIM), "run", "/dev/null", "--json", "--no-baseline", "--set", f"machine.model={model}"]
    for key, value in {"kind": "mttkrp", "precision": "f32", **settings}.items():
        words += ["--set", f"workload.{key}={value}"]
    return 1e3 * float(json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)["time_s"])


def compare(paths: list[str]) -> None:
    for model, rows in (("sw26010", FORMATS + PARTITIONS + FETCHES), ("xeon6148", FORMATS + PARTITIONS), ("v100", LADDER)):
        plain = [milliseconds(model, file=path, **rows[0][1]) for path in paths]
        print(f"| `{model}` | {rows[0][0]} | " + " | ".join(f"{time:.3g} ms" for time in plain) + " |")
        for label, settings in rows[1:]:
            gains = (time / milliseconds(model, file=path, **settings) for time, path in zip(plain, paths))
            print(f"| | {label} | " + " | ".join(f"{gain:.2f}x" for gain in gains) + " |")


def nell2() -> None:
    for skew in (0.5, 0.8, 1.0):
        times = (milliseconds("v100", dims="12092x9184x28818", nnz=76879419, skew=skew, format=form) for form in ("coo", "csf"))
        print(f"| Predicted, `skew = {skew}` | " + " | ".join(f"{time:.0f} ms" for time in times) + " |", flush=True)


if sys.argv[1:]:
    compare(sys.argv[1:])
else:
    nell2()
