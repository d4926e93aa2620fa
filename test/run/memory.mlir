// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{clean} = %sim %s --entry

#shared = #gpu.address_space<workgroup>

// RUN: %{finds} past_row | %{check} ROW
// RUN: %sim %s --entry past_row; test $? = 1
func.func @past_row(%out: memref<4x8xindex>) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c9, %sy = %c1, %sz = %c1) {
    // ROW: .mlir:[[#@LINE+1]]:5: error: memref.store at [1, 8] of shape 4x8 by thread (8, 0, 0) of block (0, 0, 0) is out of bounds [out-of-bounds]
    memref.store %tx, %out[%c1, %tx] : memref<4x8xindex>
    gpu.terminator
  }
  return
}

// Wild stores to each kind of memory leave the run intact.
// RUN: %{finds} wild --arg far=-3 | %{check} WILD
// RUN: %{finds} wild --arg far=40 | %{check} WILD
// RUN: %{finds} wild --arg far=99999999999999 | %{check} WILD
// WILD: [0,  1,  2,  3]
func.func private @printMemrefInd(memref<*xindex>)
func.func @wild(%far: index, %data: memref<4xindex>, %good: memref<4xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%tile : memref<4xindex, #shared>)
             private(%own : memref<4xindex, #gpu.address_space<private>>) {
    // WILD: .mlir:[[#@LINE+1]]:5: error: {{.*}} of shape 4 {{.*}} (4 times) [out-of-bounds]
    memref.store %tx, %data[%far] : memref<4xindex>
    // WILD: .mlir:[[#@LINE+1]]:5: error: {{.*}} (4 times) [out-of-bounds]
    memref.store %tx, %tile[%far] : memref<4xindex, #shared>
    // WILD: .mlir:[[#@LINE+1]]:5: error: {{.*}} (4 times) [out-of-bounds]
    memref.store %tx, %own[%far] : memref<4xindex, #gpu.address_space<private>>
    // WILD: .mlir:[[#@LINE+1]]:13: error: {{.*}} (4 times) [out-of-bounds]
    %zero = memref.load %tile[%far] : memref<4xindex, #shared>
    %q = arith.remui %tx, %zero : index
    memref.store %q, %good[%tx] : memref<4xindex>
    gpu.terminator
  }
  %any = memref.cast %good : memref<4xindex> to memref<*xindex>
  func.call @printMemrefInd(%any) : (memref<*xindex>) -> ()
  return
}

// RUN: %{finds} view --arg offset=6 | %{check} VIEW
// RUN: %{finds} view --arg offset=100000 | %{check} VIEW
// RUN: %{clean} view --arg offset=4
func.func @view(%offset: index, %data: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %part = memref.subview %data[%offset] [4] [1] : memref<8xindex> to memref<4xindex, strided<[1], offset: ?>>
    // VIEW: .mlir:[[#@LINE+1]]:5: error: {{.*}} of axis 0 of the memref that it has a subview of, whose size is 8 {{.*}} [out-of-bounds]
    memref.store %tx, %part[%tx] : memref<4xindex, strided<[1], offset: ?>>
    gpu.terminator
  }
  return
}

// RUN: %{finds} vectors | %{check} VECTOR
func.func @vectors(%in: memref<2x6xf32>, %out: memref<2x6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %pad = arith.constant 0.0 : f32
    %masked = vector.transfer_read %in[%c0, %c4], %pad : memref<2x6xf32>, vector<4xf32>
    vector.transfer_write %masked, %out[%c0, %c4] : vector<4xf32>, memref<2x6xf32>
    // VECTOR: .mlir:[[#@LINE+1]]:10: error: vector.load at [0, 4..7] of shape 2x6 {{.*}} [out-of-bounds]
    %v = vector.load %in[%c0, %c4] : memref<2x6xf32>, vector<4xf32>
    vector.store %v, %out[%c1, %c0] : memref<2x6xf32>, vector<4xf32>
    gpu.terminator
  }
  return
}

// RUN: %{finds} freed | %{check} FREED
func.func @freed() {
  %c1 = arith.constant 1 : index
  %data = gpu.alloc () : memref<4xindex>
  gpu.dealloc %data : memref<4xindex>
  %next = gpu.alloc () : memref<4xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // FREED: .mlir:[[#@LINE+1]]:5: error: {{.*}} uses memory that was freed on line [[#@LINE-3]] [out-of-bounds]
    memref.store %tx, %data[%tx] : memref<4xindex>
    gpu.terminator
  }
  return
}

// RUN: %{finds} dynamic_shared | %{check} DYNAMIC
func.func @dynamic_shared() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %bytes = arith.constant 64 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c9, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes {
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #shared>
    %tile = memref.view %raw[%c0][] : memref<?xi8, #shared> to memref<16xindex, #shared>
    // DYNAMIC: .mlir:[[#@LINE+1]]:5: error: memref.store at [8] {{.*}} [out-of-bounds]
    memref.store %tx, %tile[%tx] : memref<16xindex, #shared>
    gpu.terminator
  }
  return
}

// Copies carry along what has and has not been written.
// RUN: %{finds} unwritten | %{check} UNWRITTEN
func.func @unwritten(%in: memref<4xf32>, %out: memref<8xf32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %half = gpu.alloc () : memref<8xf32>
  %copy = gpu.alloc () : memref<8xf32>
  %low = memref.subview %half[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  gpu.memcpy %low, %in : memref<4xf32, strided<[1]>>, memref<4xf32>
  gpu.memcpy %copy, %half : memref<8xf32>, memref<8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    // UNWRITTEN: .mlir:[[#@LINE+1]]:10: error: memref.load at [4] of shape 8 by thread (4, 0, 0) of block (0, 0, 0) reads device memory that nothing has written (4 times) [uninitialized-read]
    %v = memref.load %copy[%tx] : memref<8xf32>
    memref.store %v, %out[%tx] : memref<8xf32>
    gpu.terminator
  }
  return
}

// One block's workgroup memory is not the next one's.
// RUN: %{finds} fresh_block | %{check} FRESH
func.func @fresh_block(%out: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) workgroup(%tile : memref<1xindex, #shared>) {
    %first = arith.cmpi eq, %bx, %c0 : index
    scf.if %first {
      memref.store %bx, %tile[%c0] : memref<1xindex, #shared>
    }
    // FRESH: .mlir:[[#@LINE+1]]:10: error: {{.*}} of block (1, 0, 0) reads workgroup memory {{.*}} [uninitialized-read]
    %v = memref.load %tile[%c0] : memref<1xindex, #shared>
    memref.store %v, %out[%bx] : memref<2xindex>
    gpu.terminator
  }
  return
}

// RUN: %{clean} host --arg registers=true --arg ends=0
// RUN: %{finds} host --arg registers=false --arg ends=0 | %{check} HOST
// RUN: %{finds} host --arg registers=true --arg ends=1 | %{check} HOST
// RUN: %{finds} host --arg registers=true --arg ends=2 | grep "uses memory that was freed"
func.func @host(%registers: i1, %ends: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %data = memref.alloc() : memref<4xindex>
  %any = memref.cast %data : memref<4xindex> to memref<*xindex>
  scf.if %registers {
    gpu.host_register %any : memref<*xindex>
  }
  scf.index_switch %ends
  case 1 {
    gpu.host_unregister %any : memref<*xindex>
    scf.yield
  }
  case 2 {
    memref.dealloc %data : memref<4xindex>
    scf.yield
  }
  default {
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    // HOST: .mlir:[[#@LINE+1]]:5: error: memref.store at [0] of shape 4 {{.*}} cannot reach{{.*}} (4 times) [host-memory]
    memref.store %tx, %data[%tx] : memref<4xindex>
    gpu.terminator
  }
  return
}

// RUN: %{clean} frees_nothing
llvm.func @free(!llvm.ptr)
func.func @frees_nothing() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %null = llvm.mlir.zero : !llvm.ptr
    llvm.call @free(%null) : (!llvm.ptr) -> ()
    gpu.terminator
  }
  return
}
