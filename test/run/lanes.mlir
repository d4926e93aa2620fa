// Lanes that are absent, or outside a mask. Each kernel runs in 11 threads.
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

gpu.module @m {
  func.func @lane() -> i32 {
    %tx = gpu.thread_id x
    %lane = arith.index_cast %tx : index to i32
    return %lane : i32
  }

  // The PTX keeps this call.
  llvm.func @pick(%takes_first: i1, %first: i32, %second: i32) -> i32 attributes {no_inline} {
    %picked = llvm.select %takes_first, %first, %second : i1, i32
    llvm.return %picked : i32
  }

  // RUN: not %sim %s --entry uses 2>&1 | %{check} USE
  // RUN: not %ptx %s --entry uses 2>&1 | %{check} USE
  gpu.func @uses(%out: memref<8x11xi32>) kernel attributes {known_block_size = array<i32: 11, 1, 1>} {
    %tx = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %two = arith.constant 2 : i64
    %one = arith.constant 1 : i32
    %ten = arith.constant 10 : i32
    %all = arith.constant -1 : i32
    %width = arith.constant 32 : i32
    %lane = func.call @lane() : () -> i32

    // USE: .mlir:[[#@LINE+1]]:{{.*}} reads lane 11, which has exited or was never launched, and {{.*}} on line [[#@LINE+4]] by thread (10, 0, 0) of block (0, 0, 0) stores a value that depends on it [invalid-lane]
    %a, %has_a = gpu.shuffle down %lane, %one, %width : i32
    %is_late = arith.cmpi sgt, %lane, %one : i32
    %most = llvm.call @pick(%is_late, %a, %lane) : (i1, i32, i32) -> i32
    memref.store %most, %out[%c0, %tx] : memref<8x11xi32>

    // USE: .mlir:[[#@LINE+1]]:{{.*}} prints a value
    %b, %has_b = gpu.shuffle xor %lane, %one, %width : i32
    gpu.printf "%d\n", %b : i32

    // USE: .mlir:[[#@LINE+1]]:{{.*}} branches on a value
    %c, %has_c = gpu.shuffle down %ten, %one, %width : i32
    %is_equal = arith.cmpi eq, %c, %ten : i32
    scf.if %is_equal {
      memref.store %one, %out[%c1, %tx] : memref<8x11xi32>
    }

    // USE: .mlir:[[#@LINE+1]]:{{.*}} takes its address from a value
    %d, %has_d = gpu.shuffle down %two, %one, %width : i64
    %row = arith.index_cast %d : i64 to index
    memref.store %one, %out[%row, %tx] : memref<8x11xi32>

    // USE: .mlir:[[#@LINE+1]]:{{.*}} uses a value
    %e, %has_e = gpu.shuffle down %width, %one, %width : i32
    %old = memref.atomic_rmw addi %e, %out[%c3, %c0] : (i32, memref<8x11xi32>) -> i32

    // Lane 0 gets it by a shuffle, and then keeps it in private memory.
    // USE: .mlir:[[#@LINE+1]]:{{.*}} by thread (0, 0, 0) of block (0, 0, 0) stores a value that depends on it [invalid-lane]
    %f, %has_f = gpu.shuffle down %all, %one, %width : i32
    %g, %has_g = gpu.shuffle down %f, %ten, %width : i32
    %array = memref.alloca() : memref<11xi32>
    memref.store %g, %array[%tx] : memref<11xi32>
    %is_first = arith.cmpi eq, %tx, %c0 : index
    %block = gpu.block_id x
    scf.if %is_first {
      %kept = memref.load %array[%block] : memref<11xi32>
      memref.store %kept, %out[%c4, %c0] : memref<8x11xi32>
    }

    // USE: .mlir:[[#@LINE+1]]:{{.*}} stores a value that depends on it (11 times)
    %h, %has_h = gpu.shuffle down %one, %one, %width : i32
    %is_set = arith.cmpi ne, %h, %ten : i32
    %votes = nvvm.vote.sync ballot %all, %is_set -> i32
    memref.store %votes, %out[%c5, %tx] : memref<8x11xi32>

    %low = arith.constant 255 : i32
    %clamp = arith.constant 31 : i32
    // USE: .mlir:[[#@LINE+1]]:{{.*}} by thread (8, 0, 0) of block (0, 0, 0) has the mask 0xff, which lacks its own lane, 8 (3 times) [invalid-lane]
    nvvm.bar.warp.sync %low : i32
    %c8 = arith.constant 8 : index
    %is_low = arith.cmpi ult, %tx, %c8 : index
    scf.if %is_low {
      // USE: .mlir:[[#@LINE+1]]:{{.*}} reads lane 8, which is not in its mask
      %i = nvvm.shfl.sync down %low, %lane, %one, %clamp : i32 -> i32
      memref.store %i, %out[%c6, %tx] : memref<8x11xi32>
    }
    gpu.return
  }

  // RUN: %sim %s --entry discards --arg count=11 2>&1 | FileCheck %s --check-prefix=DISCARD
  gpu.func @discards(%out: memref<7x11xi32>, %count: i32) kernel attributes {known_block_size = array<i32: 11, 1, 1>} {
    %tx = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %all = arith.constant -1 : i32
    %width = arith.constant 32 : i32
    %lane = func.call @lane() : () -> i32
    %source = arith.addi %lane, %one : i32
    %exists = arith.cmpi ult, %source, %count : i32
    %next, %valid = gpu.shuffle down %lane, %one, %width : i32

    %chosen = arith.select %exists, %next, %zero : i32
    %picked = llvm.call @pick(%exists, %next, %chosen) : (i1, i32, i32) -> i32
    // The lanes meet in a loop around a compare-and-swap.
    %old = memref.atomic_rmw muli %picked, %out[%c0, %c0] : (i32, memref<7x11xi32>) -> i32
    %joined = scf.if %exists -> i32 {
      memref.store %next, %out[%c1, %tx] : memref<7x11xi32>
      scf.yield %next : i32
    } else {
      scf.yield %zero : i32
    }
    %factor = arith.extui %exists : i1 to i32
    %product = arith.muli %next, %factor : i32
    %sum = arith.addi %joined, %product : i32
    memref.store %sum, %out[%c2, %tx] : memref<7x11xi32>

    %rises = arith.cmpi sgt, %next, %lane : i32
    %both = arith.andi %exists, %rises : i1
    scf.if %both {
      memref.store %one, %out[%c3, %tx] : memref<7x11xi32>
    }

    // Only the last lane's vote is tainted.
    %votes = nvvm.vote.sync ballot %all, %rises -> i32
    %first_ten = arith.constant 1023 : i32
    %counted = arith.andi %votes, %first_ten : i32
    memref.store %counted, %out[%c4, %tx] : memref<7x11xi32>

    %own_half = arith.sitofp %lane : i32 to f16
    %next_half = arith.sitofp %next : i32 to f16
    %pair = vector.from_elements %own_half, %next_half : vector<2xf16>
    %squares = arith.mulf %pair, %pair : vector<2xf16>
    %array = memref.alloca() : memref<2xf16>
    vector.store %squares, %array[%c0] : memref<2xf16>, vector<2xf16>
    %which = arith.index_castui %exists : i1 to index
    %square = memref.load %array[%which] : memref<2xf16>
    %whole = arith.fptosi %square : f16 to i32
    memref.store %whole, %out[%c5, %tx] : memref<7x11xi32>

    // The PTX of a 64-bit division branches on its operands.
    %wide = arith.extsi %next : i32 to i64
    %divisor = arith.extsi %count : i32 to i64
    %rest = arith.remsi %wide, %divisor : i64
    %narrow = arith.trunci %rest : i64 to i32
    %is_first = arith.cmpi eq, %tx, %c0 : index
    %moved, %is_there = gpu.shuffle idx %narrow, %zero, %width : i32
    memref.store %moved, %out[%c6, %tx] : memref<7x11xi32>

    // A tree over eight of the lanes, whose root reads none that is absent.
    %tree = scf.for %step = %c0 to %c3 step %c1 iter_args(%part = %lane) -> i32 {
      %bit = arith.index_cast %step : index to i32
      %offset = arith.shli %one, %bit : i32
      %other, %has_other = gpu.shuffle down %part, %offset, %width : i32
      %more = arith.addi %part, %other : i32
      scf.yield %more : i32
    }
    scf.if %is_first {
      // DISCARD: sum 28
      gpu.printf "sum %d\n", %tree : i32
    }
    gpu.return
  }

  // libdevice branches on the angle, calls a function, and indexes a table.
  // RUN: %sim %s --entry cosine --arg angle=1e20
  gpu.func @cosine(%out: memref<11xf64>, %angle: f64) kernel attributes {known_block_size = array<i32: 11, 1, 1>} {
    %tx = gpu.thread_id x
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %next, %has_next = gpu.shuffle down %angle, %one, %width : f64
    %cosine = math.cos %next : f64
    %second, %has_second = gpu.shuffle idx %cosine, %one, %width : f64
    memref.store %second, %out[%tx] : memref<11xf64>
    gpu.return
  }
}

// RUN: not mlir-gpu-lsp run --on sim %s --entry beyond_width 2>&1 | %{check} WIDTH
func.func @beyond_width(%out: memref<11xi32>) {
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c11, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %eight = arith.constant 8 : i32
    // WIDTH: .mlir:[[#@LINE+1]]:{{.*}} has no result in the lanes beyond its width, {{.*}} by thread (8, 0, 0) {{.*}} (3 times) [invalid-lane]
    %value, %is_valid = gpu.shuffle xor %one, %one, %eight : i32
    memref.store %value, %out[%tx] : memref<11xi32>
    gpu.terminator
  }
  return
}
