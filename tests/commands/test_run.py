"""`swsim run`, `list` and `help`, the examples, and the installed program."""

import re
import unittest

from harness import BUILD, FAULTY, SOURCE, CommandTest

HEAT = SOURCE / "examples/heat3d.cfg"
FIELDS = """time_s host_time_s speedup_vs_host speedup_vs_one_core parallel_efficiency overlap
    flops gflops memory_bytes memory_gbps ldm_peak_bytes bottleneck breakdown operations verified
    config workload""".split()


class Run(CommandTest):
    def test_every_example_runs_and_its_report_fits_a_screen(self):
        examples = sorted(SOURCE.glob("examples/*.cfg"))
        self.assertTrue(examples)
        for example in examples:
            lines = self.swsim("run", example).stdout.splitlines()
            self.assertLessEqual(len(lines), 40 if self.report(example)["details"] else 30, example)
            self.assertLessEqual(max(map(len, lines)), 80, example)

    def test_json_has_every_field_and_they_agree(self):
        report = self.report(HEAT)
        self.assertLessEqual(set(FIELDS), set(report))
        self.assertEqual(report["flops"], 512**3 * 100 * 13)
        self.assertAlmostEqual(report["gflops"], report["flops"] / report["time_s"] / 1e9)
        self.assertAlmostEqual(report["speedup_vs_host"], report["host_time_s"] / report["time_s"])
        self.assertAlmostEqual(report["parallel_efficiency"], report["speedup_vs_one_core"] / 64)
        self.assertEqual(report["bottleneck"], "memory")

    def test_a_field_without_meaning_is_null(self):
        self.write("copy.cfg", f"[workload]\nkind = {FAULTY}\nfault = chatter")
        report = self.report("copy.cfg", "--no-baseline")
        for field in ("host_time_s", "speedup_vs_one_core", "flops", "gflops", "overlap", "verified"):
            self.assertIsNone(report[field], field)

    def test_the_resolved_settings_give_the_same_run(self):
        report = self.report(HEAT, "--set", "workload.tile=auto", "--set", "machine.groups=2")
        self.write("again.cfg", "".join(
            f"[{section}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())
            for section, keys in report["config"].items()))
        self.assertEqual(self.report("again.cfg")["time_s"], report["time_s"])

    def test_a_machine_file_is_found_beside_the_file_that_names_it(self):
        (self.folder / "in").mkdir()
        preset = (SOURCE / "models/machines/sw26010.cfg").read_text()
        self.write("in/slow.cfg", re.sub(r"launch_time = .*", "launch_time = 1 s", preset))
        self.write("in/run.cfg", HEAT.read_text().replace("sw26010", "slow.cfg"))
        self.assertAlmostEqual(self.report("in/run.cfg")["breakdown"]["launch"], 100)

    def test_a_full_standard_output_is_an_error(self):
        done = self.run_program("sh", "-c", "swsim list > /dev/full", status=3)
        self.assertIn("cannot write the output", done.stderr)

    def test_everything_listed_has_help(self):
        names = re.findall(r"^  (\S+)", self.swsim("list").stdout, re.MULTILINE)
        self.assertLessEqual({"stencil", "sw26010"}, set(names))
        for name in names:
            self.assertIn(f"= {name}\n", self.swsim("help", name).stdout)
        self.assertIn("--verify", self.swsim("help", "run").stdout)

    def test_the_key_reference_is_current(self):
        self.assertEqual(self.swsim("help", "--markdown").stdout, (SOURCE / "docs/keys.md").read_text())

    def test_the_installed_program_finds_its_files(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        installed = self.folder / "prefix/bin/swsim"
        self.assertIn(str(self.folder), self.run_program(installed, "help", "machine").stdout)
        self.assertEqual(self.run_program(installed, "run", HEAT).stdout, self.swsim("run", HEAT).stdout)


if __name__ == "__main__":
    unittest.main()
