// Sums the rows of a 4x64 matrix, from right to left. While the block reads one
// row from workgroup memory, cp.async fetches the next. It needs sm_80.
//
// A wait covers only the thread's own copies, so the barrier comes after it.

!input = memref<256xi32>
!rows = memref<2x64xi32, #gpu.address_space<workgroup>>

func.func @sum_rows(%x: !input, %sums: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             workgroup(%rows : !rows) {
    %mirror = arith.subi %c63, %tx : index
    %firstCopy = nvgpu.device_async_copy %x[%tx], %rows[%c0, %tx], 1 : !input to !rows
    %firstGroup = nvgpu.device_async_create_group %firstCopy
    %total = scf.for %row = %c0 to %c4 step %c1 iter_args(%sum = %zero) -> i32 {
      %next = arith.addi %row, %c1 : index
      %hasNext = arith.cmpi ult, %next, %c4 : index
      scf.if %hasNext {
        %spare = arith.andi %next, %c1 : index
        %start = arith.muli %next, %c64 : index
        %i = arith.addi %start, %tx : index
        %copy = nvgpu.device_async_copy %x[%i], %rows[%spare, %tx], 1 : !input to !rows
      }
      // The last group is empty, so that one wait serves every round.
      %group = nvgpu.device_async_create_group
      nvgpu.device_async_wait %group {numGroups = 1 : i32}
      gpu.barrier // Every thread's copy of this row is there.
      %current = arith.andi %row, %c1 : index
      %value = memref.load %rows[%current, %mirror] : !rows
      gpu.barrier // No thread still reads it.
      %more = arith.addi %sum, %value : i32
      scf.yield %more : i32
    }
    memref.store %total, %sums[%tx] : memref<64xi32>
    gpu.terminator
  }
  return
}
