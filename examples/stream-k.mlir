// Stream-K's fix-up. Three tiles of 32 sums each take four steps, and four
// blocks take three steps each. A block that starts inside a tile stores its
// partial sums and sets its flag. The block before waits for that, and finishes
// the tile. All blocks must fit on the GPU at once.

!input = memref<384xi32>

func.func @sum_tiles(%x: !input, %sums: memref<3x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %partials = gpu.alloc () : memref<4x32xi32>
  %flags = gpu.alloc () : memref<4xi32>
  gpu.memset %flags, %zero : memref<4xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %address = memref.extract_aligned_pointer_as_index %flags : memref<4xi32> -> index
    %bits = arith.index_cast %address : index to i64
    %base = llvm.inttoptr %bits : i64 to !llvm.ptr
    %block = arith.index_cast %bx : index to i64
    %ownFlag = llvm.getelementptr %base[%block] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    %nextFlag = llvm.getelementptr %ownFlag[1] : (!llvm.ptr) -> !llvm.ptr, i32
    %leads = arith.cmpi eq, %tx, %c0 : index
    %begin = arith.muli %bx, %c3 : index
    %end = arith.addi %begin, %c3 : index
    %firstTile = arith.divui %begin, %c4 : index
    %endTile = arith.ceildivui %end, %c4 : index
    scf.for %tile = %firstTile to %endTile step %c1 {
      %tileBegin = arith.muli %tile, %c4 : index
      %tileEnd = arith.addi %tileBegin, %c4 : index
      %from = arith.maxui %begin, %tileBegin : index
      %to = arith.minui %end, %tileEnd : index
      %own = scf.for %k = %from to %to step %c1 iter_args(%sum = %zero) -> i32 {
        %row = arith.muli %k, %c32 : index
        %i = arith.addi %row, %tx : index
        %value = memref.load %x[%i] : !input
        %more = arith.addi %sum, %value : i32
        scf.yield %more : i32
      }
      %startsInside = arith.cmpi ne, %from, %tileBegin : index
      scf.if %startsInside {
        memref.store %own, %partials[%bx, %tx] : memref<4x32xi32>
        gpu.barrier // All are stored, so the release covers them.
        scf.if %leads {
          llvm.store %one, %ownFlag atomic syncscope("device") release {alignment = 4} : i32, !llvm.ptr
        }
      } else {
        scf.if %leads {
          scf.while : () -> () {
            %flag = llvm.load %nextFlag atomic syncscope("device") acquire {alignment = 4} : !llvm.ptr -> i32
            %isClear = arith.cmpi eq, %flag, %zero : i32
            scf.condition(%isClear)
          } do {
            scf.yield
          }
        }
        gpu.barrier // Passes on what the first thread has acquired.
        %next = arith.addi %bx, %c1 : index
        %rest = memref.load %partials[%next, %tx] : memref<4x32xi32>
        %whole = arith.addi %own, %rest : i32
        memref.store %whole, %sums[%tile, %tx] : memref<3x32xi32>
      }
    }
    gpu.terminator
  }
  gpu.dealloc %partials : memref<4x32xi32>
  gpu.dealloc %flags : memref<4xi32>
  return
}
