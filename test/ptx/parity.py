"""Compares what a file gives with `--on sim` and with `--on ptx`.

As a program, this stands in for `mlir-gpu-lsp run --on sim ARGUMENTS`. If the
simulator finds no fault and the PTX disagrees, it says so and exits with 3.
"""

import os
import re
import subprocess
import sys


def make_command(on, arguments):
    return ["mlir-gpu-lsp", "run", "--on", on, *map(str, arguments)]


def run(on, arguments, text=None, errors=subprocess.PIPE):
    command, streams = make_command(on, arguments), dict(stdout=subprocess.PIPE, stderr=errors)
    return subprocess.run(command, input=text, errors="replace", timeout=300, **streams)


def get_results(done):
    """Leaves out the device, notes and addresses. Threads may print in any order."""
    text = re.sub(r"base@ = 0x\w+", "", f"{done.stdout}\n{done.stderr or ''}")
    lines = [line for line in text.splitlines() if not re.search("^Running |: note: ", line)]
    return [*sorted(lines), f"status {done.returncode}"]


def find_difference(simulated, executed):
    # Only `math` ops need libdevice, which comes with the CUDA toolkit.
    if "libdevice.10.bc was not found" in executed.stdout + (executed.stderr or ""):
        return None
    left, right = get_results(simulated), get_results(executed)
    if left == right:
        return None
    only = lambda own, other: [line[:300] for line in own if line not in other][:3]
    return f"only with --on sim: {only(left, right)}\nonly with --on ptx: {only(right, left)}"


def main(arguments):
    # These are about the process itself, or change the form of its report.
    if any(re.match("-$|--(launcher|timeout|format)", word) for word in arguments):
        os.execvp("mlir-gpu-lsp", make_command("sim", arguments))
    # Two streams that go to one place keep their order.
    errors = subprocess.STDOUT if os.path.sameopenfile(1, 2) else subprocess.PIPE
    simulated = run("sim", arguments, errors=errors)
    sys.stderr.write(simulated.stderr or "")
    sys.stdout.write(simulated.stdout)
    if simulated.returncode == 0:
        if difference := find_difference(simulated, run("ptx", arguments, errors=errors)):
            print(difference, file=sys.stderr)
            return 3
    return simulated.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
