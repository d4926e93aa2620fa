// What cannot be lowered gets one error, on its op, that names the cause.
// DEFINE: %{refuses} = not %show-ptx %s 2>&1 --line
// DEFINE: %{once} = FileCheck %s --implicit-check-not=error: --check-prefix

gpu.module @m {
  // RUN: %{refuses} %(line+2) | %{once} SPACE
  // SPACE: .mlir:[[#@LINE+1]]:3: error: 'gpu.func' cannot be lowered for an NVIDIA GPU; it has no memory space "tape"
  gpu.func @space(%m: memref<f32, "tape">) kernel {
    gpu.return
  }

  // RUN: %{refuses} %(line+1) | %{once} TYPE
  gpu.func @type(%out: memref<f32>, %x: f32) kernel {
    // TYPE: .mlir:[[#@LINE+1]]:10: error: 'arith.truncf' cannot be lowered for an NVIDIA GPU; LLVM has no type for 'tf32'
    %y = arith.truncf %x : f32 to tf32
    %z = arith.extf %y : tf32 to f32
    memref.store %z, %out[] : memref<f32>
    gpu.return
  }

  // RUN: %{refuses} %(line+1) | %{once} WIDE
  gpu.func @wide(%out: memref<f128>, %x: f128) kernel {
    // WIDE: .mlir:[[#@LINE+1]]:10: error: 'math.exp' cannot be lowered; a GPU does not compute with 'f128'
    %y = math.exp %x : f128
    memref.store %y, %out[] : memref<f128>
    gpu.return
  }

  // RUN: %{refuses} %(line+1) | %{once} SMALL
  gpu.func @small(%out: memref<f8E4M3FN>, %x: f8E4M3FN) kernel {
    // SMALL: .mlir:[[#@LINE+1]]:12: error: 'memref.atomic_rmw' cannot be lowered; a GPU has no atomic arithmetic on 'f8E4M3FN'
    %old = memref.atomic_rmw addf %x, %out[] : (f8E4M3FN, memref<f8E4M3FN>) -> f8E4M3FN
    gpu.return
  }

  // The simulator takes such a scope for the widest.
  // RUN: mlir-gpu-lsp run --on sim %s --entry scope
  // RUN: %{refuses} %(line+1) | %{once} SCOPE
  gpu.func @scope() kernel {
    // SCOPE: .mlir:[[#@LINE+1]]:5: error: 'llvm.fence' cannot be lowered for an NVIDIA GPU; it has no syncscope "galaxy"
    llvm.fence syncscope("galaxy") seq_cst
    gpu.return
  }

  // RUN: %{refuses} %(line+1) | %{once} LONG
  gpu.func @long(%out: memref<i128>, %x: f32) kernel {
    // LONG: .mlir:[[#@LINE+1]]:10: error: 'arith.fptosi' cannot be lowered for an NVIDIA GPU; it converts floats only with integers of up to 64 bits, not 'i128'
    %y = arith.fptosi %x : f32 to i128
    memref.store %y, %out[] : memref<i128>
    gpu.return
  }

  // AMD's scopes are no cause.
  // RUN: %show-ptx %s --line %(line+4) | FileCheck %s --check-prefix=AMD
  // AMD: fence.sc.gpu
  // AMD: fence.acq_rel.cta
  // AMD: fence.sc.sys
  gpu.func @amd() kernel {
    llvm.fence syncscope("agent") seq_cst
    llvm.fence syncscope("workgroup-one-as") acq_rel
    llvm.fence syncscope("one-as") seq_cst
    gpu.return
  }

  // RUN: %{refuses} %(line+1) | %{once} DIALECT
  gpu.func @dialect() kernel {
    // DIALECT: .mlir:[[#@LINE+1]]:5: error: 'amdgpu.lds_barrier' cannot be lowered for an NVIDIA GPU; there is no lowering for the 'amdgpu' dialect
    amdgpu.lds_barrier
    gpu.return
  }
}
