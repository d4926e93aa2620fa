"""Runs a program, and compares its findings with the races in its trace.

`python3 compare.py sim|ptx FILE` prints where they disagree.
"""

import collections
import json
import os
import pathlib
import subprocess
import sys
import tempfile

from races import find_races
from traces import read_launches

# Without a barrier, a read may also come before the first write.
EXPECTED_CODES = ("data-race", "uninitialized-read")

Finding = collections.namedtuple("Finding", "line other_line message")
# Of one launch.
Outcome = collections.namedtuple("Outcome", "has_race findings disagreements")


def execute(command, **environment):
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )
    events = [json.loads(line) for line in done.stderr.splitlines() if line.startswith("{")]
    errors = [event for event in events if event["kind"] == "error"]
    unexpected = [error for error in errors if error["code"] not in EXPECTED_CODES]
    if unexpected or done.returncode != bool(errors):
        raise RuntimeError(
            f"{command[0]} ended with {done.returncode}: {unexpected or done.stderr}"
        )
    races = (error for error in errors if error["code"] == "data-race")
    return {Finding(race["line"], race["otherLine"], race["message"]) for race in races}


def run_twice(on, text):
    """Gives the findings of an ordinary run, those of a traced one, and its launches."""
    tool = ["mlir-gpu-lsp", "build", "--arch=sm_90", "--format=json"]
    with tempfile.TemporaryDirectory() as folder:
        source, program, trace = (pathlib.Path(folder, name) for name in ("a.mlir", "a", "trace"))
        source.write_text(text)
        execute([*tool, source, "-o", program, "--on", "sim" if on == "sim" else "gpu"])
        command = [program, "--format=json"]
        if on == "ptx":
            command.append(f"--cpu-driver={os.environ['GPULSP_LIBCUDA']}")
        findings, traced = execute(command), execute(command, GPULSP_TRACE=str(trace))
        with trace.open() as lines:
            launches = read_launches(lines)
    # A program for a GPU warms up with an empty kernel.
    return findings, traced, [events for events in launches if any(event.place for event in events)]


def get_lines(race):
    """Those that its finding may have: it stands on a load, if there is one."""
    a, b = race.first, race.second
    return {(x.line, y.line) for x, y in [(a, b), (b, a)] if y.writes}


def find_disagreements(cells, findings):
    racing, named = set(), {line for finding in findings for line in finding[:2]}
    for races in cells:
        pairs = {pair for race in races for pair in get_lines(race)}
        racing |= pairs
        # An access gives one finding, and a line keeps one. So any of these lines will do.
        harmful = [race for race in races if not race.is_harmless]
        if harmful and not any(line in named for pair in pairs for line in pair):
            yield f"missed: {harmful[0].first.text} | {harmful[0].second.text}"
    for finding in findings:
        if (finding.line, finding.other_line) not in racing:
            yield f"no race: {finding}"


def compare(on, text):
    """Gives an `Outcome` for each launch. No two launches may share a line."""
    findings, traced, launches = run_twice(on, text)
    outcomes, unplaced = [], findings | traced
    while launches:
        events = launches.pop(0)
        lines, cells = {event.line for event in events if event.place}, find_races(events)
        own = lambda findings: sorted(finding for finding in findings if finding.line in lines)
        disagreements = list(dict.fromkeys(find_disagreements(cells, own(findings))))
        # A traced run takes no fast path, and may name another of the races.
        if own(traced) != own(findings):
            disagreements += [
                f"if traced, {text}" for text in find_disagreements(cells, own(traced))
            ]
        has_race = any(not race.is_harmless for races in cells for race in races)
        outcomes.append(Outcome(has_race, own(findings), disagreements))
        unplaced -= set(own(unplaced))
    if unplaced:
        raise RuntimeError(f"findings on lines that the trace lacks: {unplaced}")
    return outcomes


if __name__ == "__main__":
    for outcome in compare(sys.argv[1], pathlib.Path(sys.argv[2]).read_text()):
        print("races" if outcome.has_race else "clean", *outcome.disagreements, sep="\n  ")
