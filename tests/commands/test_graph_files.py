"""DOT, STG and Matrix Market files, and a plugin that builds its own graph."""

import gzip
import subprocess
import sys
import unittest

from harness import BUILD, SOURCE, SWSIM, CommandTest, set_options

DOT = """// a comment
digraph G {
  a [size="1e3"]; b [size = 2000, alpha="0.1"]
  a -> b [size="4096"]
  a -> c [size="-1."]
  a -> b [size=8]
  subgraph s { c [size="500"] }
  {b c} -> "the end";
}
"""
STG = "2\n0 0 0\n1 1000 1 0\n2 2500 1 1\n3 0 2 1 2\n# a trailer\n"
GENERAL = """%%MatrixMarket matrix coordinate real general
% a comment
3 3 5
1 1 4
2 1 -1
1 2 -1
2 2 4.0
3 3 2e0
"""
BANNER = "%%MatrixMarket matrix "


def as_people_save(text):
    yield text.replace("\n", "\r\n").encode()
    yield b"\xef\xbb\xbf" + text.encode()
    yield text.rstrip("\n").encode()
    yield ("\n" + text.replace("\n", " \n\n  ")).encode()
    yield text.replace(" ", "\t").encode()
    yield gzip.compress(text.encode())


class Files(CommandTest):
    def run_file(self, kind, content, *options, status=0):
        (self.folder / "input").write_bytes(content if isinstance(content, bytes) else content.encode())
        settings = set_options({"workload.kind": kind, "workload.file": "input"})
        if status:
            return self.swsim("run", "/dev/null", *settings, *options, status=status).stderr
        return self.report("/dev/null", "--verify", *settings, *options)

    def facts(self, kind, content, *names):
        facts = self.run_file(kind, content)["workload"]
        return [facts[name] for name in names]

    def test_graphs_give_their_facts(self):
        names = ("tasks", "edges", "total_work", "critical_path")
        self.assertEqual(self.facts("codelet", DOT, *names), [4, 4, 3500, 3000])
        # Written once. The next task runs on the same core, and finds them in its LDM.
        self.assertEqual(self.run_file("codelet", DOT)["memory_bytes"], 4104)
        for text in (STG, STG.replace("2\n", "4\n", 1), "4\n1 0 0\n2 1000 1 1\n3 2500 1 2\n4 0 2 2 3\n"):
            self.assertEqual(self.facts("codelet", text, *names), [4, 4, 3500, 3500])
        self.assertEqual(self.run_file("codelet", "2\n0 5 0\n1 5 1\n  0 64\n")["memory_bytes"], 64)
        one_line = "digraph { " + " -> ".join(f"task{i}" for i in range(2000)) + " ; " + " " * 70000 + "}"
        self.assertEqual(self.facts("codelet", one_line, *names), [2000, 1999, 2000, 2000])

    def test_without_overheads_a_weight_is_a_cycle(self):
        report = self.run_file("codelet", DOT, "--set", "workload.overheads=no")
        self.assertEqual(report["workload"]["makespan"], 3000)
        self.assertAlmostEqual(report["time_s"] * 1.45e9, 3000)

    def test_any_spelling_of_a_matrix_gives_the_same(self):
        names = ("rows", "levels", "spmv_norm", "symgs_x_norm", "residuals")
        expected = self.facts("hpcg", GENERAL, *names)
        self.assertAlmostEqual(expected[2], (2**2 + 7**2 + 6**2) ** 0.5)
        for text in (BANNER.upper() + "COORDINATE INTEGER SYMMETRIC\n3 3 4\n1 1 4\n2 1 -1\n2 2 4\n3 3 2\n",
                     BANNER + "coordinate real symmetric\n3 3 5\n3 3 .2D+1\n1 2 -1\n1 1 1\n1 1 +3\n2 2 4\n"):
            self.assertEqual(self.facts("hpcg", text, *names), expected)
        for text in (BANNER + "array real general\n3 3\n4\n-1\n0\n-1\n4\n0\n0\n0\n2\n",
                     BANNER + "array real symmetric\n3 3\n4\n-1\n0\n4\n0\n2\n"):
            self.assertEqual(self.facts("hpcg", text, *names[2:4]), expected[2:4])
        skew = BANNER + "coordinate real skew-symmetric\n2 2 1\n2 1 3\n"
        self.assertAlmostEqual(self.run_file("hpcg", skew, "--set", "workload.kernel=spmv")["workload"]["spmv_norm"], 45**0.5)

    def test_files_read_as_people_save_them(self):
        for kind, text in (("codelet", DOT), ("codelet", STG), ("hpcg", GENERAL)):
            expected = self.run_file(kind, text)
            for content in as_people_save(text):
                self.assertEqual(self.run_file(kind, content), expected, content)

    def test_bad_graphs_are_refused_with_their_place(self):
        for text, message in (("", "neither DOT nor STG"), ("digraph {}", "no task"),
                              ("digraph {\n a -> b\n", "ends too soon"), ("digraph {\n a -> ;\n}", "input:2: a DOT syntax"),
                              ("graph { a -- b }", "undirected"), ("digraph {a} digraph {b}", "more than one"),
                              ("digraph {a}\n}", "input:2"), ("digraph {\na [size=1e9]}", "input:2: DOT splits"),
                              ('digraph { a [size="3,4"] }', "task `a` has the size `3,4`"),
                              ("digraph { s -> a -> b -> a }", "cycle of 2 tasks"),
                              ('digraph { a -> b [size="1e30"] }', "limit of 256 GiB"),
                              ('digraph { a [size="-5"] }', "at least 0"), ('digraph { a -> b [size="-4096"] }', "at least 0"),
                              ("2\n0 0 0\n1 1000 1 0\n", "cut short"),
                              ("1000000000000\n", "limit of 2^26"), ("5\n0 0 0\n", "cut short"),
                              (STG.replace("1 1\n", "1 9\n"), "input:4: there is no task 9"),
                              (STG.replace("2500", "x"), "input:4: expected a weight"),
                              (STG.replace("2 1 2", "3 1 2"), "input:5: expected a predecessor"),
                              (gzip.compress(DOT.encode())[:-9], "cut short")):
            self.assertIn(message, self.run_file("codelet", text, status=2))

    def test_bad_matrices_are_refused_with_their_place(self):
        for text, message in (("1 1 1\n", "Matrix Market"), (GENERAL.replace("real", "complex"), "complex"),
                              (GENERAL.replace("3 3 5", "3 4 5"), "input:3: the matrix is rectangular"),
                              (GENERAL.replace("3 3 5", "3 3 1000000000000"), "limits"),
                              (GENERAL.replace("3 3 5", "3 3 6"), "5 of its 6"),
                              (GENERAL.replace("3 3 5", "3 3 4"), "input:8: more than"),
                              (GENERAL.replace("2 1 -1", "0 1 -1"), "input:5: the index 0"),
                              (GENERAL.replace("4.0", "4,5"), "input:7: expected a finite value"),
                              (GENERAL.replace("2e0", "0"), "diagonal in 1 of 3 rows, first in row 3"),
                              (GENERAL.replace("general", "symmetric"), "both sides")):
            self.assertIn(message, self.run_file("hpcg", text, status=2))


class Choices(CommandTest):
    def test_a_plugin_builds_its_own_graph(self):
        for policy in ("fifo", "static"):
            settings = {"workload.kind": BUILD / "tests/reduce.so", "workload.policy": policy}
            self.assertTrue(self.report("/dev/null", "--verify", *set_options(settings))["verified"])

    def test_locality_saves_transfers(self):
        settings = set_options({"workload.kind": "codelet", "workload.graph": "wavefront", "workload.shape": "512x512",
                                "workload.tile": 16, "workload.bytes": 64, "machine.cores": 4})
        critical, local = (self.report("/dev/null", "--verify", *settings, "--set", f"workload.policy={policy}")
                           for policy in ("critical", "locality"))
        self.assertLess(local["memory_bytes"], 0.85 * critical["memory_bytes"])

    def test_tune_finds_a_task_size_that_does_not_saturate_the_host(self):
        self.write("w.cfg", "[workload]\nkind = codelet\ngraph = wavefront\nshape = 256x256\npolicy = critical\ntile = 1\n")
        for prefire in ("yes", "no"):
            report = self.report("w.cfg", "--set", f"workload.prefire={prefire}")
            self.assertEqual(report["bottleneck"], "host")
            self.assertGreater(report["breakdown"]["host"], 0.9 * report["time_s"])
        best = self.report("w.cfg", "--free", "tile", "-o", "best.cfg", command="tune")
        self.assertLess(best["time_s"], self.report("w.cfg")["time_s"] / 5)

    def test_the_usual_tile_is_near_the_best(self):
        for graph, shape in (("wavefront", "20000x20000"), ("wavefront", "200x300x400"), ("forkjoin", "3x2000000"),
                             ("cholesky", "1000")):
            self.write("w.cfg", f"[workload]\nkind = codelet\ngraph = {graph}\nshape = {shape}\npolicy = critical\n")
            best = self.report("w.cfg", "-o", "best.cfg", command="tune")
            self.assertLess(self.report("w.cfg")["time_s"], 1.5 * best["time_s"], graph)

    def test_the_documented_figures_are_current(self):
        tables = subprocess.run([sys.executable, SOURCE / "tests/bench/symgs.py", SWSIM, "64"], check=True,
                                capture_output=True, text=True).stdout
        page = (SOURCE / "docs/hpcg.md").read_text()
        for line in tables.splitlines():
            self.assertIn(line, page)


if __name__ == "__main__":
    unittest.main()
