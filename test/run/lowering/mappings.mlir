// GPU mappings on loops. Each loop adds 1 to each of its elements, with no
// atomic, so a second visit is a race or a wrong sum.
// RUN: %sim %s 2>&1 | FileCheck %s

#x = #gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>
#y = #gpu.loop_dim_map<processor = block_y, map = (d0) -> (d0), bound = (d0) -> (d0)>
#tx = #gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0)>
#ty = #gpu.loop_dim_map<processor = thread_y, map = (d0) -> (d0), bound = (d0) -> (d0)>
#sequential = #gpu.loop_dim_map<processor = sequential, map = (d0) -> (d0), bound = (d0) -> (d0)>
!counts = memref<6x70xi32>

func.func @visit(%counts: !counts, %i: index, %j: index) {
  %one = arith.constant 1 : i32
  %old = memref.load %counts[%i, %j] : !counts
  %new = arith.addi %old, %one : i32
  memref.store %new, %counts[%i, %j] : !counts
  return
}

// Prints the least and the greatest count, and clears them.
func.func @report(%counts: !counts) {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %counts [[0, 1]] : !counts into memref<420xi32>
  %all = vector.load %flat[%c0] : memref<420xi32>, vector<420xi32>
  %least = vector.reduction <minsi>, %all : vector<420xi32> into i32
  %greatest = vector.reduction <maxsi>, %all : vector<420xi32> into i32
  %both = vector.from_elements %least, %greatest : vector<2xi32>
  vector.print %both : vector<2xi32>
  linalg.fill ins(%zero : i32) outs(%counts : !counts)
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c70 = arith.constant 70 : index
  %zero = arith.constant 0 : i32
  %counts = gpu.alloc host_shared () : !counts
  linalg.fill ins(%zero : i32) outs(%counts : !counts)

  // A launch with too few threads in x, and some to spare in y.
  // CHECK: ( 1, 1 )
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c2, %sz = %c1) {
    scf.forall (%i) in (6) {
      scf.forall (%j) in (70) {
        func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
      } {mapping = [#gpu.thread<x>]}
    } {mapping = [#gpu.block<x>]}
    gpu.terminator
  }
  call @report(%counts) : (!counts) -> ()

  // Each loop waits for the one before it.
  // CHECK-NEXT: ( 4, 4 )
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c2, %sz = %c1) {
    scf.forall (%i, %j) in (6, 70) {
      func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
    } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
    scf.forall (%i, %j) in (6, 70) {
      func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
    } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}
    scf.forall (%i) in (6) {
      scf.forall (%j) in (70) {
        func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
      } {mapping = [#gpu.lane<linear_dim_0>]}
    } {mapping = [#gpu.warp<linear_dim_0>]}
    scf.forall (%i, %j) in (6, 70) {
      func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
    } {mapping = [#gpu.thread<linear_dim_0>, #gpu.thread<linear_dim_1>, #gpu.mask<0xf0f0>]}
    gpu.terminator
  }
  call @report(%counts) : (!counts) -> ()

  // The host's loops become launches. These are tiles of 32 columns.
  // CHECK-NEXT: ( 1, 1 )
  scf.parallel (%i, %tile) = (%c0, %c0) to (%c6, %c70) step (%c1, %c32) {
    %width = affine.min affine_map<(d0) -> (32, 70 - d0)>(%tile)
    scf.parallel (%k) = (%c0) to (%width) step (%c1) {
      %j = arith.addi %tile, %k : index
      func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
    } {mapping = [#tx]}
  } {mapping = [#sequential, #x]}
  call @report(%counts) : (!counts) -> ()

  // Code between the loops runs once for each block, and a reduction is over it.
  // CHECK-NEXT: ( 2425, 2425 )
  scf.parallel (%i) = (%c0) to (%c6) step (%c1) {
    %shared = memref.alloc() : memref<i32, #gpu.address_space<workgroup>>
    %ten = arith.constant 10 : i32
    %sum = scf.parallel (%j) = (%c0) to (%c70) step (%c1) init (%ten) -> i32 {
      %term = arith.index_cast %j : index to i32
      scf.reduce(%term : i32) {
      ^bb0(%a: i32, %b: i32):
        %both = arith.addi %a, %b : i32
        scf.reduce.return %both : i32
      }
    } {mapping = [#tx]}
    memref.store %sum, %shared[] : memref<i32, #gpu.address_space<workgroup>>
    scf.parallel (%j) = (%c0) to (%c70) step (%c1) {
      %total = memref.load %shared[] : memref<i32, #gpu.address_space<workgroup>>
      memref.store %total, %counts[%i, %j] : !counts
    } {mapping = [#ty]}
  } {mapping = [#y]}
  call @report(%counts) : (!counts) -> ()

  // Iterations go to the processors that the mapping names.
  // CHECK-NEXT: 3 of 2, 5 of 4: block 1, thread 2
  scf.forall (%i) = (1) to (5) step (2) {
    scf.forall (%j) in (4) {
      %is_i = arith.cmpi eq, %i, %c3 : index
      %is_j = arith.cmpi eq, %j, %c2 : index
      %is_chosen = arith.andi %is_i, %is_j : i1
      scf.if %is_chosen {
        %sum = arith.addi %i, %j : index
        %blocks = gpu.grid_dim y
        %threads = gpu.block_dim z
        %block = gpu.block_id y
        %thread = gpu.thread_id z
        gpu.printf "%lld of %lld, %lld of %lld: block %lld, thread %lld\n", %i, %blocks, %sum, %threads, %block, %thread : index, index, index, index, index, index
      }
    } {mapping = [#gpu.thread<z>]}
  } {mapping = [#gpu.block<y>]}
  return
}

// RUN: not %sim %s --entry race 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: {{.*}} of block (1, 0, 0){{.*}}[data-race]
func.func @race(%counts: !counts) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.parallel (%i) = (%c0) to (%c6) step (%c1) {
    func.call @visit(%counts, %c0, %c0) : (!counts, index, index) -> ()
  } {mapping = [#x]}
  return
}

// RUN: not %sim %s --entry twice 2>&1 | FileCheck %s --check-prefix=TWICE
func.func @twice(%counts: !counts) {
  scf.forall (%i) in (6) {
    // TWICE: .mlir:[[#@LINE+1]]:5: error: the mapping of this 'scf.forall' cannot be carried out: two axes of its nest have the same processors
    scf.forall (%j) in (70) {
      func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.thread<x>]}
  return
}

// RUN: not %sim %s --entry between 2>&1 | FileCheck %s --check-prefix=BETWEEN
func.func @between(%counts: !counts) {
  scf.forall (%i) in (6) {
    // BETWEEN: .mlir:[[#@LINE+1]]:5: error: 'func.call' stands between mapped loops, where it cannot be made to run once
    func.call @visit(%counts, %i, %i) : (!counts, index, index) -> ()
    scf.forall (%j) in (70) {
      func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
    } {mapping = [#gpu.block<y>]}
  } {mapping = [#gpu.block<x>]}
  return
}

func.func private @row(%counts: !counts, %i: index) {
  scf.forall (%j) in (70) {
    func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
  } {mapping = [#gpu.thread<x>]}
  return
}

// RUN: %sim %s --entry rows_of_blocks 2>&1 | FileCheck %s --check-prefix=ROWS
// ROWS: ( 1, 1 )
func.func @rows_of_blocks(%counts: !counts) {
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%counts : !counts)
  scf.forall (%i) in (6) {
    func.call @row(%counts, %i) : (!counts, index) -> ()
  } {mapping = [#gpu.block<x>]}
  call @report(%counts) : (!counts) -> ()
  return
}

// RUN: not %sim %s --entry rows_of_threads 2>&1 | FileCheck %s --check-prefix=CALL
func.func @rows_of_threads(%counts: !counts) {
  // CALL: .mlir:[[#@LINE+1]]:3: error: {{.*}} the rest of its nest is in a function that it calls
  scf.forall (%i) in (6) {
    func.call @row(%counts, %i) : (!counts, index) -> ()
  } {mapping = [#gpu.thread<y>]}
  return
}

// RUN: not %sim %s --entry uneven 2>&1 | FileCheck %s --check-prefix=UNEVEN
func.func @uneven(%counts: !counts, %which: i1) {
  scf.forall (%i) in (6) {
    scf.if %which {
      // UNEVEN: .mlir:[[#@LINE+1]]:7: error: {{.*}} a loop beside it has processors that it lacks
      scf.forall (%j) in (70) {
        func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
      } {mapping = [#gpu.thread<x>]}
    } else {
      scf.forall (%j) in (70) {
        func.call @visit(%counts, %i, %j) : (!counts, index, index) -> ()
      } {mapping = [#gpu.block<y>]}
    }
  } {mapping = [#gpu.block<x>]}
  return
}
