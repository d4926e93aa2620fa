// Flags that signal less than their kernel believes, and right uses beside them.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{clean} = %sim %s --entry

// The producer never waits for the consumer, so only one round is safe.
// RUN: %{clean} slot --arg rounds=1 --arg first=1
// RUN: %{finds} slot --arg rounds=3 --arg first=1 | %{check} SLOT
// RUN: %{finds} slot --arg rounds=1 --arg first=0 | FileCheck %s --check-prefixes=SLOT,SAME
func.func @slot(%rounds: index, %first: i32, %out: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %flag = gpu.alloc () : memref<1xi32>
  %slot = gpu.alloc () : memref<1xi32>
  gpu.memset %flag, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %flag : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %produces = arith.cmpi eq, %bx, %c0 : index
    %last = arith.subi %gx, %c1 : index
    %consumes = arith.cmpi eq, %bx, %last : index
    scf.for %round = %c0 to %rounds step %c1 {
      %done = arith.index_cast %round : index to i32
      %count = arith.addi %done, %first : i32
      scf.if %produces {
        memref.store %count, %slot[%c0] : memref<1xi32>
        llvm.store %count, %pointer atomic syncscope("device") release {alignment = 4} : i32, !llvm.ptr
      }
      scf.if %consumes {
        scf.while : () -> () {
          %seen = llvm.load %pointer atomic syncscope("device") acquire {alignment = 4} : !llvm.ptr -> i32
          %waits = arith.cmpi slt, %seen, %count : i32
          scf.condition(%waits)
        } do {
          scf.yield
        }
        // SLOT: .mlir:[[#@LINE+2]]:{{.*}} races with memref.store on line [[#@LINE-11]]
        // SAME-SAME: llvm.store on line [[#@LINE-11]] signals nothing, as it leaves the value as it was
        %value = memref.load %slot[%c0] : memref<1xi32>
        memref.store %value, %out[%round] : memref<3xi32>
      }
    }
    gpu.terminator
  }
  return
}

// A barrier of the grid, whose goal must grow by `step` with each round.
// RUN: %{clean} grid --arg step=2
// RUN: %{finds} grid --arg step=0 | %{check} GRID
func.func @grid(%step: index, %data: memref<2x2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %arrived = gpu.alloc () : memref<1xi32>
  gpu.memset %arrived, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %arrived : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %other = arith.xori %bx, %c1 : index
    scf.for %round = %c0 to %c4 step %c1 {
      %from = arith.remui %round, %c2 : index
      %to = arith.xori %from, %c1 : index
      // GRID: .mlir:[[#@LINE+1]]:{{.*}} [data-race]
      %value = memref.load %data[%from, %other] : memref<2x2xi32>
      %more = arith.addi %value, %one : i32
      memref.store %more, %data[%to, %bx] : memref<2x2xi32>
      %earlier = arith.muli %round, %step : index
      %all = arith.addi %earlier, %c2 : index
      %goal = arith.index_cast %all : index to i32
      nvvm.memory.barrier <gpu>
      %old = llvm.atomicrmw add %pointer, %one syncscope("device") monotonic : !llvm.ptr, i32
      scf.while : () -> () {
        %seen = llvm.load volatile %pointer : !llvm.ptr -> i32
        %waits = arith.cmpi slt, %seen, %goal : i32
        scf.condition(%waits)
      } do {
        scf.yield
      }
      nvvm.memory.barrier <gpu>
    }
    gpu.terminator
  }
  return
}

// A flag that only saves work may be seen at any time.
// RUN: %{clean} search
// RUN: %ptx %s --entry search
func.func @search(%out: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c77 = arith.constant 77 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %found = gpu.alloc () : memref<1xi32>
  gpu.memset %found, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %found : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %seen = llvm.load volatile %pointer : !llvm.ptr -> i32
    %goes_on = arith.cmpi eq, %seen, %zero : i32
    %id = gpu.global_id x
    %matches = arith.cmpi eq, %id, %c77 : index
    %reports = arith.andi %goes_on, %matches : i1
    scf.if %reports {
      memref.store %id, %out[%c0] : memref<1xindex>
      %one = arith.constant 1 : i32
      llvm.store volatile %one, %pointer : i32, !llvm.ptr
    }
    gpu.terminator
  }
  return
}

// But the value of a counter is data, even if it is volatile.
// RUN: %{finds} ticket | %{check} TICKET
func.func @ticket(%out: memref<32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %count = gpu.alloc () : memref<1xi32>
  gpu.memset %count, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %count : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32>) -> i32
    // TICKET: .mlir:[[#@LINE+1]]:{{.*}} being volatile orders nothing; if either value will do, load atomically {{.*}} [data-race]
    %ticket = llvm.load volatile %pointer : !llvm.ptr -> i32
    memref.store %ticket, %out[%tx] : memref<32xi32>
    gpu.terminator
  }
  return
}

// The first guess of a compare-and-swap may be a plain load.
// RUN: %{clean} guess 2>&1 | FileCheck %s --check-prefix=GUESS
// GUESS: %count: 1xi32 = [64]
func.func @guess(%count: memref<1xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  gpu.memset %count, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %count : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %first = llvm.load %pointer : !llvm.ptr -> i32
    %last = scf.while (%guess = %first) : (i32) -> i32 {
      %more = arith.addi %guess, %one : i32
      %pair = llvm.cmpxchg %pointer, %guess, %more syncscope("device") monotonic monotonic : !llvm.ptr, i32
      %seen = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>
      %repeats = arith.cmpi ne, %seen, %guess : i32
      scf.condition(%repeats) %seen : i32
    } do {
    ^bb0(%seen: i32):
      scf.yield %seen : i32
    }
    gpu.terminator
  }
  return
}

// RUN: %{finds} clears | %{check} CLEARS
func.func @clears(%count: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    // CLEARS: .mlir:[[#@LINE+1]]:{{.*}} races with memref.atomic_rmw on line [[#@LINE+2]] {{.*}} [data-race]
    memref.store %zero, %count[%c0] : memref<1xi32>
    %old = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32>) -> i32
    gpu.terminator
  }
  return
}

// The first holder of a lock is slow, so that its whole block queues. The other
// blocks must not join that queue.
// RUN: %{clean} queue 2>&1 | FileCheck %s --check-prefix=QUEUE
// QUEUE: %count: 1xindex = [85535]
func.func @queue(%count: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %c20000 = arith.constant 20000 : index
  %zero = arith.constant 0 : i32
  %lock = gpu.alloc () : memref<1xi32>
  gpu.memset %lock, %zero : memref<1xi32>, i32
  memref.store %c0, %count[%c0] : memref<1xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c256, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    scf.while : () -> () {
      %old = memref.atomic_rmw assign %one, %lock[%c0] : (i32, memref<1xi32>) -> i32
      %is_held = arith.cmpi ne, %old, %zero : i32
      scf.condition(%is_held)
    } do {
      scf.yield
    }
    %id = gpu.global_id x
    %is_first = arith.cmpi eq, %id, %c0 : index
    %rounds = arith.select %is_first, %c20000, %c1 : index
    scf.for %i = %c0 to %rounds step %c1 {
      %value = memref.load %count[%c0] : memref<1xindex>
      %more = arith.addi %value, %c1 : index
      memref.store %more, %count[%c0] : memref<1xindex>
    }
    %held = memref.atomic_rmw assign %zero, %lock[%c0] : (i32, memref<1xi32>) -> i32
    gpu.terminator
  }
  return
}

// Unoptimized code polls through a variable.
// RUN: %{clean} variables
func.func @variables(%data: memref<3xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %turn = gpu.alloc () : memref<1xi32>
  gpu.memset %turn, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %turn : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %own = arith.index_cast %bx : index to i32
    %flag = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
    llvm.store %pointer, %flag : !llvm.ptr, !llvm.ptr
    %seen = memref.alloca() : memref<i32>
    scf.while : () -> () {
      %place = llvm.load %flag : !llvm.ptr -> !llvm.ptr
      %now = llvm.load volatile %place : !llvm.ptr -> i32
      memref.store %now, %seen[] : memref<i32>
      %kept = memref.load %seen[] : memref<i32>
      %waits = arith.cmpi ne, %kept, %own : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    nvvm.memory.barrier <gpu>
    memref.store %bx, %data[%c1] : memref<3xindex>
    nvvm.memory.barrier <gpu>
    %next = arith.addi %own, %one : i32
    llvm.store volatile %next, %pointer : i32, !llvm.ptr
    gpu.terminator
  }
  return
}

// One thread polls for its block, which learns of it through workgroup memory.
// RUN: %{clean} relayed
func.func @relayed(%data: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %turn = gpu.alloc () : memref<1xi32>
  gpu.memset %turn, %zero : memref<1xi32>, i32
  %address = memref.extract_aligned_pointer_as_index %turn : memref<1xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) workgroup(%seen : memref<1xi32, #gpu.address_space<workgroup>>) {
    %own = arith.index_cast %bx : index to i32
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.while : () -> () {
      gpu.barrier
      scf.if %leads {
        %now = llvm.load volatile %pointer : !llvm.ptr -> i32
        memref.store %now, %seen[%c0] : memref<1xi32, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      %kept = memref.load %seen[%c0] : memref<1xi32, #gpu.address_space<workgroup>>
      %waits = arith.cmpi ne, %kept, %own : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    nvvm.memory.barrier <gpu>
    memref.store %bx, %data[%tx] : memref<8xindex>
    nvvm.memory.barrier <gpu>
    gpu.barrier
    scf.if %leads {
      %one = arith.constant 1 : i32
      %next = arith.addi %own, %one : i32
      llvm.store volatile %next, %pointer : i32, !llvm.ptr
    }
    gpu.terminator
  }
  return
}

// The same for floats, as a front end emits it.
// RUN: %{clean} punned 2>&1 | FileCheck %s --check-prefix=PUNNED
// PUNNED: %sum: 1xf32 = [32]
func.func @punned(%sum: memref<1xf32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  gpu.memset %sum, %zero : memref<1xf32>, f32
  %address = memref.extract_aligned_pointer_as_index %sum : memref<1xf32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %size = arith.constant 1 : i32
    %one = arith.constant 1.0 : f32
    %old = llvm.alloca %size x i32 : (i32) -> !llvm.ptr
    %first = llvm.load %pointer : !llvm.ptr -> i32
    llvm.store %first, %old : i32, !llvm.ptr
    scf.while : () -> () {
      %guess = llvm.load %old : !llvm.ptr -> i32
      %value = llvm.load %old : !llvm.ptr -> f32
      %more = arith.addf %value, %one : f32
      %new = arith.bitcast %more : f32 to i32
      %pair = llvm.cmpxchg %pointer, %guess, %new monotonic monotonic : !llvm.ptr, i32
      %seen = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>
      llvm.store %seen, %old : i32, !llvm.ptr
      %repeats = arith.cmpi ne, %seen, %guess : i32
      scf.condition(%repeats)
    } do {
      scf.yield
    }
    gpu.terminator
  }
  return
}
