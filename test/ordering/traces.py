"""Reads the file that a run writes when GPULSP_TRACE names it.

Each line is an event, in the order of execution. B is a block's index in its
grid, and T a thread's in its block:

    launch BLOCKS_IN_A_CLUSTER
    B T load|store|update SPACE ADDRESS BYTES LINE STRENGTH ORDER SCOPE USED VALUE
    B T copy-load|copy-store SPACE ADDRESS BYTES LINE
    B T fence ORDER SCOPE
    B T arrive|leave MEETING
    B T commit
    B T wait GROUPS_LEFT
    B T exit
    B T unchanged

SPACE is global or shared. STRENGTH is weak, atomic, volatile, or volatile-data for a
volatile load that does not poll. SCOPE is block, cluster or device. USED is 0 if
nothing uses the result. VALUE is what a plain store writes, in hex, or else a dash.
A compare-and-swap that fails is a load. A meeting is a barrier or a bar.warp.sync,
and a thread that has exited still arrives at the barriers of its block. `unchanged`
follows a strong write that left the value as it was.
"""


class Event:
    """Has the fields of its line. What a line lacks is as for a plain access."""

    strength, order, scope = "weak", "relaxed", "device"
    place = value = None
    is_used = changes = True

    def __init__(self, text, cluster_size):
        block, thread, self.kind, *rest = text.split()
        self.text = text
        self.block = int(block)
        self.thread = self.block, int(thread)
        self.cluster = self.block // cluster_size
        self.reads = self.kind in ("load", "update", "copy-load")
        self.writes = self.kind in ("store", "update", "copy-store")
        if self.reads or self.writes:
            self.parse_access(*rest)
        elif self.kind == "fence":
            self.strength = "atomic"
            self.order, self.scope = rest
        elif self.kind in ("arrive", "leave"):
            self.meeting = self.block, int(rest[0])
        elif self.kind == "wait":
            self.groups_left = int(rest[0])
        elif self.kind not in ("commit", "exit"):
            raise ValueError(f"unknown event: {text}")

    def parse_access(self, space, address, size, line, *rest):
        self.memory = f"shared {self.block}" if space == "shared" else "global"
        self.start, self.end, self.line = int(address), int(address) + int(size), int(line)
        self.place = self.memory, self.start, self.end
        if rest:
            self.strength, self.order, self.scope, used, value = rest
            self.is_used = used == "1"
            self.value = None if value == "-" else bytes.fromhex(value)


def read_launches(lines):
    """Gives a list of events for each launch."""
    launches = []
    for line in lines:
        if line.startswith("launch"):
            cluster_size = int(line.split()[1])
            launches.append([])
        elif line.rstrip().endswith("unchanged"):
            launches[-1][-1].changes = False
        else:
            launches[-1].append(Event(line.strip(), cluster_size))
    return launches
