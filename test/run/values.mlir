// Results in which a GPU differs from a CPU, or which LLVM leaves open.

gpu.module @m {
  // RUN: %sim %s --entry conversions --arg big=3e9 --arg zero=0 | FileCheck %s --check-prefix=CONVERT
  gpu.func @conversions(%big: f32, %zero: f32) kernel {
    %low = arith.negf %big : f32
    %nan = arith.divf %zero, %zero : f32
    %all = vector.from_elements %big, %low, %nan : vector<3xf32>
    %signed = arith.fptosi %all : vector<3xf32> to vector<3xi32>
    %s:3 = vector.to_elements %signed : vector<3xi32>
    // CONVERT: 2147483647 -2147483648 0 nan
    gpu.printf "%d %d %d %f\n", %s#0, %s#1, %s#2, %nan : i32, i32, i32, f32
    %a = arith.fptoui %low : f32 to i32
    %b = arith.fptosi %big : f32 to i16
    %c = arith.fptosi %nan : f32 to i64
    // CONVERT-NEXT: 0 32767 8000000000000000
    gpu.printf "%u %d %llx\n", %a, %b, %c : i32, i16, i64
    gpu.return
  }

  // RUN: %sim %s --entry integers --arg far=33 --arg zero=0 | FileCheck %s --check-prefix=INTEGER
  gpu.func @integers(%far: i32, %zero: i32) kernel {
    %x = arith.constant -64 : i32
    %left = arith.shli %x, %far : i32
    %right = arith.shrui %x, %far : i32
    %signed = arith.shrsi %x, %far : i32
    %quotient = arith.divui %far, %zero : i32
    %leading = "llvm.intr.ctlz"(%zero) <{is_zero_poison = true}> : (i32) -> i32
    // INTEGER: 0 0 -1 -1 32
    gpu.printf "%d %d %d %d %d\n", %left, %right, %signed, %quotient, %leading : i32, i32, i32, i32, i32
    gpu.return
  }

  // RUN: %sim %s --entry constants | FileCheck %s --check-prefix=CONSTANT
  gpu.func @constants() kernel {
    %big = arith.constant 3.0e9 : f32
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %a = arith.fptosi %big : f32 to i32
    %b = arith.shli %one, %width : i32
    %c = arith.shrui %a, %width : i32
    // CONSTANT: 2147483647 0 0
    gpu.printf "%d %d %d\n", %a, %b, %c : i32, i32, i32
    gpu.return
  }

  // x is 1 + 2^-12, and a rounded square would lose its last term, 2^-24.
  // RUN: %sim %s --entry floats --arg x=1.000244140625 --arg y=1.00048828125 --arg zero=0 | FileCheck %s --check-prefix=FLOAT
  gpu.func @floats(%x: f32, %y: f32, %zero: f32) kernel {
    %square = arith.mulf %x, %x fastmath<contract> : f32
    %contracted = arith.subf %square, %y fastmath<contract> : f32
    %xs = vector.broadcast %x : f32 to vector<1xf32>
    %minus_y = arith.negf %y : f32
    %ys = vector.broadcast %minus_y : f32 to vector<1xf32>
    %sums = vector.fma %xs, %xs, %ys : vector<1xf32>
    %fused = vector.extract %sums[0] : f32 from vector<1xf32>
    // FLOAT: 0x1p-24 0x1p-24
    gpu.printf "%a %a\n", %contracted, %fused : f32, f32
    %minus_zero = arith.negf %zero : f32
    %a = llvm.intr.maxnum(%minus_zero, %zero) : (f32, f32) -> f32
    %b = llvm.intr.minnum(%zero, %minus_zero) : (f32, f32) -> f32
    // FLOAT-NEXT: 0 -0
    gpu.printf "%g %g\n", %a, %b : f32, f32
    gpu.return
  }

  memref.global "private" constant @factors : memref<16x16xf32> = dense<1.0004> {alignment = 32}

  // tf32 keeps ten bits of the fraction, so each factor is read as 1.
  // RUN: %sim %s --entry tf32 2>&1 | FileCheck %s --check-prefix=TF32
  // TF32: %mma: 32xf32 = {{.*}}, min 8, max 8,
  // TF32: %wmma: 16x16xf32 = {{.*}}, min 8, max 8,
  gpu.func @tf32(%mma: memref<32xf32>, %wmma: memref<16x16xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %a = arith.constant dense<1.0004> : vector<4x1xf32>
    %b = arith.constant dense<1.0004> : vector<2x1xf32>
    %c = arith.constant dense<0.0> : vector<2x2xf32>
    %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
    %first = vector.extract %d[0, 0] : f32 from vector<2x2xf32>
    %tx = gpu.thread_id x
    memref.store %first, %mma[%tx] : memref<32xf32>

    %factors = memref.get_global @factors : memref<16x16xf32>
    %zero = arith.constant 0.0 : f32
    %e = gpu.subgroup_mma_load_matrix %factors[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xf32> -> !gpu.mma_matrix<16x8xf32, "AOp">
    %f = gpu.subgroup_mma_load_matrix %factors[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xf32> -> !gpu.mma_matrix<8x16xf32, "BOp">
    %g = gpu.subgroup_mma_constant_matrix %zero : !gpu.mma_matrix<16x16xf32, "COp">
    %h = gpu.subgroup_mma_compute %e, %f, %g : !gpu.mma_matrix<16x8xf32, "AOp">, !gpu.mma_matrix<8x16xf32, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %h, %wmma[%c0, %c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<16x16xf32>
    gpu.return
  }
}
