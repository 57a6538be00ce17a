"""Tensor files, the generator, and the directions in which MTTKRP's choices move the time."""

import gzip
import itertools
import math
import random
import unittest
from collections import Counter

from harness import SOURCE, CommandTest, set_options

BODY = "1 1 1 1.5\n1 1 3 -2\n1 2 3 4e0\n2 2 2 .25\n"
MACHINES = ("sw26010", "sw26010pro", "xeon6148", "v100", "h100")


def plain_norms(nonzeros, order, rank):
    norms = []
    for mode in range(order):
        sums = Counter()
        for (indices, value), r in itertools.product(nonzeros, range(rank)):
            sums[indices[mode], r] += value * math.prod(((i + r + m) % 7 + 1) / 8 for m, i in enumerate(indices) if m != mode)
        norms.append(math.hypot(*sums.values()))
    return norms


class Mttkrp(CommandTest):
    def options(self, model="sw26010", **settings):
        return ["/dev/null", "--no-baseline", *set_options(
            {"machine.model": model, **{f"workload.{key}": value for key, value in {"kind": "mttkrp", **settings}.items()}})]

    def predict(self, *flags, **settings):
        return self.report(*flags, *self.options(**settings))

    def facts(self, content, **settings):
        (self.folder / "t.tns").write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.predict("--verify", file="t.tns", rank=4, **settings)["workload"]

    def refusal(self, content=None, **settings):
        if content is not None:
            (self.folder / "t.tns").write_bytes(content if isinstance(content, bytes) else content.encode())
            settings["file"] = "t.tns"
        return self.swsim("run", *self.options(**settings), status=2).stderr


class Files(Mttkrp):
    def test_every_spelling_gives_the_same(self):
        expected = self.facts(BODY)
        self.assertEqual((expected["dims"], expected["nnz"], expected["value_sum"]), ([2, 2, 3], 4, 3.75))
        rows = [line.split() for line in BODY.splitlines()]
        for content in ("3\n2 2 3\n" + BODY, "sptensor\n3 \n2 2 3 \n4 \n" + BODY, "# extended\n3 4\n2 2 3\n" + BODY,
                        "2 2 3 # the sizes\n" + BODY, "%%MatrixMarket tensor coordinate real general\n% c\n2 2 3 4\n" + BODY,
                        BODY.replace("\n", "\r\n"), BODY.replace(" ", "\t"), BODY.rstrip(), "\ufeff" + BODY,
                        BODY.replace("\n", "  # c\n\n  "), gzip.compress(BODY.encode()),
                        "".join(reversed(BODY.splitlines(True))),
                        "".join(" ".join(f"{float(word):.18e}" for word in row) + "\n" for row in rows)):
            self.assertEqual(self.facts(content), expected, content)
        from_zero = "".join(f"{int(i) - 1} {j} {int(k) - 1} {value}\n" for i, j, k, value in rows)
        self.assertEqual(self.facts(from_zero), {**expected, "base": [0, 1, 0]})
        self.assertEqual(self.facts("1 1 1 1\n" + BODY.replace("1.5", "0.5")), {**expected, "duplicates": 1})
        self.assertEqual(self.facts("3\n9 2 5\n" + BODY)["dims"], [9, 2, 5])

    def test_bad_files_are_refused_with_their_place(self):
        for content, message in (("", "no nonzero"), ("3\n2 2 3\n", "no nonzero"),
                                 (BODY + "1 1 7\n", "t.tns:5: the line has 3 numbers"),
                                 ("# c\n" + BODY.replace("-2", "-2 1"), "t.tns:3: the line has 5 numbers"),
                                 ("\n-" + BODY, "t.tns:2: expected an index of at least 0, but found `-1`"),
                                 (BODY.replace("2 2 2", "2 2.5 2"), "t.tns:4: expected an index"),
                                 (BODY.replace("4e0", "nan"), "t.tns:3: expected a finite value"),
                                 (BODY.replace("4e0", "4,5"), "t.tns:3: expected a finite value"),
                                 ("1 1 1.5\n2 2 1.0\n", "t.tns:1: a tensor of order 2"), ("1 " * 10 + "\n", "order 9"),
                                 ("3\n2 2 2\n" + BODY, "t.tns:4: the index 3 is past the size 2"),
                                 ("3\n2 2 3\n0 1 1 1\n" + BODY, "t.tns:7: mode 1 has both"),
                                 ("3 5\n2 2 3\n" + BODY, "4 nonzeros, but declares 5"),
                                 ("3 1000000000000\n2 2 3\n" + BODY, "limit of 2^28"),
                                 ("1 1 9999999999 1.0\n", "t.tns:1: the index 9999999999 is past the limit"),
                                 (gzip.compress(BODY.encode())[:-9], "t.tns:4: the file is damaged or cut short")):
            self.assertIn(message, self.refusal(content))

    def test_random_files_give_the_norms_of_a_plain_loop(self):
        chance = random.Random(1)
        for trial in range(40):
            order = 3 + trial % 6
            dims = [chance.choice((1, 2, 9, 300, 70000)) for _ in range(order)]
            nonzeros = [(tuple(chance.randrange(size) for size in dims), round(chance.uniform(-9, 9), chance.randrange(18)))
                        for _ in range(chance.choice((1, 30, 400)))]
            if trial % 2:
                nonzeros.sort()
            text = "".join(" ".join(str(i + 1) for i in indices) + f" {value!r}\n" for indices, value in nonzeros)
            facts = self.facts(text, model=MACHINES[trial % 5], format=chance.choice(("coo", "slices", "fibres", "csf")))
            self.assertEqual(facts["nnz"], len({indices for indices, _ in nonzeros}))
            for found, expected in zip(facts["norms"], plain_norms(nonzeros, order, 4), strict=True):
                self.assertAlmostEqual(found, expected, delta=1e-11 * (1 + expected))

    def test_the_formats_equal_a_count_by_hand(self):
        """Mode 1 has 2 slices, 3 fibres and 4 nonzeros."""
        self.assertEqual(self.facts(BODY, mode=1)["formats"], {
            "coo": {"bytes": 4 * 20, "flops": 4 * 3 * 4}, "slices": {"bytes": 2 * 8 + 4 * 16, "flops": 4 * 3 * 4},
            "fibres": {"bytes": 5 * 8 + 4 * 12, "flops": 4 * 3 * 4}, "csf": {"bytes": 5 * 8 + 4 * 12, "flops": 7 * 2 * 4}})


class Generator(Mttkrp):
    def generate(self, **settings):
        self.predict(save="g.tns", rank=1, mode=1, **settings)
        return [tuple(line.split()[:-1]) for line in self.read("g.tns").splitlines()
                if len(line.split()) > len(settings["dims"].split("x"))]

    def test_the_nonzeros_are_distinct_and_as_many_as_asked(self):
        for dims, count, skew in (("3x4x5", 60, 3), ("3x4x5", 59, 0), ("1x1x900", 500, 1), ("20x30x10x7", 9000, 1.5)):
            self.assertEqual(len(set(self.generate(dims=dims, nnz=count, skew=skew))), count)

    def test_the_seed_decides(self):
        first, again, other = (self.generate(dims="50x50x50", nnz=300, seed=seed) for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_a_mode_s_place_does_not_matter(self):
        for dims, mode in (("100000x1000x1000", 0), ("1000x100000x1000", 1), ("1000x1000x100000", 2)):
            slices = self.predict(dims=dims, nnz=200000, skew=0, rank=1)["workload"]["nonempty_slices"][mode]
            self.assertAlmostEqual(slices, 100000 * (1 - math.exp(-2)), delta=500)

    def test_a_saved_tensor_reads_back_whole(self):
        made = self.predict(dims="2902330x2143368x25495389", nnz=20, rank=1, mode=2, save="g.tns")
        self.assertEqual(self.predict(file="g.tns", rank=1, mode=2)["workload"]["dims"], made["workload"]["dims"])
        self.assertEqual(self.predict(file="g.tns", rank=1, mode=2)["time_s"], made["time_s"])

    def test_each_mode_follows_the_law(self):
        nonzeros = self.generate(dims="3000x4000x5000", nnz=200000, skew=0.8)
        for mode in range(3):
            counts = sorted(Counter(indices[mode] for indices in nonzeros).values(), reverse=True)
            self.assertAlmostEqual(math.log10(counts[9] / counts[99]), 0.8, delta=0.1)


class Choices(Mttkrp):
    def test_csf_beats_coo_where_fibres_are_long(self):
        for model in MACHINES:
            coo, csf = (self.predict(model=model, dims="400x400x3000", nnz=1000000, skew=1.5, mode=1, format=form)
                        for form in ("coo", "csf"))
            self.assertGreater(coo["workload"]["nnz"] / coo["workload"]["fibres"][0], 20)
            # A Sunway's software cache already saves COO most of the fibres' rows.
            self.assertLess(csf["time_s"], coo["time_s"] / (1 if model.startswith("sw") else 1.1), model)

    def test_balanced_nonzeros_beat_static_slices_under_skew(self):
        for model in MACHINES[:3]:
            static, balanced = (self.predict(model=model, dims="2000x3000x4000", nnz=200000, skew=1.5, mode=1, strategy=strategy)
                                for strategy in ("static", "balanced"))
            self.assertGreater(static["workload"]["imbalance"][0], 10)
            self.assertAlmostEqual(balanced["workload"]["imbalance"][0], 1, places=2)
            self.assertLess(balanced["time_s"], static["time_s"] / 2, model)

    def test_reuse_decides_how_to_fetch(self):
        def times(**tensor):
            return [self.predict(fetch=fetch, mode=1, **tensor)["time_s"] for fetch in ("rows", "cache", "tiles")]
        rows, cache, tiles = times(dims="3000x100x400", nnz=2000000, skew=0)
        self.assertLess(tiles, min(rows, cache) / 2)
        rows, cache, tiles = times(dims="3000x30000x40000", nnz=100000, skew=1.5)
        self.assertLess(cache, min(rows, tiles))

    def test_a_band_may_have_more_scattered_rows_than_a_core_has_tokens(self):
        for fetch in ("rows", "cache", "tiles"):
            self.assertTrue(self.predict("--verify", model="sw26010pro", dims="900000x9x9", nnz=60000, skew=0, rank=4,
                                         mode=1, fetch=fetch)["verified"])

    def test_the_ladder_climbs_on_a_gpu(self):
        block, coalesced, warp = (self.predict(model="v100", dims="2000x3000x4000", nnz=300000, strategy=strategy)
                                  for strategy in ("block", "coalesced", "warp"))
        self.assertLess(coalesced["time_s"], block["time_s"])
        whole = self.predict(model="v100", dims="2000x3000x4000", nnz=300000, chunk=300000)
        self.assertLess(warp["time_s"], whole["time_s"] / 2)
        self.assertIn("weak", dict(warp["details"])["Evidence"])

    def test_what_a_machine_lacks_is_refused(self):
        tensor = {"dims": "9x9x9", "nnz": 9}
        for settings, message in (({"strategy": "warp"}, "sw26010 has no such `strategy`"),
                                  ({"model": "v100", "fetch": "cache"}, "use direct"),
                                  ({"conflicts": "atomics"}, "use copies"), ({"mode": 4}, "no mode 4"),
                                  ({"nnz": 730}, "at most 729"), ({"dims": "9x9"}, "3 to 8 sizes")):
            self.assertIn(message, self.refusal(**{**tensor, **settings}))
        heat = SOURCE / "examples/heat3d.cfg"
        self.assertIn("stencil does not run on v100", self.swsim("run", heat, "--set", "machine.model=v100", status=2).stderr)
        self.assertIn("sw26010 has no `llc`", self.swsim("run", heat, "--set", "machine.llc=1 MiB", status=2).stderr)
        self.assertIn("cannot be changed", self.swsim("run", heat, "--set", "machine.architecture=gpu", status=2).stderr)

    def test_tune_and_explain_work_on_each_architecture(self):
        for model in ("sw26010", "xeon6148", "v100"):
            self.write("m.cfg", f"[machine]\nmodel = {model}\n[workload]\nkind = mttkrp\ndims = 200x300x400\nnnz = 20000\n")
            self.assertLessEqual(self.report("m.cfg", "-o", "best.cfg", command="tune")["time_s"], self.report("m.cfg")["time_s"])
            text = self.swsim("explain", "m.cfg").stdout
            self.assertIn("twice the bandwidth", text)
            self.assertEqual("coalesced, a warp" in text, model == "v100")


if __name__ == "__main__":
    unittest.main()
