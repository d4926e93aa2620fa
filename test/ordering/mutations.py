"""Takes one piece of synchronisation out of a kernel's text, or weakens it."""

import re

SYNCHRONISES = (
    r"gpu\.barrier|nvvm\.barrier0|nvvm\.bar\.warp\.sync|llvm\.fence|nvvm\.memory\.barrier"
    r"|nvvm\.cp\.async\.(commit|wait)\.group|nvgpu\.device_async_wait"
)

# A pattern for a line, and what may stand for the part that it matches.
RULES = [
    (rf"^\s*({SYNCHRONISES}).*", [""]),
    (
        r"nvvm\.bar\.warp\.sync (\S+) : i32.*",
        [
            r"nvvm.shfl.sync bfly \1, \1, %no_offset, %last_lane : i32 -> i32",
            r"nvvm.vote.sync any \1, %yes -> i1",
        ],
    ),
    (r"(wait\.group |numGroups = )(\d)", [lambda match: match[1] + str(int(match[2]) + 1)]),
    (r"constant \d+ (: \w+) // or (\d+)", [r"constant \2 \1"]),
    # Orders
    (
        r"(llvm\.(?:load|store|atomicrmw|cmpxchg) .*?)(acquire|release|acq_rel|seq_cst)",
        [r"\1monotonic"],
    ),
    (r"(llvm\.(?:atomicrmw|cmpxchg|fence) .*?)(acq_rel|seq_cst)", [r"\1acquire", r"\1release"]),
    (r"(llvm\.fence .*)seq_cst", [r"\1acq_rel"]),
    (r"llvm\.store volatile", ["llvm.store"]),
    (r"(llvm\.store .*?) atomic .*?(monotonic|release|seq_cst)", [r"\1"]),
    # Scopes
    (r'syncscope\("(device|cluster)"\)', ['syncscope("block")']),
    (r"mem_scope<(gpu|sys|cluster)>", ["mem_scope<cta>"]),
    (r'syncscope\("device"\)', ['syncscope("cluster")']),
]

# What the rules above refer to.
CONSTANTS = [
    "%no_offset = arith.constant 0 : i32",
    "%last_lane = arith.constant 31 : i32",
    "%yes = arith.constant true",
]


def list_mutations(lines):
    """Gives pairs of a line's index and its new text."""
    return [
        (index, re.sub(pattern, replacement, line, count=1))
        for index, line in enumerate(lines)
        for pattern, replacements in RULES
        if not line.lstrip().startswith("//") and re.search(pattern, line)
        for replacement in replacements
    ]


def is_about_fences(lines, mutation):
    """Whether a fence or a wider scope would undo it."""
    index, text = mutation
    stays_atomic = re.search(r"atomic|cmpxchg", text)
    return bool(stays_atomic or re.search(r"llvm\.fence|memory\.barrier", lines[index]))


def mutate(lines, mutation):
    index, text = mutation
    if re.search("shfl|vote", text):
        text = " ".join(["scf.execute_region {", *CONSTANTS, text, "scf.yield }"])
    return [*lines[:index], f"{text} // was: {lines[index].strip()}", *lines[index + 1 :]]
