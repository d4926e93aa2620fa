// Prefix sums in one launch, with decoupled look-back. A block publishes its own
// sum (state 1), adds up those of the blocks before it until it finds one that
// has a whole prefix (state 2), and publishes its own prefix.

!input = memref<128xi32>
!tile = memref<32xi32, #gpu.address_space<workgroup>>
!word = memref<1xi32, #gpu.address_space<workgroup>>

func.func @scan(%x: !input, %prefixes: !input) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c31 = arith.constant 31 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %hasSum = arith.constant 1 : i32
  %hasPrefix = arith.constant 2 : i32
  %states = gpu.alloc () : memref<4xi32>
  // A block's row has its sum and its prefix.
  %published = gpu.alloc () : memref<4x2xi32>
  gpu.memset %states, %zero : memref<4xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%tile : !tile, %carry : !word) {
    %first = arith.muli %bx, %c32 : index
    %i = arith.addi %first, %tx : index
    %own = memref.load %x[%i] : !input
    memref.store %own, %tile[%tx] : !tile
    gpu.barrier // The tile is complete.
    %local = scf.for %k = %c0 to %tx step %c1 iter_args(%sum = %own) -> i32 {
      %value = memref.load %tile[%k] : !tile
      %more = arith.addi %sum, %value : i32
      scf.yield %more : i32
    }
    %isLast = arith.cmpi eq, %tx, %c31 : index
    scf.if %isLast {
      %address = memref.extract_aligned_pointer_as_index %states : memref<4xi32> -> index
      %bits = arith.index_cast %address : index to i64
      %base = llvm.inttoptr %bits : i64 to !llvm.ptr
      %block = arith.index_cast %bx : index to i64
      %ownState = llvm.getelementptr %base[%block] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      memref.store %local, %published[%bx, %c0] : memref<4x2xi32>
      llvm.store %hasSum, %ownState atomic syncscope("device") release {alignment = 4} : i32, !llvm.ptr
      %none, %before = scf.while (%left = %bx, %sum = %zero) : (index, i32) -> (index, i32) {
        %goesOn = arith.cmpi ne, %left, %c0 : index
        scf.condition(%goesOn) %left, %sum : index, i32
      } do {
      ^bb0(%left: index, %sum: i32):
        %other = arith.subi %left, %c1 : index
        %offset = arith.index_cast %other : index to i64
        %otherState = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i32
        %state = scf.while : () -> i32 {
          %seen = llvm.load %otherState atomic syncscope("device") acquire {alignment = 4} : !llvm.ptr -> i32
          %isEmpty = arith.cmpi eq, %seen, %zero : i32
          scf.condition(%isEmpty) %seen : i32
        } do {
        ^bb0(%seen: i32):
          scf.yield
        }
        %isWhole = arith.cmpi eq, %state, %hasPrefix : i32
        %column = arith.select %isWhole, %c1, %c0 : index
        %value = memref.load %published[%other, %column] : memref<4x2xi32>
        %more = arith.addi %sum, %value : i32
        %rest = arith.select %isWhole, %c0, %other : index
        scf.yield %rest, %more : index, i32
      }
      %through = arith.addi %before, %local : i32
      memref.store %through, %published[%bx, %c1] : memref<4x2xi32>
      llvm.store %hasPrefix, %ownState atomic syncscope("device") release {alignment = 4} : i32, !llvm.ptr
      memref.store %before, %carry[%c0] : !word
    }
    gpu.barrier // The carry is there.
    %earlier = memref.load %carry[%c0] : !word
    %prefix = arith.addi %earlier, %local : i32
    memref.store %prefix, %prefixes[%i] : !input
    gpu.terminator
  }
  gpu.dealloc %states : memref<4xi32>
  gpu.dealloc %published : memref<4x2xi32>
  return
}
