"""`kind = loop`, and the template plugin built outside the tree."""

import os
import shutil
import unittest

from harness import BUILD, SOURCE, CommandTest

LOOP = "[workload]\nkind = loop\niterations = 65536\ntile = 256\nwrite.y = 8 B\n"


class Loop(CommandTest):
    def run_loop(self, lines):
        return self.report(self.write("l.cfg", LOOP + lines), "--verify")

    def test_the_work_and_traffic_equal_a_count_by_hand(self):
        report = self.run_loop("read.x = 8 B halo 2\nread.r = 4 B stride 64 B\nfma = 2\nadd = 1\ninteger = 3\n")
        self.assertEqual(report["flops"], 5 * 65536)
        self.assertEqual(report["memory_bytes"], 20 * 65536 + 2 * 8 * 65536 // 256)
        self.assertTrue(report["verified"])

    def test_strides_offsets_and_direct_access_cost_time(self):
        times = [self.run_loop(f"read.x = {operand}\n")["time_s"]
                 for operand in ("8 B", "8 B offset 8 B", "8 B stride 64 B", "8 B direct")]
        self.assertLess(times[0], times[1])
        self.assertLess(2 * times[0], min(times[2:]))

    def test_a_bad_operand_is_refused_at_its_line(self):
        for line, message in (("read.x = 8 B strid 9", "cannot read"), ("read.x = 8 B stride 4 B", "less than"),
                              ("write.z = 8 B halo 1", "only a read"), ("read.x = 3 B", "multiples of 4")):
            error = self.swsim("run", self.write("l.cfg", LOOP + line), status=2).stderr
            self.assertIn("l.cfg:6: ", error)
            self.assertIn(message, error)


class Template(CommandTest):
    def test_it_builds_against_the_installed_headers_and_runs(self):
        self.assertLess(len((SOURCE / "examples/plugin/axpy.c").read_text().splitlines()), 80)
        prefix = self.folder / "prefix"
        self.run_program("cmake", "--install", BUILD, "--prefix", prefix)
        shutil.copytree(SOURCE / "examples/plugin", self.folder / "mine")
        self.run_program("make", "-B", "-C", "mine",
                         env={**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))})
        swsim = prefix / "bin/swsim"
        self.assertIn("equals the reference", self.run_program(swsim, "run", "mine/axpy.cfg", "--verify").stdout)
        self.run_program(swsim, "tune", "mine/axpy.cfg", "-o", "best.cfg")
        self.assertRegex(self.read("best.cfg"), r"tile = \d+")
        self.assertIn("kind = ./mine/axpy.so", self.read("best.cfg"))
        self.run_program(swsim, "run", "best.cfg")


if __name__ == "__main__":
    unittest.main()
