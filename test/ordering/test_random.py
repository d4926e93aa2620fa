"""The race detector against the oracle, on seeded random launches.

GPULSP_SEEDS says how many files of launches to try. To look into a failure:

    python3 random_launches.py sim SEED > seed.mlir && python3 compare.py sim seed.mlir
"""

import os
import unittest

from compare import compare
from random_launches import make_launch, make_program

FILES = int(os.environ.get("GPULSP_SEEDS", 1))


class RandomLaunches(unittest.TestCase):
    def check(self, on, seeds):
        launches = [make_launch(seed, on) for seed in seeds]
        outcomes = compare(on, make_program(launches))
        self.assertEqual(len(outcomes), len(launches))
        for launch, outcome in zip(launches, outcomes):
            with self.subTest(launch.name, on=on):
                self.assertEqual(outcome.disagreements[:3], [])
                # In PTX, LLVM may have moved a load out of its branch.
                if launch.is_right and on == "sim":
                    self.assertFalse(outcome.has_race, "a right protocol races")
                if launch.lacks_fence and outcome.has_race and on == "sim":
                    self.assertRegex(str([f.message for f in outcome.findings]), "fence|scope")
        self.assertEqual({outcome.has_race for outcome in outcomes}, {False, True})

    def test_simulator(self):
        for first in range(0, 100 * FILES, 100):
            self.check("sim", range(first, first + 70))

    def test_ptx(self):
        for first in range(0, 100 * FILES, 100):
            self.check("ptx", range(first + 70, first + 100))
