// Sums the rows of an 8x32 matrix. Each block adds its row with plain loads and
// stores, while its first thread holds a lock.

!input = memref<256xi32>

func.func @sum_rows(%x: !input, %sums: memref<32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %word = gpu.alloc () : memref<1xi32>
  gpu.memset %word, %zero : memref<1xi32>, i32
  gpu.memset %sums, %zero : memref<32xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %address = memref.extract_aligned_pointer_as_index %word : memref<1xi32> -> index
    %bits = arith.index_cast %address : index to i64
    %lock = llvm.inttoptr %bits : i64 to !llvm.ptr
    %first = arith.muli %bx, %c32 : index
    %i = arith.addi %first, %tx : index
    %own = memref.load %x[%i] : !input
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      scf.while : () -> () {
        %swap = llvm.cmpxchg %lock, %zero, %one syncscope("device") acquire monotonic : !llvm.ptr, i32
        %old = llvm.extractvalue %swap[0] : !llvm.struct<(i32, i1)>
        %isHeld = arith.cmpi ne, %old, %zero : i32
        scf.condition(%isHeld)
      } do {
        scf.yield
      }
    }
    gpu.barrier // The block has the lock.
    %before = memref.load %sums[%tx] : memref<32xi32>
    %after = arith.addi %before, %own : i32
    memref.store %after, %sums[%tx] : memref<32xi32>
    gpu.barrier // Every thread is done, so the release covers them all.
    scf.if %leads {
      llvm.store %zero, %lock atomic syncscope("device") release {alignment = 4} : i32, !llvm.ptr
    }
    gpu.terminator
  }
  gpu.dealloc %word : memref<1xi32>
  return
}
