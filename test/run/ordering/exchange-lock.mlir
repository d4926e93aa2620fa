// Every thread takes a lock with relaxed exchanges and fences, as in CUDA.

// RUN: %{counting} %s | FileCheck %s
// CHECK: %total: 1xi32 = [28]
// RUN: sed '/llvm.fence.*release/d' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// RUN: sed '/llvm.fence.*acquire/d' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// FENCE: error: memref.load {{.*}} races with memref.store {{.*}}fence{{.*}} [data-race]
// RUN: sed '/llvm.fence/s/device/block/' %s | %{broken} | FileCheck %s --check-prefix=SCOPE
// SCOPE: error: memref.load {{.*}} races with memref.store {{.*}}{{scope|fence for the whole device}}{{.*}} [data-race]

!input = memref<8xi32>

func.func @sum(%x: !input, %total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %word = gpu.alloc () : memref<1xi32>
  gpu.memset %word, %zero : memref<1xi32>, i32
  gpu.memset %total, %zero : memref<1xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %lockAddress = memref.extract_aligned_pointer_as_index %word : memref<1xi32> -> index
    %lockBits = arith.index_cast %lockAddress : index to i64
    %lock = llvm.inttoptr %lockBits : i64 to !llvm.ptr
    %first = arith.muli %bx, %c4 : index
    %i = arith.addi %first, %tx : index
    %own = memref.load %x[%i] : !input
    scf.while : () -> () {
      %old = llvm.atomicrmw xchg %lock, %one syncscope("device") monotonic : !llvm.ptr, i32
      %isHeld = arith.cmpi ne, %old, %zero : i32
      scf.condition(%isHeld)
    } do {
      scf.yield
    }
    llvm.fence syncscope("device") acquire
    %before = memref.load %total[%c0] : memref<1xi32>
    %after = arith.addi %before, %own : i32
    memref.store %after, %total[%c0] : memref<1xi32>
    llvm.fence syncscope("device") release
    %held = llvm.atomicrmw xchg %lock, %zero syncscope("device") monotonic : !llvm.ptr, i32
    gpu.terminator
  }
  return
}
