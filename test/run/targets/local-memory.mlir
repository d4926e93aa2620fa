// A thread can have 512 KiB of local memory.
// RUN: not mlir-gpu-lsp check %s | FileCheck %s
// RUN: not %sim %s 2>&1 | FileCheck %s
// RUN: not %ptx %s 2>&1 | FileCheck %s
// CHECK: .mlir:[[#@LINE+14]]:3: error: {{.*}}local memory{{.*}} 524288 [launch-limit]

// RUN: %if ptxas %{ mlir-gpu-lsp preview %s --line %(line+12) --stage resources | FileCheck %s --check-prefix=LINE %}
// LINE: no spills, 1048576 B stack frame, 0 B shared, cannot launch: a thread needs 1 MiB of local memory, but the limit is 512 KiB

// RUN: sed 's/256x1024/32x1024/' %s > %t.small.mlir
// RUN: mlir-gpu-lsp check %t.small.mlir | count 0
// RUN: %sim %t.small.mlir 2>&1 | grep 'min 1, max 1'
// RUN: %if ptxas && cuda-headers %{ mlir-gpu-lsp preview %t.small.mlir --line %(line+6) --stage resources | FileCheck %s --check-prefix=SMALL %}
// SMALL: 131072 B stack frame, 0 B shared, {{[0-9]+}}% occupancy

func.func @f(%out: memref<32xf32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %scratch = memref.alloca() : memref<256x1024xf32>
    %one = arith.constant 1.0 : f32
    linalg.fill ins(%one : f32) outs(%scratch : memref<256x1024xf32>)
    %v = memref.load %scratch[%tx, %tx] : memref<256x1024xf32>
    memref.store %v, %out[%tx] : memref<32xf32>
    gpu.terminator
  }
  return
}
