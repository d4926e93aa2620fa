"""Arithmetic that is exact, and rounded once, for results to compare with."""

import itertools
import math
import os
import random
from fractions import Fraction

# Bits of precision, the least exponent of a normal number, and the greatest.
F16, BF16, TF32 = (11, -14, 15), (8, -126, 127), (11, -126, 127)
F32, F64 = (24, -126, 127), (53, -1022, 1023)
MODES = ["nearest", "zero", "down", "up"]
TO_INTEGER = dict(nearest=round, zero=math.trunc, down=math.floor, up=math.ceil)
TO_INTEGER["away"] = lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2))
NUM_RANDOM_ROWS = 40 * int(os.environ.get("GPULSP_SEEDS", 1))


def rounded(value, kind=F32, mode="nearest"):
    if isinstance(value, float) and (value == 0 or not math.isfinite(value)):
        return value
    precision, least, greatest = kind
    value = Fraction(value)
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    step = max(exponent, least) - precision + 1
    steps = abs(TO_INTEGER[mode](value / Fraction(2) ** step))
    sign = -1 if value < 0 else 1
    if steps.bit_length() + step <= greatest + 1:
        return sign * math.ldexp(steps, step)
    if mode in ("zero", "up" if sign < 0 else "down"):
        return sign * math.ldexp(2**precision - 1, greatest - precision + 1)
    return sign * math.inf


def fma(a, b, c, kind=F32, mode="nearest"):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    if value := Fraction(a) * Fraction(b) + Fraction(c):
        return rounded(value, kind, mode)
    return -(-a * b - c) if mode == "down" else a * b + c


def add(a, b, *how):
    return fma(a, 1.0, b, *how)


def multiply(a, b, *how):
    return fma(a, b, math.copysign(0, a) * math.copysign(1, b), *how)


def divide(a, b, *how):
    if b == 0:
        return a * math.copysign(math.inf, b)
    if a and math.isfinite(a) and math.isfinite(b):
        return rounded(Fraction(a) / Fraction(b), *how)
    return a / b


def root(a, *how):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    square = int(Fraction(a) * 4**700)
    low = math.isqrt(square)
    return rounded(Fraction(2 * low + (low * low != square), 2**701), *how)


def integral(a, mode):
    return math.copysign(TO_INTEGER[mode](Fraction(a)), a) if math.isfinite(a) else a


def least(a, b):
    """Prefers a number to a NaN, and -0 to 0."""
    return min(a, b, key=lambda x: (x != x, x, math.copysign(1, x)))


def greatest(a, b):
    return -least(-a, -b)


def identical(a, b):
    return repr(float(a)) == repr(float(b))


def clamp(value, low, high):
    return max(low, min(high, value))


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def make_rows(edges, draw):
    """Each pair of edge cases with a third, and then random operands."""
    source = random.Random(1)
    rows = [(*pair, source.choice(edges)) for pair in itertools.product(edges, edges)]
    return rows + [tuple(draw(source) for _ in "abc") for _ in range(NUM_RANDOM_ROWS)]


def make_integer_rows(bits):
    top = 1 << bits
    edges = [0, 1, 7, 32, bits + 1, top // 2 - 1, top // 2, top - 2, top - 1]
    return make_rows(edges, lambda r: r.getrandbits(r.choice([bits, bits, bits // 2, 6])))


def make_float_rows(kind):
    precision, low, high = kind
    tiny, huge = math.ldexp(3, low - precision + 1), math.ldexp(1.75, high)
    edges = [0.0, -0.0, 1.0, -2.5, 0.5, tiny, huge, -math.inf, math.nan]
    return make_rows(edges, lambda r: rounded(r.gauss(0, 4 ** r.randint(-3, 5)), kind))


def draw_integers(count, low, high, seed=0):
    return random.Random(seed).choices(range(low, high), k=count)


def matmul(a, b, rows, columns):
    """All three matrices are flat, one row after the other."""
    depth = len(a) // rows
    return [
        sum(x * y for x, y in zip(a[i * depth :], b[j::columns]))
        for i in range(rows)
        for j in range(columns)
    ]
