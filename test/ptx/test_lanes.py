"""`invalid-lane` on seeded random kernels, against a plain model of a warp.

The model keeps, for each value, the set of lanes in which it is undefined.
"""

import os
import random
import re
import unittest

from parity import run

FINDING = re.compile(r"on line (\d+) .* stores .*invalid-lane")


class Warp:
    """A kernel for a partial warp, in which each chain of ops ends in a store."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.size = self.random.randint(9, 30)
        self.lines = []
        # For each store, by its line, whether it stores something undefined.
        self.stores = {}
        for _ in range(12):
            self.add_chain(self.pick(["i16", "i32", "i64"]))

    def op(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, number, type):
        return self.op(f"arith.constant {number} : {type}")

    def below(self, limit):
        return self.op(f"arith.cmpi ult, %tx, {self.constant(limit, 'index')} : index")

    def shuffle(self, name, undefined, type):
        mode, offset = self.pick(["down", "up", "xor"]), self.pick([1, 2, 4])
        operands = f"{name}, {self.constant(offset, 'i32')}, {self.constant(32, 'i32')}"
        result = f"%v{len(self.lines)}"
        self.lines.append(f"{result}, {result}_valid = gpu.shuffle {mode} {operands} : {type}")
        read = set()
        for lane in range(self.size):
            source = {"down": lane + offset, "up": lane - offset, "xor": lane ^ offset}[mode]
            source = source if 0 <= source < 32 else lane
            if source >= self.size or source in undefined:
                read.add(lane)
        return result, read

    def choose(self, name, undefined, own, type):
        """Only the lanes below a limit keep the value."""
        limit = self.pick_limit(undefined)
        condition, kind = self.below(limit), self.pick(["select", "if", "and", "vector", "array"])
        if kind == "select":
            result = self.op(f"arith.select {condition}, {name}, {own} : {type}")
        elif kind == "if":
            ways = [f"{{ scf.yield {value} : {type} }}" for value in (name, own)]
            result = self.op(f"scf.if {condition} -> {type} {ways[0]} else {ways[1]}")
        elif kind == "and":
            mask = self.op(f"arith.extsi {condition} : i1 to {type}")
            result = self.op(f"arith.andi {name}, {mask} : {type}")
        else:
            vector, memref = f"vector<2x{type}>", f"memref<2x{type}>"
            pair = self.op(f"vector.from_elements {own}, {name} : {vector}")
            index = self.op(f"arith.index_castui {condition} : i1 to index")
            if kind == "vector":
                result = self.op(f"vector.extract {pair}[{index}] : {type} from {vector}")
            else:
                array, first = self.op(f"memref.alloca() : {memref}"), self.constant(0, "index")
                self.lines.append(f"vector.store {pair}, {array}[{first}] : {memref}, {vector}")
                result = self.op(f"memref.load {array}[{index}] : {memref}")
        return result, {lane for lane in undefined if lane < limit}

    def pick_limit(self, undefined):
        """Just right, or one lane too many."""
        return min(undefined, default=self.size) + self.pick([0, 1])

    def add_chain(self, type):
        own = self.op("memref.load %in[%tx] : memref<32xi64>")
        if type != "i64":
            own = self.op(f"arith.trunci {own} : i64 to {type}")
        name, undefined = self.shuffle(own, set(), type)
        for _ in range(self.random.randint(1, 4)):
            kind = self.pick(["shuffle", "choose", "addi", "maxsi", "xori"])
            if kind == "shuffle":
                name, undefined = self.shuffle(name, undefined, type)
            elif kind == "choose":
                name, undefined = self.choose(name, undefined, own, type)
            else:
                name = self.op(f"arith.{kind} {name}, {own} : {type}")
        if type != "i64":
            name = self.op(f"arith.extsi {name} : {type} to i64")
        limit, row = self.pick_limit(undefined), self.constant(len(self.stores), "index")
        store = f"memref.store {name}, %out[{row}, %tx] : memref<12x32xi64>"
        self.lines.append(f"scf.if {self.below(limit)} {{ {store} }}")
        self.stores[len(self.lines) + 1] = any(lane < limit for lane in undefined)

    def to_program(self):
        head = "gpu.module @m { gpu.func @k(%in: memref<32xi64>, %out: memref<12x32xi64>) kernel"
        body = "\n".join(self.lines)
        return f"{head} {{ %tx = gpu.thread_id x\n{body}\ngpu.return }} }}\n"


class RandomLanes(unittest.TestCase):
    def test_seeds(self):
        """GPULSP_SEEDS says how many to try."""
        verdicts = set()
        for seed in range(int(os.environ.get("GPULSP_SEEDS", 5))):
            warp = Warp(seed)
            verdicts.update(warp.stores.values())
            for on in "sim", "ptx":
                with self.subTest(seed=seed, on=on):
                    arguments = ["-", "--entry", "k", "--arg", f"block={warp.size}"]
                    report = run(on, arguments, warp.to_program()).stderr
                    self.assertIn("Calling @k", report)
                    errors = re.findall("error: (.*)", report)
                    lines = list(map(FINDING.search, errors))
                    self.assertTrue(all(lines), errors)
                    faulty = {line for line, is_fault in warp.stores.items() if is_fault}
                    self.assertEqual({int(line[1]) for line in lines}, faulty)
        self.assertEqual(verdicts, {False, True})
