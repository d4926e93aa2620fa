// What the report says of results, and of the warnings of `check`.

module attributes {gpu.container_module} {

// RUN: not %sim %s --entry spoilt 2>&1 | FileCheck %s --check-prefix=SPOILT --implicit-check-not=warning: --implicit-check-not='{{^0$}}' --implicit-check-not=' = ['
// RUN: not %ptx %s --entry spoilt --format json 2>&1 | FileCheck %s --check-prefix=JSON
// JSON: "kind":"buffer",{{.*}}"result 0: 4xi32 is not shown
func.func @spoilt() -> (memref<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %data = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    // SPOILT: .mlir:[[#@LINE+1]]:5: error: {{.*}} [host-memory]
    memref.store %seven, %data[%tx] : memref<4xi32>
    gpu.terminator
  }
  %first = memref.load %data[%c0] : memref<4xi32>
  // SPOILT: result 1 is not shown, as a fault may have spoilt it
  // SPOILT: result 0: 4xi32 is not shown, as a fault may have spoilt it
  return %data, %first : memref<4xi32>, i32
}

// RUN: not %sim %s --entry dangling 2>&1 | FileCheck %s --check-prefix=DANGLING
func.func @dangling(%input: memref<4xi32>) -> memref<4xi32> {
  %data = memref.alloc() : memref<4xi32>
  // DANGLING-NOT: error
  memref.dealloc %input : memref<4xi32>
  // DANGLING: .mlir:[[#@LINE+1]]:3: error: this frees result 0, which the function returns [out-of-bounds]
  memref.dealloc %data : memref<4xi32>
  return %data : memref<4xi32>
}

// Buffers are read in pieces, whatever their memory and layout.
// RUN: %sim %s --entry large 2>&1 | FileCheck %s --check-prefix=LARGE --implicit-check-not=%kept
// LARGE: %last: 300000xi32 = [{{.*}}], min -1, max 99
// LARGE: result 0: 500x400xi32 = [7, -1, 7, 7, 7, 7, 7, 7, ...], min -1, max 8
func.func @large(%kept: memref<300000xf32, strided<[2]>>, %last: memref<300000xi32>) -> memref<500x400xi32, strided<[1, 500]>> {
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  %least = arith.constant -1 : i32
  affine.store %least, %last[299999] : memref<300000xi32>
  %host = memref.alloc() : memref<400x500xi32>
  linalg.fill ins(%seven : i32) outs(%host : memref<400x500xi32>)
  affine.store %least, %host[1, 0] : memref<400x500xi32>
  affine.store %eight, %host[399, 499] : memref<400x500xi32>
  %device = gpu.alloc () : memref<400x500xi32>
  gpu.memcpy %device, %host : memref<400x500xi32>, memref<400x500xi32>
  %turned = memref.transpose %device (i, j) -> (j, i) : memref<400x500xi32> to memref<500x400xi32, strided<[1, 500]>>
  return %turned : memref<500x400xi32, strided<[1, 500]>>
}

// A warning is shown once, if its code is part of the program, and fails nothing.
// RUN: %sim %s --entry warns 2>&1 | FileCheck %s --check-prefix=WARNS --implicit-check-not=warning:
// RUN: %sim %s --entry warns --format json 2>&1 | grep '"code":"printf-format".*"kind":"warning"'
// RUN: mlir-gpu-lsp run %s --on sim --entry warns --disable printf-format 2>&1 | not grep warning:
gpu.module @kernels {
  gpu.func @used(%n: i32) kernel {
    // WARNS: .mlir:[[#@LINE+1]]:{{[0-9]+}}: warning: {{.*}} [printf-format]
    gpu.printf "\n", %n : i32
    gpu.printf "\n", %n : i32 // gpu-ignore: printf-format
    gpu.return
  }
  gpu.func @unused(%n: i32) kernel {
    gpu.printf "\n", %n : i32
    gpu.return
  }
}
func.func @warns(%n: i32) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@used blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%n : i32)
  gpu.launch_func @kernels::@used blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%n : i32)
  return
}
}
