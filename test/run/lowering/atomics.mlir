// The ordering and the scope of an atomic reach the PTX.

gpu.module @m {
  // RUN: %show-ptx %s --line %(line+1) | FileCheck %s --implicit-check-not=fence --implicit-check-not=atom.
  gpu.func @orderings(%p: !llvm.ptr, %global: memref<i32>, %out: memref<i32>, %v: i32, %h: f16)
      workgroup(%shared: memref<i32, #gpu.address_space<workgroup>>) kernel {
    // CHECK: atom.acq_rel.gpu.add.u32
    %0 = memref.atomic_rmw addi %v, %global[] : (i32, memref<i32>) -> i32
    // CHECK: atom.acq_rel.cta.shared.max.s32
    %1 = memref.atomic_rmw maxs %0, %shared[] : (i32, memref<i32, #gpu.address_space<workgroup>>) -> i32
    // CHECK: atom.global.or.b32
    %2 = llvm.atomicrmw _or %p, %1 monotonic : !llvm.ptr, i32
    // CHECK: atom.acquire.sys.exch.b32
    %3 = llvm.atomicrmw xchg %p, %2 acquire : !llvm.ptr, i32
    // CHECK: atom.release.gpu.min.u32
    %4 = llvm.atomicrmw umin %p, %3 syncscope("device") release : !llvm.ptr, i32
    // CHECK: fence.sc.sys
    // CHECK: atom.acquire.sys.xor.b32
    %5 = llvm.atomicrmw _xor %p, %4 seq_cst : !llvm.ptr, i32
    // CHECK: fence.acq_rel.gpu
    // CHECK: atom.global.add.noftz.f16
    // CHECK: fence.acq_rel.gpu
    %6 = llvm.atomicrmw fadd %p, %h syncscope("device") acq_rel : !llvm.ptr, f16
    // CHECK: atom.acq_rel.gpu.global.cas.b32
    %7 = memref.atomic_rmw muli %5, %global[] : (i32, memref<i32>) -> i32
    // A product with zero is folded, and must still be stored.
    // CHECK: atom.acq_rel.gpu.global.cas.b32 {{.*}}, 0;
    %zero = arith.constant 0 : i32
    %8 = memref.atomic_rmw muli %zero, %global[] : (i32, memref<i32>) -> i32
    memref.store %7, %out[] : memref<i32>
    gpu.return
  }

  memref.global "private" @count : memref<i32> = dense<0>

  // RUN: %sim %s --entry last_block 2>&1 | FileCheck %s --check-prefix=LAST
  // LAST: %sum: 1xf32 = [20]
  // gpu-run: grid=4 block=1
  gpu.func @last_block(%parts: memref<4xf32>, %sum: memref<1xf32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %five = arith.constant 5.0 : f32
    %block = gpu.block_id x
    memref.store %five, %parts[%block] : memref<4xf32>
    %count = memref.get_global @count : memref<i32>
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    %is_last = arith.cmpi eq, %old, %three : i32
    scf.if %is_last {
      %all = vector.load %parts[%c0] : memref<4xf32>, vector<4xf32>
      %total = vector.reduction <add>, %all : vector<4xf32> into f32
      memref.store %total, %sum[%c0] : memref<1xf32>
    }
    gpu.return
  }
}
