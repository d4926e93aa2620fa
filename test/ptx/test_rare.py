"""The kernels of kernels/rare.cu."""

import itertools
import random

from cuda import *
from exact import draw_integers, matmul

LANES = range(32)


class Instructions(KernelTest):
    def test_alloca(self):
        out = output("i", 32)
        run("rare.growsStack", out)
        self.assert_holds(out, itertools.accumulate(LANES))

    def test_video(self):
        out = output("I", 5)
        run("rare.parts", Buffer("I", [0x80FF0102, 0x9001FFF0, 0x11223344]), out, block=1)
        distances = 16 + 2 + 2 + 18
        self.assert_holds(out, [0xFFFFFFF2, 0x11223344 + distances, 0x1122FFF0, 0x01000101, 0x11903344])

    def test_wmma_below_a_byte(self):
        rows, columns = [[random.Random(seed + i).getrandbits(128) for i in range(8)] for seed in (0, 8)]
        store = lambda lines: Buffer("B", b"".join(line.to_bytes(16, "little") for line in lines))
        nibbles, bits = output("i", 64), output("i", 64)
        run("rare.narrow", store(rows), store(columns), nibbles, bits)
        split = lambda line: [((line >> 4 * k & 15) ^ 8) - 8 for k in range(32)]
        pairs = list(itertools.product(rows, columns))
        self.assert_holds(nibbles, [sum(map(int.__mul__, split(x), split(y))) for x, y in pairs])
        self.assert_holds(bits, [bin(x ^ y).count("1") for x, y in pairs])

    def test_mma_of_quad_pairs(self):
        a, b, d = {}, {}, {}
        for pair in range(4):
            left, right = draw_integers(32, -4, 5, pair), draw_integers(32, -4, 5, 4 + pair)
            product = matmul(left, right, 8, 8)
            for t in range(8):
                lane = 4 * pair + t % 4 + t // 4 * 16
                a[lane] = left[4 * t :][:4]
                b[lane] = right[t % 4 * 8 + t // 4 * 4 :][:4]
                corner = 8 * (t % 2 + t // 4 * 4) + (t & 2)
                d[lane] = [product[corner + step] for step in (0, 1, 16, 17, 4, 5, 20, 21)]
        by_lane = lambda parts: [x for lane in LANES for x in parts[lane]]
        out = Buffer("f", [0] * 256)
        run("rare.quads", Buffer("e", by_lane(a)), Buffer("e", by_lane(b)), out)
        self.assert_holds(out, by_lane(d))

    def test_sparse_mma(self):
        kept, right = draw_integers(128, 1, 9, 1), draw_integers(128, -4, 5, 2)
        left, metadata = [0] * 256, [0] * 32
        for row, chunk in itertools.product(range(16), range(4)):
            for i, place in enumerate(sorted(random.Random(4 * row + chunk).sample(range(4), 2))):
                left[16 * row + 4 * chunk + place] = kept[8 * row + 2 * chunk + i]
                metadata[row % 8 * 4 + 2] |= place << row // 8 * 16 + 4 * chunk + 2 * i
        # A lane has two neighbours in each half of the rows of a matrix 8 wide.
        rows = lambda m: [m[half + 2 * lane + i] for lane in LANES for half in (0, 64) for i in (0, 1)]
        b = [right[8 * (k + lane % 4 * 2) + lane // 4] for lane in LANES for k in (0, 1, 8, 9)]
        out = Buffer("f", [0] * 128)
        run("rare.sparse", Buffer("e", rows(kept)), Buffer("e", b), Buffer("I", metadata), out)
        self.assert_holds(out, rows(matmul(left, right, 16, 8)))

    def test_movmatrix(self):
        matrix = Buffer("H", range(64))
        run("rare.transposes", matrix)
        self.assert_holds(matrix, [i % 8 * 8 + i // 8 for i in range(64)])

    def test_shared_memory_is_laid_out_as_by_ptxas(self):
        out = output("I", 5)
        run("rare.layout", out, block=1)
        # These are the offsets in the SASS.
        self.assert_holds(out, [24, 0, 8, 48, 128])


class Waits(KernelTest):
    def test_a_kernel_waits_for_another_stream(self):
        flag, (first, second) = Buffer("i", [0]), [create("cuStreamCreate", 0) for _ in range(2)]
        launch("rare.awaits", flag, block=1, stream=first)
        launch("rare.signals", flag, block=1, stream=second)
        call("cuStreamSynchronize", first)
        self.assert_holds(flag, [2])

    def test_a_race_is_a_warning_and_an_endless_wait_an_error(self):
        child = run_apart(
            "for kernel in 'races', 'awaits':\n"
            "  launch('rare.' + kernel, Buffer('i', [0]))\n"
            "  print(attempt('cuCtxSynchronize'))"
        )
        self.assertEqual(child.stdout.split(), ["SUCCESS", "LAUNCH_TIMEOUT"], child.stderr)
        self.assertRegex(child.stderr, r"warning: st.*\[data-race\]\n.*error: deadlock")
