// Only a chip with the suffix `a` has more than 48 KiB of static shared memory.
// RUN: mlir-gpu-lsp check %s | count 0
// RUN: %sim %s --arch sm_90a
// RUN: %sim %s 2>&1 | grep '^%%out' > %t
// RUN: %ptx %s 2>&1 | grep '^%%out' | diff %t -

// 65 KiB fit three times into 228 KiB, and three warps are 4% of 64.
// RUN: %if ptxas && cuda-headers %{ mlir-gpu-lsp preview %s --line %(line+11) --stage resources | FileCheck %s --check-prefix=LINE %}
// LINE: sm_90a: {{.*}} 65536 B shared, 4% occupancy (limited by shared memory)

// RUN: not mlir-gpu-lsp check %s --arch sm_90 | grep '65536 bytes of static shared memory, but sm_90 allows at most 49152'
// RUN: not mlir-gpu-lsp check %s --arch sm_100f | grep 'sm_100f allows at most 49152'
// RUN: not %sim %s --arch sm_90 2>&1 | grep 'sm_90 allows 0 to 49152 .launch-limit.'

// Without a named chip, an op that only sm_90a has brings its limit along.
// RUN: sed 's/ .#nvvm.target<.*>. {/ {/; s/gpu.barrier/nvvm.wgmma.fence.aligned/' %s | mlir-gpu-lsp check - | count 0
module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target<chip = "sm_90a">] {
    gpu.func @k(%out: memref<32xf32>) workgroup(%s: memref<16384xf32, #gpu.address_space<workgroup>>)
        kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
      %t = gpu.thread_id x
      %c512 = arith.constant 512 : index
      %c1 = arith.constant 1 : index
      %i = arith.muli %t, %c512 : index
      %v = memref.load %out[%t] : memref<32xf32>
      memref.store %v, %s[%i] : memref<16384xf32, #gpu.address_space<workgroup>>
      gpu.barrier
      %n = arith.xori %t, %c1 : index
      %j = arith.muli %n, %c512 : index
      %w = memref.load %s[%j] : memref<16384xf32, #gpu.address_space<workgroup>>
      memref.store %w, %out[%t] : memref<32xf32>
      gpu.return
    }
  }
}
