// O = softmax(Q * K^T / sqrt(32)) * V, for one head of 32 features. A block has
// 8 queries, and takes the keys 32 at a time, with a running softmax.
// The number of rows must be a multiple of 32.

!matrix = memref<?x32xf32>
!rows = memref<8x32xf32, #gpu.address_space<workgroup>>
!keys = memref<32x33xf32, #gpu.address_space<workgroup>>
!values = memref<32x32xf32, #gpu.address_space<workgroup>>

// gpu-run: Q=64x32 K=64x32 V=64x32 O=64x32
func.func @attention(%Q: !matrix, %K: !matrix, %V: !matrix, %O: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %scale = arith.constant 0.17677669 : f32
  %n = memref.dim %Q, %c0 : !matrix
  %blocks = arith.divui %n, %c8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %blocks, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1)
             workgroup(%queries : !rows, %keys : !keys, %values : !values,
                       %scores : !rows, %weights : !rows) {
    %row = gpu.global_id y
    %query = memref.load %Q[%row, %tx] : !matrix
    memref.store %query, %queries[%ty, %tx] : !rows
    %end:3 = scf.for %first = %c0 to %n step %c32
        iter_args(%top = %lowest, %total = %zero, %mix = %zero) -> (f32, f32, f32) {
      scf.for %j = %ty to %c32 step %c8 {
        %source = arith.addi %first, %j : index
        %key = memref.load %K[%source, %tx] : !matrix
        memref.store %key, %keys[%j, %tx] : !keys
        %value = memref.load %V[%source, %tx] : !matrix
        memref.store %value, %values[%j, %tx] : !values
      }
      gpu.barrier // The tiles are complete.
      %product = scf.for %d = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
        %q = memref.load %queries[%ty, %d] : !rows
        %k = memref.load %keys[%tx, %d] : !keys
        %term = arith.mulf %q, %k : f32
        %more = arith.addf %sum, %term : f32
        scf.yield %more : f32
      }
      %score = arith.mulf %product, %scale : f32
      memref.store %score, %scores[%ty, %tx] : !rows
      gpu.barrier // The scores are complete.
      %newTop = scf.for %j = %c0 to %c32 step %c1 iter_args(%most = %top) -> f32 {
        %other = memref.load %scores[%ty, %j] : !rows
        %more = arith.maxnumf %most, %other : f32
        scf.yield %more : f32
      }
      %below = arith.subf %score, %newTop : f32
      %own = math.exp %below : f32
      memref.store %own, %weights[%ty, %tx] : !rows
      %drop = arith.subf %top, %newTop : f32
      %decay = math.exp %drop : f32
      %oldTotal = arith.mulf %total, %decay : f32
      %oldMix = arith.mulf %mix, %decay : f32
      gpu.barrier // The weights are complete.
      %next:2 = scf.for %j = %c0 to %c32 step %c1
          iter_args(%sum = %oldTotal, %blend = %oldMix) -> (f32, f32) {
        %weight = memref.load %weights[%ty, %j] : !rows
        %value = memref.load %values[%j, %tx] : !values
        %term = arith.mulf %weight, %value : f32
        %moreSum = arith.addf %sum, %weight : f32
        %moreBlend = arith.addf %blend, %term : f32
        scf.yield %moreSum, %moreBlend : f32, f32
      }
      gpu.barrier // No thread still reads the tiles.
      scf.yield %newTop, %next#0, %next#1 : f32, f32, f32
    }
    %result = arith.divf %end#2, %end#1 : f32
    memref.store %result, %O[%row, %tx] : !matrix
    gpu.terminator
  }
  return
}
