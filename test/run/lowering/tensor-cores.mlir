// Matrix ops that MLIR does not lower.

!floats = !gpu.mma_matrix<16x16xf32, "COp">
!halves = !gpu.mma_matrix<16x16xf16, "COp">
!integers = !gpu.mma_matrix<16x16xi32, "COp">

gpu.module @m {
  // RUN: %sim %s --entry results 2>&1 | FileCheck %s
  // CHECK: %floats: 16x16xf32 = {{.*}}, min -3, max -3,
  // CHECK: %halves: 16x16xf16 = {{.*}}, min 3, max 3,
  // CHECK: %sums: 32x4xf32 = [97, 98, 195, 196, 97, {{.*}}, min 97, max 196,
  gpu.func @results(%floats: memref<16x16xf32>, %halves: memref<16x16xf16>, %sums: memref<32x4xf32>) kernel {
    %c0 = arith.constant 0 : index
    %five = arith.constant 5.0 : f32
    %two = arith.constant 2.0 : f32
    %a = gpu.subgroup_mma_constant_matrix %five : !floats
    %b = gpu.subgroup_mma_constant_matrix %two : !floats
    %difference = gpu.subgroup_mma_elementwise subf %a, %b : (!floats, !floats) -> !floats
    %negated = gpu.subgroup_mma_elementwise negatef %difference : (!floats) -> !floats
    gpu.subgroup_mma_store_matrix %negated, %floats[%c0, %c0] {leadDimension = 16 : index} : !floats, memref<16x16xf32>

    %half_five = arith.truncf %five : f32 to f16
    %half_two = arith.truncf %two : f32 to f16
    %c = gpu.subgroup_mma_constant_matrix %half_five : !halves
    %d = gpu.subgroup_mma_constant_matrix %half_two : !halves
    %e = gpu.subgroup_mma_elementwise subf %c, %d : (!halves, !halves) -> !halves
    gpu.subgroup_mma_store_matrix %e, %halves[%c0, %c0] {leadDimension = 16 : index} : !halves, memref<16x16xf16>

    // Each of the four lanes of a row adds 1*1 + 2*2 + 1*3 + 4*4 = 24 to its
    // upper half, and twice that to the lower.
    %left = arith.constant dense<[[1.0, 2.0], [2.0, 4.0], [1.0, 4.0], [2.0, 8.0]]> : vector<4x2xbf16>
    %right = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xbf16>
    %start = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
    %product = nvgpu.mma.sync(%left, %right, %start) {mmaShape = [16, 8, 16]} : (vector<4x2xbf16>, vector<2x2xbf16>, vector<2x2xf32>) -> vector<2x2xf32>
    %flat = vector.shape_cast %product : vector<2x2xf32> to vector<4xf32>
    %lane = gpu.thread_id x
    vector.store %flat, %sums[%lane, %c0] : memref<32x4xf32>, vector<4xf32>
    gpu.return
  }

  // RUN: %show-ptx %s --line %(line+4) | FileCheck %s --check-prefix=INTEGERS
  // INTEGERS: wmma.load.c
  // INTEGERS-COUNT-8: neg.s32
  // INTEGERS: wmma.store.d
  gpu.func @integers(%io: memref<16x16xi32>) kernel {
    %c0 = arith.constant 0 : index
    %a = gpu.subgroup_mma_load_matrix %io[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xi32> -> !integers
    %b = gpu.subgroup_mma_elementwise negates %a : (!integers) -> !integers
    gpu.subgroup_mma_store_matrix %b, %io[%c0, %c0] {leadDimension = 16 : index} : !integers, memref<16x16xi32>
    gpu.return
  }

  // RUN: not %sim %s --entry refused 2>&1 | FileCheck %s --check-prefix=REFUSED --implicit-check-not=error
  gpu.func @refused(%x: f16) kernel {
    %a = gpu.subgroup_mma_constant_matrix %x : !halves
    // REFUSED: .mlir:[[#@LINE+1]]:10: error: 'gpu.subgroup_mma_elementwise' cannot be lowered: extf would need fragments of two types
    %b = gpu.subgroup_mma_elementwise extf %a : (!halves) -> !floats
    %left = arith.constant dense<1.0> : vector<4x2xbf16>
    %right = arith.constant dense<1.0> : vector<2x2xbf16>
    // REFUSED: .mlir:[[#@LINE+1]]:10: error: 'nvgpu.mma.sync' cannot be lowered: PTX sums products of bf16 only in f32
    %c = nvgpu.mma.sync(%left, %right, %right) {mmaShape = [16, 8, 16]} : (vector<4x2xbf16>, vector<2x2xbf16>, vector<2x2xbf16>) -> vector<2x2xbf16>
    gpu.return
  }
}

// Eight products of 1.5 and 1.5, and 1.5.
// RUN: %sim %s --entry constants 2>&1 | FileCheck %s --check-prefix=CONSTANTS
// CONSTANTS: min 19.5, max 19.5
func.func @constants(%o: memref<16x16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.5 : f32
    %a = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<16x8xf32, "AOp">
    %b = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<8x16xf32, "BOp">
    %c = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<16x16xf32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x8xf32, "AOp">, !gpu.mma_matrix<8x16xf32, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %d, %o[%c0, %c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<16x16xf32>
    gpu.terminator
  }
  return
}
