// Indices that leave their axis, though the address stays in the buffer. Each
// function is run once within its bounds and once past them.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{clean} = %sim %s --entry

!tile = memref<32x32xf16, #gpu.address_space<workgroup>>

// RUN: %{clean} copy --arg from=24 --arg to=24 --arg count=8
// RUN: %{clean} copy --arg from=32 --arg to=24 --arg count=0
// RUN: %{finds} copy --arg from=32 --arg to=24 --arg count=8 | %{check} COPY
// RUN: %{finds} copy --arg from=24 --arg to=32 --arg count=0 | %{check} COPY
func.func @copy(%from: index, %to: index, %count: index, %in: memref<32x32xf16>) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    // COPY: .mlir:[[#@LINE+1]]:{{.*}} reaches index 32 of axis 1, whose size is 32 (16 times) [out-of-bounds]
    %copy = nvgpu.device_async_copy %in[%tx, %from], %tile[%tx, %to], 8, %count : memref<32x32xf16> to !tile
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group
    gpu.terminator
  }
  return
}

// Only 16 lanes name a row of two tiles, so the others' indices do not matter.
// RUN: %{clean} rows --arg column=24
// RUN: %{finds} rows --arg column=32 | %{check} ROWS
func.func @rows(%column: index, %out: memref<32xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %ones = arith.constant dense<1.0> : vector<32xf16>
    vector.store %ones, %tile[%tx, %c0] : !tile, vector<32xf16>
    gpu.barrier
    %row = arith.muli %tx, %c2 : index
    // ROWS: .mlir:[[#@LINE+1]]:{{.*}} reaches index 32 of axis 1, whose size is 32 (16 times) [out-of-bounds]
    %tiles = nvgpu.ldmatrix %tile[%row, %column] {numTiles = 2 : i32, transpose = false} : !tile -> vector<2x2xf16>
    %first = vector.extract %tiles[0, 0] : f16 from vector<2x2xf16>
    memref.store %first, %out[%tx] : memref<32xf16>
    gpu.terminator
  }
  return
}

// RUN: %{clean} fragment --arg column=16 --arg lanes=32
// RUN: %{finds} fragment --arg column=24 --arg lanes=32 | %{check} FRAGMENT
// RUN: %{finds} fragment --arg column=0 --arg lanes=16 | %{check} DISAGREE
func.func @fragment(%column: index, %lanes: index, %out: memref<32x32xf32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %row = arith.divui %tx, %lanes : index
    %zero = arith.constant 0.0 : f32
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !gpu.mma_matrix<16x16xf32, "COp">
    // FRAGMENT: .mlir:[[#@LINE+2]]:{{.*}} reaches index 39 of axis 1, whose size is 32 (32 times) [out-of-bounds]
    // DISAGREE: .mlir:[[#@LINE+1]]:{{.*}} by thread (16, 0, 0) {{.*}} has another address or stride {{.*}} [invalid-lane]
    gpu.subgroup_mma_store_matrix %zeros, %out[%row, %column] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<32x32xf32>
    gpu.terminator
  }
  return
}

// RUN: %{clean} packed --arg column=6
// RUN: %{finds} packed --arg column=7 | %{check} PACKED
func.func @packed(%column: index, %out: memref<2x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %mask = arith.constant dense<[true, false, false, true]> : vector<4xi1>
    %ones = arith.constant dense<1.0> : vector<4xf32>
    // PACKED: .mlir:[[#@LINE+1]]:{{.*}} at [0, 7..8] of shape 2x8 {{.*}} [out-of-bounds]
    vector.compressstore %out[%c0, %column], %mask, %ones : memref<2x8xf32>, vector<4xi1>, vector<4xf32>
    gpu.terminator
  }
  return
}

// The inner view is past the edge in both runs, but its threads only in one.
// RUN: %{clean} edge --arg column=2
// RUN: %{finds} edge --arg column=3 | %{check} EDGE
func.func @edge(%column: index, %out: memref<4x8xindex>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %right = memref.subview %out[0, %column] [4, 8] [1, 1] : memref<4x8xindex> to memref<4x8xindex, strided<[8, 1], offset: ?>>
    %odd = memref.subview %right[1, 1] [1, 4] [1, 2] : memref<4x8xindex, strided<[8, 1], offset: ?>> to memref<4xindex, strided<[2], offset: ?>>
    // EDGE: .mlir:[[#@LINE+1]]:{{.*}} by thread (2, 0, 0) {{.*}} index 8 of axis 1 of the memref that it has a subview of, whose size is 8 [out-of-bounds]
    memref.store %tx, %odd[%tx] : memref<4xindex, strided<[2], offset: ?>>
    gpu.terminator
  }
  return
}

// The host goes on after a near miss.
// RUN: %{clean} host --arg column=7
// RUN: %{finds} host --arg column=8 | FileCheck %s --check-prefixes=HOST,NEAR -DINDEX=8
// RUN: %{finds} host --arg column=-1 | FileCheck %s --check-prefix=HOST -DINDEX=-1 --implicit-check-not="went on"
// RUN: %{finds} host --arg column=1000000000 | FileCheck %s --check-prefix=HOST -DINDEX=1000000000
func.func @host(%column: index) {
  %c0 = arith.constant 0 : index
  %stack = memref.alloca() : memref<2x8xindex>
  // HOST-DAG: .mlir:[[#@LINE+1]]:3: error: memref.store on the host {{.*}} index [[INDEX]] of axis 1, whose size is 8 [out-of-bounds]
  memref.store %c0, %stack[%c0, %column] : memref<2x8xindex>
  // NEAR-DAG: went on
  vector.print str "went on\n"
  return
}

// A kernel cannot tell what the host has taken its view from.
// RUN: %{clean} passed --arg column=4
// RUN: %{finds} passed --arg column=5 | %{check} PASSED
func.func @passed(%column: index, %out: memref<4x8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // PASSED: .mlir:[[#@LINE+1]]:{{.*}} memref.subview on the host {{.*}} index 8 of axis 1 {{.*}} [out-of-bounds]
  %tile = memref.subview %out[0, %column] [2, 4] [1, 1] : memref<4x8xindex> to memref<2x4xindex, strided<[8, 1], offset: ?>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    memref.store %tx, %tile[%c0, %tx] : memref<2x4xindex, strided<[8, 1], offset: ?>>
    gpu.terminator
  }
  return
}

// RUN: %{clean} called --arg column=4
// RUN: %{finds} called --arg column=5 | %{check} CALLED
!part = memref<2x4xindex, strided<[8, 1], offset: ?>>
func.func private @number(%part: !part, %i: index) {
  %c0 = arith.constant 0 : index
  memref.store %i, %part[%c0, %i] : !part
  return
}
func.func @called(%column: index, %out: memref<4x8xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    // CALLED: .mlir:[[#@LINE+1]]:{{.*}} memref.subview by thread {{.*}} index 8 of axis 1 {{.*}} [out-of-bounds]
    %part = memref.subview %out[0, %column] [2, 4] [1, 1] : memref<4x8xindex> to !part
    func.call @number(%part, %tx) : (!part, index) -> ()
    gpu.terminator
  }
  return
}
