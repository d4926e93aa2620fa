// What the host itself reads, writes and frees.

// DEFINE: %{finds} = not %sim %s 2>&1 --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --implicit-check-not=warning: --check-prefix

func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}

// RUN: %{finds} before_wait | %{check} EARLY
func.func @before_wait() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %data = gpu.alloc host_shared () : memref<8xi32>
  %other = memref.alloca() : memref<8xi32>
  %any = memref.cast %data : memref<8xi32> to memref<*xi32>
  %start = gpu.wait async
  %done = gpu.launch async [%start] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    // EARLY-DAG: .mlir:[[#@LINE+8]]:8: error: memref.load {{.*}} memref.store on line [[#@LINE+1]]{{.*}} [data-race]
    memref.store %seven, %data[%tx] : memref<8xi32>
    gpu.terminator
  }
  // The kernel leaves the upper half alone.
  memref.store %seven, %data[%c4] : memref<8xi32>
  %none = vector.constant_mask [0] : vector<4xi1>
  %some = vector.constant_mask [2] : vector<4xi1>
  %x = memref.load %data[%c1] : memref<8xi32>
  // EARLY-DAG: .mlir:[[#@LINE+1]]:8: error: vector.load {{.*}} [data-race]
  %v = vector.load %data[%c0] : memref<8xi32>, vector<4xi32>
  %w = vector.maskedload %data[%c0], %none, %v : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // EARLY-DAG: .mlir:[[#@LINE+1]]:8: error: vector.maskedload {{.*}} [data-race]
  %y = vector.maskedload %data[%c0], %some, %v : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // EARLY-DAG: .mlir:[[#@LINE+1]]:3: error: memref.copy {{.*}} [data-race]
  memref.copy %data, %other : memref<8xi32> to memref<8xi32>
  // EARLY-DAG: .mlir:[[#@LINE+1]]:3: error: func.call {{.*}} [data-race]
  func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  gpu.wait [%done]
  memref.store %x, %data[%c0] : memref<8xi32>
  return
}

// An access that was right is checked again once the device has work.
// RUN: %{finds} second_round | %{check} ROUND
func.func @second_round() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %host = memref.alloc() : memref<4xi32>
  %device = gpu.alloc () : memref<4xi32>
  %start = gpu.wait async
  scf.for %i = %c0 to %c4 step %c1 iter_args(%last = %start) -> !gpu.async.token {
    // ROUND: .mlir:[[#@LINE+1]]:5: error: memref.store races with gpu.memcpy on line [[#@LINE+2]], {{.*}} (3 times) [data-race]
    memref.store %seven, %host[%i] : memref<4xi32>
    %copied = gpu.memcpy async [%last] %device, %host : memref<4xi32>, memref<4xi32>
    scf.yield %copied : !gpu.async.token
  }
  return
}

// RUN: %{finds} wrong_side | %{check} SIDE
// RUN: not %ptx %s --entry wrong_side 2>&1 | %{check} SIDE
// A program for a GPU alone has no such checks.
// RUN: mlir-gpu-lsp build %s --entry wrong_side --on sim -o %t && grep -q gpulspCheckHostAccess %t
// RUN: mlir-gpu-lsp build %s --entry wrong_side -o %t && not grep -q gpulspCheckHostAccess %t
func.func @wrong_side() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %device = gpu.alloc () : memref<4xi32>
  %shared = gpu.alloc host_shared () : memref<4xi32>
  %host = memref.alloc() : memref<4xi32>
  // SIDE: .mlir:[[#@LINE+1]]:3: error: linalg.fill on the host writes the memory of gpu.alloc on line [[#@LINE-3]], {{.*}} (4 times) [device-memory]
  linalg.fill ins(%seven : i32) outs(%device : memref<4xi32>)
  // SIDE: .mlir:[[#@LINE+1]]:8: error: memref.load on the host reads {{.*}} [device-memory]
  %x = memref.load %device[%c0] : memref<4xi32>
  // SIDE: .mlir:[[#@LINE+1]]:3: error: memref.dealloc {{.*}}; use gpu.dealloc [device-memory]
  memref.dealloc %shared : memref<4xi32>
  // SIDE: .mlir:[[#@LINE+1]]:3: error: gpu.dealloc {{.*}}; use memref.dealloc [device-memory]
  gpu.dealloc %host : memref<4xi32>
  // SIDE: .mlir:[[#@LINE+1]]:3: error: memref.store on the host is out of bounds: it reaches index 4 of axis 0, whose size is 4 [out-of-bounds]
  memref.store %x, %host[%c4] : memref<4xi32>
  %cast = memref.alloc() : memref<4xi32>
  %larger = memref.reinterpret_cast %cast to offset: [0], sizes: [5], strides: [1] : memref<4xi32> to memref<5xi32>
  // SIDE: .mlir:[[#@LINE+1]]:3: error: memref.store is outside {{.*}} byte 19 of 16 [out-of-bounds]
  memref.store %x, %larger[%c4] : memref<5xi32>
  return
}

// RUN: %{finds} freed | %{check} FREED
func.func @freed() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %host = memref.alloc() : memref<4xi32>
  %any = memref.cast %host : memref<4xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  %shared = gpu.alloc host_shared () : memref<4xi32>
  %stack = memref.alloca() : memref<4xi32>
  memref.dealloc %host : memref<4xi32>
  gpu.dealloc %shared : memref<4xi32>
  // It must not get the addresses that were just freed.
  %next = memref.alloc() : memref<4xi32>
  // FREED: .mlir:[[#@LINE+1]]:3: error: memref.store uses memory that was freed on line [[#@LINE-4]] [out-of-bounds]
  memref.store %seven, %host[%c0] : memref<4xi32>
  // FREED: .mlir:[[#@LINE+1]]:8: error: memref.load uses memory that was freed on line [[#@LINE-5]] [out-of-bounds]
  %x = memref.load %shared[%c0] : memref<4xi32>
  // FREED: .mlir:[[#@LINE+1]]:3: error: gpu.memcpy uses memory that was freed on line [[#@LINE-8]] [out-of-bounds]
  gpu.memcpy %next, %host : memref<4xi32>, memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    // FREED: .mlir:[[#@LINE+1]]:5: error: memref.store {{.*}} freed on line [[#@LINE-11]]{{.*}} [out-of-bounds]
    memref.store %seven, %host[%tx] : memref<4xi32>
    gpu.terminator
  }
  // FREED: .mlir:[[#@LINE+1]]:3: error: memref.dealloc of memory that was already freed on line [[#@LINE-15]] [out-of-bounds]
  memref.dealloc %host : memref<4xi32>
  // FREED: .mlir:[[#@LINE+1]]:3: error: gpu.dealloc of memory that was already freed {{.*}} [out-of-bounds]
  gpu.dealloc %shared : memref<4xi32>
  // FREED: .mlir:[[#@LINE+1]]:3: error: memref.dealloc of memory that memref.alloc did not allocate [out-of-bounds]
  memref.dealloc %stack : memref<4xi32>
  return
}

// Freed addresses come back after a while, and are then as good as new.
// RUN: %sim %s --entry churn
func.func @churn() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %rounds = arith.constant 12000 : index
  %often = arith.constant 1000 : index
  scf.for %i = %c0 to %rounds step %often {
    scf.for %j = %c0 to %often step %c1 {
      %scratch = memref.alloc() : memref<2000xi32>
      memref.store %seven, %scratch[%j] : memref<2000xi32>
      memref.dealloc %scratch : memref<2000xi32>
    }
    %host = memref.alloc() : memref<2000xi32>
    %any = memref.cast %host : memref<2000xi32> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      memref.store %seven, %host[%tx] : memref<2000xi32>
      gpu.terminator
    }
  }
  return
}

// Neither a later op on the same token, nor any number of tokens, orders more than is stated.
// RUN: %{finds} points | %{check} POINTS
func.func @points() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %count = arith.constant 100000 : index
  %data = memref.alloc(%count) : memref<?xi32>
  %start = gpu.wait async
  %chain:2 = scf.for %i = %c0 to %count step %c1 iter_args(%older = %start, %last = %start) -> (!gpu.async.token, !gpu.async.token) {
    %part = memref.subview %data[%i] [1] [1] : memref<?xi32> to memref<1xi32, strided<[1], offset: ?>>
    %set = gpu.memset async [%last] %part, %seven : memref<1xi32, strided<[1], offset: ?>>, i32
    scf.yield %last, %set : !gpu.async.token, !gpu.async.token
  }
  gpu.wait [%chain#0]
  scf.for %i = %c0 to %count step %c1 {
    // POINTS: .mlir:[[#@LINE+1]]:10: error: memref.load races with gpu.memset {{.*}} wait for [data-race]
    %x = memref.load %data[%i] : memref<?xi32>
  }
  gpu.wait

  %fan:2 = scf.for %i = %c0 to %count step %c1 iter_args(%older = %start, %all = %start) -> (!gpu.async.token, !gpu.async.token) {
    %part = memref.subview %data[%i] [1] [1] : memref<?xi32> to memref<1xi32, strided<[1], offset: ?>>
    %set = gpu.memset async [%start] %part, %seven : memref<1xi32, strided<[1], offset: ?>>, i32
    %joined = gpu.wait async [%all, %set]
    scf.yield %all, %joined : !gpu.async.token, !gpu.async.token
  }
  gpu.wait [%fan#0]
  scf.for %i = %c0 to %count step %c1 {
    // POINTS: .mlir:[[#@LINE+1]]:10: error: memref.load races with gpu.memset {{.*}} wait for [data-race]
    %x = memref.load %data[%i] : memref<?xi32>
  }
  return
}
