// PTX updates a narrow value through its word, of which the buffer has a part.
// RUN: %sim %s 2>&1 | FileCheck %s
// CHECK: 4 12 4
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %bytes = gpu.alloc () : memref<3xi8>
  %halves = gpu.alloc () : memref<3xi16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %shared = memref.alloca() : memref<3xi8, 3>
    %zero = arith.constant 0 : i8
    %one = arith.constant 1 : i8
    %four = arith.constant 4 : i16
    %eight = arith.constant 8 : i16
    %isFirst = arith.cmpi ult, %tx, %c1 : index
    scf.if %isFirst {
      memref.store %zero, %bytes[%c2] : memref<3xi8>
      memref.store %four, %halves[%c2] : memref<3xi16>
      memref.store %zero, %shared[%c2] : memref<3xi8, 3>
    }
    gpu.barrier
    %0 = memref.atomic_rmw addi %one, %bytes[%c2] : (i8, memref<3xi8>) -> i8
    %1 = memref.atomic_rmw ori %eight, %halves[%c2] : (i16, memref<3xi16>) -> i16
    %2 = memref.atomic_rmw addi %one, %shared[%c2] : (i8, memref<3xi8, 3>) -> i8
    gpu.barrier
    scf.if %isFirst {
      %a = memref.load %bytes[%c2] : memref<3xi8>
      %b = memref.load %halves[%c2] : memref<3xi16>
      %c = memref.load %shared[%c2] : memref<3xi8, 3>
      gpu.printf "%d %d %d\n", %a, %b, %c : i8, i16, i8
    }
    gpu.terminator
  }
  gpu.dealloc %bytes : memref<3xi8>
  gpu.dealloc %halves : memref<3xi16>
  return
}
