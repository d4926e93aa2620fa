// Behind a launcher, an op that the simulator lacks matters only without a GPU.
// RUN: mlir-gpu-lsp run %s --launcher 'grep -ao mov.u32.*%%clock' | grep clock
// RUN: not mlir-gpu-lsp run %s --launcher 'env CUDA_VISIBLE_DEVICES=' 2>&1 | FileCheck %s
// CHECK: .mlir:[[#@LINE+7]]:10: error: cannot run on a GPU: {{.+}}; nor on the simulator: 'nvvm.read.ptx.sreg.clock' is not supported

// RUN: sed 's/sreg.clock/sreg.laneid/' %s | mlir-gpu-lsp run - --launcher 'env CUDA_VISIBLE_DEVICES=' 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: Running on the CPU simulator
gpu.module @m {
  gpu.func @k(%out: memref<32xi32>) kernel {
    %t = gpu.thread_id x
    %c = nvvm.read.ptx.sreg.clock : i32
    memref.store %c, %out[%t] : memref<32xi32>
    gpu.return
  }
}
