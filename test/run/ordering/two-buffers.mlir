// With two buffers, plain stores need only one barrier a round. With one, they race.

// RUN: %{counting} %s | FileCheck %s
// Place p has 4 * (63 - p) + 64 * (0 + ... + 3).
// CHECK: %sums: 64xi32 = [636, 632, 628, {{.*}}], min 384, max 636
// RUN: sed 's/andi %%row, %%c1/andi %%row, %%c0/' %s | %{broken} | FileCheck %s --check-prefix=ONE
// ONE: error: memref.load {{.*}} races with memref.store {{.*}} [data-race]

!input = memref<256xi32>
!rows = memref<2x64xi32, #gpu.address_space<workgroup>>

func.func @sum_rows(%x: !input, %sums: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%rows : !rows) {
    %mirror = arith.subi %c63, %tx : index
    %total = scf.for %row = %c0 to %c4 step %c1 iter_args(%sum = %zero) -> i32 {
      %start = arith.muli %row, %c64 : index
      %i = arith.addi %start, %tx : index
      %own = memref.load %x[%i] : !input
      %current = arith.andi %row, %c1 : index
      memref.store %own, %rows[%current, %tx] : !rows
      gpu.barrier
      %value = memref.load %rows[%current, %mirror] : !rows
      %more = arith.addi %sum, %value : i32
      scf.yield %more : i32
    }
    memref.store %total, %sums[%tx] : memref<64xi32>
    gpu.terminator
  }
  return
}
