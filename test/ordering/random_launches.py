"""Writes seeded random launches, about half of them free of races.

`python3 random_launches.py SEED...` prints a program with one launch for each seed.
"""

import collections
import random
import sys

import protocols
from kernel import Kernel
from mutations import list_mutations, mutate

# A kernel with only block barriers may take other paths through the detector.
WITH_ONLY_BARRIERS = [protocols.work_in_phases]
WEIGHTS = {
    protocols.hand_over: 8,
    protocols.improvise: 3,
    protocols.take_lock: 2,
    protocols.reduce_in_last_block: 2,
    protocols.work_in_phases: 1,
    protocols.exchange_in_warps: 1,
    protocols.pipeline_copies: 1,
}

Launch = collections.namedtuple("Launch", "name lines is_right")


def make_launch(seed):
    chance = random.Random(seed)
    blocks, threads = chance.choice([1, 2, 2, 3, 4]), chance.choice([2, 8, 32, 33, 40, 64, 72])
    kernel = Kernel(chance, blocks, threads, cluster_size=chance.choice([1, 2]) if blocks % 2 == 0 else 1)
    count = chance.choice([1, 1, 2])
    if kernel.chance(0.15):
        chosen = WITH_ONLY_BARRIERS * count
    else:
        chosen = chance.choices(list(WEIGHTS), WEIGHTS.values(), k=count)
    if threads > 32 and kernel.chance(0.1):
        chosen.append(protocols.exit_early)
    for protocol in chosen:
        kernel.do(f"// {protocol.__name__}")
        protocol(kernel)
    body, is_right = kernel.body, protocols.improvise not in chosen
    if is_right and (mutations := list_mutations(body)) and kernel.chance(0.65):
        body, is_right = mutate(body, chance.choice(mutations)), False
    return Launch(f"seed{seed}", kernel.to_function(f"seed{seed}", body), is_right)


def make_program(launches):
    calls = [f"  call @{launch.name}() : () -> ()" for launch in launches]
    functions = [line for launch in launches for line in launch.lines]
    return "\n".join([*functions, "func.func @main() {", *calls, "  return", "}", ""])


if __name__ == "__main__":
    print(make_program([make_launch(int(seed)) for seed in sys.argv[1:]]), end="")
