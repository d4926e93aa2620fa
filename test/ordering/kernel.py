"""Writes the ops of one launch. Where ops have several spellings, chance picks one."""

import collections
import contextlib

WORKGROUP = "#gpu.address_space<workgroup>"
SCOPES = ["block", "cluster", "device", "system"]
MEMBAR_SCOPES = dict(zip(SCOPES, ["cta", "cluster", "gpu", "sys"]))

Buffer = collections.namedtuple("Buffer", "name type pointer pointer_type size width is_shared")


class Group(collections.namedtuple("Group", "blocks threads")):
    """The same range of threads in each of a range of blocks."""

    @property
    def size(self):
        return len(self.blocks) * len(self.threads)


def spell_scope(scope):
    return "" if scope == "system" else f'syncscope("{scope}") '


class Kernel:
    """Values are `index`, and a Python integer may stand for one."""

    def __init__(self, random, blocks, threads, cluster_size):
        self.random, self.pick = random, random.choice
        self.everyone = Group(range(blocks), range(threads))
        self.cluster_size = cluster_size
        self.host, self.attributions, self.setup, self.body = [], [], [], []
        self.lines, self.depth, self.count = self.setup, 2, 0
        self.constants, self.parameters = {}, {}
        # Only the CPU driver has such barriers.
        self.barrier_numbers = []
        # What is loaded ends up here, so that no load is dead.
        self.do("%sum = memref.alloca() : memref<index>")
        self.do(f"memref.store {self.value(0)}, %sum[] : memref<index>")
        self.lines = self.body

    def chance(self, probability):
        return self.random.random() < probability

    # Values and control

    def do(self, text):
        self.lines.append("  " * self.depth + text)

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def make(self, text):
        name = self.name()
        self.do(f"{name} = {text}")
        return name

    def value(self, value, type="index"):
        if isinstance(value, str):
            return value
        return self.constants.setdefault((value, type), f"%c{value}_{type}")

    def mutable(self, right, wrong, type="index"):
        """A constant for which a mutation may take a wrong value."""
        return self.make(f"arith.constant {right} : {type} // or {wrong}")

    def arith(self, op, a, b):
        return self.make(f"arith.{op} {self.value(a)}, {self.value(b)} : index")

    def affine(self, a, factor, b):
        return self.arith("addi", self.arith("muli", a, factor), b)

    def cast(self, value, type):
        if isinstance(value, int):
            return self.value(value, type)
        return self.make(f"arith.index_castui {value} : index to {type}")

    def to_index(self, value, type="i32"):
        return self.make(f"arith.index_castui {value} : {type} to index")

    @contextlib.contextmanager
    def region(self, opening, closing="}"):
        self.do(opening + " {")
        self.depth += 1
        yield
        self.depth -= 1
        self.do(closing)

    def when(self, predicate, a, b):
        return self.region(f"scf.if {self.arith(f'cmpi {predicate},', a, b)}")

    @contextlib.contextmanager
    def loop(self, start, stop, step=1):
        i = self.name()
        with self.region(
            f"scf.for {i} = {self.value(start)} to {self.value(stop)} step {self.value(step)}"
        ):
            yield i

    @contextlib.contextmanager
    def only(self, group):
        """Gives each thread its rank in the group."""
        with contextlib.ExitStack() as stack:
            offsets = []
            for id, part, whole in zip(["%bx", "%tx"], group, self.everyone):
                offsets.append(self.arith("subi", id, part.start) if part.start else id)
                if part != whole:
                    stack.enter_context(self.when("ult", offsets[-1], len(part)))
            yield self.affine(offsets[0], len(group.threads), offsets[1])

    def spin(self, read, predicate, limit):
        """Repeats `read` while its result compares so with `limit`."""
        with self.region("scf.while : () -> ()", "} do { scf.yield }"):
            self.do(f"scf.condition({self.arith(f'cmpi {predicate},', read(), limit)})")

    def use(self, value):
        total = self.arith("addi", self.make("memref.load %sum[] : memref<index>"), value)
        self.do(f"memref.store {total}, %sum[] : memref<index>")

    # Memory

    def allocate(self, size, is_shared=False, width=4, fill=0):
        """Gives `size` bytes, in elements of `width` bytes."""
        name, element = self.name(), f"i{8 * width}"
        type = f"memref<{size // width}x{element}{f', {WORKGROUP}' * is_shared}>"
        lines, depth, self.lines, self.depth = self.lines, self.depth, self.setup, 2
        fill = self.value(fill, element)
        if is_shared:
            self.attributions.append(f"{name} : {type}")
            with self.loop("%tx", size // width, len(self.everyone.threads)) as i:
                self.do(f"memref.store {fill}, {name}[{i}] : {type}")
        else:
            # Launches share buffers of the same name, so that an old shadow would show.
            name = f"%{element}x{size // width}_{list(self.parameters.values()).count(type)}"
            self.parameters[name] = type
            self.host.append(f"gpu.memset {name}, {fill} : {type}, {element}")
        address = self.make(f"memref.extract_aligned_pointer_as_index {name} : {type} -> index")
        pointer_type = "!llvm.ptr<3>" if is_shared else self.pick(["!llvm.ptr", "!llvm.ptr<1>"])
        pointer = self.make(f"llvm.inttoptr {self.cast(address, 'i64')} : i64 to {pointer_type}")
        self.lines, self.depth = lines, depth
        return Buffer(name, type, pointer, pointer_type, size, width, is_shared)

    def point(self, buffer, index, width=4):
        offset, type = self.cast(self.arith("muli", index, width), "i64"), buffer.pointer_type
        return self.make(
            f"llvm.getelementptr {buffer.pointer}[{offset}] : ({type}, i64) -> {type}, i8"
        )

    def subscript(self, buffer, index, width):
        return f"{buffer.name}[{self.arith('muli', index, width // buffer.width)}]"

    def load(self, buffer, index, width=4, volatile=False):
        """`index` counts in units of `width` bytes."""
        type = f"i{8 * min(width, buffer.width)}"
        if volatile or width < buffer.width:
            type, pointer = f"i{8 * width}", self.point(buffer, index, width)
            value = self.make(
                f"llvm.load {'volatile ' * volatile}{pointer} : {buffer.pointer_type} -> {type}"
            )
        elif width == buffer.width:
            value = self.make(f"memref.load {buffer.name}[{self.value(index)}] : {buffer.type}")
        else:
            vector, at = (
                f"vector<{width // buffer.width}x{type}>",
                self.subscript(buffer, index, width),
            )
            value = self.make(f"vector.load {at} {{alignment = {width}}} : {buffer.type}, {vector}")
            value = self.make(f"vector.reduction <add>, {value} : {vector} into {type}")
        return self.to_index(value, type)

    def store(self, value, buffer, index, width=4, volatile=False):
        type = f"i{8 * (width if volatile else min(width, buffer.width))}"
        value = self.cast(value, type)
        if volatile or width < buffer.width:
            pointer = self.point(buffer, index, width)
            self.do(
                f"llvm.store {'volatile ' * volatile}{value}, {pointer} : {type}, {buffer.pointer_type}"
            )
        elif width == buffer.width:
            self.do(f"memref.store {value}, {buffer.name}[{self.value(index)}] : {buffer.type}")
        else:
            vector, at = (
                f"vector<{width // buffer.width}x{type}>",
                self.subscript(buffer, index, width),
            )
            value = self.make(f"vector.broadcast {value} : {type} to {vector}")
            self.do(f"vector.store {value}, {at} {{alignment = {width}}} : {buffer.type}, {vector}")

    def fresh(self, rank=0):
        """A value that is not zero, and most likely not that of another store."""
        salt = 2 * self.random.randrange(64) + 1
        return salt if rank == 0 else self.affine(rank, 2, salt)

    def copy(self, source, source_index, target, target_index, width):
        pointer = self.point(source, source_index, width)
        if source.pointer_type == "!llvm.ptr":
            pointer = self.make(f"llvm.addrspacecast {pointer} : !llvm.ptr to !llvm.ptr<1>")
        operands = f"{self.point(target, target_index, width)}, {pointer}, {width}"
        self.do(f"nvvm.cp.async.shared.global {operands}, cache = ca : !llvm.ptr<3>, !llvm.ptr<1>")

    def commit(self):
        self.do("nvvm.cp.async.commit.group")

    def wait_for_copies(self, groups_left=0):
        self.do(f"nvvm.cp.async.wait.group {groups_left}")

    # Strong accesses, all of four bytes

    def read(self, buffer, order, scope, index=0):
        if order == "monotonic" and self.chance(0.5):
            return self.load(buffer, index, volatile=True)
        operands = f"{self.point(buffer, index)} atomic {spell_scope(scope)}{order}"
        return self.to_index(
            self.make(f"llvm.load {operands} {{alignment = 4}} : {buffer.pointer_type} -> i32")
        )

    def write(self, value, buffer, order, scope, index=0):
        if order == "monotonic" and self.chance(0.5):
            return self.store(value, buffer, index, volatile=True)
        operands = f"{self.cast(value, 'i32')}, {self.point(buffer, index)} atomic {spell_scope(scope)}{order}"
        self.do(f"llvm.store {operands} {{alignment = 4}} : i32, {buffer.pointer_type}")

    def update(self, op, value, buffer, order, scope, index=0):
        """Gives a function, which makes the old value an `index` if it is called."""
        value = self.cast(value, "i32")
        if order == "acq_rel" and buffer.width == 4 and self.chance(0.5):
            kind = {"add": "addi", "xchg": "assign"}[op]
            operands = f"{value}, {buffer.name}[{self.value(index)}]"
            old = self.make(f"memref.atomic_rmw {kind} {operands} : (i32, {buffer.type}) -> i32")
        else:
            operands = f"{self.point(buffer, index)}, {value} {spell_scope(scope)}{order}"
            old = self.make(f"llvm.atomicrmw {op} {operands} : {buffer.pointer_type}, i32")
        return lambda: self.to_index(old)

    def compare_and_swap(self, expected, value, buffer, order, scope):
        operands = (
            f"{self.point(buffer, 0)}, {self.cast(expected, 'i32')}, {self.cast(value, 'i32')}"
        )
        orders = f"{spell_scope(scope)}{order} monotonic"
        pair = self.make(f"llvm.cmpxchg {operands} {orders} : {buffer.pointer_type}, i32")
        return self.to_index(self.make(f"llvm.extractvalue {pair}[0] : !llvm.struct<(i32, i1)>"))

    # Synchronisation

    def pick_scope(self, *groups):
        """One that includes all of `groups`, and often the narrowest."""
        blocks = {block for group in groups for block in group.blocks}
        clusters = {block // self.cluster_size for block in blocks}
        narrowest = 0 if len(blocks) == 1 else 1 if len(clusters) == 1 else 2
        return SCOPES[narrowest] if self.chance(0.6) else self.pick(SCOPES[narrowest:])

    def fence(self, order, scope):
        if order == "seq_cst" and self.chance(0.7):
            self.do(f"nvvm.memory.barrier #nvvm.mem_scope<{MEMBAR_SCOPES[scope]}>")
        else:
            self.do(f"llvm.fence {spell_scope(scope)}{order}")

    def barrier(self, blocks=None):
        if blocks is None or self.chance(0.3):
            return self.do(self.pick(["gpu.barrier", "gpu.barrier", "nvvm.barrier0"]))
        with self.only(Group(blocks, self.everyone.threads)):
            self.barrier()

    def sync_warp(self, blocks, threads):
        """`threads` are in one warp. A mutation may leave one of them out."""
        warp, mask = min(threads) // 32, sum({1 << thread % 32 for thread in threads})
        lanes = self.everyone.threads[32 * warp : 32 * warp + 32]
        with self.only(Group(blocks, lanes)):
            mask = self.mutable(mask, mask & ~(1 << self.pick(threads) % 32))
            lane = self.arith("subi", "%tx", 32 * warp)
            with self.when("ne", self.arith("andi", self.arith("shrui", mask, lane), 1), 0):
                self.do(f"nvvm.bar.warp.sync {self.cast(mask, 'i32')} : i32")

    def meet_by_number(self, blocks, arriving, waiting):
        """Takes sets of warps."""
        id, count = self.barrier_numbers.pop(), 32 * len(arriving | waiting)
        operands = f"id = {self.value(id, 'i32')} number_of_threads = {self.value(count, 'i32')}"
        for warp in sorted(arriving | waiting):
            with self.only(Group(blocks, range(32 * warp, 32 * warp + 32))):
                self.do(f"nvvm.barrier{'' if warp in waiting else '.arrive'} {operands}")

    # The whole

    def spell_axes(self, word, id, size, may_fold=True):
        """Also defines the id's place in its grid or block."""
        rows = self.pick([1, 1, 2]) if may_fold and size % 2 == 0 else 1
        sizes = zip("xyz", map(self.value, [size // rows, rows, 1]))
        sizes = ", ".join(f"%{id}{axis}_count = {size}" for axis, size in sizes)
        self.do(
            f"%{id}x = arith.addi %{id}0, {self.arith('muli', f'%{id}1', size // rows)} : index"
        )
        return f"{word}(%{id}0, %{id}1, %{id}2) in ({sizes})"

    def to_function(self, name, body):
        """The launch, with `body` in the place of `self.body`."""
        blocks, threads = map(len, self.everyone)
        out = self.allocate(8 * blocks * threads, width=8)
        self.lines = end = []
        total = self.make("memref.load %sum[] : memref<index>")
        self.store(total, out, self.affine("%bx", threads, "%tx"), width=8)
        self.lines = ids = []
        has_clusters = self.cluster_size > 1
        shape = [self.spell_axes("clusters", "k", self.cluster_size, False)] if has_clusters else []
        shape.append(self.spell_axes("blocks", "b", blocks, may_fold=not has_clusters))
        shape.append(self.spell_axes("threads", "t", threads))
        if self.attributions:
            shape.append(f"workgroup({', '.join(self.attributions)})")
        return [
            f"func.func @{name}({', '.join(map(': '.join, self.parameters.items()))}) {{",
            *(
                f"  {name} = arith.constant {value} : {type}"
                for (value, type), name in self.constants.items()
            ),
            *(f"  {line}" for line in self.host),
            f"  gpu.launch {' '.join(shape)} {{",
            *ids,
            *self.setup,
            *["    gpu.barrier"] * bool(self.attributions),
            *body,
            *end,
            "    gpu.terminator",
            "  }",
            "  return",
            "}",
        ]
