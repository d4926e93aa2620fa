// A last-block reduction in which every thread has a fence, on its own side of the
// barriers, and only the first takes the ticket. That is no release pattern, but
// the order of fence.sc makes it right.

// RUN: %{counting} %s | FileCheck %s
// CHECK: %total: 1xi32 = [28]
// RUN: sed '/nvvm.memory.barrier/d' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// FENCE: error: memref.load {{.*}} races with memref.store {{.*}}fence{{.*}} [data-race]

!input = memref<8xi32>
!shared = memref<1xi32, #gpu.address_space<workgroup>>

func.func @sum(%x: !input, %total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = arith.constant 3 : i32
  %parts = gpu.alloc () : !input
  %count = gpu.alloc () : memref<1xi32>
  gpu.memset %count, %zero : memref<1xi32>, i32
  gpu.memset %total, %zero : memref<1xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) workgroup(%ticket : !shared) {
    %ticketsAddress = memref.extract_aligned_pointer_as_index %count : memref<1xi32> -> index
    %ticketsBits = arith.index_cast %ticketsAddress : index to i64
    %tickets = llvm.inttoptr %ticketsBits : i64 to !llvm.ptr
    %first = arith.muli %bx, %c2 : index
    %own = arith.addi %first, %tx : index
    %part = memref.load %x[%own] : !input
    memref.store %part, %parts[%own] : !input
    nvvm.memory.barrier #nvvm.mem_scope<gpu>
    gpu.barrier
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      %taken = llvm.atomicrmw add %tickets, %one syncscope("device") monotonic : !llvm.ptr, i32
      memref.store %taken, %ticket[%c0] : !shared
    }
    gpu.barrier
    %ours = memref.load %ticket[%c0] : !shared
    %isLast = arith.cmpi eq, %ours, %last : i32
    scf.if %isLast {
      nvvm.memory.barrier #nvvm.mem_scope<gpu>
      scf.for %i = %tx to %c8 step %c2 {
        %other = memref.load %parts[%i] : !input
        %before = memref.atomic_rmw addi %other, %total[%c0] : (i32, memref<1xi32>) -> i32
      }
    }
    gpu.terminator
  }
  return
}
