#!/usr/bin/env python3
"""Error bounds and tuning on a folder of FPCore benchmarks, beside the published bounds.

Usage: tests/bench/precision.py FOLDER [SWSIM]. The folder holds *.fpcore and error_bounds.csv.
"""

import csv
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FORMATS = {"binary16": "f16", "binary32": "f32", "binary64": "f64"}
TUNING_FILES = ("daisy_tuning.fpcore", "daisy_coprin.fpcore")


class Runner:
    def __init__(self, swsim, folder, scratch):
        self.swsim, self.folder, self.config = swsim, folder, Path(scratch) / "base.cfg"
        self.config.write_text("[machine]\nmodel = sw26010pro\n[workload]\nkind = tensor\n")

    def run(self, file, name, *options, **settings):
        """The workload's facts, or else the refusal, and the seconds that it took."""
        settings.update(file=self.folder / file, name=name)
        words = [w for key, value in settings.items() for w in ("--set", f"workload.{key}={value}")]
        start = time.perf_counter()
        done = subprocess.run([self.swsim, "run", self.config, "--json", *options, *words],
                              capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        assert done.returncode in (0, 2), f"{name}: {done.stderr}"
        return json.loads(done.stdout)["workload"] if done.returncode == 0 else done.stderr, seconds


def cores(path):
    """Each FPCore's name, text and target."""
    for text in re.sub(r";.*", "", path.read_text()).split("(FPCore")[1:]:
        target = re.search(r":rosa-ensuring (\S+)", text)
        yield re.search(r':name "([^"]*)"', text)[1], text, float(target[1]) if target else None


def published(folder):
    """The best bound of each tool, and the largest sampled error, by file, name and precision."""
    best, sampled = defaultdict(dict), {}
    with open(folder / "error_bounds.csv", newline="") as file:
        for row in csv.DictReader(file):
            if row["precision"] not in FORMATS:
                continue
            key = row["file"], row["benchmark"], FORMATS[row["precision"]]
            bound = float(row["abs_error_bound"])
            best[key][row["tool"]] = min(bound, best[key].get(row["tool"], bound))
            sampled[key] = float(row["sampled_max_error"] or 0)
    return best, sampled


def compare_bounds(runner, jobs=2):
    """Returns the failures."""
    best, sampled = published(runner.folder)
    cases = set(best)
    for path in runner.folder.glob("*.fpcore"):
        for name, text, _ in cores(path):
            if ":pre " in text and not re.search(r"\((if|while)\b", text):
                cases.add((path.name, name, "f32" if "binary32" in text else "f64"))
    cases = sorted(cases)
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(lambda case: runner.run(
            *case[:2], "--verify", "--no-baseline", precision=case[2], shape=20000), cases))
    failures, ratios = [], defaultdict(list)
    for case, (facts, _) in zip(cases, results):
        if isinstance(facts, str):
            failures.append(f"{case} is refused: {facts}")
            continue
        bound = facts["error_bound"]
        if max(facts["error_observed"], sampled.get(case, 0)) > bound:
            failures.append(f"{case}: a sample errs by more than the bound {bound}")
        for tool, theirs in best.get(case, {}).items():
            ratios[tool].append((bound / theirs, case[1], case[2]))
    times = [seconds for _, seconds in results]
    print(f"{len(cases)} analyses, median {statistics.median(times):.2f} s, most {max(times):.2f} s")
    for tool, found in sorted(ratios.items()):
        mean = statistics.geometric_mean(ratio for ratio, *_ in found)
        worst = max(found)
        print(f"over {tool}'s best: geometric mean {mean:.3f}, median "
              f"{statistics.median(r for r, *_ in found):.3f}, {sum(r > 1.01 for r, *_ in found)} of "
              f"{len(found)} larger, at worst {worst[0]:.2f} ({worst[1]} in {worst[2]})")
        if tool == "Daisy" and mean > 1:
            failures.append("the bounds are larger than Daisy's")
    return failures


def tune_tasks(runner):
    """Returns the failures."""
    failures, times = [], []
    for file in TUNING_FILES:
        for name, _, target in cores(runner.folder / file):
            facts, seconds = runner.run(file, name, precision="auto")
            if isinstance(facts, str):
                plain = runner.run(file, name, "--no-baseline", precision="f64")[0]
                print(f"{name:24} target {target:8.3g} is out of reach: f64 has a bound of "
                      f"{plain['error_bound']:.3g}, and errs by {plain['error_observed']:.3g}")
                if plain["error_bound"] <= target or "out of reach" not in facts:
                    failures.append(f"{name} is refused: {facts}")
                continue
            times.append(seconds)
            print(f"{name:24} target {target:8.3g}, bound {facts['error_bound']:8.3g}, saves "
                  f"{facts['time_saved']:4.0%} of the time, in {seconds:.2f} s")
            if not facts["error_observed"] <= facts["error_bound"] <= target:
                failures.append(f"{name} misses its target")
    print(f"{len(times)} tasks tuned, median {statistics.median(times):.2f} s, "
          f"most {max(times):.2f} s")
    return failures


def main():
    built = Path(__file__).resolve().parents[2] / "build" / "swsim"
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(sys.argv[2] if len(sys.argv) > 2 else built, Path(sys.argv[1]).resolve(),
                        scratch)
        failures = compare_bounds(runner) + tune_tasks(runner)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
