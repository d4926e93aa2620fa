"""Writes seeded random kernels that have exactly one right result.

`python3 random_kernels.py SEED` prints one.
"""

import random
import sys

INTEGERS = {"i8": 8, "i16": 16, "i24": 24, "i32": 32, "i64": 64}
FLOATS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
BITS = INTEGERS | FLOATS
BLOCKS, THREADS = 2, 64
SHARED = "#gpu.address_space<workgroup>"


class Kernel:
    """Each `make_` method appends ops, and returns a value of the given type."""

    num_threads = BLOCKS * THREADS

    def __init__(self, seed, size):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.lines, self.count = [], 0
        self.values = {type: [] for type in BITS}
        self.parameters = {f"%p{type}": type for type in self.random.sample(list(BITS), 5)}
        # Ops that need the whole block stay out of branches.
        self.depth = 0
        for type in BITS:
            self.values[type] += [self.make_input(type) for _ in range(2)]
        for name, type in self.parameters.items():
            self.values[type].append(name)
        made = [self.grow() for _ in range(size)]
        # What is not stored is left for the optimiser to combine.
        self.results = self.random.sample(made, size // 2)
        self.results.sort(key=made.index)
        for column, (value, type) in enumerate(self.results):
            at = self.constant(column, "index")
            self.do(f"memref.store {self.to_bits(value, type)}, %out[%id, {at}] : !out")
        self.settings = [f"{name[1:]}={self.draw(t)}" for name, t in self.parameters.items()]

    def do(self, text):
        self.lines.append("  " * (self.depth + 2) + text)

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def op(self, text):
        self.do(f"{(name := self.name())} = {text}")
        return name

    def arith(self, name, type, *operands):
        return self.op(f"arith.{name} {', '.join(operands)} : {type}")

    def cast(self, name, value, source, target):
        return self.arith(name, f"{source} to {target}", value)

    def constant(self, number, type):
        return self.arith("constant", type, str(float(number) if type in FLOATS else number))

    def draw(self, type):
        if type in FLOATS:
            return self.pick([0.0, -0.0, 1.0, self.random.randint(-999, 999) / 16])
        top = 1 << BITS[type] - 1
        return self.pick([0, 1, -1, -top, top - 1, 5, self.random.randrange(-top, top)])

    def any(self, type):
        if self.random.random() < 0.15:
            return self.constant(self.draw(type), type)
        return self.pick(self.values[type][-5:] if self.pick([0, 1]) else self.values[type])

    def below(self, limit):
        bits = self.arith("remui", "i32", self.any("i32"), self.constant(limit, "i32"))
        return self.cast("index_castui", bits, "i32", "index")

    def resize(self, value, source, target, extension="extui"):
        wide, narrow = int(target[1:]), int(source[1:])
        if wide == narrow:
            return value
        return self.cast(extension if wide > narrow else "trunci", value, source, target)

    def to_bits(self, value, type):
        """As an i64. The bits of a NaN are not defined."""
        if type in FLOATS:
            is_nan = self.arith("cmpf uno,", type, value, value)
            value = self.arith("select", type, is_nan, self.constant(77, type), value)
            value = self.cast("bitcast", value, type, f"i{BITS[type]}")
        return self.resize(value, f"i{BITS[type]}", "i64")

    def make_input(self, type):
        mixed = self.arith("muli", "i64", "%seed", self.constant(self.random.getrandbits(63), "i64"))
        mixed = self.arith("shrsi", "i64", mixed, self.constant(self.pick([0, 20, 52, 60]), "i64"))
        if type in INTEGERS:
            return self.resize(mixed, "i64", type)
        whole = self.cast("sitofp", self.resize(mixed, "i64", "i16"), "i16", type)
        return self.arith("divf", type, whole, self.constant(self.pick([7, 300]), type))

    def make_condition(self):
        type = self.pick(list(BITS))
        names = "eq ne slt sge ult ugt" if type in INTEGERS else "oeq one olt oge ult une uno"
        compare = f"cmp{'i' if type in INTEGERS else 'f'} {self.pick(names.split())},"
        return self.arith(compare, type, self.any(type), self.any(type))

    def pick_binary(self, type):
        if type in FLOATS:
            return self.pick("addf subf mulf divf minimumf maximumf".split())
        return self.pick("addi subi muli andi ori xori minsi maxsi minui maxui".split())

    def make_binary(self, type):
        return self.arith(self.pick_binary(type), type, self.any(type), self.any(type))

    def make_special(self, type):
        a, b = self.any(type), self.any(type)
        if type in FLOATS:
            if self.pick([0, 0, 1]) and BITS[type] > 16:
                # math.fma would need the toolkit's libdevice.
                signature = f"({type}, {type}, {type}) -> {type}"
                return self.op(f"llvm.intr.fma({a}, {b}, {self.any(type)}) : {signature}")
            return self.arith("negf", type, a)
        kind = self.pick(["shift", "divide", "count"])
        if kind == "count":
            return self.op(f"math.{self.pick(['ctpop', 'ctlz', 'cttz'])} {a} : {type}")
        b = self.arith("remui", type, b, self.constant(BITS[type], type))
        if kind == "shift":
            return self.arith(self.pick(["shli", "shrui", "shrsi"]), type, a, b)
        b = self.arith("addi", type, b, self.constant(self.pick([1, -100]), type))
        names = "divsi divui remsi remui floordivsi ceildivui".split()
        return self.arith(self.pick(names), type, a, b)

    def make_conversion(self, type):
        source = self.pick(list(BITS))
        value = self.any(source)
        if source in INTEGERS and type in INTEGERS:
            return self.resize(value, source, type, self.pick(["extsi", "extui"]))
        if source in INTEGERS:
            # LLVM rounds a wide integer twice on its way to 16 bits.
            if BITS[type] == 16:
                value, source = self.resize(value, source, "i16"), "i16"
            return self.cast(self.pick(["sitofp", "uitofp"]), value, source, type)
        if type in FLOATS:
            if type == source:
                return value
            if BITS[type] == BITS[source]:
                value, source = self.cast("extf", value, source, "f32"), "f32"
            return self.cast("extf" if BITS[type] > BITS[source] else "truncf", value, source, type)
        for compare, limit in ("olt", 120), ("ogt", -120):
            bound = self.constant(limit, source)
            inside = self.arith(f"cmpf {compare},", source, value, bound)
            value = self.arith("select", source, inside, value, bound)
        return self.cast("fptosi", value, source, type)

    def hide(self, value, type):
        """The same value, of which the optimiser knows nothing."""
        offset, width = self.constant(0, "i32"), self.constant(32, "i32")
        result, valid = self.name(), self.name()
        self.do(f"{result}, {valid} = gpu.shuffle xor {value}, {offset}, {width} : {type}")
        return result

    def make_out_of_range(self, type):
        """A result that LLVM leaves open, and the instruction of PTX does not."""
        if type in FLOATS:
            return self.make_conversion(type)
        if self.pick([0, 1]):
            amount = self.arith("remui", type, self.any(type), self.constant(100, type))
            operands = self.any(type), self.pick([amount, self.any(type)])
            shift = self.pick(["shli", "shrui", "shrsi"])
            result = self.arith(shift, type, *(self.hide(x, type) for x in operands))
        else:
            source = self.pick(list(FLOATS))
            # Some lanes get an infinity or a NaN.
            value = self.arith("divf", source, self.any(source), self.any(source))
            scale = self.constant(self.pick([1, 1000, 60000]), source)
            for _ in range(self.pick([1, 2, 4])):
                value = self.arith("mulf", source, value, scale)
            kind = self.pick(["fptosi", "fptoui"])
            result = self.cast(kind, self.hide(value, source), source, type)
        # LLVM takes the rest of a register for the extension of a narrow result.
        memref, array = f"memref<{THREADS}x{type}, {SHARED}>", f"%static{type}"
        self.do(f"memref.store {result}, {array}[%tx] : {memref}")
        self.do("gpu.barrier")
        result = self.op(f"memref.load {array}[{self.below(THREADS)}] : {memref}")
        self.do("gpu.barrier")
        return result

    def make_select(self, type):
        return self.arith("select", type, self.make_condition(), self.any(type), self.any(type))

    def make_vector(self, type):
        lanes = self.pick([2, 3, 4])
        vector = f"vector<{lanes}x{type}>"
        gather = lambda: ", ".join(self.any(type) for _ in range(lanes))
        a, b = [self.op(f"vector.from_elements {gather()} : {vector}") for _ in "ab"]
        result = self.arith(self.pick_binary(type), vector, a, b)
        return self.op(f"vector.extract {result}[{self.below(lanes)}] : {type} from {vector}")

    def fill_region(self, type, *arguments):
        outer = {type: list(values) for type, values in self.values.items()}
        self.values[type] += arguments
        self.depth += 1
        for _ in range(self.random.randint(0, 3)):
            self.grow()
        last = self.arith(self.pick_binary(type), type, self.values[type][-1], self.any(type))
        self.do(f"scf.yield {last} : {type}")
        self.depth -= 1
        self.values = outer

    def make_branch(self, type):
        result = self.op(f"scf.if {self.make_condition()} -> {type} {{")
        self.fill_region(type)
        self.do("} else {")
        self.fill_region(type)
        self.do("}")
        return result

    def make_loop(self, type):
        carried, bounds = self.name(), f"{self.name()} = %c0 to {self.below(5)} step %c1"
        result = self.op(f"scf.for {bounds} iter_args({carried} = {self.any(type)}) -> {type} {{")
        self.fill_region(type, carried)
        self.do("}")
        return result

    def make_private(self, type):
        memref = f"memref<3x{type}>"
        array = self.op(f"memref.alloca() : {memref}")
        for at in "%c0", "%c1", "%c2", self.below(3):
            self.do(f"memref.store {self.any(type)}, {array}[{at}] : {memref}")
        return self.op(f"memref.load {array}[{self.below(3)}] : {memref}")

    def make_shared(self, type):
        """Fills a static and a dynamic array, which must not overlap."""
        memref = f"memref<{THREADS}x{type}, {SHARED}>"
        start = self.constant(self.pick([0, 8, 64]), "index")
        view = self.op(f"memref.view %dynamic[{start}][] : memref<?xi8, {SHARED}> to {memref}")
        for array in view, f"%static{type}":
            self.do(f"memref.store {self.any(type)}, {array}[%tx] : {memref}")
        self.do("gpu.barrier")
        array = self.pick([view, f"%static{type}"])
        result = self.op(f"memref.load {array}[{self.below(THREADS)}] : {memref}")
        self.do("gpu.barrier")
        return result

    def make_shuffle(self, type):
        if type not in ("i32", "f32", "i64", "f64"):
            return self.make_conversion(type)
        mode = self.pick(["xor", "up", "down", "idx"])
        offset, width = [self.constant(n, "i32") for n in (self.random.randrange(32), 32)]
        own, result, valid = self.any(type), self.name(), self.name()
        self.do(f"{result}, {valid} = gpu.shuffle {mode} {own}, {offset}, {width} : {type}")
        return self.arith("select", type, valid, result, own)

    def make_reduction(self, type):
        if type != "i32":
            return self.make_special(type)
        kind = self.pick("add mul minsi maxui and xor".split())
        if self.pick([0, 1]):
            return self.op(f"gpu.subgroup_reduce {kind} {self.any(type)} : (i32) -> i32")
        result = self.op(f"gpu.all_reduce {kind} {self.any(type)} uniform {{}} : (i32) -> i32")
        self.do("gpu.barrier")
        return result

    def make_atomic(self, type):
        if type not in INTEGERS or type == "i24":
            return self.make_binary(type)
        memref, array = f"memref<{THREADS}x{type}, {SHARED}>", f"%static{type}"
        kind = self.pick("addi maxs minu ori andi muli".split())
        self.do(f"memref.store {self.any(type)}, {array}[%tx] : {memref}")
        self.do("gpu.barrier")
        operands = f"{self.any(type)}, {array}[{self.below(THREADS)}]"
        self.op(f"memref.atomic_rmw {kind} {operands} : ({type}, {memref}) -> {type}")
        self.do("gpu.barrier")
        return self.op(f"memref.load {array}[%tx] : {memref}")

    def grow(self):
        makers = 3 * [self.make_binary, self.make_special, self.make_conversion]
        makers += [self.make_select, self.make_vector]
        if self.depth < 2:
            makers += [self.make_branch, self.make_loop]
        if self.depth == 0:
            makers += [self.make_private, self.make_shared, self.make_shuffle]
            makers += [self.make_reduction, self.make_atomic]
            makers += 2 * [self.make_out_of_range]
        type = self.pick([*BITS, "i32", "i32", "f32"])
        self.values[type].append(value := self.pick(makers)(type))
        return value, type

    def to_program(self):
        """It prints a row for each thread, with a column for each of `results`."""
        shape = f"{self.num_threads}x{len(self.results)}xi64"
        parameters = ", ".join(f"{name}: {type}" for name, type in self.parameters.items())
        arrays = ", ".join(f"%static{t} : memref<{THREADS}x{t}, {SHARED}>" for t in BITS)
        body = "\n".join(self.lines)
        return f"""!out = memref<{shape}>
func.func private @printMemrefI64(memref<*xi64>)
// gpu-run: {" ".join(self.settings)}
func.func @random({parameters}) {{
  %out = gpu.alloc host_shared () : !out
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %blocks = arith.constant {BLOCKS} : index
  %threads = arith.constant {THREADS} : index
  %bytes = arith.constant {64 + 8 * THREADS} : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes workgroup({arrays}) {{
    %dynamic = gpu.dynamic_shared_memory : memref<?xi8, {SHARED}>
    %id = gpu.global_id x
    %seed = arith.index_cast %id : index to i64
{body}
    gpu.terminator
  }}
  %all = memref.cast %out : !out to memref<*xi64>
  call @printMemrefI64(%all) : (memref<*xi64>) -> ()
  return
}}
"""


def make_kernel(seed):
    return Kernel(seed, size=100)


if __name__ == "__main__":
    print(make_kernel(int(sys.argv[1])).to_program())
