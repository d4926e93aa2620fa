// What orders two accesses, and what only seems to. test/ordering compares many
// more kernels with a checker of its own.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{clean} = %sim %s --entry

// The last thread has acquired all other atomics in this run, but cannot know.
// RUN: %{finds} reads_counter | %{check} COUNTER
func.func @reads_counter(%count: memref<1xi32>, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c63 = arith.constant 63 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32>) -> i32
    %id = gpu.global_id x
    %last = arith.cmpi eq, %id, %c63 : index
    scf.if %last {
      // COUNTER: .mlir:[[#@LINE+1]]:{{.*}} races with memref.atomic_rmw on line [[#@LINE-4]] {{.*}} [data-race]
      %total = memref.load %count[%c0] : memref<1xi32>
      memref.store %total, %out[%c0] : memref<1xi32>
    }
    gpu.terminator
  }
  return
}

// Blocks on several cores add in the order of one core, though floats round.
// RUN: %{clean} sums_in_order 2>&1 | FileCheck %s --check-prefix=SUM
// SUM: %total: 1xf32 = [0], min 0
func.func @sums_in_order(%total: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c999 = arith.constant 999 : index
  %c1000 = arith.constant 1000 : index
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %total[%c0] : memref<1xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1000, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %huge = arith.constant 1.0e9 : f32
    %least = arith.constant -1.0e9 : f32
    %one = arith.constant 1.0 : f32
    %first = arith.cmpi eq, %bx, %c0 : index
    %last = arith.cmpi eq, %bx, %c999 : index
    // The first block is slow, so that the others would overtake it.
    %late = scf.if %first -> f32 {
      %rounds = arith.muli %c1000, %c1000 : index
      %slow = scf.for %i = %c0 to %rounds step %c1 iter_args(%x = %huge) -> f32 {
        %y = arith.addf %x, %one : f32
        scf.yield %y : f32
      }
      scf.yield %slow : f32
    } else {
      scf.yield %one : f32
    }
    %part = arith.select %last, %least, %late : f32
    %old = memref.atomic_rmw addf %part, %total[%c0] : (f32, memref<1xf32>) -> f32
    gpu.terminator
  }
  return
}

// Thread 0 may see the old value or the one that all store.
// RUN: %{finds} loads_before_twins | %{check} TWINS
func.func @loads_before_twins(%flag: memref<1xi32>, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %first = arith.cmpi eq, %tx, %c0 : index
    scf.if %first {
      %old = memref.load %flag[%c0] : memref<1xi32>
      memref.store %old, %out[%c0] : memref<1xi32>
    }
    %raised = arith.constant -1 : i32
    // TWINS: error: memref.store {{.*}} by thread (1, 0, 0) {{.*}} by thread (0, 0, 0) {{.*}} [data-race]
    memref.store %raised, %flag[%c0] : memref<1xi32>
    gpu.terminator
  }
  return
}

// The load and the store are in different branches, between the same barriers.
// The tile has been read so often that a quick path would have taken over.
// RUN: %{clean} branches --arg round=99
// RUN: %{finds} branches --arg round=5 | %{check} BRANCHES
func.func @branches(%round: index, %out: memref<64xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : memref<64xindex, 3>) {
    memref.store %tx, %tile[%tx] : memref<64xindex, 3>
    scf.for %i = %c0 to %c8 step %c1 {
      gpu.barrier
      %last = arith.cmpi eq, %tx, %c63 : index
      %now = arith.cmpi eq, %i, %round : index
      %stores = arith.andi %last, %now : i1
      scf.if %stores {
        memref.store %c64, %tile[%c1] : memref<64xindex, 3>
      } else {
        // BRANCHES: .mlir:[[#@LINE+1]]:{{.*}} [data-race]
        %v = memref.load %tile[%c1] : memref<64xindex, 3>
        memref.store %v, %out[%tx] : memref<64xindex>
      }
    }
    gpu.terminator
  }
  return
}

// A buffer that the kernel reads by one argument and writes by another.
// RUN: %{finds} aliases | %{check} ALIASES
func.func @aliases(%data: memref<65xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %ahead = memref.subview %data[1] [64] [1] : memref<65xi32> to memref<64xi32, strided<[1], offset: 1>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // ALIASES: .mlir:[[#@LINE+1]]:{{.*}} (63 times) [data-race]
    %v = memref.load %ahead[%bx] : memref<64xi32, strided<[1], offset: 1>>
    memref.store %v, %data[%bx] : memref<65xi32>
    gpu.terminator
  }
  return
}

// A cp.async reads its source until it is waited for.
// RUN: %{clean} copy_source --arg waits=true
// RUN: %{finds} copy_source --arg waits=false | %{check} SOURCE
func.func @copy_source(%waits: i1, %data: memref<32xf32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : memref<32xf32, 3>) {
    // SOURCE: .mlir:[[#@LINE+1]]:{{.*}}, which has not waited for its copy (32 times) [data-race]
    %copy = nvgpu.device_async_copy %data[%tx], %tile[%tx], 1 : memref<32xf32> to memref<32xf32, 3>
    %group = nvgpu.device_async_create_group %copy
    scf.if %waits {
      nvgpu.device_async_wait %group
    }
    gpu.barrier
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %data[%tx] : memref<32xf32>
    nvgpu.device_async_wait %group
    gpu.terminator
  }
  return
}

// A warp may overwrite what its tensor-core ops have read; another may not.
// RUN: %{clean} in_place --arg threads=32
// RUN: %{finds} in_place --arg threads=64 | FileCheck %s --check-prefix=WARPS
// WARPS: error: gpu.subgroup_mma_{{.*}} by thread (32, 0, 0) {{.*}} [data-race]
func.func @in_place(%threads: index, %data: memref<16x16xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %a = gpu.subgroup_mma_load_matrix %data[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    %b = gpu.subgroup_mma_load_matrix %data[%c0, %c0] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
    %c = gpu.subgroup_mma_load_matrix %data[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %d, %data[%c0, %c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
    gpu.terminator
  }
  return
}

// The host and a running kernel signal each other. The CPU driver would run the
// kernel only at the wait.
// DEFINE: %{signals} = mlir-gpu-lsp run --on sim %s --entry signals 2>&1 --arg
// RUN: %{signals} fences=true | FileCheck %s --check-prefix=SIGNALLED
// SIGNALLED: {{^}}7
// RUN: not %{signals} fences=false | %{check} UNFENCED
func.func @signals(%fences: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %data = gpu.alloc host_shared () : memref<1xi32>
  %flags = gpu.alloc host_shared () : memref<1xi32>
  memref.store %zero, %flags[%c0] : memref<1xi32>
  %address = memref.extract_aligned_pointer_as_index %flags : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %flag = llvm.inttoptr %bits : i64 to !llvm.ptr
  %start = gpu.wait async
  %end = gpu.launch async [%start] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.while : () -> () {
      %seen = llvm.load %flag atomic acquire {alignment = 4} : !llvm.ptr -> i32
      %waits = arith.cmpi ne, %seen, %one : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    %seven = arith.constant 7 : i32
    memref.store %seven, %data[%c0] : memref<1xi32>
    scf.if %fences {
      nvvm.memory.barrier #nvvm.mem_scope<sys>
    }
    llvm.store volatile %two, %flag : i32, !llvm.ptr
    gpu.terminator
  }
  llvm.store %one, %flag atomic release {alignment = 4} : i32, !llvm.ptr
  scf.while : () -> () {
    %seen = llvm.load %flag atomic acquire {alignment = 4} : !llvm.ptr -> i32
    %waits = arith.cmpi ne, %seen, %two : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  // UNFENCED: .mlir:[[#@LINE+1]]:{{.*}} has not waited for; a fence for the whole device is missing before llvm.store on line [[#@LINE-11]] [data-race]
  %v = memref.load %data[%c0] : memref<1xi32>
  vector.print %v : i32
  gpu.wait [%end]
  return
}
