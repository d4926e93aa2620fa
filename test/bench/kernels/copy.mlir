// One element a thread. Both sizes must be multiples of 16.

!grid = memref<?x?xf32>

// gpu-run: in=64x64 out=64x64
func.func @copy(%in: !grid, %out: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %rows = memref.dim %in, %c0 : !grid
  %columns = memref.dim %in, %c1 : !grid
  %high = arith.divui %rows, %c16 : index
  %wide = arith.divui %columns, %c16 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %wide, %gy = %high, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c16, %sz = %c1) {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %value = memref.load %in[%y, %x] : !grid
    memref.store %value, %out[%y, %x] : !grid
    gpu.terminator
  }
  return
}
