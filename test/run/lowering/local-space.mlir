// A buffer in NVVM's local space, which the thread's id keeps out of registers.
// RUN: %sim %s 2>&1 | FileCheck %s
// CHECK-DAG: 0 has 0
// CHECK-DAG: 3 has 9
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %squares = memref.alloca() : memref<4xindex, 5>
    scf.for %i = %c0 to %c4 step %c1 {
      %square = arith.muli %i, %i : index
      memref.store %square, %squares[%i] : memref<4xindex, 5>
    }
    %own = memref.load %squares[%tx] : memref<4xindex, 5>
    gpu.printf "%ld has %ld\n", %tx, %own : index, index
    gpu.terminator
  }
  return
}
