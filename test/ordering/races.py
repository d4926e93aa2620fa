"""Finds every race in a trace, by looking at each pair of accesses to each byte.

This is the oracle for the simulator's race detector, and shares nothing with it.
`python3 races.py TRACE` prints one race for each pair of lines.
"""

import bisect
import collections
import sys

from causality import are_morally_strong, order_events, precedes
from traces import read_launches

# A race is harmless if every order of its accesses loads and leaves the same values.
# Such a race needs no finding, and may have none if it is only among twins.
Race = collections.namedtuple("Race", "first second is_harmless has_twin")


class Cell:
    """Adjacent bytes that all have the same accesses."""

    def __init__(self, start, end):
        self.start, self.end = start, end
        self.accesses, self.writes = [], []

    def get_value(self, write):
        return write.value and write.value[self.start - write.start : self.end - write.start]

    def have_one_value(self, writes):
        values = set(map(self.get_value, writes))
        return len(values) == 1 and None not in values

    def get_visible_writes(self, load):
        """The last of those that precede it."""
        visible, overwritten = [], 0
        for write in reversed(self.writes):
            if precedes(write, load):
                if not write.bit & overwritten:
                    visible.append(write)
                overwritten |= write.past
        return visible

    def judge(self, first, second):
        """The race of two accesses that conflict and are not ordered, if they have one."""
        write, other = (first, second) if first.writes else (second, first)
        if are_morally_strong(first, second):
            is_data = other.strength == "volatile-data"
            if not is_data or write.bit & other.released:
                return None
        if other.writes:
            twins = [other] if first.kind == second.kind == "store" else []
        else:
            twins = self.get_visible_writes(other)
        if not twins or not self.have_one_value([write, *twins]):
            return Race(first, second, is_harmless=False, has_twin=False)
        return Race(first, second, True, any(are_plain_twins(write, twin) for twin in twins))

    def find_races(self):
        races, writes = [], []
        for index, second in enumerate(self.accesses):
            for first in self.accesses[:index] if second.writes else writes:
                if not precedes(first, second) and (race := self.judge(first, second)):
                    races.append(race)
            if second.writes:
                writes.append(second)
        return [] if all(race.has_twin for race in races) else races


def are_plain_twins(a, b):
    """Unordered plain stores of one value to one place count as one store."""
    if precedes(a, b) or precedes(b, a):
        return False
    is_plain = all(event.kind == "store" and event.strength == "weak" for event in (a, b))
    return is_plain and (a.place, a.value) == (b.place, b.value)


def split_into_cells(accesses):
    cuts = sorted({cut for access in accesses for cut in (access.start, access.end)})
    cells = [Cell(start, end) for start, end in zip(cuts, cuts[1:])]
    for access in accesses:
        first, end = (bisect.bisect_left(cuts, cut) for cut in (access.start, access.end))
        for cell in cells[first:end]:
            cell.accesses.append(access)
            if access.writes:
                cell.writes.append(access)
    return cells


def find_races(events):
    """Gives a list of races for each cell that has any."""
    order_events(events)
    memories = collections.defaultdict(list)
    for event in events:
        if event.place:
            memories[event.memory].append(event)
    cells = (cell for accesses in memories.values() for cell in split_into_cells(accesses))
    return [races for cell in cells if (races := cell.find_races())]


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        found = (
            race for events in read_launches(file) for cell in find_races(events) for race in cell
        )
        by_lines = {(race.first.line, race.second.line, race.is_harmless): race for race in found}
    for race in by_lines.values():
        print(race.first.text, "|", race.second.text, "(harmless)" * race.is_harmless)
