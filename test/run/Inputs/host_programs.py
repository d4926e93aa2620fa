"""Compares the simulator's races with those of a plain search of the token graph.

Each seed gives a host program without races, and one more for each wait and each dependency
that can be deleted from it. GPULSP_SEEDS says how many seeds to try.
"""

import dataclasses
import itertools
import json
import os
import random
import subprocess
import sys

WHOLE, PART = "memref<8xi32>", "memref<4xi32, strided<[1], offset: ?>>"
ON_DEVICE, ON_HOST = ["device", "shared", "pinned"], ["shared", "pinned", "plain"]
BUFFERS = ["device", "shared", "pinned", "plain"]


@dataclasses.dataclass(frozen=True)
class Op:
    kind: str
    # "async" gives a token, "sync" waits for all, and "host" is the host's own.
    mode: str
    reads: tuple = ()
    writes: tuple = ()
    # The numbers of the ops whose tokens it takes.
    after: tuple = ()


def conflict(a, b):
    def overlap(left, right):
        return any(x[0] == y[0] and set(x[1]) & set(y[1]) for x in left for y in right)

    return overlap(a.writes, b.reads + b.writes) or overlap(b.writes, a.reads)


def find_predecessors(ops):
    """For each op, all that are over when it starts."""
    before, host = [], set()
    for number, op in enumerate(ops):
        known = set(range(number)) if op.mode == "sync" else set(host)
        for other in op.after:
            known |= before[other] | {other}
        before.append(known)
        if op.mode != "async":
            host = known | {number}
    return before


def find_races(ops):
    before = find_predecessors(ops)
    pairs = itertools.combinations(range(len(ops)), 2)
    return [(a, b) for a, b in pairs if a not in before[b] and conflict(ops[a], ops[b])]


def choose_op(rng):
    def part(names, size=4):
        first = rng.randrange(0, 9 - size, size // 2 or 1)
        return rng.choice(names), range(first, first + size)

    def two(names):
        source = part(names)
        return (source,), (part([name for name in names if name != source[0]]),)

    mode = "sync" if rng.random() < 0.08 else "async"
    return rng.choice(
        [
            *[Op("launch", mode, *two(ON_DEVICE))] * 3,
            *[Op("memcpy", mode, *two(BUFFERS))] * 3,
            Op("memset", mode, (), (part(BUFFERS),)),
            Op("join", "async"),
            Op("load", "host", (part(ON_HOST, 1),)),
            Op("store", "host", (), (part(ON_HOST, 1),)),
            Op("atomic", "host", (), (part(ON_HOST, 1),)),
            Op("copy", "host", *two(ON_HOST)),
        ]
    )


def generate(rng):
    ends = [("dealloc", "async", "device"), ("dealloc", "async", "shared")]
    ends += [("unregister", "host", "pinned"), ("free", "host", "plain")]
    wanted = [choose_op(rng) for _ in range(14)]
    wanted += [Op(kind, mode, (), ((name, range(8)),)) for kind, mode, name in rng.sample(ends, 2)]
    ops = [Op("join", "async")]
    for op in wanted:
        tokens = [number for number, other in enumerate(ops) if other.mode == "async"]
        if op.mode == "async":
            op = dataclasses.replace(op, after=(rng.choice(tokens),))
        # The latest first, so that few dependencies follow from others.
        while races := find_races([*ops, op]):
            latest = max(first for first, _ in races)
            if op.mode == "async" and rng.random() < 0.8:
                op = dataclasses.replace(op, after=(*op.after, latest))
            else:
                ops.append(Op("wait", "host", after=(latest,)))
        ops.append(op)
    return ops


def weaken(ops):
    for number, op in enumerate(ops):
        for dropped in op.after:
            after = tuple(other for other in op.after if other != dropped)
            yield [*ops[:number], dataclasses.replace(op, after=after), *ops[number + 1 :]]


def write_op(op, number, name):
    """One line. Every write has a value of its own."""
    places = [*op.reads, *op.writes]
    first = [f"%{buffer}" for buffer, _ in places]
    at = [f"%c{indices[0]}" for _, indices in places]
    views = [f"%{buffer}{indices[0]}" for buffer, indices in places]
    tokens = ", ".join(f"%t{other}" for other in op.after)
    result, how = (f"%t{number} = ", f"async [{tokens}]") if op.mode == "async" else ("", "")
    value = f"%v{number}"
    match op.kind:
        case "launch":
            arguments = ", ".join([*(f"{view} : {PART}" for view in views), f"{value} : i32"])
            shape = "blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)"
            return f"{result}gpu.launch_func {how} @{name}_module::@k {shape} args({arguments})"
        case "memcpy":
            return f"{result}gpu.memcpy {how} {views[1]}, {views[0]} : {PART}, {PART}"
        case "memset":
            return f"{result}gpu.memset {how} {views[0]}, {value} : {PART}, i32"
        case "join":
            return f"{result}gpu.wait {how}"
        case "wait":
            return f"gpu.wait [{tokens}]" if tokens else ""
        case "load":
            return f"%x{number} = memref.load {first[0]}[{at[0]}] : {WHOLE}"
        case "store":
            return f"memref.store {value}, {first[0]}[{at[0]}] : {WHOLE}"
        case "atomic":
            types = f"(i32, {WHOLE}) -> i32"
            return f"%x{number} = memref.atomic_rmw addi {value}, {first[0]}[{at[0]}] : {types}"
        case "copy":
            return f"memref.copy {views[0]}, {views[1]} : {PART} to {PART}"
        case "dealloc":
            return f"{result}gpu.dealloc {how} {first[0]} : {WHOLE}"
        case "unregister":
            return "gpu.host_unregister %any : memref<*xi32>"
        case "free":
            return f"memref.dealloc {first[0]} : {WHOLE}"


def write_program(ops, name):
    """Its lines, each with the number of its op, if it has one."""
    head = f"""gpu.module @{name}_module {{
      gpu.func @k(%from: {PART}, %to: {PART}, %value: i32) kernel {{
        %i = gpu.thread_id x
        %old = memref.load %from[%i] : {PART}
        %new = arith.addi %old, %value : i32
        memref.store %new, %to[%i] : {PART}
        gpu.return
      }}
    }}
    func.func @{name}() {{
      %device, %shared, %pinned, %plain = func.call @allocate() : () -> ({", ".join([WHOLE] * 4)})
      %any = memref.cast %pinned : {WHOLE} to memref<*xi32>
      gpu.host_register %any : memref<*xi32>""".splitlines()
    head += [f"%c{i} = arith.constant {i} : index" for i in range(8)]
    head += [f"%v{i} = arith.constant {1 << i} : i32" for i in range(len(ops))]
    for buffer, i in itertools.product(BUFFERS, [0, 2, 4]):
        head.append(f"%{buffer}{i} = memref.subview %{buffer}[%c{i}] [4] [1] : {WHOLE} to {PART}")
    body = [(write_op(op, number, name), number) for number, op in enumerate(ops)]
    return [*((line, None) for line in head), *body, ("gpu.wait", None), ("return }", None)]


ALLOCATE = f"""func.func @allocate() -> ({", ".join([WHOLE] * 4)}) {{
  %zero = arith.constant 0 : i32
  %device = gpu.alloc () : {WHOLE}
  %shared = gpu.alloc host_shared () : {WHOLE}
  %pinned = memref.alloc() : {WHOLE}
  %plain = memref.alloc() : {WHOLE}
  {" ".join(f"gpu.memset %{buffer}, %zero : {WHOLE}, i32" for buffer in BUFFERS)}
  return %device, %shared, %pinned, %plain : {", ".join([WHOLE] * 4)}
}}"""


def compare(seed):
    """Returns how many programs race, how many do not, and what is wrong."""
    original = generate(random.Random(seed))
    programs = [original, *weaken(original)]
    lines = [("module attributes {gpu.container_module} {", None, None)]
    for index, ops in enumerate(programs):
        lines += [(line, index, number) for line, number in write_program(ops, f"p{index}")]
    calls = [f"func.call @p{index}() : () -> ()" for index in range(len(programs))]
    tail = [ALLOCATE, "func.func @main() {", *calls, "return } }"]
    text = "\n".join([*(line for line, _, _ in lines), *tail])
    command = ["mlir-gpu-lsp", "run", "-", "--on=sim", "--format=json"]
    report = subprocess.run(command, input=text, capture_output=True, text=True).stderr

    races, found, wrong = [find_races(ops) for ops in programs], set(), []
    for event in map(json.loads, report.splitlines()):
        if event["kind"] not in ("error", "warning"):
            continue
        _, index, number = lines[min(event["line"], len(lines)) - 1]
        racing = {op for pair in races[index or 0] for op in pair}
        if event["code"] != "data-race" or not racing or number not in {None, *racing}:
            wrong.append(f"program {index}: false {event}")
        if event["kind"] == "error":
            found.add(index)
    for index, ops in enumerate(programs):
        if races[index] and index not in found:
            wrong.append(f"program {index}: missed {[(ops[a], ops[b]) for a, b in races[index]]}")
    return sum(map(bool, races)), races.count([]), wrong


if __name__ == "__main__":
    results = [compare(seed) for seed in range(int(os.environ.get("GPULSP_SEEDS", 8)))]
    for seed, (_, _, wrong) in enumerate(results):
        for line in wrong:
            print(f"seed {seed}, {line}")
    racy, clean = (sum(result[column] for result in results) for column in (0, 1))
    print(f"{racy} programs with races, {clean} without")
    sys.exit(not racy or not clean or any(wrong for _, _, wrong in results))
