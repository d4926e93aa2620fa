// Each op is run with an offset that suits it, and with one that does not.
// RUN: %sim %s --arg offset=4
// RUN: not %sim %s --arg offset=2 2>&1 | FileCheck %s --implicit-check-not=error:

func.func @main(%offset: index, %data: memref<1024xf32>, %out: memref<1024xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %view = memref.reinterpret_cast %data to offset: [%offset], sizes: [8], strides: [1] : memref<1024xf32> to memref<8xf32, strided<[1], offset: ?>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : memref<256xf32, 3>, %staged : memref<256xf32, 3>) {
    %own = arith.muli %tx, %c4 : index
    // Only the last thread is off, when the others have opened the quick paths.
    %next = arith.addi %tx, %c1 : index
    %isLast = arith.divui %next, %c32 : index
    %shift = arith.muli %isLast, %offset : index
    %i = arith.addi %own, %shift : index
    // CHECK: .mlir:[[#@LINE+1]]:10: error: vector.load at [126..129] of shape 1024 by thread (31, 0, 0) of block (0, 0, 0) needs an address that is a multiple of 16 bytes, but is 8 past one [misaligned]
    %v = vector.load %data[%i] {alignment = 16} : memref<1024xf32>, vector<4xf32>
    // CHECK: .mlir:[[#@LINE+1]]:5: error: vector.store {{.*}} [misaligned]
    vector.store %v, %tile[%i] {alignment = 16} : memref<256xf32, 3>, vector<4xf32>
    gpu.barrier
    // CHECK: .mlir:[[#@LINE+1]]:10: error: vector.load {{.*}} [misaligned]
    %w = vector.load %tile[%i] {alignment = 16} : memref<256xf32, 3>, vector<4xf32>
    // This one states no more than its elements' alignment.
    %x = vector.load %tile[%i] : memref<256xf32, 3>, vector<4xf32>
    %y = arith.addf %w, %x : vector<4xf32>
    // CHECK: .mlir:[[#@LINE+1]]:5: error: vector.store {{.*}} [misaligned]
    vector.store %y, %out[%i] {alignment = 16} : memref<1024xf32>, vector<4xf32>
    // CHECK: .mlir:[[#@LINE+1]]:13: error: nvgpu.device_async_copy {{.*}} [misaligned]
    %copy = nvgpu.device_async_copy %data[%i], %staged[%own], 4 : memref<1024xf32> to memref<256xf32, 3>
    // CHECK: .mlir:[[#@LINE+1]]:16: error: memref.assume_alignment {{.*}} 8 past one (32 times) [misaligned]
    %assumed = memref.assume_alignment %view, 16 : memref<8xf32, strided<[1], offset: ?>>
    %first = memref.load %assumed[%c0] : memref<8xf32, strided<[1], offset: ?>>

    %base = memref.extract_aligned_pointer_as_index %out : memref<1024xf32> -> index
    %far = arith.constant 2048 : index
    %start = arith.addi %base, %far : index
    %byte = arith.addi %start, %shift : index
    %bits = arith.index_cast %byte : index to i64
    %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
    // CHECK: .mlir:[[#@LINE+1]]:12: error: llvm.atomicrmw {{.*}} multiple of 4 bytes, but is 2 past one [misaligned]
    %old = llvm.atomicrmw fadd %pointer, %first monotonic : !llvm.ptr, f32
    gpu.terminator
  }
  return
}
