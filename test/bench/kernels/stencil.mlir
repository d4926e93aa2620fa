// The mean of each point and its four neighbours; the edges repeat.
// Both sizes must be multiples of 16.

!grid = memref<?x?xf32>

// gpu-run: in=64x64 out=64x64
func.func @stencil(%in: !grid, %out: !grid) {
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
    %left = affine.max affine_map<(i) -> (i - 1, 0)>(%x)
    %right = affine.min affine_map<(i, n) -> (i + 1, n - 1)>(%x, %columns)
    %up = affine.max affine_map<(i) -> (i - 1, 0)>(%y)
    %down = affine.min affine_map<(i, n) -> (i + 1, n - 1)>(%y, %rows)
    %west = memref.load %in[%y, %left] : !grid
    %east = memref.load %in[%y, %right] : !grid
    %north = memref.load %in[%up, %x] : !grid
    %south = memref.load %in[%down, %x] : !grid
    %own = memref.load %in[%y, %x] : !grid
    %across = arith.addf %west, %east : f32
    %along = arith.addf %north, %south : f32
    %around = arith.addf %across, %along : f32
    %all = arith.addf %around, %own : f32
    %fifth = arith.constant 0.2 : f32
    %mean = arith.mulf %all, %fifth : f32
    memref.store %mean, %out[%y, %x] : !grid
    gpu.terminator
  }
  return
}
