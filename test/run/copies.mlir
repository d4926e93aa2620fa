// Unwritten bytes stay so through copies.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{clean} = %sim %s --entry

// The host fills `filled` of 8 elements, and `threads` threads pass them on.
// RUN: %{clean} there_and_back --arg filled=8 --arg threads=8
// RUN: %{finds} there_and_back --arg filled=7 --arg threads=8 | %{check} INPUT
// RUN: %{finds} there_and_back --arg filled=8 --arg threads=7 | %{check} RESULT
func.func @there_and_back(%filled: index, %threads: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %host = memref.alloc() : memref<8xindex>
  %in = gpu.alloc () : memref<8xindex>
  %out = gpu.alloc () : memref<8xindex>
  scf.for %i = %c0 to %filled step %c1 {
    memref.store %i, %host[%i] : memref<8xindex>
  }
  gpu.memcpy %in, %host : memref<8xindex>, memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    // INPUT: .mlir:[[#@LINE+1]]:{{.*}} at [7] {{.*}} that nothing has written [uninitialized-read]
    %value = memref.load %in[%tx] : memref<8xindex>
    memref.store %value, %out[%tx] : memref<8xindex>
    gpu.terminator
  }
  gpu.memcpy %host, %out : memref<8xindex>, memref<8xindex>
  // RESULT: .mlir:[[#@LINE+1]]:{{.*}} on the host reads a part of a kernel's results that nothing has written [uninitialized-read]
  %last = memref.load %host[%c7] : memref<8xindex>
  vector.print %last : index
  return
}

// RUN: %{clean} overlap --arg offset=4
// RUN: %{finds} overlap --arg offset=3 | %{check} OVERLAP
func.func @overlap(%offset: index, %data: memref<8xf32>) {
  %from = memref.subview %data[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %to = memref.subview %data[%offset] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  // OVERLAP: .mlir:[[#@LINE+1]]:{{.*}} between ranges that overlap, {{.*}} [data-race]
  gpu.memcpy %to, %from : memref<4xf32, strided<[1], offset: ?>>, memref<4xf32, strided<[1]>>
  return
}

// LLVM loads all four elements at once, and drops the last.
// RUN: %ptx %s --entry widened
!four = memref<4xf32, #gpu.address_space<workgroup>>
func.func @widened(%out: memref<3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) workgroup(%parts : !four) {
    %own = memref.load %out[%tx] : memref<3xf32>
    memref.store %own, %parts[%tx] : !four
    gpu.barrier
    %a = memref.load %parts[%c0] : !four
    %b = memref.load %parts[%c1] : !four
    %c = memref.load %parts[%c2] : !four
    %ab = arith.addf %a, %b : f32
    %sum = arith.addf %ab, %c : f32
    memref.store %sum, %out[%tx] : memref<3xf32>
    gpu.terminator
  }
  return
}
