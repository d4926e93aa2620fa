// Memory that the host can write too. Each function writes `count` of 8 elements.
// DEFINE: %{run} = mlir-gpu-lsp run --on sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error:

func.func private @sum(%data: memref<8xi32>, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // CHECK: .mlir:[[#@LINE+1]]:10: error: memref.load at [7] of shape 8 {{.*}} reads host memory that nothing has written [uninitialized-read]
    %v = memref.load %data[%bx] : memref<8xi32>
    %old = memref.atomic_rmw addi %v, %out[%c0] : (i32, memref<1xi32>) -> i32
    gpu.terminator
  }
  return
}

func.func private @fill(%data: memref<8xi32>, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  scf.for %i = %c0 to %count step %c1 {
    memref.store %one, %data[%i] : memref<8xi32>
  }
  return
}

// RUN: %{run} shared --arg count=8
// RUN: not %{run} shared --arg count=7 | %{check}
func.func @shared(%count: index, %out: memref<1xi32>) {
  %data = gpu.alloc host_shared () : memref<8xi32>
  call @fill(%data, %count) : (memref<8xi32>, index) -> ()
  call @sum(%data, %out) : (memref<8xi32>, memref<1xi32>) -> ()
  return
}

// RUN: %{run} registered --arg before=8 --arg after=0
// RUN: %{run} registered --arg before=3 --arg after=8
// RUN: not %{run} registered --arg before=7 --arg after=3 | %{check}
func.func @registered(%before: index, %after: index, %out: memref<1xi32>) {
  %data = memref.alloc() : memref<8xi32>
  call @fill(%data, %before) : (memref<8xi32>, index) -> ()
  %any = memref.cast %data : memref<8xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  call @fill(%data, %after) : (memref<8xi32>, index) -> ()
  call @sum(%data, %out) : (memref<8xi32>, memref<1xi32>) -> ()
  return
}

// What the C library and a copy from the device write counts.
// RUN: %{run} others
func.func private @bzero(index, index)
func.func @others(%out: memref<1xi32>) {
  %c32 = arith.constant 32 : index
  %first = gpu.alloc host_shared () : memref<8xi32>
  %address = memref.extract_aligned_pointer_as_index %first : memref<8xi32> -> index
  call @bzero(%address, %c32) : (index, index) -> ()
  call @sum(%first, %out) : (memref<8xi32>, memref<1xi32>) -> ()
  %second = memref.alloc() : memref<8xi32>
  gpu.memcpy %second, %first : memref<8xi32>, memref<8xi32>
  %any = memref.cast %second : memref<8xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  call @sum(%second, %out) : (memref<8xi32>, memref<1xi32>) -> ()
  return
}
