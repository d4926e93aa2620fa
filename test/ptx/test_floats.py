"""The kernels of kernels/floats.cu, against exact arithmetic and libm."""

import math
from math import isinf, isnan

from cuda import KernelTest
from exact import *


def in_each_mode(kind, function, *operands):
    return [function(*operands, kind, mode) for mode in MODES]


def convert(value, low, high):
    """Conversions to an integer saturate. What a NaN gives depends on the types."""
    if isnan(value):
        return [None] * len(MODES)
    return [TO_INTEGER[mode](clamp(value, low, high)) for mode in MODES]


class Exact(KernelTest):
    def check(self, kernel, codes, rows, reference):
        self.check_each(f"floats.{kernel}", codes, rows, reference, identical)

    def check_rounding(self, kernel, codes, kind):
        def reference(a, b, c):
            calls = [(add, a, b), (multiply, a, b), (fma, a, b, c), (divide, a, b)]
            calls += [(root, a), (divide, 1.0, a)]
            return [x for call in calls for x in in_each_mode(kind, *call)]

        self.check(kernel, codes, make_float_rows(kind), reference)

    def test_rounding32(self):
        self.check_rounding("rounding32", "ff", F32)

    def test_rounding64(self):
        self.check_rounding("rounding64", "dd", F64)

    def test_comparisons(self):
        def reference(a, b, c):
            return [
                *[a < b, not a >= b, a != b, a == b, isnan(a), isinf(a)],
                *[least(a, b), greatest(a, b), abs(a), -a, math.copysign(3, b)],
                None if a == 0 else min(a, 1) if a > 0 else 0,
                *[integral(a, mode) for mode in MODES],
                b if a > c else c,
            ]

        self.check("comparisons", "ff", make_float_rows(F32), reference)

    def test_to_integers(self):
        def reference(a, b, c):
            return [
                *convert(a, -(2**31), 2**31 - 1),
                *convert(a, 0, 2**32 - 1),
                *convert(a, -(2**63), 2**63 - 1),
                *convert(a * b, -(2**31), 2**31 - 1),
            ]

        self.check_each("floats.toIntegers", "fQ", make_float_rows(F32), reference)

    def test_from_integers(self):
        def reference(a, b, c):
            sources = [(F32, signed(a)), (F32, a % 2**32), (F32, a), (F64, signed(a, 64))]
            return [x for kind, n in sources for x in in_each_mode(kind, rounded, n)]

        self.check("fromIntegers", "Qd", make_integer_rows(64), reference)

    def test_narrowing(self):
        def reference(a, b, c):
            x, y = rounded(a), rounded(b)
            return [
                *in_each_mode(F32, rounded, a),
                *in_each_mode(F16, rounded, x),
                *[rounded(a, F16), rounded(x, BF16), rounded(x, BF16, "zero")],
                *[rounded(x, F16), rounded(y, F16), rounded(y, BF16)],
            ]

        # Ties, and numbers that rounding twice would turn into ties.
        hard = [1 + 2**-11, 1 + 2**-11 + 2**-40, 1 + 2**-8, 65520.0, 2**-25, 3 * 2**-25, 1e-40]
        rows = make_float_rows(F64) + [(s * x, x, 0) for x in hard for s in (1, -1)]
        self.check("narrowing", "df", rows, reference)

    def check_halves(self, kernel, kind):
        def reference(a, b, c):
            return [
                *[add(a, b, kind), add(a, -b, kind), multiply(a, b, kind), fma(a, b, c, kind)],
                *[-a, abs(a), least(a, b), greatest(a, b)],
                math.nan if isnan(a) or isnan(b) else greatest(a, b),
                *[a < b, not a < b, fma(a, b, c, kind), fma(b, c, a, kind)],
                *[add(b, c, kind), b <= c, b],
            ]

        self.check(kernel, "ff", make_float_rows(kind), reference)

    def test_halves(self):
        self.check_halves("halves", F16)

    def test_bfloats(self):
        self.check_halves("bfloats", BF16)


class Approximate(KernelTest):
    def check(self, kernel, codes, reference, **tolerance):
        rows = make_rows([0.25, 1.0, 3.0], lambda r: rounded(r.uniform(0.01, 3)))
        rows += [(-a, b, c) for a, b, c in rows]
        agree = lambda actual, wanted: math.isclose(actual, wanted, **tolerance)
        self.check_each(f"floats.{kernel}", codes, rows, reference, agree)

    def test_library32(self):
        def reference(a, b, c):
            return [
                *[math.exp(a), math.log(b), math.sin(a), math.tanh(a), math.erf(a), b**a],
                *[math.atan2(a, b), math.copysign(abs(a) ** (1 / 3), a), b**-0.5],
                math.fmod(a, b),
            ]

        self.check("library32", "ff", reference, rel_tol=2**-21)

    def test_library64(self):
        def reference(a, b, c):
            return [math.exp(a), math.log(b), math.cos(a * 1e9), math.atan(a), b**-0.5]

        self.check("library64", "dd", reference, rel_tol=2**-50)

    def test_approximations(self):
        def reference(a, b, c):
            return [math.exp(a), math.log2(b), math.sin(a), math.cos(a), a / b, b**a]

        self.check("approximations", "ff", reference, rel_tol=1e-5, abs_tol=1e-6)
