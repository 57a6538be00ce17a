"""The tensor workload's files: FPCore in, and C out."""

import sys
import unittest

from harness import SOURCE, SWSIM, CommandTest, set_options

BASE = "[machine]\nmodel = sw26010pro\n[workload]\nkind = tensor\nshape = 5000\n"

# Prints the largest error of the emitted kernel, against the C library in long double.
CHECKER = """
#include "kernel.c"
#include <stdio.h>
#include <stdlib.h>
static long double draw(long double lo, long double hi)
{
    return lo + (hi - lo) * (rand() + rand() / (RAND_MAX + 1.0L)) / (RAND_MAX + 1.0L);
}
int main(void)
{
    long double largest = 0;
    for (int i = 0; i < 100000; i++) {
        long double x = draw(%s), y = draw(%s);
        long double error = fabsl(kernel_element(x, y) - (%s));
        largest = error <= largest ? largest : error == error ? error : INFINITY;
    }
    printf("%%Lg", largest);
}
"""
STRICT = ["cc", "-std=c99", "-Wall", "-Wextra", "-Wmissing-prototypes", "-pedantic", "-Werror"]

EXPRESSIONS = [
    ("x * y - x / 3", "x * y - x / 3", "-4, 4"),
    ("exp(x) / y", "expl(x) / y", "-30, 3"),
    ("log(x) + y ^ x", "logl(x) + powl(y, x)", "0.01, 3"),
    ("sin(x) - cos(x * y)", "sinl(x) - cosl(x * y)", "-9, 9"),
    ("atan(x) + tan(y / 2)", "atanl(x) + tanl(y / 2)", "-9, 9"),
    ("gelu(x) - max(y, x)", "x / 2 * (1 + erfl(x / sqrtl(2))) - fmaxl(y, x)", "-6, 6"),
    ("mish(x) * y^-1.5", "x * tanhl(log1pl(expl(x))) * powl(y, -1.5L)", "-9, 9"),
]


class TensorTest(CommandTest):
    def facts(self, **settings):
        options = set_options({f"workload.{key}": value for key, value in settings.items()})
        return self.report(self.write("t.cfg", BASE), "--no-baseline", *options)["workload"]

    def refusal(self, lines):
        return self.swsim("run", self.write("t.cfg", BASE + lines + "\n"), status=2).stderr


class EmittedC(TensorTest):
    def check(self, expr, reference, x_range, *flags, **settings):
        settings.update({"range.x": x_range, "range.y": "1, 2"})
        bound = self.facts(expr=expr, emit="kernel.c", **settings)["error_bound"]
        self.write("check.c", CHECKER % (x_range, "1, 2", reference))
        self.run_program(*STRICT, *flags, "check.c", "-o", "check", "-lm")
        error = float(self.run_program("./check").stdout)
        self.assertLessEqual(error, bound)
        self.assertGreater(error, bound / 50)

    def test_it_meets_the_bound(self):
        forms = [{"precision": "f64", "table": "auto"}, {"precision": "f32", "table_size": 8},
                 {"precision": "f16"}, {"precision": "auto", "max_error": 0.003}]
        for case in EXPRESSIONS:
            for form in forms:
                with self.subTest(expr=case[0], **form):
                    self.check(*case, "-O1", **form)

    def test_halves_need_no_half_type(self):
        self.check(*EXPRESSIONS[3], "-O1", "-U__FLT16_MAX__", precision="f16", table="none")

    def test_a_compiler_that_fuses_keeps_the_bound(self):
        self.check(*EXPRESSIONS[5], "-std=gnu11", "-O3", "-march=native", precision="f32")

    def test_names_stay_text(self):
        self.write("odd.fpcore", '(FPCore (t* t+ double) :name "a */ b /* ??/ \\\\ 波"\n'
                   " :pre (and (< 0 t* 1) (< 0 t+ 1) (< 0 double 1)) (* t* t+ double))")
        self.facts(file="odd.fpcore", emit="2 odd-name.c")
        self.run_program(*STRICT, "-c", "2 odd-name.c")
        self.assertIn("void tensor_2_odd_name_kernel(size_t count,", self.read("2 odd-name.c"))

    def test_only_a_finished_run_writes_it(self):
        (self.folder / "sub").mkdir()
        config = self.write("sub/t.cfg", BASE + "expr = relu\nemit = out.c\n"
                            "[sweep]\nworkload.tile = 8, 16\n")
        self.swsim("sweep", config, "-o", "out")
        self.swsim("explain", config)
        self.swsim("run", config, "--set", "workload.max_error=1e-30", status=2)
        self.assertEqual(list(self.folder.rglob("*.c")), [])
        self.swsim("tune", config)
        self.assertIn("out_kernel", self.read("sub/out.c"))
        self.assertIn("emit = ./sub/out.c", self.read("t-tuned.cfg"))

    def test_an_input_is_never_overwritten(self):
        text = self.write("f.fpcore", "(FPCore (x) :pre (< 0 x 1) x)")
        for victim in (text, "t.cfg"):
            self.assertIn("would be lost", self.refusal(f"file = f.fpcore\nemit = {victim}"))


class Reading(TensorTest):
    def bound_of(self, core, **settings):
        return self.facts(file=self.write("f.fpcore", core), **settings)["error_bound"]

    def test_spellings_of_one_operation_agree(self):
        expected = self.facts(expr="-x^2 + .6*y/3", **{"range.x": "1 2", "range.y": "-pi 4"})
        plain = ("(FPCore (x y) :pre (and (<= 1 x 2) (<= (- PI) y 4))\n"
                 " (+ (- (* x x)) (/ (* .6 y) 3)))")
        for core in (
            plain,
            "\ufeff; comment\r\n" + plain.replace("\n", " ; (\r\n\t") + "\r\n\r\n",
            '(FPCore f (x (! :note 1 y)) :name "a ; (\n name" :alt (! :p c (if x y y))\n'
            " :pre (let ([one 1]) (and (> 2 x one) (>= y (- PI)) (< y 8/2) (!= x y) TRUE))\n"
            " (let* ([x (pow x 2)] [x (- x)]) (let ([x y] [y x]) (+ y (/ (* 3/5 x) 0x1.8p1)))))",
        ):
            with self.subTest(core):
                self.assertEqual(self.bound_of(core), expected["error_bound"])
        for expr, x in (("-(X**2)+(0.6*y)/3.", "[1, 2]"), ("-POW(x, 2) + 6e-1 * y / 3", "1..2")):
            found = self.facts(expr=expr, **{"range.x": x, "range.y": "-pi, 4"})
            self.assertEqual(found["error_bound"], expected["error_bound"])

    def test_keys_win_over_what_the_file_declares(self):
        core = "(FPCore (T) :precision binary32 :rosa-ensuring 0.01 :pre (<= 1 T 2) T)"
        self.assertAlmostEqual(self.bound_of(core) * 2**24, 1, 3)
        self.assertAlmostEqual(self.bound_of(core, precision="f64") * 2**53, 1, 3)
        self.assertAlmostEqual(self.bound_of(core, precision="auto") * 2**11, 1, 3)
        self.assertAlmostEqual(self.bound_of(core, **{"range.T": "5 8"}) * 2**22, 1, 3)

    def test_a_precondition_keeps_a_root_real(self):
        core = "(FPCore (a b) :pre (and (< 1 a 9) (< 1 b 9) %s) (sqrt (- a b)))"
        self.assertLess(self.bound_of(core % "(> a (+ b 1e-6))"), 1e-12)
        self.write("f.fpcore", core % "")
        self.assertIn("`sqrt` can be negative", self.refusal("file = f.fpcore"))

    def test_an_expression_is_refused_by_name_and_position(self):
        for lines, message in (
            ("expr = 1 + 1/(x - 0.25)", "column 6: the divisor of `/` can be zero, near x = 0.25"),
            ("expr = x * log(x)", "column 5: the argument of `log` can be zero or negative"),
            ("expr = 2 * rsqrt(x - 2)", "column 5: the argument of `rsqrt` can be negative"),
            ("expr = (x - 1) ^ 0.3", "column 9: the argument of `pow` can be negative"),
            ("expr = tan(2 * x)", "column 1: `tan` can reach a pole, near x = 0.785398"),
            ("expr = exp(99 * x)\nprecision = f32", "column 1: `exp` can overflow f32"),
            ("expr = x + log(-1)", "column 5: `log` gives no number"),
            ("expr = x + sgmoid(x)", "did you mean `sigmoid`?"),
            ("expr = min(x)", "column 1: `min` takes 2 arguments, not 1"),
            ("expr = x + y", "column 5: the input `y` has no range"),
            ("expr = x + X", "`x` and `X` differ only in letter case"),
            ("expr = 2x", "column 2: found `x` where the expression needs an operator"),
            ("expr = (x", "column 3: the expression ends where it needs `)`"),
            ("expr = " + "(" * 9999 + "x", "nests deeper than the limit"),
            ("expr = x" + "+x" * 9999, "passes the limit of 4000 terms"),
        ):
            with self.subTest(lines[:40]):
                refusal = self.refusal(lines + "\nrange.x = 0 1")
                self.assertTrue(refusal.startswith("t.cfg:6: expr, column"), refusal)
                self.assertIn(message, refusal)

    def test_other_keys_are_refused_at_their_line(self):
        for line, message in (
            ("range.x = 2 1", "range.x is empty"),
            ("range.x = 1", "write the least and the greatest value"),
            ("range.z = 0 1", "range.z names no input"),
            ("shape.x = 7", "shape.x = 7 does not broadcast to the shape 5000"),
            ("tile = 8x8", "does not have the axes"),
            ("precision = auto", "add a line like `max_error"),
            ("max_error = 1e-20", "the least that can be proven in f64 is 8.89e-16"),
        ):
            with self.subTest(line):
                refusal = self.refusal("expr = relu\n" + line)
                self.assertTrue(refusal.startswith("t.cfg:7: "), refusal)
                self.assertIn(message, refusal)

    def test_an_fpcore_is_refused_by_name_and_position(self):
        start = "(FPCore (x) :pre (< 0 x 1)\n "
        for core, message in (
            (start + "(if (< x 1) x 1))", ":2: column 3: `if` is not supported"),
            (start + "(+ 1 (while (< x 1) () x)))", ":2: column 8: `while` is not supported"),
            (start + "(atan2 x x))", ":2: column 3: the function `atan2` is not supported"),
            (start + "(! :precision binary32 x))", ":2: column 3: `!` is not supported"),
            (start + "(/ 1 x))", ":2: column 3: the divisor of `/` can be zero"),
            (start + "(+ x z))", ":2: column 7: `z` is no number"),
            (start + ":precision binary80 x)", ":2: column 13: `binary80` is not supported"),
            (start + "(+ x 1])", ":2: the `]` at column 8 meets a list from line 2"),
            (start + "(+ x 1)", "the list at line 1, column 1 is never closed"),
            ("(FPCore (x) :pre (or (< 0 x 1)) x)", ":1: column 19: `or` is not supported"),
            ("(FPCore ((x 3)) x)", ":1: column 10: an argument with dimensions"),
            ("(FPCore (x) :pre (and (< 0 x 1) (> (* x x) 2)) x)", "no input meets"),
            ("x,y\n1,2", ":1: expected an FPCore"),
            ("(FPCore f (x) x) (FPCore g (x) x)", "set `name` to one of: f, g"),
        ):
            with self.subTest(core):
                self.write("f.fpcore", core)
                self.assertIn(message, self.refusal("file = f.fpcore"))

    def test_every_preset_verifies(self):
        for preset in ("sigmoid", "tanh", "gelu", "gelu_tanh", "silu", "softplus", "mish", "elu"):
            config = self.write("t.cfg", BASE + f"expr = {preset}\nrange.x = -200 200\n"
                                "precision = f32\n")
            self.assertLess(self.report(config, "--verify")["workload"]["error_bound"], 1e-4)

    def test_a_sweep_has_a_column_for_each_function(self):
        self.swsim("sweep", SOURCE / "examples" / "fpcore.cfg", "-o", "out", "--set",
                   "workload.shape=2048x16")
        row = self.rows()[0]
        self.assertLessEqual(float(row["workload.error_bound"]), 1e-5)
        self.assertGreater(int(row["workload.functions.cos_1.degree"]), 1)


class Documentation(TensorTest):
    def test_the_tables_are_current(self):
        script = SOURCE / "tests" / "bench" / "operators.py"
        page = (SOURCE / "docs" / "tensor.md").read_text(encoding="utf-8")
        for table in self.run_program(sys.executable, script, SWSIM).stdout.split("\n\n"):
            self.assertIn(table.strip(), page)


if __name__ == "__main__":
    unittest.main()
