// On a GPU, a time is the kernel's alone, and no output is lost in silence.
// REQUIRES: cuda-headers

// RUN: mlir-gpu-lsp build %s --entry timed -o %t.timed
// RUN: %mock MOCK_CUDA_TRACE=1 MOCK_CUDA_LOCAL_BYTES=5000 %t.timed 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=printf
// CHECK: mock: warm up, loading is EAGER
// CHECK: mock: stack of 5000 bytes
// CHECK-NEXT: mock: prefetch 400 bytes on stream 0
// CHECK-NEXT: mock: record
// CHECK-NEXT: mock: record
// CHECK-NEXT: mock: launch
// CHECK-NEXT: mock: record
// The host has had the pages in between.
// CHECK-NEXT: mock: prefetch 400 bytes
// CHECK: note: kernel took 1.5 ms, the mean of 3 launches after the first{{$}}

// RUN: %mock MOCK_CUDA_TRACE=1 MOCK_CUDA_PREFETCHES=0 %t.timed 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MOVES --implicit-check-not=prefetch
// MOVES: note: kernel took {{.*}}; that includes moving pages
func.func @timed(%data: memref<100xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    memref.store %x, %data[%i] : memref<100xf32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      memref.store %x, %data[%tx] : memref<100xf32>
      gpu.terminator
    }
  }
  return
}

// RUN: mlir-gpu-lsp build %s --entry prints -o %t.prints
// RUN: %mock MOCK_CUDA_TRACE=1 MOCK_CUDA_PRINTS=524288 %t.prints 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FITS --implicit-check-not=missing
// FITS: mock: printf buffer of 268435456 bytes
// FITS: mock: load
// RUN: %mock MOCK_CUDA_PRINTS=524289 %t.prints 2>&1 | FileCheck %s --check-prefix=FULL -DCALLS=524289 -DHELD=524288
// Here the kernels do their own counting.
// RUN: %mock MOCK_CUDA_FAIL=cuCtxSetLimit:2 mlir-gpu-lsp run %s --entry prints --arg n=3000 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL -DCALLS=3000 -DHELD=2048
// RUN: %mock MOCK_CUDA_FAIL=kernel:700 not %t.prints 2>&1 | FileCheck %s --check-prefix=FAULT
func.func @prints(%n: index) {
  %c1 = arith.constant 1 : index
  affine.for %twice = 0 to 2 {
    // FULL-COUNT-2: .mlir:[[#@LINE+2]]:5: note: output of gpu.printf may be missing: it was called [[CALLS]] times {{.*}} the last [[HELD]]
    // FAULT: .mlir:[[#@LINE+1]]:5: note: output of gpu.printf may be missing: the driver prints it only when
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      gpu.printf "%lld\n", %bx : index
      gpu.terminator
    }
  }
  return
}
