// A thread's own memory, and what it keeps across barriers.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

// Each thread writes `count` elements before a barrier, and reads three after.
// RUN: %sim %s --entry kept --arg count=3 2>&1 | FileCheck %s --check-prefix=KEPT
// KEPT: %out: 40xindex = [3, 6, 9, 12, 15, 18, 21, 24, ...], min 3, max 120
// RUN: %{finds} kept --arg count=2 | %{check} UNWRITTEN
func.func @kept(%count: index, %out: memref<40xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) private(%own : memref<3xindex, #gpu.address_space<private>>) {
    scf.for %i = %c0 to %count step %c1 {
      %v = arith.addi %tx, %i : index
      memref.store %v, %own[%i] : memref<3xindex, #gpu.address_space<private>>
    }
    %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %c0) -> index {
      gpu.barrier
      // UNWRITTEN: .mlir:[[#@LINE+1]]:12: error: memref.load reads private memory that its thread has not written, and memref.store on line [[#@LINE+5]] {{.*}} stores a value that depends on it (40 times) [uninitialized-read]
      %v = memref.load %own[%i] : memref<3xindex, #gpu.address_space<private>>
      %more = arith.addi %sum, %v : index
      scf.yield %more : index
    }
    memref.store %sum, %out[%tx] : memref<40xindex>
    gpu.terminator
  }
  return
}

// An array of no fixed size outlasts a barrier too.
// RUN: %sim %s --entry sized --arg size=5 2>&1 | FileCheck %s --check-prefix=SIZED
// SIZED: %out: 40xindex = [0, 1, 2, 3, 4, 5, 6, 7, ...], min 0, max 39
func.func @sized(%size: index, %out: memref<40xindex>) {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %own = memref.alloca(%size) : memref<?xindex>
    %i = arith.remui %tx, %size : index
    memref.store %tx, %own[%i] : memref<?xindex>
    gpu.barrier
    %v = memref.load %own[%i] : memref<?xindex>
    memref.store %v, %out[%tx] : memref<40xindex>
    gpu.terminator
  }
  return
}

// Each round of a loop has a new array.
// RUN: %{finds} rounds | %{check} ROUNDS
func.func @rounds(%out: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %c2 step %c1 {
      %own = memref.alloca() : memref<2xindex>
      memref.store %i, %own[%i] : memref<2xindex>
      // ROUNDS: .mlir:[[#@LINE+1]]:{{.*}} has not written, {{.*}} [uninitialized-read]
      %v = memref.load %own[%c0] : memref<2xindex>
      memref.store %v, %out[%i] : memref<2xindex>
    }
    gpu.terminator
  }
  return
}

// Unwritten elements may be loaded, computed with and kept, but not used.
// RUN: %sim %s --entry partly --arg used=0 2>&1 | FileCheck %s --check-prefix=PARTLY
// PARTLY: %out: 1xf32 = [4]
// RUN: %{finds} partly --arg used=1 | %{check} REST
func.func @partly(%used: index, %out: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<4xf32>
    %two = arith.constant 2.0 : f32
    memref.store %two, %own[%c0] : memref<4xf32>
    // REST: .mlir:[[#@LINE+1]]:{{.*}} has not written, and memref.store on line [[#@LINE+6]] {{.*}} [uninitialized-read]
    %all = vector.load %own[%c0] : memref<4xf32>, vector<4xf32>
    %squares = arith.mulf %all, %all : vector<4xf32>
    vector.store %squares, %own[%c0] : memref<4xf32>, vector<4xf32>
    gpu.barrier
    %one = memref.load %own[%used] : memref<4xf32>
    memref.store %one, %out[%c0] : memref<1xf32>
    gpu.terminator
  }
  return
}

// The same on the stack, where an array is that no barrier comes after.
// RUN: %sim %s --entry tail --arg used=2
// RUN: %{finds} tail --arg used=3 | %{check} TAIL
func.func @tail(%used: index, %out: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<4xf32>
    %three = arith.constant dense<2.0> : vector<3xf32>
    vector.store %three, %own[%c0] : memref<4xf32>, vector<3xf32>
    // TAIL: .mlir:[[#@LINE+1]]:{{.*}} [uninitialized-read]
    %all = vector.load %own[%c0] : memref<4xf32>, vector<4xf32>
    %one = vector.extract %all[%used] : f32 from vector<4xf32>
    memref.store %one, %out[%c0] : memref<1xf32>
    gpu.terminator
  }
  return
}

// A copy of a struct may take its padding along, but not an unwritten member.
// RUN: %sim %s --entry padding --arg fills=1
// RUN: %{finds} padding --arg fills=0 | %{check} MEMBER
func.func @padding(%fills: i1, %out: memref<2xi64>) {
  %c1 = arith.constant 1 : index
  %address = memref.extract_aligned_pointer_as_index %out : memref<2xi64> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %small = arith.constant 1 : i8
    %large = arith.constant 16 : i64
    %own = llvm.alloca %small x !llvm.struct<(i8, i64)> : (i8) -> !llvm.ptr
    %second = llvm.getelementptr %own[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    llvm.store %small, %own : i8, !llvm.ptr
    scf.if %fills {
      llvm.store %large, %second : i64, !llvm.ptr
    }
    %both = llvm.load %own : !llvm.ptr -> !llvm.struct<(i8, i64)>
    %first = llvm.extractvalue %both[0] : !llvm.struct<(i8, i64)>
    llvm.store %first, %pointer : i8, !llvm.ptr
    // MEMBER: .mlir:[[#@LINE+1]]:{{.*}} llvm.intr.memcpy reads private memory {{.*}} [uninitialized-read]
    "llvm.intr.memcpy"(%pointer, %own, %large) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    gpu.terminator
  }
  return
}

// Each call has a new variable, which only one of its paths writes.
// RUN: %sim %s --entry calls --arg again=1
// RUN: %{finds} calls --arg again=0 | %{check} CALLS
func.func private @sometimes(%writes: i1) -> i32 {
  %one = arith.constant 1 : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  scf.if %writes {
    llvm.store %one, %own : i32, !llvm.ptr
  }
  // CALLS: .mlir:[[#@LINE+1]]:{{.*}} [uninitialized-read]
  %value = llvm.load %own : !llvm.ptr -> i32
  return %value : i32
}
func.func @calls(%again: i1, %out: memref<1xi32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %true = arith.constant true
    %first = func.call @sometimes(%true) : (i1) -> i32
    %second = func.call @sometimes(%again) : (i1) -> i32
    %sum = arith.addi %first, %second : i32
    memref.store %sum, %out[%tx] : memref<1xi32>
    gpu.terminator
  }
  return
}

// RUN: %{finds} dangles | %{check} DANGLES
func.func private @local() -> !llvm.ptr {
  %one = arith.constant 1 : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %own : i32, !llvm.ptr
  return %own : !llvm.ptr
}
func.func @dangles(%out: memref<1xi32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %gone = func.call @local() : () -> !llvm.ptr
    // DANGLES: .mlir:[[#@LINE+1]]:{{.*}} [uninitialized-read]
    %value = llvm.load %gone : !llvm.ptr -> i32
    memref.store %value, %out[%tx] : memref<1xi32>
    gpu.terminator
  }
  return
}

// A store through a pointer that was kept in memory replaces an undefined value.
// RUN: %sim %s --entry replaced
func.func @replaced(%out: memref<1xi32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %unwritten = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    %pointers = llvm.alloca %one x !llvm.array<2 x ptr> : (i32) -> !llvm.ptr
    %index = arith.index_cast %tx : index to i32
    %pointer = llvm.getelementptr %pointers[%index] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.ptr
    llvm.store %own, %pointer : !llvm.ptr, !llvm.ptr
    %junk = llvm.load %unwritten : !llvm.ptr -> i32
    llvm.store %junk, %own : i32, !llvm.ptr
    %alias = llvm.load %pointer : !llvm.ptr -> !llvm.ptr
    llvm.store %one, %alias : i32, !llvm.ptr
    %value = llvm.load %own : !llvm.ptr -> i32
    memref.store %value, %out[%tx] : memref<1xi32>
    gpu.terminator
  }
  return
}
