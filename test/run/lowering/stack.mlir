// A loop does not take more of the stack in each round.

// RUN: %sim %s --entry prints | FileCheck %s
// CHECK: i=0
// CHECK: i=39999
// RUN: %show-ptx %s --line %(line+7) | FileCheck %s --check-prefix=PTX --implicit-check-not=alloca
// PTX: .local
func.func @prints() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 40000 : index
  // The array needs a slot, and so do the arguments of printf.
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %n step %c1 {
      %array = memref.alloca() : memref<1xindex>
      memref.store %i, %array[%c0] : memref<1xindex>
      %same = memref.load %array[%c0] : memref<1xindex>
      gpu.printf "i=%lld\n", %same : index
    }
    gpu.terminator
  }
  return
}

// An array that the next round reads is not that round's own.
// RUN: %sim %s --entry carried | FileCheck %s --check-prefix=CARRIED
// CARRIED: 0 1
// CARRIED-NEXT: 1 2
// CARRIED-NEXT: 2 3
func.func @carried() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %first = memref.alloca() : memref<index>
    memref.store %c0, %first[] : memref<index>
    %last:2 = scf.while (%i = %c1, %old = %first) : (index, memref<index>) -> (index, memref<index>) {
      %new = memref.alloca() : memref<index>
      memref.store %i, %new[] : memref<index>
      %before = memref.load %old[] : memref<index>
      gpu.printf "%lld %lld\n", %before, %i : index, index
      %goes_on = arith.cmpi ult, %i, %c3 : index
      scf.condition(%goes_on) %i, %new : index, memref<index>
    } do {
    ^bb0(%i: index, %new: memref<index>):
      %next = arith.addi %i, %c1 : index
      scf.yield %next, %new : index, memref<index>
    }
    gpu.terminator
  }
  return
}
