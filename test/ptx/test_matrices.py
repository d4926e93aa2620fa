"""The kernels of kernels/matrices.cu. Small integers keep every sum exact."""

import struct

from cuda import *
from exact import draw_integers, matmul


def upload(code, values):
    if code != "bf16":
        return Buffer(code, values)
    return Buffer("H", [struct.unpack("2H", struct.pack("f", x))[1] for x in values])


class Matrices(KernelTest):
    def check(self, kernel, m, n, k, operands, results, factor=1):
        a, b, c = [draw_integers(size, -4, 5, i) for i, size in enumerate([m * k, k * n, m * n])]
        columns, d = [x for j in range(n) for x in b[j::n]], Buffer(results, c)
        run(f"matrices.{kernel}", upload(operands, a), upload(operands, columns), d)
        self.assert_holds(d, [factor * (x + y) for x, y in zip(matmul(a, b, m, n), c)])

    def test_wmma(self):
        for case in [
            ("wmmaF16", 16, 16, 16, "e", "f"),
            ("wmmaTall", 32, 8, 16, "e", "e"),
            ("wmmaBf16", 8, 32, 16, "bf16", "f"),
            ("wmmaTf32", 16, 16, 8, "f", "f"),
            ("wmmaS8", 16, 16, 16, "b", "i"),
            ("wmmaF64", 8, 8, 4, "d", "d"),
        ]:
            with self.subTest(case[0]):
                self.check(*case, factor=2)

    def test_mma(self):
        for case in [
            ("mmaBf16", 16, 8, 16, "bf16", "f"),
            ("mmaTf32", 16, 8, 8, "f", "f"),
            ("mmaS8", 16, 8, 32, "b", "i"),
        ]:
            with self.subTest(case[0]):
                self.check(*case)

    def test_copy_load_and_multiply(self):
        a, b, d = draw_integers(256, -9, 9, 1), draw_integers(128, -9, 9, 2), output("f", 128)
        run("matrices.tensorPipeline", Buffer("e", a), Buffer("e", b), d)
        self.assert_holds(d, matmul(a, b, 16, 8))

    def test_double_buffer(self):
        values, out = draw_integers(5 * 128, -99, 99), output("i", 32)
        run("matrices.doubleBuffer", Buffer("i", values), 5, out)
        sums = [sum(sum(values[4 * lane + i :: 128]) for i in range(3)) for lane in range(32)]
        self.assert_holds(out, reversed(sums))
