// The resources line says what cannot launch.
// REQUIRES: ptxas
// RUN: mlir-gpu-lsp preview %s --line %(line+6) --stage resources | FileCheck %s --check-prefix=REGISTERS
// 64 doubles take 128 registers, and 65,536 of them serve at most 512 threads.
// REGISTERS: sm_90: {{1[3-9][0-9]}} registers, no spills, 0 B shared, cannot launch: {{1[3-9][0-9]}} registers × 1024 threads do not fit in a block, which can have at most {{256|384}} such threads
module attributes {gpu.container_module} {
  gpu.module @k {
    gpu.func @heavy(%io: memref<2048xf64>, %out: memref<1024xf64>, %n: index) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %tx = gpu.thread_id x
      %v = vector.load %io[%tx] : memref<2048xf64>, vector<64xf64>
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v) -> vector<64xf64> {
        %x = memref.load %io[%i] : memref<2048xf64>
        %b = vector.broadcast %x : f64 to vector<64xf64>
        %m = arith.mulf %a, %b : vector<64xf64>
        scf.yield %m : vector<64xf64>
      }
      %s = vector.reduction <add>, %r : vector<64xf64> into f64
      memref.store %s, %out[%tx] : memref<1024xf64>
      gpu.return
    }
  }
  func.func @f(%io: memref<2048xf64>, %out: memref<1024xf64>, %n: index) {
    %c1 = arith.constant 1 : index
    %c1024 = arith.constant 1024 : index
    gpu.launch_func @k::@heavy blocks in (%c1, %c1, %c1) threads in (%c1024, %c1, %c1)
        args(%io : memref<2048xf64>, %out : memref<1024xf64>, %n : index)
    return
  }
}
