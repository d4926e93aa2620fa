"""Ways for the threads of a kernel to share memory. Only those that improvise may race.

Each has buffers of its own. The order of the text is one in which all waits end.
"""

from kernel import SCOPES, Group

WIDTHS = [1, 2, 4, 4, 4, 8, 16]
ELEMENT_WIDTHS = [1, 2, 4, 4, 4, 8]


def pick_range(k, whole, lengths):
    length = min(k.pick(lengths), len(whole))
    start = k.random.randrange(len(whole) - length + 1)
    return whole[start : start + length]


def pick_group(k, blocks):
    return Group(
        pick_range(k, blocks, [1, 1, 2, 4]), pick_range(k, k.everyone.threads, [1, 1, 2, 3, 8, 40])
    )


def release(k, scope, write):
    """Calls `write` with an order."""
    if k.chance(0.5):
        return write(k.pick(["release", "release", "seq_cst"]))
    k.fence(k.pick(["release", "acq_rel", "seq_cst"]), scope)
    return write("monotonic")


def acquire(k, scope, read):
    """Calls `read` with an order."""
    if k.chance(0.5):
        return read(k.pick(["acquire", "acquire", "seq_cst"]))
    read("monotonic")
    k.fence(k.pick(["acquire", "acq_rel", "seq_cst"]), scope)


def strengthen(k, order):
    return "acq_rel" if order in ("acquire", "release") and k.chance(0.5) else order


def wait_for(k, flag, count, order, scope, waiters=1):
    reads = [
        lambda: k.read(flag, order, scope),
        lambda: k.read(flag, order, scope),
        lambda: k.update("add", 0, flag, strengthen(k, order), scope)(),
        lambda: k.compare_and_swap(count, count, flag, order, scope),
    ]
    # Many threads that poll with updates make a chain that is long for the oracle.
    k.spin(k.pick(reads if waiters < 8 else reads[:1]), "ult", count)


def get_warps(threads):
    return {thread // 32 for thread in threads}


def can_meet_by_number(k, threads):
    return k.barrier_numbers and max(threads) | 31 < len(k.everyone.threads) and k.chance(0.7)


def meet(k, blocks, threads):
    """Orders `threads` among themselves, in each of `blocks`."""
    if len(set(threads)) == 1:
        return
    if min(threads) // 32 == max(threads) // 32 and k.chance(0.7):
        k.sync_warp(blocks, threads)
    elif can_meet_by_number(k, threads):
        k.meet_by_number(blocks, set(), get_warps(threads))
    else:
        k.barrier(blocks)


def pick_delegates(k, group):
    """Those that signal or wait for `group`."""
    if k.chance(0.4):
        return group
    return Group(group.blocks, pick_range(k, k.pick([group.threads, k.everyone.threads]), [1]))


def connect(k, source, target):
    """Orders what `source` has done before what `target` will do."""
    is_local = len({*source.blocks, *target.blocks}) == 1
    if k.chance(0.15):
        relay = pick_group(k, k.pick([source, target, k.everyone]).blocks)
        connect(k, source, relay)
        return connect(k, relay, target)
    if is_local and can_meet_by_number(k, [*source.threads, *target.threads]):
        return k.meet_by_number(source.blocks, get_warps(source.threads), get_warps(target.threads))
    if is_local and k.chance(0.6):
        return meet(k, source.blocks, [*source.threads, *target.threads])
    senders, receivers = pick_delegates(k, source), pick_delegates(k, target)
    flag, scope = k.allocate(4, is_local and k.chance(0.5)), k.pick_scope(source, target)

    def signal(order):
        if senders.size == 1 and k.chance(0.6):
            k.write(1, flag, order, scope)
        else:
            k.update("add", 1, flag, strengthen(k, order), scope)

    # As CUDA programs often do: __threadfence() in the threads that have the data.
    fences_apart = k.chance(0.15)
    if fences_apart:
        with k.only(source):
            k.fence("seq_cst", scope)
    if senders != source:
        meet(k, source.blocks, [*source.threads, *senders.threads])
    with k.only(senders):
        signal("monotonic") if fences_apart else release(k, scope, signal)
    with k.only(receivers):
        count = k.mutable(senders.size, senders.size - 1)
        wait = lambda order: wait_for(k, flag, count, order, scope, receivers.size)
        wait("monotonic") if fences_apart else acquire(k, scope, wait)
    if receivers != target:
        meet(k, target.blocks, [*target.threads, *receivers.threads])
    if fences_apart:
        with k.only(target):
            k.fence("seq_cst", scope)


def work_on(k, data, group, rank, kind):
    width, volatile = k.pick(WIDTHS), k.chance(0.15)
    if volatile or kind == "add":
        width = 4
    if kind == "copy":
        width = k.pick([4, 8, 16])
    count = data.size // width
    if kind == "fill":
        value = k.fresh()
        differs = k.arith("cmpi eq,", rank, k.random.randrange(group.size))
        value = k.make(
            f"arith.select {differs}, {k.mutable(value, value + 2)}, {k.value(value)} : index"
        )
        index = k.random.randrange(count)
        k.store(value, data, index, width)
        return k.use(k.load(data, index, width))
    if kind == "add":
        order = k.pick(["monotonic", "monotonic", "acq_rel"])
        old = k.update(
            "add", 1, data, order, k.pick_scope(group), k.arith("remui", rank, k.pick([1, count]))
        )
        return k.use(old()) if k.chance(0.5) else None
    if kind == "broadcast":
        return k.use(k.load(data, k.random.randrange(count), width, volatile))
    if kind == "copy":
        other = k.allocate(data.size, not data.is_shared, fill=k.fresh())
        source, target = (other, data) if data.is_shared else (data, other)
    with k.loop(rank, count, group.size) as i:
        if kind == "copy":
            k.copy(source, i, target, i, width)
        if kind in ("read", "modify"):
            k.use(k.load(data, i, width, volatile))
        if kind in ("write", "modify"):
            k.store(k.fresh(i), data, i, width, volatile)
    if kind == "copy":
        k.commit()
        k.wait_for_copies()


def hand_over(k):
    """Groups of threads take turns on a buffer."""
    is_shared = k.chance(0.4)
    blocks = pick_range(k, k.everyone.blocks, [1] if is_shared else [1, 4, 4])
    data = k.allocate(k.pick([16, 32, 64]), is_shared, k.pick(ELEMENT_WIDTHS))
    previous = None
    for _ in range(k.pick([2, 2, 3])):
        group = pick_group(k, blocks)
        if previous:
            connect(k, previous, group)
        with k.only(group) as rank:
            kinds = ["write", "write", "modify", "read", "broadcast", "fill", "add", "copy"]
            work_on(k, data, group, rank, k.pick(kinds))
        previous = group


def make_tile(k, size):
    """Gives `size` bytes for each block, and a function that finds an element of them."""
    is_shared = k.chance(0.6)
    tile = k.allocate(
        size * (1 if is_shared else len(k.everyone.blocks)), is_shared, k.pick(ELEMENT_WIDTHS)
    )
    base = 0 if is_shared else k.arith("muli", "%bx", k.mutable(size, size - 16))
    return tile, lambda index, width: k.arith("addi", k.arith("divui", base, width), index)


def work_in_phases(k):
    """All threads write a tile and then read what others wrote, in rounds."""
    threads, written, read = len(k.everyone.threads), k.pick(WIDTHS), k.pick(WIDTHS)
    size = (threads * written + 15) // 16 * 16
    tile, find = make_tile(k, size)
    with k.loop(0, k.pick([1, 2, 3])) as round:
        own = k.arith("remui", k.affine(round, k.pick([0, 0, 1]), "%tx"), threads)
        k.store(
            k.fresh(k.affine(round, 37, k.arith("addi", "%tx", "%bx"))),
            tile,
            find(own, written),
            written,
        )
        k.barrier()
        with k.only(k.pick([k.everyone, k.everyone, pick_group(k, k.everyone.blocks)])):
            with k.loop(0, k.pick([1, 2, 4])) as i:
                first = k.affine("%tx", k.pick([0, 1, 1, 3]), k.pick([0, 1, 32]))
                index = k.arith("remui", k.affine(i, k.pick([0, 1, 8]), first), size // read)
                k.use(k.load(tile, find(index, read), read))
        k.barrier()


def exchange_in_warps(k):
    """Parts of a warp swap values through memory, in rounds."""
    threads = k.everyone.threads
    part = k.pick([size for size in (1, 2, 4, 8, 32) if len(threads) % size == 0][-2:])
    width = k.pick(WIDTHS)
    tile, find = make_tile(k, (len(threads) * width + 15) // 16 * 16)
    first = k.arith("andi", "%tx", 32 - part)
    mask = k.cast(k.arith("shli", 2**part - 1, first), "i32")
    with k.loop(0, 2) as round:
        k.store(
            k.fresh(k.affine(round, 37, k.arith("addi", "%tx", "%bx"))),
            tile,
            find("%tx", width),
            width,
        )
        k.do(f"nvvm.bar.warp.sync {mask} : i32")
        k.use(k.load(tile, find(k.arith("xori", "%tx", k.random.randrange(part)), width), width))
        k.do(f"nvvm.bar.warp.sync {mask} : i32")


def pipeline_copies(k):
    """Copies run one or two tiles ahead of the reads."""
    threads, width, ahead = len(k.everyone.threads), k.pick([4, 8, 16]), k.pick([1, 2])
    source = k.allocate(threads * width, fill=k.fresh())
    tiles = k.allocate((ahead + 1) * threads * width, is_shared=True)
    find = lambda round, index: k.affine(k.arith("remui", round, ahead + 1), threads, index)
    for round in range(ahead):
        k.copy(source, "%tx", tiles, find(round, "%tx"), width)
        k.commit()
    with k.loop(0, 3) as round:
        k.wait_for_copies(ahead - 1)
        k.barrier()
        k.copy(source, "%tx", tiles, find(k.arith("addi", round, ahead), "%tx"), width)
        k.commit()
        other = k.arith("remui", k.arith("addi", "%tx", k.pick([0, 1, 32])), threads)
        k.use(k.load(tiles, find(round, other), width))
    k.wait_for_copies()


def take_lock(k):
    """Threads, or whole blocks, change a buffer under a spin lock."""
    is_shared, for_blocks = k.pick([(False, False), (False, True), (True, False)])
    blocks = k.everyone.blocks
    group = Group(blocks, pick_range(k, k.everyone.threads, [1] if for_blocks else [1, 2, 5]))
    lock, data = k.allocate(4, is_shared), k.allocate(4 * len(k.everyone.threads), is_shared)
    scope = k.pick(SCOPES) if is_shared else k.pick_scope(group)
    tries = [
        lambda order: k.compare_and_swap(0, 1, lock, order, scope),
        lambda order: k.update("xchg", 1, lock, strengthen(k, order), scope)(),
    ]
    unlocks = [
        lambda order: k.write(0, lock, order, scope),
        lambda order: k.update("xchg", 0, lock, strengthen(k, order), scope),
    ]
    enter = lambda: acquire(k, scope, lambda order: k.spin(lambda: k.pick(tries)(order), "ne", 0))
    change = lambda index: k.store(k.arith("addi", k.load(data, index), 1), data, index)
    with k.loop(0, k.pick([1, 2])) as round:
        with k.only(group):
            enter()
            if not for_blocks:
                change(0)
                release(k, scope, k.pick(unlocks))
        if for_blocks:
            k.barrier()
            change(
                k.arith(
                    "remui",
                    k.affine(round, 3, k.arith("addi", "%tx", "%bx")),
                    len(k.everyone.threads),
                )
            )
            k.barrier()
            with k.only(group):
                release(k, scope, k.pick(unlocks))


def reduce_in_last_block(k):
    """The block that takes the last ticket reads what all have written."""
    blocks, threads = k.everyone
    leaders = Group(blocks, pick_range(k, threads, [1]))
    writers = k.pick([leaders, Group(blocks, pick_range(k, threads, [4]))])
    parts, counter, ticket = (
        k.allocate(4 * writers.size),
        k.allocate(4),
        k.allocate(4, is_shared=True),
    )
    scope, style = k.pick_scope(leaders), k.pick(["atomic", "fences", "volatile"])
    with k.only(writers) as rank:
        k.store(k.fresh(rank), parts, rank, volatile=style == "volatile")
    if writers != leaders:
        k.barrier()
    with k.only(leaders):
        if style != "atomic":
            k.fence(k.pick(["acq_rel", "seq_cst"]), scope)
        taken = k.update(
            "add", 1, counter, "acq_rel" if style == "atomic" else "monotonic", scope
        )()
        if style == "fences":
            k.fence(k.pick(["acq_rel", "seq_cst"]), scope)
        k.store(k.arith("addi", taken, 1), ticket, 0)
    k.barrier()
    with k.when("eq", k.load(ticket, 0), len(blocks)):
        with k.loop("%tx", writers.size, len(threads)) as i:
            k.use(k.load(parts, i, volatile=style == "volatile"))
        if k.chance(0.5):
            with k.when("eq", "%tx", 0):
                k.store(0, counter, 0)


def exit_early(k):
    """A warp exits, and so arrives at the others' barrier. Nothing may follow this."""
    threads = k.everyone.threads
    tile, find = make_tile(k, (4 * len(threads) + 15) // 16 * 16)
    k.store(k.fresh(k.arith("addi", "%tx", "%bx")), tile, find("%tx", 4))
    with k.when("ne", k.arith("divui", "%tx", 32), k.pick(threads) // 32):
        k.do("nvvm.barrier0")
        k.use(k.load(tile, find(k.arith("subi", threads[-1], "%tx"), 4)))


def improvise_with_barriers(k):
    """Groups of threads load and store a few words, between a few barriers."""
    blocks = k.pick([k.everyone.blocks, pick_range(k, k.everyone.blocks, [1])])

    def touch(data, round):
        width = k.pick([data.width, data.width, k.pick(WIDTHS)])
        with k.only(pick_group(k, blocks)) as rank:
            index = k.arith(
                "remui", k.affine(rank, k.pick([0, 0, 1]), k.pick([0, round])), 16 // width
            )
            kinds = k.pick([["load"], ["load"], ["store"], ["store", "load"], ["load", "store"]])
            for kind in kinds:
                if kind == "load":
                    k.use(k.load(data, index, width))
                else:
                    k.store(k.affine(k.pick([0, 0, round]), 2, k.pick([1, 3])), data, index, width)

    words = [k.allocate(16, k.chance(0.5), k.pick(ELEMENT_WIDTHS)) for _ in range(3)]
    steps = [data for data in words for _ in range(k.pick([2, 3]))] + [None] * k.pick([2, 5, 9])
    k.random.shuffle(steps)
    with k.loop(0, k.pick([1, 1, 3])) as round:
        for data in steps:
            touch(data, round) if data else k.barrier(blocks)


def improvise(k):
    """A few threads synchronise at random, and touch each of a few words twice or thrice."""
    blocks, threads = k.everyone
    home = pick_range(k, blocks, [1])
    actors = [
        Group(k.pick([home, pick_range(k, blocks, [1])]), pick_range(k, threads, [1]))
        for _ in range(3)
    ]
    common = k.allocate(4)
    scope = lambda: k.pick([*SCOPES, "device", "device"])
    load_order = lambda: k.pick(["monotonic", "acquire", "acquire", "seq_cst"])
    store_order = lambda: k.pick(["monotonic", "release", "release", "seq_cst"])
    any_order = lambda: k.pick(["monotonic", "acquire", "release", "acq_rel", "acq_rel", "seq_cst"])

    def fence():
        k.fence(k.pick(["acquire", "release", "acq_rel", "seq_cst"]), scope())

    def write(flag, value):
        if k.chance(0.15):
            return k.store(value, flag, 0)
        if k.chance(0.5):
            return k.write(value, flag, store_order(), scope())
        old = k.update("xchg", value, flag, any_order(), scope())
        if k.chance(0.5):
            k.use(old())

    def pass_flag():
        flag, chain = k.allocate(4), [k.pick(actors) for _ in range(k.pick([2, 2, 3]))]
        for turn, actor in enumerate(chain):
            with k.only(actor):
                if turn:
                    wait_for(k, flag, turn, load_order(), scope())
                if k.chance(0.4):
                    fence()
                if turn + 1 < len(chain):
                    write(flag, turn + 1)

    def act(step):
        with k.only(k.pick(actors)):
            step()

    def touch(data):
        width = k.pick([1, 4, 4, 4, 8])
        index, value = k.random.randrange(max(1, 4 // width)), k.pick([1, 3, 5])
        steps = [
            lambda: k.use(k.load(data, index, width)),
            lambda: k.store(value, data, index, width),
            lambda: k.use(k.read(data, load_order(), scope())),
            lambda: write(data, value),
        ]
        act(k.random.choices(steps, [3, 3, 1, 1])[0])

    def meet_at_home():
        meet(k, home, [actor.threads[0] for actor in k.random.sample(actors, 2)])

    synchronise = [
        pass_flag,
        pass_flag,
        meet_at_home,
        lambda: connect(k, k.pick(actors), k.pick(actors)),
        lambda: act(fence),
        lambda: act(lambda: write(common, k.fresh())),
        lambda: act(lambda: k.use(k.read(common, load_order(), scope()))),
    ]
    words = [k.allocate(8, k.chance(0.2), k.pick(ELEMENT_WIDTHS)) for _ in range(3)]
    steps = [lambda data=data: touch(data) for data in words for _ in range(k.pick([2, 3, 4]))]
    steps += k.random.choices(synchronise, k=k.pick([3, 6]))
    k.random.shuffle(steps)
    for step in steps:
        step()
