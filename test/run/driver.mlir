// The GPU back end, against Inputs/MockCuda.cpp.
// REQUIRES: cuda-headers

// RUN: %mock mlir-gpu-lsp run %s > %t.out 2> %t.err
// RUN: FileCheck %s < %t.out
// RUN: FileCheck %s --check-prefix=REPORT < %t.err
// REPORT: Running on Mock GPU (sm_90), compiled for sm_90a
// CHECK: mock: load .target sm_90a{{$}}
// CHECK: mock: with lines of .file 1 "{{.*}}driver.mlir"

// RUN: mlir-gpu-lsp build %s -o %t
// RUN: %mock MOCK_CUDA_FAIL=kernel:700 MOCK_CUDA_KERNELS=1 not %t 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: %mock MOCK_CUDA_FAIL=kernel:700 MOCK_CUDA_KERNELS=3 not %t 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: %mock MOCK_CUDA_FAIL=cuMemAlloc_v2:2 not %t 2>&1 | FileCheck %s --check-prefix=MEMORY
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c15 = arith.constant 15 : index
  %c32 = arith.constant 32 : index
  %host = memref.alloc() : memref<8x16xf32>
  %any = memref.cast %host : memref<8x16xf32> to memref<*xf32>
  // CHECK: mock: register 512 bytes
  gpu.host_register %any : memref<*xf32>
  // MEMORY: .mlir:[[#@LINE+1]]:13: error: cuMemAlloc failed: CUDA_ERROR_OUT_OF_MEMORY
  %device = gpu.alloc () : memref<8x16xf32>
  %five = arith.constant 5.0 : f32
  gpu.memset %device, %five : memref<8x16xf32>, f32
  gpu.memcpy %host, %device : memref<8x16xf32>, memref<8x16xf32>
  %last = memref.load %host[%c7, %c15] : memref<8x16xf32>
  // CHECK-NEXT: {{^5$}}
  vector.print %last : f32

  // CHECK-NEXT: mock: axis of 16, stride 0, box 8
  // CHECK-NEXT: mock: axis of 8, stride 64, box 4
  // CHECK-NEXT: mock: CU_TENSOR_MAP_DATA_TYPE_FLOAT32
  // CHECK-NEXT: mock: CU_TENSOR_MAP_INTERLEAVE_NONE
  // CHECK-NEXT: mock: CU_TENSOR_MAP_SWIZZLE_32B
  %tensor = memref.cast %device : memref<8x16xf32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %tensor box[%c4, %c8] : memref<*xf32> -> <tensor = memref<4x8xf32, 3>, swizzle = swizzle_32b, l2promo = none, oob = zero, interleave = none>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    nvgpu.tma.prefetch.descriptor %map : <tensor = memref<4x8xf32, 3>, swizzle = swizzle_32b, l2promo = none, oob = zero, interleave = none>
    gpu.terminator
  }

  // CHECK-COUNT-2: mock: launch {{.*}} grid 4 2 1 block 32 1 1 shared 100000 stream 0
  %bytes = arith.constant 100000 : i32
  scf.for %i = %c0 to %c2 step %c1 {
    // REPORT: .mlir:[[#@LINE+2]]:5: note: kernel took 1.5 ms, in the second of 2 launches
    // FAULT: .mlir:[[#@LINE+1]]:5: error: this kernel failed: CUDA_ERROR_ILLEGAL_ADDRESS
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c2, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes {
      gpu.terminator
    }
  }

  // CHECK-NEXT: mock: stream [[#FIRST:]] waits for stream [[#]]
  // CHECK-NEXT: mock: launch {{.*}} stream [[#FIRST]]
  %a = gpu.wait async
  %b = gpu.wait async
  // LATE: .mlir:[[#@LINE+1]]:8: error: this kernel failed: CUDA_ERROR_ILLEGAL_ADDRESS
  %t = gpu.launch async [%a, %b] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  gpu.wait [%t]

  // CHECK-NEXT: mock: launch
  // CHECK-NEXT: mock: cluster 2 1 1
  gpu.launch clusters(%ix, %iy, %iz) in (%nx = %c2, %ny = %c1, %nz = %c1)
             blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  gpu.dealloc %device : memref<8x16xf32>
  // CHECK-NEXT: mock: unregister, leaving 0
  memref.dealloc %host : memref<8x16xf32>
  return
}

// No call goes unchecked.
// RUN: for call in cuInit cuDevicePrimaryCtxRetain cuCtxSetCurrent cuModuleLoadDataEx \
// RUN:     cuModuleGetFunction cuFuncSetAttribute cuLaunchKernelEx cuStreamCreate \
// RUN:     cuStreamSynchronize cuStreamWaitEvent cuEventCreate cuEventRecord cuEventQuery \
// RUN:     cuEventDestroy_v2 cuEventElapsedTime cuMemFree_v2 cuMemcpyAsync \
// RUN:     cuMemHostRegister_v2 cuMemHostUnregister cuTensorMapEncodeTiled; do \
// RUN:   %mock MOCK_CUDA_FAIL=$call:1 not %t 2>&1 | grep "error: .*CUDA_ERROR_INVALID_VALUE" || exit 1; done

// RUN: %mock mlir-gpu-lsp run %s --entry takes_int --arg n=41 | grep "mock: first parameter 41"
func.func @takes_int(%n: i32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%d", %n : i32
    gpu.terminator
  }
  return
}

// Without a GPU, only `auto` falls back.
// DEFINE: %{no-gpu} = %mock MOCK_CUDA_FAIL=cuInit:100
// RUN: %{no-gpu} not mlir-gpu-lsp run %s --entry takes_int --on gpu 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not="Running on"
// NONE: error: cannot run on a GPU: the NVIDIA driver says CUDA_ERROR_NO_DEVICE
// RUN: %{no-gpu} mlir-gpu-lsp run %s --entry takes_int 2>&1 | sed -n 1p | grep simulator

// So it does if the driver could not load the kernels.
// RUN: %mock MOCK_CUDA_VERSION=12000 mlir-gpu-lsp run %s --entry takes_int 2>&1 | grep "Running on the CPU simulator"
// RUN: %mock MOCK_CUDA_CAPABILITY=70 mlir-gpu-lsp run %s --entry takes_int 2>&1 | grep "Running on the CPU simulator"
// RUN: %mock MOCK_CUDA_CAPABILITY=70 mlir-gpu-lsp doctor | grep "Mock GPU (sm_70) is older than sm_75"
// RUN: %mock MOCK_CUDA_VERSION=12010 MOCK_CUDA_CAPABILITY=75 mlir-gpu-lsp run %s --entry takes_int 2>&1 | grep "compiled for sm_75"

// A ptxas that does not know the GPU has no say.
// RUN: mkdir -p %t.old/bin && ln -sf /bin/false %t.old/bin/ptxas
// RUN: %mock CUDA_HOME=%t.old mlir-gpu-lsp run %s --entry takes_int | grep "mock: launch"

// A launcher may take the program to a GPU that is not here.
// RUN: %{no-gpu} mlir-gpu-lsp run %s --entry takes_int --launcher "env -u MOCK_CUDA_FAIL" 2>&1 | grep "Running on Mock GPU"
// RUN: %{no-gpu} mlir-gpu-lsp run %s --entry takes_int --launcher env 2>&1 | grep simulator

// Its PTX is for the oldest GPU, but the simulator does not take on that one's limits.
// RUN: %{no-gpu} mlir-gpu-lsp run %s --entry roomy --launcher env
func.func @roomy() {
  %c1 = arith.constant 1 : index
  %bytes = arith.constant 100000 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes {
    gpu.terminator
  }
  return
}

// RUN: %mock mlir-gpu-lsp doctor | FileCheck %s --check-prefix=DOCTOR
// DOCTOR: Driver: CUDA 12.4
// DOCTOR: GPU: Mock GPU (sm_90)

// The driver takes neither overlapping ranges nor read-only pages.
// RUN: %mock mlir-gpu-lsp run %s --entry registers | FileCheck %s --check-prefix=MERGED
// MERGED: mock: register 16 bytes
// MERGED: mock: unregister, leaving 0
// MERGED: mock: register 24 bytes
memref.global "private" constant @table : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
func.func @registers() {
  %table = memref.get_global @table : memref<8xi32>
  affine.for %first = 0 to 3 step 2 {
    %part = memref.subview %table[%first] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: ?>>
    %any = memref.cast %part : memref<4xi32, strided<[1], offset: ?>> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
  }
  return
}

// RUN: %mock not mlir-gpu-lsp run %s --entry gaps 2>&1 | grep "needs a memref whose last stride is 1"
func.func @gaps(%data: memref<8x16xf32, strided<[32, 2]>>) {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %tensor = memref.cast %data : memref<8x16xf32, strided<[32, 2]>> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %tensor box[%c4, %c8] : memref<*xf32> -> <tensor = memref<4x8xf32, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
  return
}
