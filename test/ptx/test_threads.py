"""The kernels of kernels/threads.cu."""

import functools
import itertools
import operator

from cuda import *
from exact import draw_integers, signed


def to_mask(flags):
    return sum(bool(flag) << lane for lane, flag in enumerate(flags))


class Blocks(KernelTest):
    def test_static_shared_memory(self):
        out = output("f", 256)
        run("threads.transpose", Buffer("f", range(256)), out, 16, grid=(2, 2, 1), block=(8, 8, 1))
        self.assert_holds(out, [i % 16 * 16 + i // 16 for i in range(256)])

    def test_dynamic_shared_memory(self):
        values = draw_integers(100, -(2**40), 2**40)
        data = Buffer("q", values)
        run("threads.scan", data, block=100, shared=800)
        sums = itertools.accumulate(values)
        self.assert_holds(data, [x * (i % 3 + 1) for i, x in enumerate(sums)])

    def test_barrier_votes(self):
        out = output("i", 4 * 70)
        run("threads.barrierVotes", Buffer("i", range(70)), out, block=70)
        self.assert_holds(out, [35, 1, 0, 1] * 70)

    def test_named_barriers(self):
        out = output("i", 96)
        run("threads.namedBarriers", out, block=96)
        self.assert_holds(out, [i // 32 * 100 + 31 - i % 32 for i in range(96)])


class Warps(KernelTest):
    def test_shuffles(self):
        values = draw_integers(64, 0, 1000)
        for width in 32, 8, 4:
            out, expected = output("i", 64 * 5), []
            run("threads.shuffles", Buffer("i", values), out, width, block=64)
            for i, x in enumerate(values):
                first = i - i % width
                up = i - 3 if i - 3 >= first else i
                down, across = [j if j < first + width else i for j in (i + 2, i ^ 5)]
                expected += [values[j] for j in (first + x % width, up, down, across, i ^ 1)]
            self.assert_holds(out, expected)

    def test_votes(self):
        values, out, expected = draw_integers(32, -3, 4), output("i", 32 * 12), []
        run("threads.votes", Buffer("i", values), out)
        for x in values:
            same = to_mask(y == x for y in values)
            expected += [to_mask(y & 1 for y in values), 2 in values, -3 not in values, 1]
            expected += [same, same, 0, -1, sum(values), min(values)]
            expected += [max(y % 2**32 for y in values), functools.reduce(operator.xor, values)]
        self.assert_holds(out, map(signed, expected))

    def test_divergence(self):
        values, out = draw_integers(32, 0, 99), output("i", 32)
        run("threads.divergence", Buffer("i", values), out)
        results = next(x for x in values if x % 2 == 0), sum(x for x in values if x % 2)
        self.assert_holds(out, [results[values[i ^ 1] % 2] for i in range(32)])

    def test_cooperative_groups(self):
        values = draw_integers(64, -99, 99)
        data = Buffer("i", values)
        run("threads.groups", data, block=64)
        self.assert_holds(data, [sum(values[i & ~7 :][:8]) + i // 8 for i in range(64)])


class Atomics(KernelTest):
    def test_operations(self):
        values = draw_integers(96, -500, 500)
        total, fold = sum(values), functools.reduce
        words, tickets = Buffer("i", [0, 0, 0, -1, 0, 0, 0, 0, 0, -1]), output("i", 96)
        sums = [Buffer(code, [0]) for code in "qfd"] + [Buffer("e", [0, 0])]
        run("threads.atomics", Buffer("i", values), words, *sums, tickets, grid=2, block=48)
        *results, last = words.read()
        expected = [-total, min(values), max(x for x in values if x < 0)]
        expected += [fold(operator.and_, values) | 0x50, fold(operator.or_, values) & 0x3C]
        expected += [fold(operator.xor, values), 96 % 10, -96 % 10, total]
        self.assertEqual(results, expected)
        self.assertEqual(sorted([last, *tickets.read()]), list(range(-1, 96)))
        signs = sum((x > 0) - (x < 0) for x in values if x % 2)
        self.assertEqual([s.read() for s in sums], [[total << 30], [total], [total / 4], [96, signs]])

    def test_histogram(self):
        values, out = draw_integers(1000, 0, 256), Buffer("i", [0] * 16)
        run("threads.histogram", Buffer("B", values), 1000, out, grid=3, block=64)
        self.assert_holds(out, [sum(x // 16 == i for x in values) for i in range(16)])

    def test_spinning_threads_let_others_run(self):
        value = Buffer("I", [0])
        run("threads.spin", Buffer("i", [0]), value, block=40)
        self.assert_holds(value, [sum(i * 3**i for i in range(40)) % 2**32])

    def test_last_block(self):
        total = Buffer("i", [0])
        run("threads.lastBlock", output("i", 9), Buffer("I", [0]), total, grid=9, block=1)
        self.assert_holds(total, [sum(i * i for i in range(9))])
