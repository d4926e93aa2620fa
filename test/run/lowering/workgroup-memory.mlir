// Dynamic shared memory, and allocations in workgroup memory.

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<32xi32, #gpu.address_space<workgroup>>
memref.global "private" @unsized : memref<0xi32, #gpu.address_space<workgroup>>

// RUN: %sim %s --entry dynamic --arg i=1 --arg j=1 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// RUN: %show-ptx %s --line %(line+11) | FileCheck %s --check-prefix=EXTERN --implicit-check-not=.extern
// The second store wins, another unsized array is the same memory, the static
// array is not, and the size is the launch's.
// DYNAMIC: %out: 4xi32 = [2, 3, 7, 128]
// EXTERN: .extern .shared .align 16 .b8 {{.*}}[];
// EXTERN: ld.shared
func.func @dynamic(%i: index, %j: index, %out: memref<4xi32>) {
  %bytes = arith.constant 128 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes workgroup(%fixed : !words) {
    %values = arith.constant dense<[1, 2, 3, 7]> : vector<4xi32>
    %one, %two, %three, %seven = vector.to_elements %values : vector<4xi32>
    %raw = gpu.dynamic_shared_memory : !bytes
    %first = memref.view %raw[%c0][] : !bytes to !words
    %unsized = memref.get_global @unsized : memref<0xi32, #gpu.address_space<workgroup>>
    %second = memref.reinterpret_cast %unsized to offset: [0], sizes: [32], strides: [1] : memref<0xi32, #gpu.address_space<workgroup>> to !words
    memref.store %seven, %fixed[%i] : !words
    memref.store %one, %first[%i] : !words
    memref.store %two, %first[%j] : !words
    %a = memref.load %first[%i] : !words
    memref.store %three, %second[%j] : !words
    %b = memref.load %first[%i] : !words
    %c = memref.load %fixed[%j] : !words
    %size = memref.dim %raw, %c0 : !bytes
    %d = arith.index_cast %size : index to i32
    %all = vector.from_elements %a, %b, %c, %d : vector<4xi32>
    vector.store %all, %out[%c0] : memref<4xi32>, vector<4xi32>
    gpu.terminator
  }
  return
}

// RUN: %sim %s --entry allocations 2>&1 | FileCheck %s --check-prefix=ALLOC
// RUN: %show-ptx %s --line %(line+9) | FileCheck %s --check-prefix=STATIC --implicit-check-not=malloc --implicit-check-not=.local
// ALLOC: %out: 4xindex = [3, 2, 1, 0]
// STATIC-COUNT-3: .shared .align
!strided = memref<4xindex, strided<[2], offset: 1>, 3>
func.func @allocations(%out: memref<4xindex>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %a = memref.alloc() : memref<4xindex, #gpu.address_space<workgroup>>
    %b = memref.alloca() : !strided
    %c = memref.alloc(%c4) : memref<?xindex, 3>
    %mirror = arith.subi %c3, %tx : index
    memref.store %tx, %a[%tx] : memref<4xindex, #gpu.address_space<workgroup>>
    gpu.barrier
    %x = memref.load %a[%mirror] : memref<4xindex, #gpu.address_space<workgroup>>
    memref.store %x, %b[%tx] : !strided
    gpu.barrier
    %y = memref.load %b[%mirror] : !strided
    memref.store %y, %c[%tx] : memref<?xindex, 3>
    gpu.barrier
    %z = memref.load %c[%mirror] : memref<?xindex, 3>
    memref.store %z, %out[%tx] : memref<4xindex>
    memref.dealloc %a : memref<4xindex, #gpu.address_space<workgroup>>
    memref.dealloc %c : memref<?xindex, 3>
    gpu.terminator
  }
  return
}

// RUN: not %sim %s --entry refused 2>&1 | FileCheck %s --check-prefix=REFUSED --implicit-check-not=error
func.func @refused(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // REFUSED: .mlir:[[#@LINE+1]]:10: error: 'memref.alloc' in workgroup memory needs a static size
    %a = memref.alloc(%n) : !bytes
    %first = memref.alloca() : !words
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%previous = %first) -> !words {
      // REFUSED: .mlir:[[#@LINE+1]]:15: error: 'memref.alloc' in workgroup memory is one buffer for the block
      %next = memref.alloc() : !words
      memref.copy %previous, %next : !words to !words
      scf.yield %next : !words
    }
    gpu.terminator
  }
  return
}
