"""Writes seeded random launches, about half of them free of races.

`python3 random_launches.py sim|ptx SEED...` prints a program with a launch for each.
"""

import collections
import random
import sys

import protocols
from kernel import Kernel
from mutations import is_about_fences, list_mutations, mutate

# A kernel with only block barriers may take other paths through the detector.
WITH_ONLY_BARRIERS = [protocols.work_in_phases, protocols.improvise_with_barriers]
WEIGHTS = {
    protocols.hand_over: 8,
    protocols.improvise: 3,
    protocols.take_lock: 2,
    protocols.reduce_in_last_block: 2,
    protocols.work_in_phases: 1,
    protocols.exchange_in_warps: 1,
    protocols.pipeline_copies: 1,
}
IMPROVISED = {protocols.improvise, protocols.improvise_with_barriers}

Launch = collections.namedtuple("Launch", "name parameters lines is_right lacks_fence")


def make_launch(seed, on):
    chance = random.Random(seed)
    blocks = chance.choice([1, 1, 2, 2, 2, 3, 4, 4, 10])
    threads = chance.choice([2, 8, 8, 32, 33, 40, 64, 72, 100])
    cluster_size = chance.choice([1, 2]) if blocks % 2 == 0 else 1
    kernel = Kernel(chance, blocks, threads, cluster_size)
    if on == "ptx":
        kernel.barrier_numbers = list(range(1, 16))
    count = chance.choice([1, 1, 2])
    if kernel.chance(0.25):
        chosen = chance.choices(WITH_ONLY_BARRIERS, k=count)
    else:
        chosen = chance.choices(list(WEIGHTS), WEIGHTS.values(), k=count)
    if threads > 32 and kernel.chance(0.1):
        chosen.append(protocols.exit_early)
    for protocol in chosen:
        kernel.do(f"// {protocol.__name__}")
        protocol(kernel)
    body, is_right, lacks_fence = kernel.body, not IMPROVISED & set(chosen), False
    if is_right and (mutations := list_mutations(body)) and kernel.chance(0.65):
        mutation = chance.choice(mutations)
        lacks_fence = is_about_fences(body, mutation)
        body, is_right = mutate(body, mutation), False
    name = f"seed{seed}"
    return Launch(name, kernel.parameters, kernel.to_function(name, body), is_right, lacks_fence)


def make_program(launches):
    buffers = {name: type for launch in launches for name, type in launch.parameters.items()}
    calls = [f"  {name} = gpu.alloc () : {type}" for name, type in buffers.items()]
    for launch in launches:
        names, types = ", ".join(launch.parameters), ", ".join(launch.parameters.values())
        calls.append(f"  call @{launch.name}({names}) : ({types}) -> ()")
    functions = [line for launch in launches for line in launch.lines]
    return "\n".join([*functions, "func.func @main() {", *calls, "  return", "}", ""])


if __name__ == "__main__":
    print(make_program([make_launch(int(seed), sys.argv[1]) for seed in sys.argv[2:]]), end="")
