"""Takes each barrier, fence and wait out of the examples and idioms in turn, and
weakens each ordering. There must be a finding wherever the oracle has a race, and
nowhere else."""

import os
import pathlib
import re
import unittest

from compare import compare
from mutations import is_about_fences, list_mutations, mutate

ROOT = pathlib.Path(__file__).resolve().parents[2]
FILES = sorted([*ROOT.glob("examples/*.mlir"), *ROOT.glob("test/run/ordering/*.mlir")])

# The oracle is slow, so these get less to do.
SMALLER = {
    "A=256x256 B=256x256 C=256x256": "A=16x32 B=32x16 C=16x16",
    "x=10000": "x=200",
    "%gx = %c4, %gy = %c4": "%gx = %c1, %gy = %c1",
}


def read_small(file):
    text = file.read_text()
    for large, small in SMALLER.items():
        text = text.replace(large, small)
    return text.splitlines()


def join_programs(programs):
    """One program that calls the one function of each, with arguments of its own."""
    lines, parameters, calls, settings = [], [], [], []
    for number, program in enumerate(programs):
        text = re.sub(r"([!#](?!\w+[.<])[a-z]\w*)", rf"\1_{number}", "\n".join(program))
        for comment in re.findall(r"// gpu-run:(.*)", text):
            settings.append(comment.replace("=", f"_{number}="))
        signature = re.search(r"func\.func @\w+\(([^)]*)\)", text)
        names, types = zip(*re.findall(r"(%\w+): ([^,]+)", signature[1]))
        names = [f"{name}_{number}" for name in names]
        parameters += map("{}: {}".format, names, types)
        calls.append(f"call @f{number}({', '.join(names)}) : ({', '.join(types)}) -> ()")
        lines.append(text.replace(signature[0], f"func.func @f{number}({signature[1]})"))
    comment, entry = (
        f"// gpu-run: {' '.join(settings)}",
        f"func.func @main({', '.join(parameters)}) {{",
    )
    return "\n".join([*lines, comment, entry, *calls, "return", "}"])


class Mutations(unittest.TestCase):
    def check(self, on):
        cases = []
        for file in FILES:
            lines = read_small(file)
            if mutations := list_mutations(lines):
                cases += [(file, lines, mutation) for mutation in [None, *mutations]]
        programs = [mutate(lines, change) if change else lines for _, lines, change in cases]
        outcomes = compare(on, join_programs(programs))
        self.assertEqual(len(outcomes), len(cases))
        for (file, lines, mutation), outcome in zip(cases, outcomes):
            change = f":{mutation[0] + 1} as '{mutation[1].strip()}'" if mutation else ""
            with self.subTest(file.name + change):
                self.assertEqual(outcome.disagreements[:3], [])
                # The files have no barrier, fence or wait to spare.
                if not mutation or not mutation[1]:
                    self.assertEqual(outcome.has_race, bool(mutation))
                if outcome.has_race and is_about_fences(lines, mutation):
                    for finding in outcome.findings:
                        self.assertRegex(finding.message, "fence|scope")

    def test_simulator(self):
        self.check("sim")

    @unittest.skipUnless("GPULSP_SEEDS" in os.environ, "only with GPULSP_SEEDS")
    def test_ptx(self):
        self.check("ptx")
