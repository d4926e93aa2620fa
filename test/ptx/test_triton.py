"""The kernels of kernels/tiles.py."""

import itertools
import math
import re

from cuda import *
from exact import draw_integers, matmul


def run_triton(name, *arguments, grid=1):
    text = (KERNELS / f"triton-{name}.ptx").read_text()
    block, shared = map(int, re.search(r"(\d+) threads, (\d+) bytes", text).groups())
    # Triton adds two addresses of scratch memory, which these kernels do not use.
    arguments = *arguments, Handle(), Handle()
    run(f"triton-{name}.{name}", *arguments, grid=grid, block=block, shared=shared)


class Triton(KernelTest):
    def test_saxpy(self):
        y = Buffer("f", range(300))
        run_triton("saxpy", Buffer("f", range(300, 600)), y, 0.5, 300, grid=2)
        self.assert_holds(y, [0.5 * (300 + i) + i for i in range(300)])

    def test_softmax(self):
        rows = [[x / 8 for x in draw_integers(100, -40, 40, seed)] for seed in range(3)]
        data = Buffer("f", itertools.chain(*rows))
        run_triton("softmax", data, 100, grid=3)
        results = iter(data.read())
        for row in rows:
            total = sum(map(math.exp, row))
            for x in row:
                self.assertAlmostEqual(next(results) * total / math.exp(x), 1, delta=1e-5)

    def test_statistics(self):
        values = draw_integers(128, -999, 999)
        sums, best, total = output("i", 128), output("i", 1), Buffer("i", [5])
        run_triton("statistics", Buffer("i", values), sums, best, total)
        self.assert_holds(sums, itertools.accumulate(values))
        self.assert_holds(best, [values.index(max(values))])
        self.assert_holds(total, [5 + sum(values)])

    def test_matmul(self):
        a, b = draw_integers(32 * 64, -4, 5, 1), draw_integers(64 * 16, -4, 5, 2)
        c = output("e", 32 * 16)
        run_triton("matmul", Buffer("e", a), Buffer("e", b), c, 4)
        self.assert_holds(c, matmul(a, b, 32, 16))

    def test_wgmma(self):
        a, b, c = [draw_integers(n, -3, 4, n) for n in (64 * 64, 64 * 16, 16 * 16)]
        columns = [c[i % 16 * 16 + i // 16] for i in range(256)]
        d = output("f", 64 * 16)
        run_triton("chain", Buffer("e", a), Buffer("e", b), Buffer("e", columns), d)
        self.assert_holds(d, matmul(matmul(a, b, 64, 16), c, 64, 16))
