// Sums a vector in one launch. Each block stores its part and takes a ticket,
// and the block with the last ticket adds up the parts.
//
// A memref's atomics are acq_rel: taking a ticket releases the block's part, and
// acquires the parts of the blocks before. A relaxed atomic would need two fences.

!input = memref<256xi32>
!shared = memref<1xi32, #gpu.address_space<workgroup>>

func.func @sum(%x: !input, %total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = arith.constant 7 : i32
  %parts = gpu.alloc () : memref<8xi32>
  %tickets = gpu.alloc () : memref<1xi32>
  gpu.memset %tickets, %zero : memref<1xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%ticket : !shared) {
    %first = arith.muli %bx, %c32 : index
    %i = arith.addi %first, %tx : index
    %own = memref.load %x[%i] : !input
    %part = gpu.subgroup_reduce add %own : (i32) -> i32
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      memref.store %part, %parts[%bx] : memref<8xi32>
      %taken = memref.atomic_rmw addi %one, %tickets[%c0] : (i32, memref<1xi32>) -> i32
      memref.store %taken, %ticket[%c0] : !shared
    }
    gpu.barrier // Passes on the ticket, and what came with it.
    %ours = memref.load %ticket[%c0] : !shared
    %isLast = arith.cmpi eq, %ours, %last : i32
    scf.if %isLast {
      %inside = arith.cmpi ult, %tx, %c8 : index
      %other = scf.if %inside -> i32 {
        %loaded = memref.load %parts[%tx] : memref<8xi32>
        scf.yield %loaded : i32
      } else {
        scf.yield %zero : i32
      }
      %all = gpu.subgroup_reduce add %other : (i32) -> i32
      scf.if %leads {
        memref.store %all, %total[%c0] : memref<1xi32>
      }
    }
    gpu.terminator
  }
  gpu.dealloc %parts : memref<8xi32>
  gpu.dealloc %tickets : memref<1xi32>
  return
}
