// Floats of eight bits or fewer.

// RUN: python3 %S/Inputs/small-floats.py > %t.mlir && %sim %t.mlir 2>&1 | FileCheck %s --check-prefix=ALL
// ALL-COUNT-4: : 1542 of 1542

// RUN: %sim %s --entry arithmetic --arg x=0.3,500,-1e9,0.001 2>&1 | FileCheck %s
// CHECK: %out: 4x4xf32 = [0.3125, nan, nan, 0.00195312, 0.625, 1024, -inf, 0.00195312, ...]
// CHECK: %tiny: 4xf32 = [0.5, 6, -6, 0]
gpu.module @m {
  gpu.func @arithmetic(%x: vector<4xf32>, %out: memref<4x4xf32>, %tiny: memref<4xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %a = arith.truncf %x : vector<4xf32> to vector<4xf8E4M3FN>
    %half = arith.extf %a : vector<4xf8E4M3FN> to vector<4xf16>
    %wide_a = arith.extf %half : vector<4xf16> to vector<4xf32>
    %size = math.absf %wide_a : vector<4xf32>
    vector.store %size, %out[%c0, %c0] : memref<4x4xf32>, vector<4xf32>
    %b = arith.truncf %x : vector<4xf32> to vector<4xf8E5M2>
    %two = arith.constant dense<2.0> : vector<4xf8E5M2>
    %twice = arith.mulf %b, %two : vector<4xf8E5M2>
    %wide_b = arith.extf %twice : vector<4xf8E5M2> to vector<4xf32>
    vector.store %wide_b, %out[%c1, %c0] : memref<4x4xf32>, vector<4xf32>
    %c = arith.truncf %x : vector<4xf32> to vector<4xf4E2M1FN>
    %wide_c = arith.extf %c : vector<4xf4E2M1FN> to vector<4xf32>
    vector.store %wide_c, %tiny[%c0] : memref<4xf32>, vector<4xf32>
    gpu.return
  }

  // RUN: not %sim %s --entry rounding 2>&1 | FileCheck %s --check-prefix=ROUNDING
  gpu.func @rounding(%x: f32) kernel {
    // ROUNDING: .mlir:[[#@LINE+1]]:10: error: 'arith.truncf' to 'f8E5M2' can only be lowered with the rounding to_nearest_even
    %y = arith.truncf %x downward : f32 to f8E5M2
    gpu.printf "%f", %y : f8E5M2
    gpu.return
  }
}

// RUN: %sim %s --entry on_host | FileCheck %s --check-prefix=HOST
// HOST: 3.5
func.func @on_host(%x: vector<2xf8E5M2>) {
  %y = arith.constant dense<[1.0, 0.75]> : vector<2xf8E5M2>
  %products = arith.mulf %x, %y : vector<2xf8E5M2>
  %sum = vector.reduction <add>, %products : vector<2xf8E5M2> into f8E5M2
  vector.print %sum : f8E5M2
  return
}
