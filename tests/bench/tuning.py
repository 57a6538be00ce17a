#!/usr/bin/env python3
"""Compares `swsim tune` with a broad sweep, for stencils on both chips. It takes some minutes.

Usage: tests/bench/tuning.py [PATTERN:GRID:STEPS[:GROUPS] ...]. Exits with 1 if a target is missed.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SWSIM = str(Path(__file__).resolve().parents[2] / "build/swsim")
CLASSIC = ["2d5p:8192x8192:100", "2d9p:8192x8192:100", "3d7p:512x512x512:100", "3d27p:512x512x512:100"]
# Tiles and time tiles, by the number of axes and the chip: those of a larger LDM are larger.
SPACES = {
    (2, "sw26010"): ("{1,2,3,4,8,12,16,24,32}x{32..128+16,160,192,256,384}", "1..6,8,10,12,14,16,17,20,25"),
    (2, "sw26010pro"): ("{1,2,4,8,16,32,48,64,96}x{32..160+32,192,256,384,512}", "1,2,4,6,8,10,12,14,17,20,25"),
    (3, "sw26010"): ("{1,2,3,4,6,8}x{2,3,4,6,8,10,12,14,16,20,24}x{12,16,24,32,48,64,96,128}", "1..6"),
    (3, "sw26010pro"): ("{1,2,4,8}x{4,8,12,16,20,24,32,48}x{16,24,32,48,64,96,128}", "1..8"),
}


def compare(problem: str, model: str, folder: Path) -> bool:
    pattern, grid, steps, groups = (problem + ":1").split(":")[:4]
    tiles, time_tiles = SPACES[grid.count("x") + 1, model]
    config = folder / "run.cfg"
    # The other tunable keys are held, so that both search the same keys.
    config.write_text(f"""[machine]\nmodel = {model}\ngroups = {groups}\n[workload]\nkind = stencil\npattern = {pattern}
        grid = {grid}\nsteps = {steps}\nsimd = yes\nunroll = 4\nalign = yes
        [sweep]\nworkload.tile = {tiles}\nworkload.time_tile = {time_tiles}
        workload.buffers = 1, 2\nworkload.stream = no, yes""")
    start = time.perf_counter()
    tuned = json.loads(subprocess.run([SWSIM, "tune", config, "--json"], cwd=folder, check=True,
                                      capture_output=True).stdout)
    seconds = time.perf_counter() - start
    subprocess.run([SWSIM, "sweep", config, "-o", folder, "--no-baseline"], check=True, capture_output=True)
    with open(folder / "results.csv", encoding="utf-8") as file:
        times = [float(row["time_s"]) for row in csv.DictReader(file) if row["status"] == "ok"]
    ratio, simulations = tuned["time_s"] / min(times), tuned["tuning"]["simulations"]
    met = ratio <= 1.01 and simulations <= 40 and len(times) >= 2000
    print(f"{problem:<28}{model:<12}{ratio:6.3f} of the best of {len(times)} points, in {simulations} "
          f"simulations and {seconds:.2f} s{'' if met else '  MISSED'}", flush=True)
    return met


if __name__ == "__main__":
    results = []
    for case in sys.argv[1:] or CLASSIC:
        for chip in ("sw26010", "sw26010pro"):
            with tempfile.TemporaryDirectory() as scratch:
                results.append(compare(case, chip, Path(scratch)))
    sys.exit(0 if all(results) else 1)
