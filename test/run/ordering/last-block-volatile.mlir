// The last-block reduction of the CUDA programming guide. The parts are volatile,
// so the last block has no fence. It clears the counter with a plain store.

// RUN: %{counting} %s | FileCheck %s
// CHECK: %total: 1xi32 = [28]
// RUN: sed '/memory.barrier/d' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// RUN: sed 's/load volatile/load/' %s | %{broken} | FileCheck %s --check-prefix=FENCE
// FENCE: error: llvm.load {{.*}} races with llvm.store {{.*}}fence{{.*}} [data-race]
// RUN: sed 's/<gpu>/<cta>/' %s | %{broken} | FileCheck %s --check-prefix=SCOPE
// SCOPE: error: llvm.load {{.*}} races with llvm.store {{.*}}{{scope|fence for the whole device}}{{.*}} [data-race]

!input = memref<8xi32>
!shared = memref<1xi32, #gpu.address_space<workgroup>>

func.func @sum(%x: !input, %total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %last = arith.constant 7 : i32
  %c32 = arith.constant 32 : index
  %results = gpu.alloc () : !input
  %count = gpu.alloc () : memref<1xi32>
  gpu.memset %count, %zero : memref<1xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%ticket : !shared) {
    %ticketsAddress = memref.extract_aligned_pointer_as_index %count : memref<1xi32> -> index
    %ticketsBits = arith.index_cast %ticketsAddress : index to i64
    %tickets = llvm.inttoptr %ticketsBits : i64 to !llvm.ptr
    %partsAddress = memref.extract_aligned_pointer_as_index %results : !input -> index
    %partsBits = arith.index_cast %partsAddress : index to i64
    %parts = llvm.inttoptr %partsBits : i64 to !llvm.ptr
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      %part = memref.load %x[%bx] : !input
      %block = arith.index_cast %bx : index to i64
      %own = llvm.getelementptr %parts[%block] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      llvm.store volatile %part, %own : i32, !llvm.ptr
      nvvm.memory.barrier #nvvm.mem_scope<gpu>
      %taken = llvm.atomicrmw uinc_wrap %tickets, %last syncscope("device") monotonic : !llvm.ptr, i32
      memref.store %taken, %ticket[%c0] : !shared
    }
    gpu.barrier
    %ours = memref.load %ticket[%c0] : !shared
    %isLast = arith.cmpi eq, %ours, %last : i32
    scf.if %isLast {
      %some = scf.for %i = %tx to %c8 step %c32 iter_args(%sum = %zero) -> i32 {
        %offset = arith.index_cast %i : index to i64
        %place = llvm.getelementptr %parts[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i32
        %other = llvm.load volatile %place : !llvm.ptr -> i32
        %more = arith.addi %sum, %other : i32
        scf.yield %more : i32
      }
      %all = gpu.subgroup_reduce add %some : (i32) -> i32
      scf.if %leads {
        memref.store %all, %total[%c0] : memref<1xi32>
        memref.store %zero, %count[%c0] : memref<1xi32>
      }
    }
    gpu.terminator
  }
  return
}
