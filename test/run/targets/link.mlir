// The files in a target's `link` define functions for the device.
// RUN: rm -rf %t && split-file %s %t
// RUN: llvm-as %t/inner.ll -o %t/inner.bc
// RUN: mlir-gpu-lsp check %t/kernel.mlir | count 0
// RUN: %sim %t/kernel.mlir 2>&1 | FileCheck %s
// RUN: %ptx %t/kernel.mlir 2>&1 | FileCheck %s
// RUN: cd %t && %sim - --arch sm_120 < kernel.mlir 2>&1 | FileCheck %s
// CHECK: %out: 32xi32 = [1, 4, 7, 10,
// RUN: mlir-gpu-lsp preview %t/kernel.mlir --line 3 --stage ptx | FileCheck %s --check-prefix=PTX --implicit-check-not=.extern
// PTX: mad.lo.s32 %r{{[0-9]+}}, %r{{[0-9]+}}, 3, 1;

// RUN: echo nonsense > %t/inner.bc
// RUN: not %sim %t/kernel.mlir 2>&1 | grep 'kernel.mlir:1:1: error: cannot link inner.bc: it is no valid LLVM'
// RUN: rm %t/inner.bc
// RUN: not %sim %t/kernel.mlir 2>&1 | grep 'cannot link inner.bc: there is no such file'

// What runs when a file is opened does not look at them.
// RUN: mlir-gpu-lsp check %t/kernel.mlir | count 0
// RUN: not mlir-gpu-lsp preview %t/kernel.mlir --line 3 --stage resources --refuse-script 2>&1 | FileCheck %s --check-prefix=LENS --implicit-check-not=inner.bc
// LENS: the files that the module links would have to be read

//--- kernel.mlir
gpu.module @m [#nvvm.target<chip = "sm_80", link = ["inner.bc", "outer.ll"]>] {
  llvm.func @triple_and_add_one(i32) -> i32
  gpu.func @k(%out: memref<32xi32>) kernel {
    %t = gpu.thread_id x
    %i = arith.index_cast %t : index to i32
    %r = llvm.call @triple_and_add_one(%i) : (i32) -> i32
    memref.store %r, %out[%t] : memref<32xi32>
    gpu.return
  }
}

//--- outer.ll
target triple = "nvptx64-nvidia-cuda"
declare i32 @triple(i32)
define i32 @triple_and_add_one(i32 %x) {
  %t = call i32 @triple(i32 %x)
  %r = add i32 %t, 1
  ret i32 %r
}

//--- inner.ll
@factor = addrspace(1) constant i32 3
@llvm.compiler.used = appending global [1 x ptr addrspace(1)] [ptr addrspace(1) @factor], section "llvm.metadata"
define i32 @triple(i32 %x) {
  %factor = load i32, ptr addrspace(1) @factor
  %r = mul i32 %x, %factor
  ret i32 %r
}
