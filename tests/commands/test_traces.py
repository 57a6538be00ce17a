"""`swsim run --trace`, `--plot` and `--record`, and `kind = replay`."""

import gzip
import json
import unittest
from collections import defaultdict

from harness import SOURCE, CommandTest, set_options


def workload(kind, **keys):
    return {f"workload.{key}": value for key, value in {"kind": kind, **keys}.items()}


STENCIL = workload("stencil", pattern="2d5p", grid="256x512", tile="4x32", steps=2)
PRO = {"machine.model": "sw26010pro"}
RUNS = [
    STENCIL,
    {**STENCIL, "workload.buffers": 3, "workload.time_tile": 2, "machine.groups": 4},
    {**STENCIL, "workload.stream": "yes", "workload.halo_packing": "host", "machine.groups": 3, **PRO},
    workload("stencil", pattern="3d27p", grid="20x30x50", steps=3),
    workload("gemm", shape="100x200x150"),
    {**workload("gemm", shape="100x200x150", buffers=2), **PRO},
    workload("dma", op="get", mode="bcast", bytes=960, rounds=3),
    workload("dma", op="triad", mode="row", bytes=960, block=48, rounds=3),
    workload("mesh", flows="0>7 56>0", op="pingpong"),
    {**workload("mesh", flows="0>63 1>63", window=4), **PRO},
    workload("loop", iterations=5000, fma=3, **{"read.x": "8 B direct", "write.y": "4 B stride 24 B"}),
    workload("codelet", graph="wavefront", shape="20x30", overheads="no"),
    workload("codelet", graph="wavefront", shape="9x9x9", bytes=200),
    workload("codelet", graph="cholesky", shape=300, policy="locality"),
    workload("codelet", graph="cholesky", shape=300, policy="static"),
    workload("hpcg", grid="8x8x16", iterations=2),
    {**workload("hpcg", grid="8x8x16", iterations=2, symgs="levels", policy="static"), **PRO},
]


def machine_of(settings):
    return {key: value for key, value in settings.items() if key.startswith("machine.")}


class Replay(CommandTest):
    def replay(self, name, settings=None, **options):
        return self.swsim("run", "/dev/null", "--json",
                          *set_options({**workload("replay", file=name), **(settings or {})}), **options)

    def replayed(self, name, settings=None):
        return json.loads(self.replay(name, settings).stdout)

    def test_a_recording_replays_to_the_same_time(self):
        for settings in RUNS:
            with self.subTest(settings):
                plain = self.report("/dev/null", "--exact", *set_options(settings))
                recorded = self.report("/dev/null", "--record", "r.gz", *set_options(settings))
                again = self.replayed("r.gz", machine_of(settings))
                for field in ("time_s", "memory_bytes", "flops", "ldm_peak_bytes"):
                    self.assertEqual(recorded[field], plain[field], field)
                    self.assertEqual(again[field], plain[field], field)

    def test_a_replay_follows_the_changed_machine(self):
        before = self.report("/dev/null", "--record", "r.gz", *set_options(STENCIL))["time_s"]
        slower = {"machine.line_read_time": "20 ns"}
        direct = self.report("/dev/null", "--exact", *set_options({**STENCIL, **slower}))["time_s"]
        self.assertGreater(direct, 1.2 * before)
        self.assertEqual(self.replayed("r.gz", slower)["time_s"], direct)
        self.assertIn("cores = 64", self.replay("r.gz", {"machine.cores": 8}, status=2).stderr)

    def test_format_1_opens_whole(self):
        report = self.replayed(SOURCE / "tests/streams/version1.txt", {"machine.groups": 2, "machine.cores": 2})
        self.assertEqual((report["flops"], report["workload"]["calls"]), (1000, 28))
        self.assertGreater(report["time_s"], 1e-3)

    def test_format_2_opens_whole(self):
        report = self.replayed(SOURCE / "tests/streams/version2.txt", {"machine.cores": 2})
        self.assertEqual((report["memory_bytes"], report["workload"]["calls"]), (24, 12))
        self.assertGreater(report["time_s"], 1e-3)

    def test_a_damaged_stream_is_refused(self):
        self.swsim("run", "/dev/null", "--record", "r.gz", *set_options(STENCIL))
        packed = (self.folder / "r.gz").read_bytes()
        text = gzip.decompress(packed)
        for data, message in ((packed[:len(packed) // 2], "bad"), (packed[:-3], "bad"),
                              (text[:-4], "cut short"), (b"", "not a recorded stream"),
                              (text.replace(b"stream 2", b"stream 3", 1), "version 3"),
                              (text.replace(b"spawn", b"spwan", 1), "unknown operation `spwan`"),
                              (text.replace(b"get 0", b"get 9", 1), "number 1 of `get`")):
            (self.folder / "bad").write_bytes(data)
            self.assertIn(message, self.replay("bad", status=2).stderr)

    def test_no_output_replaces_an_input(self):
        self.swsim("run", "/dev/null", "--record", "r.gz", *set_options(STENCIL))
        self.write("r.cfg", "[machine]\nmodel = m.cfg\n[workload]\nkind = replay\nfile = r.gz\n")
        self.write("m.cfg", (SOURCE / "models/machines/sw26010.cfg").read_text())
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for command, option in (("run", "--trace"), ("run", "--record"), ("tune", "-o"), ("calibrate", "-o")):
            for name in ("./r.cfg", "r.gz", "m.cfg")[:1 if command == "calibrate" else 3]:
                self.assertIn("is an input", self.swsim(command, "r.cfg", option, name, status=2).stderr)
        self.assertIn("two options", self.swsim("run", "r.cfg", "--trace", "z", "--record", "./z", status=2).stderr)
        self.assertIn("no folder", self.swsim("run", "r.cfg", "--plot", "no/t.png", status=2).stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_a_changed_stream_is_not_mixed_into_a_sweep(self):
        self.write("s.cfg", "[workload]\nkind = replay\nfile = r.gz\n[sweep]\nmachine.get_latency = 1 us, 9 us\n")
        for steps in (1, 2):
            self.swsim("run", "/dev/null", "--record", "r.gz", *set_options({**STENCIL, "workload.steps": steps}))
            self.swsim("sweep", "s.cfg", "-o", "out")
            alone = self.replayed("r.gz", {"machine.get_latency": "9 us"})
            self.assertEqual(float(self.rows()[1]["time_s"]), alone["time_s"])


class Timeline(CommandTest):
    def tracks(self, settings, *options):
        """The report, and each track's slices in nanoseconds, by group and name."""
        report = self.report("/dev/null", "--trace", "t.json.gz", *set_options(settings), *options)
        events = json.loads(gzip.decompress((self.folder / "t.json.gz").read_bytes()))["traceEvents"]
        names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
        tracks = defaultdict(list)
        for e in events:
            if e["ph"] == "X":
                start = round(e["ts"] * 1000)
                tracks[e["pid"] - 1, names[e["pid"], e["tid"]]].append((start, start + round(e["dur"] * 1000)))
        return report, {name: sorted(slices) for name, slices in tracks.items()}

    def test_no_slices_on_a_track_overlap(self):
        for settings in RUNS[:8] + RUNS[10:]:
            with self.subTest(settings):
                report, tracks = self.tracks(settings, "--exact")
                self.assertEqual(report["time_s"], self.report("/dev/null", "--exact", *set_options(settings))["time_s"])
                self.assertTrue(tracks)
                for slices in tracks.values():
                    edges = [edge for piece in slices for edge in piece]
                    self.assertEqual(edges, sorted(edges))
                    self.assertLessEqual(edges[-1], report["time_s"] * 1e9 + 1)

    def test_compute_follows_its_data_and_precedes_its_put(self):
        for buffers in (1, 2, 3):
            _, tracks = self.tracks({**STENCIL, "workload.buffers": buffers}, "--exact")
            for core in range(64):
                gets, computes, puts = (tracks[0, f"CPE {core} {name}"] for name in ("DMA in", "compute", "DMA out"))
                self.assertEqual((len(gets), len(computes), len(puts)), (32, 32, 32))
                for get, compute, put in zip(gets, computes, puts):
                    self.assertLessEqual(get[1], compute[0])
                    self.assertLessEqual(compute[1], put[0])

    def test_it_is_limited_to_some_cores_and_a_window(self):
        _, whole = self.tracks(STENCIL, "--exact")
        _, part = self.tracks(STENCIL, "--exact", "--cores", "1..2,63", "--window", "50us..150us")
        self.assertEqual({name.split()[1] for _, name in part if name != "MPE"}, {"1", "2", "63"})
        inside = [piece for piece in whole[0, "CPE 2 compute"] if piece[1] > 50e3 and piece[0] < 150e3]
        self.assertTrue(2 < len(inside) < 32)
        self.assertEqual(len(part[0, "CPE 2 compute"]), len(inside))
        self.assertEqual(part[0, "CPE 2 compute"][1:-1], inside[1:-1])

    def test_dependences_join_their_named_codelets(self):
        name = 'a \\"b\\" 中'
        self.write("g.dot", f'digraph {{ node [size=9000]; "{name}" -> x; "{name}" -> y; x -> z; y -> z }}')
        for policy in ("critical", "static"):
            self.tracks(workload("codelet", file="g.dot", policy=policy), "--plot", "t.svg")
            events = json.loads(gzip.decompress((self.folder / "t.json.gz").read_bytes()))["traceEvents"]
            ends = defaultdict(list)
            for flow in (e for e in events if e["ph"] in "sf"):
                ends[flow["id"]] += [e["name"] for e in events if e["ph"] == "X" and e["tid"] == flow["tid"]
                                     and e["ts"] <= flow["ts"] < e["ts"] + e["dur"] - 1e-4]
            self.assertCountEqual(ends.values(), [['a "b" 中', "x"], ['a "b" 中', "y"], ["x", "z"], ["y", "z"]])
            self.assertIn("dependence", self.read("t.svg"))

    def test_it_is_drawn(self):
        self.swsim("run", "/dev/null", "--plot", "t.svg", "--cores", "5,9", *set_options(STENCIL))
        self.assertIn("CPE 9", self.read("t.svg"))


if __name__ == "__main__":
    unittest.main()
