// Traffic is that of the PTX, and a note's advice works.

// DEFINE: %{notes} = %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=note: --check-prefix

!halves = memref<264xf16>

gpu.module @m {
  // RUN: %{notes} split | %{check} SPLIT
  // RUN: %sim %s --entry split --format json 2>&1 | FileCheck %s --check-prefix JSON
  // JSON: "count":8,"figures":{"fewestSectors":16,"globalBytes":512,"globalRequests":8,"sectors":128},"kind":"traffic","label":"8 accesses of 2 bytes, for want of alignment = 16"
  // JSON: "figures":{"fewestSectors":32,"fewestWavefronts":0,"globalBytes":1024,"globalRequests":16,"sectors":256,"wavefronts":0,"workgroupBytes":0,"workgroupRequests":0},"kind":"totals"
  gpu.func @split(%in: !halves, %out: !halves) kernel {
    %tx = gpu.thread_id x
    %i = affine.apply affine_map<(t) -> (8 * t)>(%tx)
    // SPLIT: :[[#@LINE+1]]:{{.*}} note: vector.load becomes 8 accesses of 2 bytes in PTX, and each touches 16 sectors a warp, where 2 would do; its addresses in this run were multiples of 16, so if they always are, give it `alignment = 16`
    %v = vector.load %in[%i] : !halves, vector<8xf16>
    // SPLIT: :[[#@LINE+1]]:{{.*}} note: vector.transfer_write becomes 8 accesses of 2 bytes {{.*}} use vector.load or vector.store with `alignment = 16`
    vector.transfer_write %v, %out[%i] {in_bounds = [true]} : vector<8xf16>, !halves
    // SPLIT: note: @split in all: 16 global requests, 1024 bytes, 256 sectors (fewest 32){{$}}
    gpu.return
  }

  // RUN: %{notes} cured | %{check} CURED
  // CURED: %out:
  // RUN: %{notes} cured --traffic | %{check} ALL
  gpu.func @cured(%in: !halves, %out: !halves) kernel {
    %tx = gpu.thread_id x
    %i = affine.apply affine_map<(t) -> (8 * t)>(%tx)
    // ALL: note: vector.load touches 16 sectors a warp, where 16 would do
    %v = vector.load %in[%i] {alignment = 16} : !halves, vector<8xf16>
    %aligned = memref.assume_alignment %out, 16 : !halves
    // ALL: note: vector.store touches 16 sectors a warp, where 16 would do
    vector.store %v, %aligned[%i] : !halves, vector<8xf16>
    // ALL: note: @cured in all: 2 global requests, 1024 bytes, 32 sectors (fewest 32)
    gpu.return
  }

  // RUN: %{notes} shifted | %{check} SHIFTED
  gpu.func @shifted(%in: !halves, %out: !halves) kernel {
    %tx = gpu.thread_id x
    %i = affine.apply affine_map<(t) -> (8 * t + 1)>(%tx)
    %j = affine.apply affine_map<(t) -> (8 * t + 4)>(%tx)
    // SHIFTED: note: vector.load becomes 8 accesses {{.*}}; a wider access needs addresses that are multiples of 4, which these are not
    %v = vector.load %in[%i] : !halves, vector<8xf16>
    // SHIFTED: note: vector.store becomes 8 accesses {{.*}} give it `alignment = 8`
    vector.store %v, %out[%j] : !halves, vector<8xf16>
    // SHIFTED: note: @shifted in all
    gpu.return
  }

  // RUN: %{notes} wide | %{check} WIDE
  // RUN: %{notes} wide --arch sm_103 | %{check} CURED
  gpu.func @wide(%out: memref<32x8xf32>, %x: f32) kernel {
    %tx = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %v = vector.broadcast %x : f32 to vector<8xf32>
    // WIDE: note: vector.store becomes 2 accesses of 16 bytes in PTX, and each touches 32 sectors a warp, where 16 would do{{$}}
    vector.store %v, %out[%tx, %c0] {alignment = 32} : memref<32x8xf32>, vector<8xf32>
    // WIDE: note: @wide in all: 2 global requests
    gpu.return
  }

  // Apart, these loads would each waste three quarters of their sectors.
  // RUN: %{notes} merged --traffic | %{check} MERGED
  gpu.func @merged(%in: memref<32x4xf32>, %out: memref<32xf32>) kernel {
    %tx = gpu.thread_id x
    %zero = arith.constant 0.0 : f32
    %aligned = memref.assume_alignment %in, 16 : memref<32x4xf32>
    %total = affine.for %k = 0 to 4 iter_args(%sum = %zero) -> f32 {
      // MERGED: note: memref.load touches 16 sectors a warp, where 16 would do (PTX merges it with its neighbours, 16 bytes at a time)
      %x = memref.load %aligned[%tx, %k] : memref<32x4xf32>
      %more = arith.addf %sum, %x : f32
      affine.yield %more : f32
    }
    // MERGED: note: memref.store touches 4 sectors
    memref.store %total, %out[%tx] : memref<32xf32>
    // MERGED: note: @merged in all: 2 global requests, 640 bytes, 20 sectors (fewest 20)
    gpu.return
  }

  // RUN: %{notes} padding | %{check} PADDING
  gpu.func @padding(%out: memref<32x2xf16>, %x: f16, %y: f32)
      workgroup(%rows: memref<32x64xf16, 3>, %pairs: memref<32x32xf32, 3>, %plain: memref<32x32xf32, 3>) kernel {
    %tx = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %row = vector.broadcast %x : f16 to vector<8xf16>
    %pair = vector.broadcast %y : f32 to vector<2xf32>
    // PADDING-DAG: :[[#@LINE+1]]:{{.*}} note: vector.store has a 8-way bank conflict; pad rows only to a multiple of 16 bytes, which nvgpu.ldmatrix on line [[#@LINE+8]] needs
    vector.store %row, %rows[%tx, %c0] : memref<32x64xf16, 3>, vector<8xf16>
    // PADDING-DAG: :[[#@LINE+1]]:{{.*}} note: vector.store has a 16-way bank conflict; pad rows only to a multiple of 8 bytes, which vector.store on line [[#@LINE+1]] needs
    vector.store %pair, %pairs[%tx, %c0] {alignment = 8} : memref<32x32xf32, 3>, vector<2xf32>
    // PADDING-DAG: :[[#@LINE+1]]:{{.*}} note: memref.store has a 32-way bank conflict{{$}}
    memref.store %y, %plain[%tx, %c0] : memref<32x32xf32, 3>
    gpu.barrier
    // PADDING-DAG: note: nvgpu.ldmatrix has a 8-way bank conflict; pad rows only to a multiple of 16 bytes
    %m = nvgpu.ldmatrix %rows[%tx, %c0] {numTiles = 4 : i32, transpose = false} : memref<32x64xf16, 3> -> vector<4x2xf16>
    %last = vector.extract %m[3] : vector<2xf16> from vector<4x2xf16>
    vector.store %last, %out[%tx, %c0] {alignment = 4} : memref<32x2xf16>, vector<2xf16>
    // PADDING: note: @padding in all: 1 global request, 128 bytes, 4 sectors (fewest 4); 4 workgroup requests, 1408 bytes, 128 wavefronts (fewest 11)
    gpu.return
  }

  // RUN: %{notes} copied | FileCheck %s --check-prefix COPIED
  gpu.func @copied(%in: memref<32xf32>, %out: memref<32xf32>) workgroup(%tile: memref<32x32xf32, 3>) kernel {
    %tx = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %copy = nvgpu.device_async_copy %in[%c0], %tile[%tx, %c0], 2 : memref<32xf32> to memref<32x32xf32, 3>
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group
    // COPIED: note: memref.load has a 32-way bank conflict; pad rows only to a multiple of 8 bytes, which nvgpu.device_async_copy on line [[#@LINE-3]] needs
    %x = memref.load %tile[%tx, %c0] : memref<32x32xf32, 3>
    memref.store %x, %out[%tx] : memref<32xf32>
    gpu.return
  }
}

// Each kernel has totals of its own, over all of its launches.
// RUN: %{notes} two_kernels --traffic | FileCheck %s --check-prefix TWO
func.func @two_kernels(%out: memref<64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  affine.for %round = 0 to 3 {
    // TWO: :[[#@LINE+1]]:{{.*}} in all: 3 global requests, 384 bytes, 12 sectors (fewest 12)
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
      memref.store %x, %out[%tx] : memref<64xf32>
      gpu.terminator
    }
  }
  // TWO: :[[#@LINE+1]]:{{.*}} in all: 1 global request, 128 bytes, 8 sectors (fewest 4)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %i = arith.addi %tx, %tx : index
    memref.store %x, %out[%i] : memref<64xf32>
    gpu.terminator
  }
  return
}
