#!/usr/bin/env python3
"""Holds what `check` says of each op in ops.txt to LLVM's back end and ptxas.

Usage: compare-ops.py FOLDER TARGET...
A TARGET is a chip, with a PTX version or without: sm_80, sm_90a+ptx83.
"""

import json
import os
import pathlib
import re
import subprocess
import sys

ALIASES = (
    "!bars = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>> "
    "!map = !nvgpu.tensormap.descriptor<tensor = memref<256xf16, 3>, swizzle = none, "
    "l2promo = none, oob = zero, interleave = none>"
)
# What a line may use: parameters, and values that are defined for it.
VALUES = {
    "i": "i32", "l": "i64", "w16": "i16", "x": "index", "f": "f32", "d": "f64",
    "h": "vector<2xf16>", "f4": "vector<4xf32>", "b2": "vector<2xi8>",
    "b4": "vector<4xi8>", "p": "!llvm.ptr", "g": "!llvm.ptr<1>", "s": "!llvm.ptr<3>",
    "t": "!llvm.ptr<6>", "halves": "memref<256xf16>", "floats": "memref<256xf32>",
    "tile": "memref<256xf16, 3>", "words": "memref<1xi64, 3>",
}  # fmt: skip
DEFINED = {
    "zero": "arith.constant 0 : i32",
    "true": "arith.constant true",
    "bars": "builtin.unrealized_conversion_cast %words : memref<1xi64, 3> to !bars",
    "map": "builtin.unrealized_conversion_cast %p : !llvm.ptr to !map",
}
MACROS = {
    "ROWCOL": "layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>",
    r"BOTH\((\w+)\)": r"multiplicandAPtxType = #nvvm.mma_type<\1>, "
    r"multiplicandBPtxType = #nvvm.mma_type<\1>",
}
PASSES = (
    "convert-nvgpu-to-nvvm convert-vector-to-llvm convert-to-llvm "
    "convert-gpu-to-nvvm convert-nvvm-to-llvm reconcile-unrealized-casts"
)
PTXAS = os.environ.get("PTXAS", "ptxas")


def run(*command, text="", check=True):
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    if check and result.returncode:
        sys.exit(f"{command}: {result.stderr}")
    return result


def to_function(index, line):
    for pattern, replacement in MACROS.items():
        line = re.sub(pattern, replacement, line)
    body = line.split(" => ")[0]
    if "%r = " in body:
        type = re.split(" => | -> | : ", line)[-1]
        body += f" llvm.store volatile %r, %g : {type}, !llvm.ptr<1>"
    for name, op in DEFINED.items():
        if f"%{name}" in body:
            body = f"%{name} = {op} {body}"
    used = [f"%{n}: {t}" for n, t in VALUES.items() if re.search(rf"%{n}\b", body)]
    return f"func.func @k{index}({', '.join(used)}) {{ {body} return }}"


def to_module(target):
    return "\n".join([f"{ALIASES} gpu.module @m {target} {{", *functions, "}"])


def translate():
    """The LLVM IR of all functions, by MLIR's own tools."""
    lowered = run("mlir-opt", *["--" + p for p in PASSES.split()], text=to_module(""))
    inner = "\n".join(lowered.stdout.strip().splitlines()[2:-2])
    return run("mlir-translate", "--mlir-to-llvmir", text=inner).stdout


def generate(indices, chip, version):
    """The PTX of each of those functions, or None if LLVM rejects any."""
    only = re.sub(
        r"(?ms)^define void @(?:k(\d+)|_mlir\w+)\(.*?^}",
        lambda found: found[0] if int(found[1] or -1) in indices else "",
        llvm_ir,
    )
    flags = ["-mtriple=nvptx64-nvidia-cuda", f"-mcpu={chip}", f"-mattr=+ptx{version}"]
    result = run("llc", "--disable-symbolication", *flags, text=only, check=False)
    if result.returncode:
        return None
    found = re.finditer(r"(?ms)^\.visible \.func k(\d+)\(.*?End function\n}", result.stdout)
    return {int(function[1]): function[0] for function in found}


def find_rejected(ptx, chip, version):
    """The functions in which ptxas finds an error."""
    lines = [f".version {version[0]}.{version[1]}", f".target {chip}", ".address_size 64"]
    owners = [None] * len(lines)
    for index, text in ptx.items():
        lines += text.splitlines()
        owners += [index] * len(text.splitlines())
    (folder / "ops.ptx").write_text("\n".join(lines) + "\n")
    # For a virtual architecture, ptxas checks the text and generates nothing.
    arch = chip.replace("sm", "compute")
    log = run(PTXAS, "-c", "-arch", arch, folder / "ops.ptx", check=False).stderr
    return {owners[int(n) - 1] for n in re.findall(r"line (\d+); error", log)}


def find_unsupported(chip, features):
    target = f'[#nvvm.target<chip = "{chip}", features = "{features}", verifyTarget = false>]'
    command = ["mlir-gpu-lsp", "check", "--format=json", "--arch", chip, "-"]
    findings = json.loads(run(*command, text=to_module(target), check=False).stdout)
    assert all(finding["code"] == "unsupported-op" for finding in findings), findings
    return {finding["line"] - 2 for finding in findings}


def complain(target, indices, message):
    for index in sorted(indices):
        faults.append(f"{target}: {message}: {ops[index]}")


folder = pathlib.Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
text = pathlib.Path(__file__).with_name("ops.txt").read_text()
ops = [line for line in text.splitlines() if line and not line.startswith("#")]
functions = [to_function(index, line) for index, line in enumerate(ops)]
llvm_ir = translate()
everything, faults, known_ptx, targets = set(range(len(ops))), [], {}, []

for target in sys.argv[2:]:
    chip, _, version = target.partition("+ptx")
    refused = find_unsupported(chip, target[len(chip) :])
    version = version or "90"
    ptx = generate(everything - refused, chip, version)
    if ptx is None:
        failing = {i for i in everything - refused if not generate({i}, chip, version)}
        complain(target, failing, "LLVM rejects")
        ptx = generate(everything - refused - failing, chip, version)
    complain(target, find_rejected(ptx, chip, version), "ptxas rejects")
    known_ptx.update(ptx)
    targets.append((target, chip, version, refused))

complain("all", everything - known_ptx.keys(), "no target has")
for target, chip, version, refused in targets:
    ptx = {index: known_ptx[index] for index in refused & known_ptx.keys()}
    for index in ptx.keys() - find_rejected(ptx, chip, version):
        own = generate({index}, chip, version)
        if own and not find_rejected(own, chip, version):
            complain(target, [index], "refused for no reason")
print("\n".join(faults) or f"{len(ops)} ops agree on {len(targets)} targets")
sys.exit(bool(faults))
