"""Says which events of a launch precede which, by PTX's memory consistency model.

Section numbers are those of the PTX ISA. Each event gets a `bit`, and its `past`:
the bits of all the events that precede it. Nothing is summed up or forgotten.
"""

import collections

RELEASES = ("release", "acq_rel", "seq_cst")
ACQUIRES = ("acquire", "acq_rel", "seq_cst")


def includes(event, other):
    if event.scope == "block":
        return event.block == other.block
    return event.scope != "cluster" or event.cluster == other.cluster


def are_morally_strong(a, b):
    """8.7, for two threads."""
    return "weak" not in (a.strength, b.strength) and includes(a, b) and includes(b, a)


def precedes(a, b):
    return bool(a.bit & b.past)


class Knowledge:
    """What passes along a chain of synchronisation. Each part is a set of events."""

    def __init__(self, past=0, released=0, before_writes=0):
        self.past = past
        # What precedes a release that was observed, whether or not it was acquired.
        self.released = released
        # What precedes a write that was observed. Only a fence.sc gains by that.
        self.before_writes = before_writes

    def __or__(self, other):
        return Knowledge(
            self.past | other.past,
            self.released | other.released,
            self.before_writes | other.before_writes,
        )


class Thread:
    def __init__(self):
        self.knows = Knowledge()
        # The fences and writes that may start a release pattern.
        self.releases = set()
        # The releases that its reads have observed, by the place of the read.
        self.observed = collections.defaultdict(set)
        # The copies in flight, by group. The last group is not yet committed.
        self.groups = [0]
        self.meeting = None


class Meeting:
    def __init__(self):
        self.knows = Knowledge()
        self.fences, self.observed = set(), set()


class Chain(
    collections.namedtuple("Chain", "last writes pasts heads", defaults=[None, 0, 0, frozenset()])
):
    """The writes that lead to a value: a store, and updates of it. `pasts` is what
    precedes any of them, and `heads` start the release patterns that they end."""

    def extend(self, write, heads):
        return Chain(write, self.writes | write.bit, self.pasts | write.past, self.heads | heads)


class Launch:
    def __init__(self):
        self.threads = collections.defaultdict(Thread)
        self.meetings = collections.defaultdict(Meeting)
        self.sc_fences = []
        # By byte.
        self.chains = {}

    def add(self, event):
        thread = self.threads[event.thread]
        # An access is checked before its own acquire takes effect.
        event.past, event.released = thread.knows.past, thread.knows.released
        if event.kind.startswith("copy"):
            thread.groups[-1] |= event.bit
            if event.writes:
                self.set_chain(event, Chain())
            return
        thread.knows |= Knowledge(event.bit)
        getattr(self, "access" if event.place else event.kind)(thread, event)

    def access(self, thread, event):
        observed = self.find_observed(event) if event.reads else Chain()
        # As for `red`, a read whose result is unused forms no acquire pattern.
        if event.is_used and observed.writes:
            self.observe(thread, event, observed)
        if event.is_used and event.reads and event.order in ACQUIRES:
            self.acquire(thread, event, thread.observed[event.place])
        if event.writes:
            if event.order in RELEASES:
                self.start_release(thread, event)
            heads = {head for head in thread.releases if head.place in (None, event.place)}
            if event.changes:
                return self.set_chain(event, observed.extend(event, heads))
            # A read of this value shows nothing that it would not have shown before.
            before = self.find_observed(event)
            self.set_chain(event, before._replace(last=event, writes=before.writes | event.bit))

    def find_observed(self, read):
        """8.9.2: the writes that precede `read` in observation order."""
        if read.strength == "weak":
            return Chain()
        chain, *rest = (
            self.chains.get((read.memory, byte)) for byte in range(read.start, read.end)
        )
        is_whole = (
            chain
            and chain.writes
            and chain.last.place == read.place
            and all(c is chain for c in rest)
        )
        return chain if is_whole and are_morally_strong(chain.last, read) else Chain()

    def set_chain(self, write, chain):
        for byte in range(write.start, write.end):
            self.chains[write.memory, byte] = chain

    def observe(self, thread, read, chain):
        thread.observed[read.place] |= chain.heads
        # 8.9.5: the writes themselves precede what follows the read. Their pasts do not.
        learnt = Knowledge(past=chain.writes, before_writes=chain.pasts)
        for head in (*chain.heads, *self.get_sc_fences(chain.pasts)):
            if are_morally_strong(head, read):
                learnt.released |= head.publishes.past
        thread.knows |= learnt

    def get_sc_fences(self, events):
        return [fence for fence in self.sc_fences if fence.bit & events]

    def start_release(self, thread, event):
        event.publishes = thread.knows
        thread.releases.add(event)

    def acquire(self, thread, last, heads):
        """8.9.4: only the first op of a release and the last of an acquire give scopes."""
        for head in heads:
            if are_morally_strong(head, last):
                thread.knows |= head.publishes

    def fence(self, thread, event):
        if event.order in ACQUIRES:
            self.acquire(thread, event, set().union(*thread.observed.values()))
        if event.order == "seq_cst":
            # 8.9.3: were this fence the first in Fence-SC order, a read would
            # precede the write that it observed. So it is always the second.
            self.acquire(thread, event, self.get_sc_fences(thread.knows.before_writes))
            self.sc_fences.append(event)
        if event.order in RELEASES:
            self.start_release(thread, event)

    def arrive(self, thread, event):
        thread.meeting = self.meetings[event.meeting]
        thread.meeting.knows |= thread.knows
        # The simulator lets a meeting stand for program order between a fence and its
        # flag. PTX promises that only if both sides have a fence.sc.
        thread.meeting.fences |= {head for head in thread.releases if head.kind == "fence"}
        thread.meeting.observed.update(*thread.observed.values())

    def leave(self, thread, event):
        meeting = thread.meeting
        if self.meetings.get(event.meeting) is meeting:
            del self.meetings[event.meeting]
        thread.knows |= meeting.knows
        thread.releases |= meeting.fences
        thread.observed[None] |= meeting.observed

    def exit(self, thread, event):
        """It still arrives at later barriers, as the trace will say."""

    def commit(self, thread, event):
        thread.groups.append(0)

    def wait(self, thread, event):
        while len(thread.groups) - 1 > event.groups_left:
            thread.knows |= Knowledge(thread.groups.pop(0))


def order_events(events):
    launch = Launch()
    for index, event in enumerate(events):
        event.bit = 1 << index
        launch.add(event)
