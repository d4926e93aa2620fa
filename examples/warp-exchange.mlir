// Each warp sums its 32 values through workgroup memory. Lanes do not run in step,
// and a shuffle or a vote orders no memory: that takes nvvm.bar.warp.sync.

!input = memref<64xi32>
!slots = memref<64xi32, #gpu.address_space<workgroup>>

func.func @sum_warps(%x: !input, %sums: !input) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c64 = arith.constant 64 : index
  %allLanes = arith.constant -1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             workgroup(%slots : !slots) {
    %own = memref.load %x[%tx] : !input
    %total = scf.for %level = %c0 to %c5 step %c1 iter_args(%sum = %own) -> i32 {
      %distance = arith.shli %c1, %level : index
      %partner = arith.xori %tx, %distance : index
      memref.store %sum, %slots[%tx] : !slots
      nvvm.bar.warp.sync %allLanes : i32 // The partner has written.
      %other = memref.load %slots[%partner] : !slots
      nvvm.bar.warp.sync %allLanes : i32 // The partner has read.
      %both = arith.addi %sum, %other : i32
      scf.yield %both : i32
    }
    memref.store %total, %sums[%tx] : !input
    gpu.terminator
  }
  return
}
