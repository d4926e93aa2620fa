// The CPU driver packs workgroup arrays as ptxas does. Each of these follows one
// of 12 bytes, and must still be aligned for its accesses: whether they state
// that, or LLVM widens them by itself.

// RUN: %ptx %s 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %show-ptx %s --line %(line+9) | FileCheck %s --check-prefix=WIDE
// CHECK: %out: 4x4xf32 = [8, 8, 8, 8, 8, 8, 8, 8, ...], min 8, max 8
// WIDE-COUNT-4: ld.shared.v4

!odd = memref<3xf32, 3>
!tile = memref<4x4xf32, 3>

gpu.module @m {
  // gpu-run: block=4
  gpu.func @f(%out: memref<4x4xf32>, %x: f32)
      workgroup(%odd0: !odd, %stated: !tile, %odd1: !odd, %assumed: !tile, %odd2: !odd,
                %widened: !tile, %odd3: !odd) kernel {
    %tx = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %odd4 = memref.alloc() : !odd
    %allocated = memref.alloc() : !tile
    %aligned = memref.assume_alignment %assumed, 16 : !tile
    %v = vector.broadcast %x : f32 to vector<4xf32>
    vector.store %v, %stated[%tx, %c0] {alignment = 16} : !tile, vector<4xf32>
    vector.store %v, %aligned[%tx, %c0] : !tile, vector<4xf32>
    vector.store %v, %widened[%tx, %c0] : !tile, vector<4xf32>
    vector.store %v, %allocated[%tx, %c0] {alignment = 16} : !tile, vector<4xf32>
    %i = arith.remui %tx, %c3 : index
    %n0 = memref.atomic_rmw assign %x, %odd0[%i] : (f32, !odd) -> f32
    %n1 = memref.atomic_rmw assign %x, %odd1[%i] : (f32, !odd) -> f32
    %n2 = memref.atomic_rmw assign %x, %odd2[%i] : (f32, !odd) -> f32
    %n3 = memref.atomic_rmw assign %x, %odd3[%i] : (f32, !odd) -> f32
    %n4 = memref.atomic_rmw assign %x, %odd4[%i] : (f32, !odd) -> f32
    gpu.barrier
    %other = arith.xori %tx, %c1 : index
    %a = vector.load %stated[%other, %c0] {alignment = 16} : !tile, vector<4xf32>
    %b = vector.load %aligned[%other, %c0] : !tile, vector<4xf32>
    %c = vector.load %widened[%other, %c0] : !tile, vector<4xf32>
    %d = vector.load %allocated[%other, %c0] {alignment = 16} : !tile, vector<4xf32>
    %ab = arith.addf %a, %b : vector<4xf32>
    %cd = arith.addf %c, %d : vector<4xf32>
    %sum = arith.addf %ab, %cd : vector<4xf32>
    vector.store %sum, %out[%tx, %c0] : memref<4x4xf32>, vector<4xf32>
    gpu.return
  }
}
