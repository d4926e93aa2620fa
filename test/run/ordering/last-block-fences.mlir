// A last-block reduction with a relaxed ticket between two fences.

// RUN: %{counting} %s | FileCheck %s
// CHECK: %total: 1xi32 = [28]
// RUN: sed '/Releases/d' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// RUN: sed '/Acquires/d' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// FENCE: error: memref.load {{.*}} races with memref.store {{.*}}fence{{.*}} [data-race]
// RUN: sed '/Releases/s/<gpu>/<cta>/' %s | %{broken} | FileCheck %s --check-prefix=SCOPE
// RUN: sed '/Acquires/s/<gpu>/<cta>/' %s | %{broken} | FileCheck %s --check-prefix=SCOPE
// SCOPE: error: memref.load {{.*}} races with memref.store {{.*}}{{scope|fence for the whole device}}{{.*}} [data-race]

!input = memref<8xi32>

func.func @sum(%x: !input, %total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = arith.constant 7 : i32
  %parts = gpu.alloc () : !input
  %count = gpu.alloc () : memref<1xi32>
  gpu.memset %count, %zero : memref<1xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %ticketsAddress = memref.extract_aligned_pointer_as_index %count : memref<1xi32> -> index
    %ticketsBits = arith.index_cast %ticketsAddress : index to i64
    %tickets = llvm.inttoptr %ticketsBits : i64 to !llvm.ptr
    %part = memref.load %x[%bx] : !input
    memref.store %part, %parts[%bx] : !input
    nvvm.memory.barrier #nvvm.mem_scope<gpu> // Releases the part.
    %ticket = llvm.atomicrmw add %tickets, %one syncscope("device") monotonic : !llvm.ptr, i32
    %isLast = arith.cmpi eq, %ticket, %last : i32
    scf.if %isLast {
      nvvm.memory.barrier #nvvm.mem_scope<gpu> // Acquires the others.
      %all = scf.for %i = %c0 to %c8 step %c1 iter_args(%sum = %zero) -> i32 {
        %other = memref.load %parts[%i] : !input
        %more = arith.addi %sum, %other : i32
        scf.yield %more : i32
      }
      memref.store %all, %total[%c0] : memref<1xi32>
    }
    gpu.terminator
  }
  return
}
