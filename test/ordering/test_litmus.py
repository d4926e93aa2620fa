"""The oracle itself, on the patterns of PTX's memory consistency model."""

import unittest

from races import find_races
from traces import read_launches

THREADS = {"a": "0 0", "a2": "0 1", "a3": "0 2", "b": "1 0", "b2": "1 1", "c": "2 0"}
PLACES = {"x": "0 4", "x.low": "0 2", "x.high": "2 2", "flag": "8 4", "flag2": "16 4"}
SCOPES = {"cta": "block", "cluster": "cluster", "gpu": "device"}
KINDS = {"ld": "load", "st": "store", "atom": "update", "red": "update"}


def to_event(line, step):
    """Expands a step such as `a st.release.gpu flag 1`. Blocks a and b are a cluster."""
    thread, instruction, *operands = step.split()
    name, *modifiers = instruction.split(".")
    if name == "fence":
        words = [name, modifiers[0], SCOPES[modifiers[1]]]
    elif name.startswith("copy"):
        words = [name, "global", PLACES[operands[0]], line]
    elif name in KINDS:
        place = PLACES[operands[0]]
        if len(modifiers) == 2:
            meaning = ["atomic", modifiers[0], SCOPES[modifiers[1]]]
        else:
            meaning = [*(modifiers or ["weak"]), "relaxed", "device"]
        value = f"{int(operands[1]):02x}" * int(place[-1]) if operands[1:] else "-"
        words = [KINDS[name], "global", place, line, *meaning, int(name != "red"), value]
    else:
        words = [name, *operands]
    return " ".join(map(str, [THREADS[thread], *words]))


def meet(*threads):
    steps = [f"{thread} arrive 1" for thread in threads]
    return "; ".join(steps + [f"{thread} leave 1" for thread in threads])


class Litmus(unittest.TestCase):
    def judge(self, program):
        steps = [to_event(*step) for step in enumerate(program.split(";"))]
        (events,) = read_launches(["launch 2", *steps])
        harmless = [race.is_harmless for cell in find_races(events) for race in cell]
        return "clean" if not harmless else "harmless" if all(harmless) else "race"

    def expect(self, outcome, *programs, around="{}"):
        for program in map(around.format, programs):
            with self.subTest(program):
                self.assertEqual(self.judge(program), outcome)

    def test_conflicts(self):
        self.expect(
            "clean",
            "a st x 1; a ld x",
            "a ld x; b ld x",
            "a st x.low 1; b st x.high 2",
            "a atom.relaxed.gpu x 1; c atom.relaxed.gpu x 2",
            "a atom.relaxed.cta x 1; a2 atom.relaxed.gpu x 2",
            "a atom.relaxed.cluster x 1; b atom.relaxed.cluster x 2",
        )
        self.expect(
            "race",
            "a st x 1; a2 ld x",
            "a ld x.high; a2 st x 1",
            "a atom.relaxed.gpu x 1; b ld x",
            "a atom.relaxed.cta x 1; b atom.relaxed.gpu x 2",
            "a atom.relaxed.gpu x 1; c atom.relaxed.cluster x 2",
        )

    def test_message_passing(self):
        around = "a st x 1; {}; b ld x"
        self.expect(
            "clean",
            "a st.release.gpu flag 1; b ld.acquire.gpu flag",
            "a fence.acq_rel.gpu; a st.volatile flag 1; b ld.volatile flag; b fence.acq_rel.gpu",
            "a st.release.cluster flag 1; b ld.relaxed.gpu flag; b fence.acquire.cluster",
            "a st.release.gpu flag 1; a st.relaxed.gpu flag 2; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; c red.relaxed.gpu flag 2; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; b ld.relaxed.gpu flag; c st.relaxed.gpu flag 2; b ld.acquire.gpu flag",
            "a st.release.cta flag 1; a2 ld.acquire.cta flag; a2 st.release.gpu flag2 1; b ld.acquire.gpu flag2",
            around=around,
        )
        self.expect(
            "race",
            "a st.relaxed.gpu flag 1; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; b ld.relaxed.gpu flag",
            "a st.release.gpu flag 1; b ld.acquire.gpu flag2",
            "b ld.acquire.gpu flag; a st.release.gpu flag 1",
            "a st.release.gpu flag2 1; a st.relaxed.gpu flag 1; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; b ld.relaxed.gpu flag; b ld.acquire.gpu flag2",
            "a st.volatile flag 1; a fence.acq_rel.gpu; b ld.acquire.gpu flag",
            "a fence.acq_rel.cta; a st.volatile flag 1; b ld.acquire.gpu flag",
            "a fence.acquire.gpu; a st.volatile flag 1; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; b ld.volatile flag; b fence.acq_rel.cta",
            "a st.release.gpu flag 1; b ld.volatile flag; b fence.release.gpu",
            "a st.release.gpu flag 1; c st.relaxed.gpu flag 2; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; b2 ld.volatile flag; b2 st flag 2; "
            f"{meet('b', 'b2')}; b ld.acquire.gpu flag",
            "a st.release.gpu flag 1; b red.acq_rel.gpu flag 2; b fence.acq_rel.gpu",
            around=around,
        )
        self.expect(
            "race",
            "a fence.acq_rel.gpu; a st x 1; a st.volatile flag 1; b ld.acquire.gpu flag; b ld x",
        )

    def test_an_observed_write_is_ordered(self):
        around = "a red.relaxed.gpu x 1; c red.relaxed.gpu x 2; {}; b st x 0"
        self.expect("clean", "b atom.relaxed.gpu x 3", "b ld.volatile x", around=around)
        self.expect("race", "b red.acq_rel.gpu x 3", around=around)
        self.expect("race", "a st x 0; a atom.acq_rel.gpu x 1; b atom.acq_rel.gpu x 2")

    def test_fences_in_other_threads_than_the_flag(self):
        flag = f"{meet('a', 'a2')}; a st.volatile flag 1; b ld.volatile flag; {meet('b', 'b2')}"
        around = f"a2 st x 1; a2 fence.{{0}}; {flag}; b2 fence.{{0}}; b2 ld x"
        self.expect("clean", "seq_cst.gpu", "acq_rel.gpu", around=around)
        self.expect("race", "seq_cst.cta", around=around)
        flag = "a2 st.release.cta flag2 1; a ld.acquire.cta flag2; a st.volatile flag 1; b ld.volatile flag"
        around = f"a2 st x 1; a2 fence.{{0}}; {flag}; b fence.{{0}}; b ld x"
        self.expect("clean", "seq_cst.gpu", around=around)
        self.expect("race", "acq_rel.gpu", around=around)
        self.expect("race", "a st x 1; a fence.seq_cst.gpu; b fence.seq_cst.gpu; b ld x")

    def test_barriers(self):
        around = "a st x 1; {}; a3 ld x"
        chain = f"{meet('a', 'a2')}; {meet('a2', 'a3')}"
        exits = f"a exit; a arrive 1; {meet('a2', 'a3')}"
        self.expect("clean", meet("a", "a3"), chain, exits, around=around)
        backwards = f"{meet('a2', 'a3')}; {meet('a', 'a2')}"
        self.expect("race", backwards, f"a exit; {meet('a2', 'a3')}", around=around)

    def test_stores_of_one_value(self):
        self.expect("clean", "a st x 1; b st x 1", "a st x 1; a ld x; b st x 1; b ld x")
        self.expect(
            "harmless",
            f"a st x 1; {meet('a', 'a2')}; a2 ld x; a st x 1",
            "a st x 1; b st x.low 1",
            "a st x 1; b st.volatile x 1",
        )
        self.expect(
            "race",
            "a st x 1; b st x 2",
            "a st x 1; b st x 1; c ld x",
            "a st x 1; b st x 1; b st x 2",
            "a st x 1; b st x 1; b red.relaxed.gpu x 2",
            f"a st x 1; a st x 2; {meet('a', 'a2')}; a2 ld x; a st x 1",
        )

    def test_volatile_data(self):
        around = "a st.volatile x 1; {}; b2 ld.volatile-data x"
        released = "a fence.acq_rel.gpu; a red.relaxed.gpu flag 1; b atom.relaxed.gpu flag 2"
        whole = f"{released}; {meet('b', 'b2')}"
        self.expect("clean", whole, around=around)
        narrow, unfenced = whole.replace("acq_rel.gpu", "acq_rel.cta"), whole.partition(";")[2]
        self.expect("race", released, narrow, unfenced, around=around)
        self.expect("race", "b ld.volatile-data x; a st.volatile x 1")
        self.expect("clean", "b ld.volatile x; a st.volatile x 1")

    def test_copies(self):
        around = "a copy-store x; {}"
        self.expect(
            "clean",
            "a commit; a wait 0; a ld x",
            "a commit; a commit; a wait 1; a ld x",
            f"a commit; a wait 0; {meet('a', 'a2')}; a2 ld x",
            around=around,
        )
        self.expect(
            "race",
            "a ld x",
            "a copy-store x",
            "a wait 0; a ld x",
            "a commit; a wait 1; a ld x",
            f"a commit; {meet('a', 'a2')}; a wait 0; a2 ld x",
            around=around,
        )
        self.expect("clean", "a st x 1; a copy-load x")
        self.expect("race", "a copy-load x; a st x 1")
