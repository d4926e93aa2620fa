// Each function has one race, or one way to do the same without it.
// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{clean} = %sim %s --entry

#shared = #gpu.address_space<workgroup>

// RUN: %{finds} one_place | %{check} PLACE
func.func @one_place(%out: memref<4x4xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    // PLACE: .mlir:[[#@LINE+1]]:5: error: memref.store at [1, 2] of shape 4x4 by thread (1, 0, 0) of block (0, 0, 0), on line [[#@LINE+1]], races with memref.store on line [[#@LINE+1]] by thread (0, 0, 0) of block (0, 0, 0) (31 times) [data-race]
    memref.store %tx, %out[%c1, %c2] : memref<4x4xindex>
    gpu.terminator
  }
  return
}

// RUN: %{clean} same_value
func.func @same_value(%flag: memref<1xindex>, %out: memref<4x64xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %c777 = arith.constant 777 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    memref.store %c777, %flag[%c0] : memref<1xindex>
    %v = memref.load %flag[%c0] : memref<1xindex>
    memref.store %v, %out[%bx, %tx] : memref<4x64xindex>
    gpu.terminator
  }
  return
}

// A barrier does not order blocks.
// RUN: %{finds} between_blocks | %{check} BLOCKS
// RUN: %{finds} between_blocks | cat > %t.first
// RUN: for i in 1 2 3; do %{finds} between_blocks | diff - %t.first; done
func.func @between_blocks(%data: memref<65x32xindex>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %next = arith.addi %bx, %c1 : index
    memref.store %next, %data[%next, %tx] : memref<65x32xindex>
    gpu.barrier
    // BLOCKS: .mlir:[[#@LINE+1]]:10: error: memref.load at [1, 0] of shape 65x32 by thread (0, 0, 0) of block (1, 0, 0), {{.*}} races with memref.store on line [[#@LINE-2]] by thread (0, 0, 0) of block (0, 0, 0) (2016 times) [data-race]
    %v = memref.load %data[%bx, %tx] : memref<65x32xindex>
    gpu.terminator
  }
  return
}

// RUN: %{clean} between_launches
func.func @between_launches(%data: memref<8xindex>, %out: memref<8x8xindex>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %bx, %data[%bx] : memref<8xindex>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %data[%tx] : memref<8xindex>
    memref.store %v, %out[%bx, %tx] : memref<8x8xindex>
    gpu.terminator
  }
  return
}

// RUN: %{finds} two_streams | %{check} STREAMS
func.func @two_streams(%data: memref<8xindex>, %out: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %a = gpu.wait async
  %b = gpu.wait async
  %ta = gpu.launch async [%a] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    memref.store %tx, %data[%tx] : memref<8xindex>
    gpu.terminator
  }
  %tb = gpu.launch async [%b] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    // STREAMS: .mlir:[[#@LINE+1]]:10: error: {{.*}} of the launch on line [[#@LINE-5]], which this launch does not wait for (8 times) [data-race]
    %v = memref.load %data[%tx] : memref<8xindex>
    memref.store %v, %out[%tx] : memref<8xindex>
    gpu.terminator
  }
  gpu.wait [%ta, %tb]
  return
}

// RUN: %{clean} joined_streams
func.func @joined_streams(%data: memref<8xindex>, %out: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %a = gpu.wait async
  %b = gpu.wait async
  %ta = gpu.launch async [%a] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    memref.store %tx, %data[%tx] : memref<8xindex>
    gpu.terminator
  }
  %tb = gpu.launch async [%b, %ta] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %data[%tx] : memref<8xindex>
    memref.store %v, %out[%tx] : memref<8xindex>
    gpu.terminator
  }
  gpu.wait [%tb]
  return
}

// A warp's barrier orders the lanes that it names, and no others.
// RUN: %{clean} warp --arg lanes=32 --arg distance=1
// RUN: %{clean} warp --arg lanes=16 --arg distance=8
// RUN: %{finds} warp --arg lanes=16 --arg distance=16 | %{check} WARP
// RUN: %{finds} warp --arg lanes=32 --arg distance=32 | %{check} WARP
func.func @warp(%lanes: index, %distance: index, %data: memref<64xindex>, %out: memref<64xindex>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %lane = gpu.lane_id
    %group = arith.divui %lane, %lanes : index
    %first = arith.muli %group, %lanes : index
    %top = arith.shli %c1, %lanes : index
    %ones = arith.subi %top, %c1 : index
    %bits = arith.shli %ones, %first : index
    %mask = arith.index_cast %bits : index to i32
    memref.store %tx, %data[%tx] : memref<64xindex>
    nvvm.bar.warp.sync %mask : i32
    %other = arith.xori %tx, %distance : index
    // WARP: .mlir:[[#@LINE+1]]:10: error: {{.*}} [data-race]
    %v = memref.load %data[%other] : memref<64xindex>
    memref.store %v, %out[%tx] : memref<64xindex>
    gpu.terminator
  }
  return
}

// RUN: %{clean} histogram --arg waits=true 2>&1 | FileCheck %s --check-prefix=COUNTS
// COUNTS: %out: 4xi32 = [16, 16, 16, 16]
// RUN: %{finds} histogram --arg waits=false | %{check} ATOMIC
func.func @histogram(%waits: i1, %out: memref<4xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c60 = arith.constant 60 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%bins : memref<4xi32, #shared>) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %bin = arith.remui %tx, %c4 : index
    memref.store %zero, %bins[%bin] : memref<4xi32, #shared>
    gpu.barrier
    %old = memref.atomic_rmw addi %one, %bins[%bin] : (i32, memref<4xi32, #shared>) -> i32
    scf.if %waits {
      gpu.barrier
    }
    %last = arith.cmpi uge, %tx, %c60 : index
    scf.if %last {
      // ATOMIC: .mlir:[[#@LINE+1]]:{{.*}} races with memref.atomic_rmw {{.*}} [data-race]
      %count = memref.load %bins[%bin] : memref<4xi32, #shared>
      memref.store %count, %out[%bin] : memref<4xi32>
    }
    gpu.terminator
  }
  return
}

// RUN: %{clean} swap_loop 2>&1 | FileCheck %s --check-prefix=SWAP
// SWAP: %total: 1xi32 = [1984]
func.func @swap_loop(%total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  memref.store %zero, %total[%c0] : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %t = arith.index_cast %tx : index to i32
    %old = memref.generic_atomic_rmw %total[%c0] : memref<1xi32> {
    ^bb0(%sum: i32):
      %new = arith.addi %sum, %t : i32
      memref.atomic_yield %new : i32
    }
    gpu.terminator
  }
  return
}

// The block that takes the last ticket may read what the others wrote before.
// RUN: %{clean} ticket 2>&1 | FileCheck %s --check-prefix=TICKET
// TICKET: %out: 8xindex = [0, 1, 2, 3, 4, 5, 6, 7]
func.func @ticket(%count: memref<1xi64>, %parts: memref<8xindex>, %out: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i64
  memref.store %zero, %count[%c0] : memref<1xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) workgroup(%taken : memref<1xi64, #shared>) {
    %one = arith.constant 1 : i64
    %seven = arith.constant 7 : i64
    %writes = arith.cmpi eq, %tx, %c5 : index
    scf.if %writes {
      memref.store %bx, %parts[%bx] : memref<8xindex>
    }
    gpu.barrier
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      %old = memref.atomic_rmw addi %one, %count[%c0] : (i64, memref<1xi64>) -> i64
      memref.store %old, %taken[%c0] : memref<1xi64, #shared>
    }
    gpu.barrier
    %mine = memref.load %taken[%c0] : memref<1xi64, #shared>
    %isLast = arith.cmpi eq, %mine, %seven : i64
    scf.if %isLast {
      %v = memref.load %parts[%tx] : memref<8xindex>
      memref.store %v, %out[%tx] : memref<8xindex>
    }
    gpu.terminator
  }
  return
}

// Neighbouring bytes are different places.
// RUN: %{clean} bytes 2>&1 | FileCheck %s --check-prefix=BYTES
// BYTES: %out: 2x3xi8 = [0, 1, 2, 0, 1, 2]
func.func @bytes(%out: memref<2x3xi8>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %v = arith.index_cast %tx : index to i8
    memref.store %v, %out[%bx, %tx] : memref<2x3xi8>
    gpu.terminator
  }
  return
}

// Blocks that have run in parallel must not leave their work done twice.
// RUN: %{clean} starts_over 2>&1 | FileCheck %s --check-prefix=ONCE
// ONCE: %data: 200x32xindex = [1, 1, {{.*}}], min 1, max 1
func.func @starts_over(%data: memref<200x32xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c199 = arith.constant 199 : index
  %c200 = arith.constant 200 : index
  gpu.memset %data, %c0 : memref<200x32xindex>, index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c200, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %v = memref.load %data[%bx, %tx] : memref<200x32xindex>
    %w = arith.addi %v, %c1 : index
    memref.store %w, %data[%bx, %tx] : memref<200x32xindex>
    %late = arith.cmpi eq, %bx, %c199 : index
    scf.if %late {
      gpu.printf ""
    }
    gpu.terminator
  }
  return
}

// A cp.async is over once its thread has waited for its group. Other threads
// also need a barrier after that.
// RUN: %{clean} staged --arg waits=true --arg row=0 --arg distance=0
// RUN: %{finds} staged --arg waits=false --arg row=0 --arg distance=0 | %{check} STAGED -DWHY=", which has not waited for its copy"
// RUN: %{finds} staged --arg waits=true --arg row=1 --arg distance=0 | %{check} STAGED -DWHY=", which has not waited for its copy"
// RUN: %{finds} staged --arg waits=true --arg row=0 --arg distance=1 | %{check} STAGED -DWHY=
func.func @staged(%waits: i1, %row: index, %distance: index, %data: memref<32xf32>, %out: memref<32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : memref<2x32xf32, 3>) {
    %first = nvgpu.device_async_copy %data[%tx], %tile[%c0, %tx], 1 : memref<32xf32> to memref<2x32xf32, 3>
    %older = nvgpu.device_async_create_group %first
    %second = nvgpu.device_async_copy %data[%tx], %tile[%c1, %tx], 1 : memref<32xf32> to memref<2x32xf32, 3>
    %newer = nvgpu.device_async_create_group %second
    gpu.barrier
    scf.if %waits {
      nvgpu.device_async_wait %older {numGroups = 1 : i32}
    }
    %column = arith.xori %tx, %distance : index
    // STAGED: .mlir:[[#@LINE+1]]:10: error: {{.*}} races with nvgpu.device_async_copy {{.*}}[[WHY]] (32 times) [data-race]
    %v = memref.load %tile[%row, %column] : memref<2x32xf32, 3>
    memref.store %v, %out[%tx] : memref<32xf32>
    gpu.terminator
  }
  return
}

// A copy on one stream, a launch on a second, and a copy back on a third.
// RUN: %{clean} copies --arg launchWaits=true --arg copyWaits=true 2>&1 | FileCheck %s --check-prefix=COPIED
// COPIED: %out: 7xi8 = [6, 6, 6, 6, 6, 6, 6]
// RUN: %{finds} copies --arg launchWaits=false --arg copyWaits=true | FileCheck %s --check-prefix=EARLY-LAUNCH
// RUN: %{finds} copies --arg launchWaits=true --arg copyWaits=false | %{check} EARLY-COPY
func.func @copies(%launchWaits: i1, %copyWaits: i1, %out: memref<7xi8>) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %data = gpu.alloc () : memref<7xi8>
  %three = arith.constant 3 : i8
  %a = gpu.wait async
  %b = gpu.wait async
  %c = gpu.wait async
  %set = gpu.memset async [%a] %data, %three : memref<7xi8>, i8
  %beforeLaunch = arith.select %launchWaits, %set, %b : !gpu.async.token
  %doubled = gpu.launch async [%b, %beforeLaunch] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c1) {
    // EARLY-LAUNCH: .mlir:[[#@LINE+1]]:10: error: {{.*}} races with gpu.memset on line [[#@LINE-3]], which this launch does not wait for (7 times) [data-race]
    %v = memref.load %data[%tx] : memref<7xi8>
    %w = arith.addi %v, %v : i8
    memref.store %w, %data[%tx] : memref<7xi8>
    gpu.terminator
  }
  %beforeCopy = arith.select %copyWaits, %doubled, %set : !gpu.async.token
  // EARLY-COPY: .mlir:[[#@LINE+1]]:11: error: gpu.memcpy races with memref.store on line [[#@LINE-4]], which it does not wait for [data-race]
  %back = gpu.memcpy async [%c, %beforeCopy] %out, %data : memref<7xi8>, memref<7xi8>
  gpu.wait [%back, %doubled]
  return
}

// Such a loop on a part of a word, at an address that is a constant.
// RUN: %{clean} product 2>&1 | FileCheck %s --check-prefix=PRODUCT
// PRODUCT: %out: 4xi8 = [81, 81, 81, 81]
func.func @product(%out: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%bytes : memref<4xi8, #shared>) {
    %one = arith.constant 1 : i8
    %three = arith.constant 3 : i8
    memref.store %one, %bytes[%tx] : memref<4xi8, #shared>
    gpu.barrier
    %old = memref.atomic_rmw muli %three, %bytes[%c1] : (i8, memref<4xi8, #shared>) -> i8
    gpu.barrier
    %all = memref.load %bytes[%c1] : memref<4xi8, #shared>
    memref.store %all, %out[%tx] : memref<4xi8>
    gpu.terminator
  }
  return
}
