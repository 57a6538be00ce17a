"""`swsim tune` and `swsim explain`."""

import unittest

from harness import SOURCE, CommandTest, set_options

STENCIL = "[workload]\nkind = stencil\npattern = 2d9p\ngrid = 600x900\nsteps = 12\n"
FIXED = STENCIL + "tile = 8x32\ntime_tile = 1\nbuffers = 1\nalign = no\n"


class Tune(CommandTest):
    def test_it_matches_a_sweep(self):
        self.write("s.cfg", STENCIL + "[sweep]\nworkload.tile = {4..32*2}x{32..128+32}\n"
                   "workload.time_tile = 1, 3, 6, 12\nworkload.stream = no, yes\n")
        self.swsim("sweep", "s.cfg", "-o", "out", "--no-baseline")
        best = min(float(row["time_s"]) for row in self.rows() if row["status"] == "ok")
        tuned = self.report("s.cfg", command="tune")
        self.assertLessEqual(tuned["time_s"], 1.01 * best)
        self.assertLessEqual(tuned["tuning"]["simulations"], 40)

    def test_the_written_file_gives_the_tuned_time(self):
        for name, text in (("stencil", STENCIL), ("gemm", "[workload]\nkind = gemm\nshape = 200x300x100\n"),
                           ("loop", "[workload]\nkind = loop\niterations = 99999\nread.x = 8 B halo 1\nfma = 40\n")):
            before = self.report(self.write(f"{name}.cfg", text))
            tuned = self.report(f"{name}.cfg", command="tune")
            self.assertEqual(self.report(f"{name}-tuned.cfg")["time_s"], tuned["time_s"])
            self.assertAlmostEqual(tuned["tuning"]["gain"], before["time_s"] / tuned["time_s"])
            self.assertGreaterEqual(tuned["tuning"]["gain"], 1)

    def test_a_deep_time_tile_that_saves_an_exchange_is_found(self):
        self.write("s.cfg", "[machine]\ngroups = 4\n" + STENCIL.replace("600x900", "301x777").replace("12", "13"))
        by_hand = self.report("s.cfg", *set_options({"workload.tile": "2x100", "workload.time_tile": 13,
                                                     "workload.stream": "yes"}))
        self.assertLessEqual(self.report("s.cfg", command="tune")["time_s"], by_hand["time_s"])

    def test_an_edited_result_is_not_replaced(self):
        for _ in range(2):
            self.swsim("tune", self.write("s.cfg", FIXED))
        edited = self.read("s-tuned.cfg") + "precision = f32\n"
        self.write("s-tuned.cfg", edited)
        self.assertIn("name a file with -o", self.swsim("tune", "s.cfg", status=2).stderr)
        self.assertEqual(self.read("s-tuned.cfg"), edited)

    def test_keys_that_are_set_stay_unless_freed(self):
        self.write("s.cfg", FIXED)
        kept = self.report("s.cfg", command="tune")["config"]["workload"]
        self.assertEqual([kept[key] for key in ("tile", "time_tile", "buffers", "align")], ["8x32", 1, 1, "no"])
        freed = self.report("s.cfg", "--free", "align", command="tune")["config"]["workload"]
        self.assertEqual((freed["tile"], freed["align"]), ("8x32", "yes"))
        self.assertIn("not tunable", self.swsim("tune", "s.cfg", "--free", "grid", status=2).stderr)
        self.assertEqual(self.read("s.cfg"), FIXED)


class Explain(CommandTest):
    def test_each_gain_is_that_of_the_changed_run(self):
        report = self.report(self.write("s.cfg", FIXED), "--plot", "l.svg", command="explain")
        aligned = next(row for row in report["options"] if row["change"] == "align = yes")
        alone = self.report("s.cfg", "--set", "workload.align=yes")
        self.assertEqual(aligned["time_s"], alone["time_s"])
        self.assertAlmostEqual(aligned["gain"], report["time_s"] / alone["time_s"])
        self.assertEqual(report["needed_bytes"] // (600 * 900 * 12), 16)
        self.assertTrue(report["needed_bytes"] < report["memory_bytes"] < report["line_bytes"])
        times = [rung["time_s"] for rung in report["ladder"]]
        self.assertEqual(times[-1], min(times))
        self.assertIn("temporal tiling", self.read("l.svg"))

    def test_the_change_that_helps_is_the_bottleneck(self):
        for change, bottleneck, cure in (("read.x=800 B", "memory", "twice the bandwidth"),
                                         ("divide=50", "compute", "twice the clock"),
                                         ("iterations=64", "launch", "free launches")):
            self.write("l.cfg", "[workload]\nkind = loop\niterations = 200000\nread.x = 8 B\n")
            report = self.report("l.cfg", "--set", f"workload.{change}", command="explain")
            self.assertEqual((report["bottleneck"], report["hardware"][0]["change"]), (bottleneck, cure))

    def test_the_documented_ladders_are_current(self):
        manual = (SOURCE / "docs/tuning.md").read_text()
        rungs = {}
        for pattern, grid in (("2d5p", "8192x8192"), ("2d9p", "8192x8192"),
                              ("3d7p", "512x512x512"), ("3d27p", "512x512x512")):
            self.write("s.cfg", f"[workload]\nkind = stencil\npattern = {pattern}\ngrid = {grid}\nsteps = 100\n")
            report = self.report("s.cfg", command="explain")
            for rung in report["ladder"]:
                rungs.setdefault(rung["change"], []).append(f"{report['host_time_s'] / rung['time_s']:.0f}")
        self.assertIn("\n".join(f"| {name} | {' | '.join(row)} |" for name, row in rungs.items()), manual)


if __name__ == "__main__":
    unittest.main()
