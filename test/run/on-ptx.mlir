// `run --on ptx`, and that the CPU driver is never taken for a GPU.

// RUN: %ptx %s --entry doubles 2>&1 | FileCheck %s --implicit-check-not=" ms"
// CHECK: {{^}}Running the PTX for sm_75 on the CPU, not on a GPU
// CHECK: %data: 4xindex = [0, 2, 4, 6]

// DEFINE: %{on-path} = env LD_LIBRARY_PATH=%{build}/lib/mlir-gpu-lsp/ptx-driver
// RUN: %{on-path} mlir-gpu-lsp doctor | grep "GPU: missing.*CPU driver"
// RUN: %{on-path} mlir-gpu-lsp run %s --entry doubles --launcher env 2>&1 | sed -n 1p | grep simulator
// RUN: %{on-path} not mlir-gpu-lsp run %s --entry doubles --on gpu 2>&1 | grep "cannot run on a GPU.*CPU driver"
// RUN: %{on-path} not mlir-gpu-lsp run %s --entry doubles --on gpu --launcher env 2>&1 | grep "cannot run on a GPU.*CPU driver"
// RUN: mlir-gpu-lsp build %s --entry doubles -o %t
// RUN: %{on-path} %t 2>&1 | FileCheck %s --implicit-check-not=" ms"
func.func @doubles(%data: memref<4xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %twice = arith.addi %tx, %tx : index
    memref.store %twice, %data[%tx] : memref<4xindex>
    gpu.terminator
  }
  return
}

// RUN: not %ptx %s --entry faults --arg n=1 2>&1 | FileCheck %s --check-prefix=FAULTS --implicit-check-not=error
// RUN: not %ptx %s --entry faults --arg n=513 2>&1 | FileCheck %s --check-prefix=LIMIT --implicit-check-not=error
func.func @faults(%data: memref<8xf32>, %out: memref<8xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %host = memref.alloc() : memref<8xf32>
  %unwritten = gpu.alloc () : memref<8xf32>
  // LIMIT: .mlir:[[#@LINE+1]]:3: error: the number of threads in a block is 1026, {{.*}} [launch-limit]
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %n, %sz = %c1) {
    // FAULTS: .mlir:[[#@LINE+1]]:{{.*}} error: ld{{.*}} multiple of 16 bytes, but is 4 past one (2 times) [misaligned]
    %four = vector.load %data[%n] {alignment = 16} : memref<8xf32>, vector<4xf32>
    %sum = vector.reduction <add>, %four : vector<4xf32> into f32
    %past = arith.addi %tx, %c7 : index
    // FAULTS: .mlir:[[#@LINE+1]]:{{.*}} error: st{{.*}} at byte 32 of 32 by thread (1, 0, 0) {{.*}} [out-of-bounds]
    memref.store %sum, %out[%past] : memref<8xf32>
    // FAULTS: .mlir:[[#@LINE+1]]:{{.*}} [host-memory]
    memref.store %sum, %host[%tx] : memref<8xf32>
    // FAULTS: .mlir:[[#@LINE+1]]:{{.*}} [uninitialized-read]
    %zero = memref.load %unwritten[%tx] : memref<8xf32>
    %id = arith.index_cast %tx : index to i32
    %float = arith.sitofp %id : i32 to f32
    %own = arith.addf %zero, %float : f32
    // FAULTS: .mlir:[[#@LINE+1]]:{{.*}} [data-race]
    memref.store %own, %out[%c0] : memref<8xf32>
    gpu.terminator
  }
  return
}

// RUN: not %ptx %s --entry unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
func.func @unknown() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // UNKNOWN: .mlir:[[#@LINE+1]]:5: error: the CPU driver does not know the instruction 'barrier.cluster.arrive'
    nvvm.cluster.arrive
    gpu.terminator
  }
  return
}

// RUN: not %ptx %s --entry too_few 2>&1 | FileCheck %s --check-prefix=DEADLOCK
func.func @too_few() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %name = arith.constant 3 : i32
    %count = arith.constant 64 : i32
    // DEADLOCK: .mlir:[[#@LINE+1]]:5: error: {{.*}} only 32 threads reach barrier 3 [deadlock]
    nvvm.barrier id = %name number_of_threads = %count
    gpu.terminator
  }
  return
}
