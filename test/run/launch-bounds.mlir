// What a kernel's attributes demand of its launches.
// DEFINE: %{refuses} = not %sim %s 2>&1 --entry

module attributes {gpu.container_module} {
  gpu.module @m {
    // RUN: %sim %s --entry own 2>&1 | grep 'Calling @own grid=2x1x1 block=2$'
    gpu.func @own() kernel attributes {nvvm.cluster_dim = array<i32: 2>, nvvm.maxntid = array<i32: 2>} {
      %block = gpu.block_id x
      %cluster = gpu.cluster_id x
      %rank = gpu.cluster_block_id x
      %size = gpu.cluster_dim_blocks x
      gpu.printf "block %lld: cluster %lld, rank %lld of %lld\n", %block, %cluster, %rank, %size : index, index, index, index
      gpu.return
    }
    gpu.func @known() kernel attributes {known_cluster_size = array<i32: 3, 1, 1>} {
      gpu.return
    }
  }

  // RUN: %sim %s --entry inherits --arg blocks=4 --arg threads=1 | FileCheck %s
  // CHECK: block 2: cluster 1, rank 0 of 2
  // CHECK: block 3: cluster 1, rank 1 of 2
  // RUN: %{refuses} inherits --arg blocks=4 --arg threads=3 | FileCheck %s --check-prefix=THREADS
  func.func @inherits(%blocks: index, %threads: index) {
    %c1 = arith.constant 1 : index
    // THREADS: .mlir:[[#@LINE+1]]:5: error: the number of threads in a block is 3, but the kernel allows 2 [launch-limit]
    gpu.launch_func @m::@own blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
    return
  }

  // RUN: %{refuses} contradicts --arg size=1 | FileCheck %s --check-prefix=SIZE
  // RUN: not %ptx %s --entry contradicts --arg size=1 2>&1 | FileCheck %s --check-prefix=SIZE
  func.func @contradicts(%size: index) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    // SIZE: .mlir:[[#@LINE+1]]:5: error: the cluster's size is 1x1x1, but the kernel requires 2x1x1 [launch-limit]
    gpu.launch_func @m::@own clusters in (%size, %c1, %c1) blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }

  // RUN: %sim %s --entry divides --arg blocks=6
  // RUN: %{refuses} divides --arg blocks=4 | FileCheck %s --check-prefix=GRID
  func.func @divides(%blocks: index) {
    %c1 = arith.constant 1 : index
    // GRID: .mlir:[[#@LINE+1]]:5: error: the kernel's clusters of 3x1x1 do not divide the grid of 4x1x1 [launch-limit]
    gpu.launch_func @m::@known blocks in (%blocks, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}
