"""Writes a kernel that converts to and from small floats, and counts the results
that differ from those that MLIR's parser gives for the same literals."""

import struct

# The name, the bits of exponent and mantissa, and the bias.
FORMATS = [
    ("f8E4M3FN", 4, 3, 7),
    ("f8E5M2", 5, 2, 15),
    ("f8E4M3FNUZ", 4, 3, 8),
    ("f8E3M4", 3, 4, 3),
]


def neighbours(value):
    bits = struct.unpack("I", struct.pack("f", value))[0]
    return [struct.unpack("f", struct.pack("I", bits + i))[0] for i in (-1, 0, 1)]


def make_inputs(exponent_bits, mantissa_bits, bias):
    """Each code's value, each tie between two, and the floats next to those."""
    values = [0.0, 1e-30, 1e30]
    for half in range(1, 2 ** (exponent_bits + mantissa_bits + 1) + 1):
        exponent, fraction = divmod(half, 2 ** (mantissa_bits + 1))
        digits = fraction / 2 ** (mantissa_bits + 1) + (exponent > 0)
        values += neighbours(digits * 2.0 ** (max(exponent, 1) - bias))
    return [f"{sign * value:.17e}" for value in values for sign in (1, -1)]


for name, *layout in FORMATS:
    inputs = make_inputs(*layout)
    wide, small = (f"memref<{len(inputs)}x{element}>" for element in ("f32", name))
    # Beyond the largest value, inputs stand for the infinities and NaNs too.
    print(f"""
memref.global "private" constant @in_{name} : {wide} = dense<[{", ".join(inputs)}]>
memref.global "private" constant @out_{name} : {small} = dense<[{", ".join(inputs)}]>
func.func @check_{name}() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant {len(inputs)} : index
  %inputs = memref.get_global @in_{name} : {wide}
  %outputs = memref.get_global @out_{name} : {small}
  %right = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %c0) -> index {{
    %input = memref.load %inputs[%i] : {wide}
    %expected = memref.load %outputs[%i] : {small}
    %narrow = arith.truncf %input : f32 to {name}
    %double = arith.extf %narrow : {name} to f64
    %again = arith.truncf %double : f64 to {name}
    %a = arith.bitcast %expected : {name} to i8
    %b = arith.bitcast %narrow : {name} to i8
    %c = arith.bitcast %again : {name} to i8
    %is_rounded = arith.cmpi eq, %a, %b : i8
    %is_kept = arith.cmpi eq, %a, %c : i8
    %is_right = arith.andi %is_rounded, %is_kept : i1
    %one = arith.index_castui %is_right : i1 to index
    %next = arith.addi %sum, %one : index
    scf.yield %next : index
  }}
  gpu.printf "{name}: %lld of %lld\\n", %right, %count : index, index
  return
}}""")

calls = "\n".join(f"func.call @check_{name}() : () -> ()" for name, *_ in FORMATS)
print(f"""
func.func @main() {{
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {{
    {calls}
    gpu.terminator
  }}
  return
}}""")
