// Names that lowering could confuse.

// A program's own `free` and `malloc` are not those of `memref.alloc`, on the
// host or on the device. Nor does a quote in the path upset the PTX.
// RUN: cp %s '%t"quoted.mlir' && %sim '%t"quoted.mlir' 2>&1 | FileCheck %s
// CHECK: device 8 7
// CHECK-NEXT: 8
// CHECK-NEXT: 7
llvm.func @free(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %next = llvm.add %x, %one : i32
  llvm.return %next : i32
}

func.func @malloc(%x: i32) -> i32 {
  %heap = memref.alloc() : memref<i32>
  memref.store %x, %heap[] : memref<i32>
  %same = memref.load %heap[] : memref<i32>
  memref.dealloc %heap : memref<i32>
  return %same : i32
}

// Takes a name that a kernel would have had.
func.func private @main_kernel_0()

// RUN: mlir-gpu-lsp preview %s --line %(line+13) | FileCheck %s --check-prefix=NAME
// RUN: mlir-gpu-lsp preview %s --line %(line+12) --stage nvvm | FileCheck %s --check-prefix=NAME
// RUN: %show-ptx %s --line %(line+11) | FileCheck %s --check-prefix=NAME
// RUN: mlir-gpu-lsp build %s --on sim -o %t && grep -ao '"name":"main_kernel[_0-9]*"' %t | FileCheck %s --check-prefix=BUILT
// NAME: {{func @|entry }}main_kernel_1(
// BUILT: "main_kernel"
// BUILT-NEXT: "main_kernel_1"
func.func @main() {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %a = llvm.call @free(%seven) : (i32) -> i32
    %b = func.call @malloc(%seven) : (i32) -> i32
    gpu.printf "device %d %d\n", %a, %b : i32, i32
    gpu.terminator
  }
  %a = llvm.call @free(%seven) : (i32) -> i32
  %b = call @malloc(%seven) : (i32) -> i32
  vector.print %a : i32
  vector.print %b : i32
  return
}

// -----

// The C library's, declared in another way than MLIR declares them.
// RUN: %sim %s --entry declared | FileCheck %s --check-prefix=DECLARED
// DECLARED: 5
func.func private @malloc(index) -> !llvm.ptr
llvm.func @free(!llvm.ptr) -> i32

func.func @declared() {
  %c4 = arith.constant 4 : index
  %five = arith.constant 5 : i32
  %heap = memref.alloc() : memref<i32>
  %pointer = call @malloc(%c4) : (index) -> !llvm.ptr
  llvm.store %five, %pointer : i32, !llvm.ptr
  %same = llvm.load %pointer : !llvm.ptr -> i32
  vector.print %same : i32
  %ignored = llvm.call @free(%pointer) : (!llvm.ptr) -> i32
  memref.dealloc %heap : memref<i32>
  return
}

gpu.module @reserved {
  // RUN: %show-ptx %s --line %(line+2) | FileCheck %s --check-prefix=RESERVED
  // RESERVED: .entry _WARP_SZ(
  gpu.func @WARP_SZ() kernel {
    gpu.return
  }

  // RUN: %sim %s --entry vprintf | FileCheck %s --check-prefix=KERNEL
  // KERNEL: printed by vprintf
  gpu.func @vprintf() kernel {
    gpu.printf "printed by vprintf\n"
    gpu.return
  }
}
