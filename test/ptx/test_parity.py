"""The simulator and the PTX agree. Where they do not, one of them is wrong."""

import os
import pathlib
import re
import subprocess
import unittest

from parity import find_difference, run
from random_kernels import make_kernel

ROOT = pathlib.Path(__file__).resolve().parents[2]


class ParityTest(unittest.TestCase):
    def compare(self, files, at_least):
        """Compares those that the simulator runs without a fault."""
        count = 0
        for file in sorted(files):
            simulated = run("sim", [file])
            if simulated.returncode == 0:
                count += 1
                with self.subTest(str(file)):
                    self.assertIsNone(find_difference(simulated, run("ptx", [file])))
        self.assertGreaterEqual(count, at_least)


class Examples(ParityTest):
    def test_examples(self):
        self.compare(ROOT.glob("examples/*.mlir"), at_least=6)
        self.compare(ROOT.glob("test/bench/kernels/*.mlir"), at_least=3)
        doctor = subprocess.run(["mlir-gpu-lsp", "doctor"], capture_output=True, text=True)
        if "libdevice: missing" in doctor.stdout:
            print("Skipped: no test executes the PTX of math ops, which needs libdevice")


class Corpus(ParityTest):
    def test_corpus(self):
        if not (corpus := os.environ.get("GPULSP_CORPUS")):
            print("Skipped: ptx-corpus needs scripts/test --corpus DIR")
            return
        # These print host memory that nothing has written.
        unsteady = ("gpu-to-cuda.mlir", "gpu-to-cubin.mlir")
        files = (f for f in pathlib.Path(corpus).rglob("*.mlir") if f.name not in unsteady)
        has_kernel = re.compile(rb"gpu\.(launch|func)").search
        self.compare((file for file in files if has_kernel(file.read_bytes())), at_least=50)


class RandomKernels(unittest.TestCase):
    def compute(self, on, text, arch):
        done = run(on, ["-", "--arch", arch], text)
        self.assertEqual(done.returncode, 0, done.stderr)
        return re.findall(r"-?\d+", done.stdout.partition("data =")[2])

    def test_seeds(self):
        """GPULSP_SEEDS says how many to try."""
        for seed in range(int(os.environ.get("GPULSP_SEEDS", 6))):
            kernel, arch = make_kernel(seed), ["sm_90", "sm_80", "sm_75"][seed % 3]
            with self.subTest(f"python3 random_kernels.py {seed}, with --arch {arch}"):
                left, right = [self.compute(on, kernel.to_program(), arch) for on in ("sim", "ptx")]
                width = len(kernel.results)
                self.assertEqual([len(left), len(right)], [kernel.num_threads * width] * 2)
                for column, (value, type) in enumerate(kernel.results):
                    pairs = enumerate(zip(left[column::width], right[column::width]))
                    wrong = [(thread, pair) for thread, pair in pairs if pair[0] != pair[1]]
                    self.assertFalse(wrong[:3], f"{value} : {type}, as (thread, (sim, ptx))")
