"""The kernels of kernels/programs.cu."""

import ctypes
import itertools
import struct

from cuda import *
from exact import draw_integers


def flatten(rows):
    return [value for row in rows for value in row]


def interpret(rest):
    x = 1
    while rest and rest % 10 != 9:
        results = [x + 3, x * 5, x ^ rest, x // 2 - 7, x - 7, ~x, x % 11, x * x, x]
        x, rest = results[rest % 10] % 2**32, rest // 10
    return -x % 2**32 if rest else x


class Programs(KernelTest):
    def test_positions(self):
        out = output("I", 12 * 42 * 9)
        run("programs.positions", out, grid=(2, 3, 2), block=(7, 2, 3))
        count = lambda *sizes: [at[::-1] for at in itertools.product(*map(range, sizes[::-1]))]
        rows = [
            (*thread, *block, 2, i % 32, 2 ** (i % 32) - 1)
            for block in count(2, 3, 2)
            for i, thread in enumerate(count(7, 2, 3))
        ]
        self.assert_holds(out, flatten(rows))

    def test_structures(self):
        out, items = output("d", 7 * 3), [10, -20, 30, -40, 50]
        mixed = struct.pack("bd5hf", -3, 1.5, *items, 0.25)
        run("programs.structures", b"\1", mixed, struct.pack("h", -100), out, block=7)
        rows = [(-0.375, items[i % 5] - 103, items[(i + 1) % 5]) for i in range(7)]
        self.assert_holds(out, flatten(rows))

    def test_local_arrays(self):
        rows = [draw_integers(13, -99, 99, seed) for seed in range(40)]
        data = Buffer("i", flatten(rows))
        run("programs.sortLocally", data, 13, block=40)
        self.assert_holds(data, flatten(map(sorted, rows)))

    def test_recursion(self):
        out, numbers = output("i", 64), [0, 1, 1, 2, 3, 5, 8, 13, 21, 34]
        run("programs.recursion", out)
        rows = [(numbers[i % 9], 2 * numbers[i % 9 + 1] - 1) for i in range(32)]
        self.assert_holds(out, flatten(rows))

    def test_indirect_calls(self):
        out = output("i", 64)
        run("programs.indirectCalls", out)
        rows = [(i * i if i % 2 else 2 * i, i + 1 if i % 3 else i**3) for i in range(32)]
        self.assert_holds(out, flatten(rows))

    def test_switch(self):
        programs, out = draw_integers(64, 0, 2**32), output("I", 64)
        run("programs.interpreter", Buffer("I", programs), out, block=64)
        self.assert_holds(out, map(interpret, programs))

    def test_variables(self):
        find = lambda name: create("cuModuleGetGlobal_v2", None, load("programs"), name)
        call("cuMemcpyHtoD_v2", find(b"fromHost"), struct.pack("4i", 9, 8, 7, 6), Size(16))
        out, launches = output("d", 20), ctypes.c_int()
        for _ in range(2):
            run("programs.variables", out, block=4)
        columns = [2, 3, -5, 7], [9, 8, 7, 6], [0.5, -1.25, 0, 0], [-1.25] * 4, b"ptx!"
        self.assert_holds(out, flatten(zip(*columns)))
        call("cuMemcpyDtoH_v2", ctypes.byref(launches), find(b"launches"), Size(4))
        self.assertEqual(launches.value, 42)

    def test_vectors(self):
        small, out, pairs = draw_integers(128, -128, 128), output("f", 128), output("q", 64)
        run("programs.vectors", Buffer("f", range(128)), out, Buffer("b", small), pairs)
        self.assert_holds(out, [i ^ 3 for i in range(128)])
        quads = zip(*[iter(small)] * 4)
        self.assert_holds(pairs, flatten((x + y, z * w) for x, y, z, w in quads))

    def test_generic_addresses(self):
        out, rows = output("i", 128), []
        run("programs.genericAddresses", Buffer("i", range(300, 332)), out)
        for i in range(32):
            values = [100 * (space + 1) + i + (space == i % 3) for space in range(3)]
            rows.append([values[i % 3] + 1000 * (i % 3), *values])
        self.assert_holds(out, flatten(rows))

    def test_heap(self):
        out = output("i", 32)
        run("programs.heap", out)
        self.assert_holds(out, itertools.accumulate(range(32)))

    def test_printf(self):
        printed = run_apart("run('programs.prints', 3, block=2)")
        line = "-3| 0.38|ptx!|10000000003|d|3   |3.000000e+10|%\n"
        self.assertEqual(printed.stdout, 2 * line, printed.stderr)

    def test_assert(self):
        run("programs.asserts", 32)
        errors = run_apart("run('programs.asserts', 31)").stderr
        self.assertIn("threadIdx.x < limit", errors)
        self.assertIn("cuCtxSynchronize: ASSERT", errors)
