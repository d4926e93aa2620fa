// Both back ends hold tensor-core ops to their alignment.

// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefixes

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
!halves = memref<32x40xf16>
!floats = memref<32x40xf32>

gpu.module @m {
  // RUN: not %sim %s --entry wmma 2>&1 | %{check} WMMA,WMMA-SIM
  // RUN: not %ptx %s --entry wmma 2>&1 | %{check} WMMA,WMMA-PTX
  gpu.func @wmma(%in: !halves, %out: !floats) kernel {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    // WMMA-SIM: :[[#@LINE+2]]:{{.*}} error: gpu.subgroup_mma_load_matrix {{.*}} needs a leadDimension that is a multiple of 8 elements (16 bytes), but it is 20 (32 times) [misaligned]
    // WMMA-PTX: :[[#@LINE+1]]:{{.*}} error: wmma.load{{.*}} needs a stride that is a multiple of 8 elements (16 bytes), but it is 20 (32 times) [misaligned]
    %a = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 20 : index} : !halves -> !a
    // WMMA: :[[#@LINE+1]]:{{.*}} error: {{.*}} needs an address that is a multiple of 32 bytes, but is 16 past one (32 times) [misaligned]
    %b = gpu.subgroup_mma_load_matrix %in[%c0, %c8] {leadDimension = 40 : index} : !halves -> !b
    // Rows that are padded by 16 bytes are right.
    %c = gpu.subgroup_mma_load_matrix %out[%c16, %c8] {leadDimension = 20 : index} : !floats -> !c
    %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
    // WMMA: :[[#@LINE+1]]:{{.*}} error: {{.*}} multiple of 4 elements (16 bytes), but it is 17 (32 times) [misaligned]
    gpu.subgroup_mma_store_matrix %d, %out[%c0, %c0] {leadDimension = 17 : index} : !c, !floats
    gpu.return
  }

  // A lane holds 16 bytes of these sums, so that is all that their rows need.
  // RUN: %sim %s --entry small_fragment
  gpu.func @small_fragment(%io: !halves) kernel {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %c = gpu.subgroup_mma_load_matrix %io[%c0, %c8] {leadDimension = 40 : index} : !halves -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %c, %io[%c16, %c8] {leadDimension = 40 : index} : !gpu.mma_matrix<16x16xf16, "COp">, !halves
    gpu.return
  }

  // Only the first 16 lanes name a row, so the others' addresses do not count.
  // RUN: %sim %s --arch sm_90 --entry rows --arg pitch=24 2>&1 | %{check} RIGHT
  // RUN: not %sim %s --arch sm_90 --entry rows --arg pitch=20 2>&1 | %{check} ROWS
  // RUN: not %ptx %s --arch sm_90 --entry rows --arg pitch=20 2>&1 | %{check} ROWS
  llvm.mlir.global private @tile() {addr_space = 3 : i32} : !llvm.array<1024 x f16>
  gpu.func @rows(%out: memref<32xi32>, %pitch: i32) kernel {
    %tx = gpu.thread_id x
    %lane = arith.index_cast %tx : index to i32
    %c16 = arith.constant 16 : i32
    %skew = arith.divui %lane, %c16 : i32
    %start = arith.muli %lane, %pitch : i32
    %at = arith.addi %start, %skew : i32
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %row = llvm.getelementptr %tile[%at] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f16
    // ROWS: :[[#@LINE+1]]:{{.*}} error: {{.*}}stmatrix{{.*}} by thread (1, 0, 0) {{.*}} needs a row address that is a multiple of 16 bytes, but is 8 past one (8 times) [misaligned]
    nvvm.stmatrix %row, %skew, %lane {layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32, i32
    gpu.barrier
    // ROWS: :[[#@LINE+1]]:{{.*}} error: {{.*}}ldmatrix{{.*}} needs a row address that is a multiple of 16 bytes, but is 8 past one (8 times) [misaligned]
    %both = nvvm.ldmatrix %row {num = 2 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32)>
    %second = llvm.extractvalue %both[1] : !llvm.struct<(i32, i32)>
    // RIGHT: %out: 32xi32 = [0, 1, 2, 3, 4, 5, 6, 7, ...], min 0, max 31
    memref.store %second, %out[%tx] : memref<32xi32>
    gpu.return
  }
}
