// A workgroup buffer is aligned for the ops that it reaches.

!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!tile = memref<8x32xf32, 3>
!plain = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = none, l2promo = none, oob = zero, interleave = none>
!swizzled = !nvgpu.tensormap.descriptor<tensor = memref<8x32xf32, #gpu.address_space<workgroup>>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!halves = memref<16x16xf16, #gpu.address_space<workgroup>>
!matrix = !gpu.mma_matrix<16x16xf16, "COp">

gpu.module @m {
  memref.global "private" @tile : !tile

  // RUN: %show-ptx %s --line %(line+3) | FileCheck %s --check-prefix=TMA
  // TMA-DAG: .extern .shared .align 1024 .b8 dynamic_shared_memory[];
  // TMA-DAG: .shared .align 128 .b8 tile[1024];
  gpu.func @tma(%plain: !plain, %swizzled: !swizzled) kernel {
    %c0 = arith.constant 0 : index
    %b = nvgpu.mbarrier.create -> !barriers
    %static = memref.get_global @tile : !tile
    nvgpu.tma.async.load %plain[%c0, %c0], %b[%c0] to %static : !plain, !barriers -> !tile
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %dynamic = memref.view %raw[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<8x32xf32, #gpu.address_space<workgroup>>
    nvgpu.tma.async.load %swizzled[%c0, %c0], %b[%c0] to %dynamic : !swizzled, !barriers -> memref<8x32xf32, #gpu.address_space<workgroup>>
    gpu.return
  }

  func.func @load(%tile: !halves, %out: memref<16x16xf16>) {
    %c0 = arith.constant 0 : index
    %m = gpu.subgroup_mma_load_matrix %tile[%c0, %c0] {leadDimension = 16 : index} : !halves -> !matrix
    gpu.subgroup_mma_store_matrix %m, %out[%c0, %c0] {leadDimension = 16 : index} : !matrix, memref<16x16xf16>
    return
  }

  // RUN: mlir-gpu-lsp preview %s --line %(line+5) --stage nvvm | FileCheck %s --check-prefix=MATRIX
  // MATRIX-DAG: @__wg_matrices_0() {addr_space = 3 : i32} :
  // MATRIX-DAG: @__wg_matrices_1() {addr_space = 3 : i32, alignment = 32 : i64}
  // MATRIX-DAG: @__wg_matrices_2() {addr_space = 3 : i32, alignment = 32 : i64}
  // MATRIX-DAG: @__wg_matrices_3() {addr_space = 3 : i32, alignment = 16 : i64}
  gpu.func @matrices(%out: memref<16x16xf16>, %n: index)
      workgroup(%scalars: !halves, %front: !halves, %back: !halves, %rows: !halves) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %x = memref.load %scalars[%c0, %c0] : !halves
    memref.store %x, %front[%c0, %c0] : !halves
    scf.for %i = %c0 to %n step %c1 iter_args(%a = %front, %b = %back) -> (!halves, !halves) {
      func.call @load(%a, %out) : (!halves, memref<16x16xf16>) -> ()
      scf.yield %b, %a : !halves, !halves
    }
    %v = nvgpu.ldmatrix %rows[%c0, %c0] {numTiles = 1 : i32, transpose = false} : !halves -> vector<1x2xf16>
    gpu.return
  }
}
