// Shuffles and broadcasts among some lanes of a warp.
// RUN: %sim %s 2>&1 | FileCheck %s

func.func @shuffles(%up: memref<8xi64>, %down: memref<8xi64>, %far: memref<8xi64>, %rotated: memref<8xi64>, %width: i32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %many = arith.constant 33 : i32
    %none = arith.constant -1 : i64
    %lane = arith.index_cast %tx : index to i64
    %a, %has_a = gpu.shuffle up %lane, %one, %width : i64
    %b, %has_b = gpu.shuffle down %lane, %one, %width : i64
    %c, %has_c = gpu.shuffle down %lane, %many, %width : i64
    %d, %has_d = gpu.rotate %lane, 1, 4 : i64
    %sa = arith.select %has_a, %a, %none : i64
    %sb = arith.select %has_b, %b, %none : i64
    %sc = arith.select %has_c, %c, %none : i64
    %sd = arith.select %has_d, %d, %none : i64
    memref.store %sa, %up[%tx] : memref<8xi64>
    memref.store %sb, %down[%tx] : memref<8xi64>
    memref.store %sc, %far[%tx] : memref<8xi64>
    memref.store %sd, %rotated[%tx] : memref<8xi64>
    gpu.terminator
  }
  return
}

func.func @broadcasts(%branches: memref<8xindex>, %after: memref<8xindex>, %loop: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %is_high = arith.cmpi uge, %tx, %c3 : index
    %a = scf.if %is_high -> index {
      %first = gpu.subgroup_broadcast %tx, first_active_lane : index
      scf.yield %first : index
    } else {
      %two = arith.constant 2 : i32
      %third = gpu.subgroup_broadcast %tx, specific_lane %two : index
      scf.yield %third : index
    }
    memref.store %a, %branches[%tx] : memref<8xindex>
    %b = gpu.subgroup_broadcast %a, first_active_lane : index
    memref.store %b, %after[%tx] : memref<8xindex>
    // Lanes 3 to 7 go round once.
    %end = arith.minui %tx, %c3 : index
    %c = scf.for %i = %c2 to %end step %c1 iter_args(%old = %tx) -> index {
      %first = gpu.subgroup_broadcast %tx, first_active_lane : index
      scf.yield %first : index
    }
    memref.store %c, %loop[%tx] : memref<8xindex>
    gpu.barrier
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %width = arith.constant 6 : i32
  %a = gpu.alloc host_shared () : memref<8xi64>
  %b = gpu.alloc host_shared () : memref<8xi64>
  %c = gpu.alloc host_shared () : memref<8xi64>
  %d = gpu.alloc host_shared () : memref<8xi64>
  %e = gpu.alloc host_shared () : memref<8xindex>
  %f = gpu.alloc host_shared () : memref<8xindex>
  %g = gpu.alloc host_shared () : memref<8xindex>
  call @shuffles(%a, %b, %c, %d, %width) : (memref<8xi64>, memref<8xi64>, memref<8xi64>, memref<8xi64>, i32) -> ()
  call @broadcasts(%e, %f, %g) : (memref<8xindex>, memref<8xindex>, memref<8xindex>) -> ()
  // CHECK: ( -1, 0, 1, 2, 3, 4, -1, -1 )
  %va = vector.load %a[%c0] : memref<8xi64>, vector<8xi64>
  vector.print %va : vector<8xi64>
  // CHECK-NEXT: ( 1, 2, 3, 4, 5, -1, -1, -1 )
  %vb = vector.load %b[%c0] : memref<8xi64>, vector<8xi64>
  vector.print %vb : vector<8xi64>
  // CHECK-NEXT: ( -1, -1, -1, -1, -1, -1, -1, -1 )
  %vc = vector.load %c[%c0] : memref<8xi64>, vector<8xi64>
  vector.print %vc : vector<8xi64>
  // CHECK-NEXT: ( 1, 2, 3, 0, -1, -1, -1, -1 )
  %vd = vector.load %d[%c0] : memref<8xi64>, vector<8xi64>
  vector.print %vd : vector<8xi64>
  // CHECK-NEXT: ( 2, 2, 2, 3, 3, 3, 3, 3 )
  %ve = vector.load %e[%c0] : memref<8xindex>, vector<8xindex>
  vector.print %ve : vector<8xindex>
  // CHECK-NEXT: ( 2, 2, 2, 2, 2, 2, 2, 2 )
  %vf = vector.load %f[%c0] : memref<8xindex>, vector<8xindex>
  vector.print %vf : vector<8xindex>
  // CHECK-NEXT: ( 0, 1, 2, 3, 3, 3, 3, 3 )
  %vg = vector.load %g[%c0] : memref<8xindex>, vector<8xindex>
  vector.print %vg : vector<8xindex>
  return
}
