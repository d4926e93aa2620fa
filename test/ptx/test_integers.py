"""The kernels of kernels/integers.cu, against Python's integers."""

from cuda import KernelTest
from exact import clamp, make_integer_rows, signed


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return a - quotient(a, b) * b


def count_bits(a, bits):
    """Those that are set, leading zeros, the first that is set; and all reversed."""
    digits = f"{a:0{bits}b}"
    return [digits.count("1"), bits - a.bit_length(), (a & -a).bit_length(), int(digits[::-1], 2)]


def split(word, bits, is_signed=False):
    parts = [word >> at & (1 << bits) - 1 for at in range(0, 32, bits)]
    return [signed(part, bits) for part in parts] if is_signed else parts


def join(parts, bits):
    return sum(part % (1 << bits) << i * bits for i, part in enumerate(parts))


def permute(a, b, selector):
    source = split(a, 8) + split(b, 8)
    picks = split(selector, 4)[:4]
    return join([-(source[p - 8] >> 7) if p > 7 else source[p] for p in picks], 8)


def dot(xs, ys):
    return sum(x * y for x, y in zip(xs, ys))


class Integers(KernelTest):
    def check(self, kernel, codes, reference):
        rows = make_integer_rows({"H": 16, "I": 32, "Q": 64}[codes[0]])
        self.check_each(f"integers.{kernel}", codes, rows, reference)

    def test_arithmetic32(self):
        def reference(a, b, c):
            x, y = signed(a), signed(b)
            return [
                *[a + b, a - b, a * b + c, -a, a // (b | 1), a % (b | 1)],
                *[quotient(x, y >> 2 | 2), remainder(x, y >> 2 | 2), quotient(x, 7), a % 10],
                *[a * b >> 32, x * y >> 32, signed(a, 24) * signed(b, 24)],
                *[a % 2**24 * (b % 2**24), min(a, b), max(x, y), abs(x >> 1)],
                *[abs(x - y) + c, abs(a - b) + c, x + y >> 1, a + b + 1 >> 1],
            ]

        self.check("arithmetic32", "II", reference)

    def test_arithmetic64(self):
        def reference(a, b, c):
            x, y = signed(a, 64), signed(b, 64)
            return [
                *[a + b, a - b, a * b + c, a // (b | 1), a % (b | 1)],
                *[quotient(x, y >> 2 | 2), remainder(x, y >> 2 | 2), a * b >> 64, x * y >> 64],
                *[signed(a) * signed(b), a % 2**32 * (b % 2**32) + c, max(a, b), min(x, y)],
                *[a << b % 64, a >> b % 64, x >> b % 64, *count_bits(a, 64)],
            ]

        self.check("arithmetic64", "QQ", reference)

    def test_narrow(self):
        def reference(a, b, c):
            x, y = signed(a, 16), signed(b, 16)
            return [
                *[signed(a, 8) * signed(b, 8), (a + b) % 256, signed(a * b + c, 16)],
                *[x >> b % 16, a // (b | 1), a if x < y else c, a % 256 % (b % 256 | 1)],
            ]

        self.check("narrow", "HI", reference)

    def test_bits(self):
        def reference(a, b, c):
            pair = b << 32 | a
            return [
                *[a & b | ~a & c, a ^ b ^ c, a << b % 32, a >> b % 32, signed(a) >> b % 32],
                *[*count_bits(a, 32), permute(a, b, c & 0x7777)],
                *[pair << c % 32 >> 32, pair >> c % 32],
                *[pair << min(c, 32) >> 32, pair >> min(c, 32)],
                *[a >> 5 & 0x3FF, signed(a << 7) >> 20, (a < b) != (signed(b) <= signed(c))],
            ]

        self.check("bits", "II", reference)

    def test_packed(self):
        def reference(a, b, c):
            octets = list(zip(split(a, 8), split(b, 8)))
            halves = list(zip(split(a, 16, True), split(b, 16, True)))
            return [
                dot(split(a, 8, True), split(b, 8, True)) + c,
                dot(split(a, 8), split(b, 8)) + c,
                dot(split(a, 16, True), split(b, 8, True)) + c,
                dot(split(a, 16), split(b, 8)[2:]) + c,
                join([x + y for x, y in octets], 8),
                join([abs(x - y) for x, y in octets], 8),
                join(map(max, halves), 16),
                join([clamp(x + y, -32768, 32767) for x, y in halves], 16),
                join([-(x < y) for x, y in octets], 8),
            ]

        self.check("packed", "II", reference)

    def test_assembly(self):
        def reference(a, b, c):
            x, y, z, shift = signed(a), signed(b), signed(c), min(b, 32)
            at, length = b % 64, c % 64
            ones = (1 << length) - 1
            return [
                *[a << shift, a >> shift, x >> shift, a >> at & ones],
                signed(x >> at, length) if length else 0,
                b & ~(ones << at) | (a & ones) << at,
                *[max(x, ~x).bit_length() - 1, 32 - a.bit_length() if a else -1],
                *[a & b | a & c | b & c, permute(a, b, c), clamp(x + y, -(2**31), 2**31 - 1)],
                *[(x * y >> 32) + z, clamp(x, -128, 127), a == 0, a if z >= 0 else b, -(x < y)],
            ]

        self.check("assembly", "II", reference)

    def test_wide(self):
        def reference(a, b, c):
            ab, bc, ca = a << 64 | b, b << 64 | c, c << 64 | a
            return [ab + ca >> 64, ab - ca >> 64, ab * bc >> 64, ab >> c % 128, *divmod(ab, c | 1)]

        self.check("wide", "QQ", reference)

    def test_carries(self):
        self.check("carries", "QQ", lambda a, b, c: [a * b + c >> 64, -((c, a) < (a, b))])
