// A thread's own memory, and what it keeps across barriers.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

// Each thread writes `count` elements before a barrier, and reads three after.
// RUN: %sim %s --entry kept --arg count=3 2>&1 | FileCheck %s --check-prefix=KEPT
// KEPT: %out: 40xindex = [3, 6, 9, 12, 15, 18, 21, 24, ...], min 3, max 120
// RUN: %{finds} kept --arg count=2 | %{check} UNWRITTEN
func.func @kept(%count: index, %out: memref<40xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) private(%own : memref<3xindex, #gpu.address_space<private>>) {
    scf.for %i = %c0 to %count step %c1 {
      %v = arith.addi %tx, %i : index
      memref.store %v, %own[%i] : memref<3xindex, #gpu.address_space<private>>
    }
    %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %c0) -> index {
      gpu.barrier
      // UNWRITTEN: .mlir:[[#@LINE+1]]:12: error: memref.load at [2] of shape 3 {{.*}} reads private memory that its thread has not written (40 times) [uninitialized-read]
      %v = memref.load %own[%i] : memref<3xindex, #gpu.address_space<private>>
      %more = arith.addi %sum, %v : index
      scf.yield %more : index
    }
    memref.store %sum, %out[%tx] : memref<40xindex>
    gpu.terminator
  }
  return
}

// An array of no fixed size outlasts a barrier too.
// RUN: %sim %s --entry sized --arg size=5 2>&1 | FileCheck %s --check-prefix=SIZED
// SIZED: %out: 40xindex = [0, 1, 2, 3, 4, 5, 6, 7, ...], min 0, max 39
func.func @sized(%size: index, %out: memref<40xindex>) {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %own = memref.alloca(%size) : memref<?xindex>
    %i = arith.remui %tx, %size : index
    memref.store %tx, %own[%i] : memref<?xindex>
    gpu.barrier
    %v = memref.load %own[%i] : memref<?xindex>
    memref.store %v, %out[%tx] : memref<40xindex>
    gpu.terminator
  }
  return
}

// Each round of a loop has a new array.
// RUN: %{finds} rounds | %{check} ROUNDS
func.func @rounds(%out: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %c2 step %c1 {
      %own = memref.alloca() : memref<2xindex>
      memref.store %i, %own[%i] : memref<2xindex>
      // ROUNDS: .mlir:[[#@LINE+1]]:{{.*}} has not written [uninitialized-read]
      %v = memref.load %own[%c0] : memref<2xindex>
      memref.store %v, %out[%i] : memref<2xindex>
    }
    gpu.terminator
  }
  return
}
