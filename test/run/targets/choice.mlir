// Which chip and PTX version each module gets.
// RUN: split-file --leading-lines %s %t
// DEFINE: %{header} = grep -aoE '[.](version [0-9.]+|target sm_[0-9a-z]+)' | xargs
// DEFINE: %{preview} = mlir-gpu-lsp preview --stage ptx
// DEFINE: %{built} = %t/program && grep -ao '"ptx":.*"runsOnGpu"' %t/program | %{header}

//--- none.mlir
// RUN: %{preview} %t/none.mlir --line %(line+4) | %{header} | grep -x '.version 8.1 .target sm_90'
// RUN: mlir-gpu-lsp build %t/none.mlir -o %{built} | grep -x '.version 8.1 .target sm_75'
// RUN: %ptx %t/none.mlir 2>&1 | grep 'PTX for sm_75 on'
gpu.module @m [#nvvm.target] {
  gpu.func @k() kernel { gpu.return }
}

//--- griddep.mlir
// RUN: mlir-gpu-lsp build %t/griddep.mlir -o %{built} | grep -x '.version 8.1 .target sm_90'
// RUN: %ptx %t/griddep.mlir 2>&1 | grep 'PTX for sm_90 on'
// RUN: mlir-gpu-lsp check %t/griddep.mlir | count 0
// RUN: not mlir-gpu-lsp check %t/griddep.mlir --arch sm_89 | FileCheck %s --check-prefix=LACKS
// RUN: not %{preview} %t/griddep.mlir --line %(line+3) --arch sm_89 2>&1 | FileCheck %s --check-prefix=LACKS
// RUN: not %sim %t/griddep.mlir --arch sm_89 2>&1 | FileCheck %s --check-prefix=LACKS
gpu.module @m {
  gpu.func @k() kernel {
    // LACKS: .mlir:[[#@LINE+1]]:5: error: 'nvvm.griddepcontrol' is not supported on sm_89; it needs sm_90 or newer [unsupported-op]
    nvvm.griddepcontrol wait
    gpu.return
  }
}

//--- version.mlir
// RUN: %{preview} %t/version.mlir --line %(line+7) | %{header} | grep -x '.version 8.3 .target sm_90a'
// RUN: %{preview} %t/version.mlir --line %(line+6) --arch sm_120f | %{header} | grep -x '.version 8.8 .target sm_120f'
// RUN: sed 's/+ptx83/+ptx85/' %t/version.mlir | %{preview} - --line %(line+5) | %{header} | grep -x '.version 8.5 .target sm_90a'
// RUN: sed 's/+ptx83/+ptx60/' %t/version.mlir | %{preview} - --line %(line+4) | %{header} | grep -x '.version 8.3 .target sm_90a'
// RUN: sed 's/+ptx83/+ptx82/' %t/version.mlir | not mlir-gpu-lsp check - | grep 'needs PTX ISA 8.3 (+ptx83), but .* asks for 8.2'
// RUN: sed 's/+ptx83/+ptx99/' %t/version.mlir | not %{preview} - --line %(line+2) 2>&1 | grep ":%(line+1):1: error: unknown feature '+ptx99'"
gpu.module @m [#nvvm.target<chip = "sm_90a", features = "+ptx83">] {
  gpu.func @k() kernel {
    nvvm.fence.proxy.release #nvvm.mem_scope<gpu>
    gpu.return
  }
}

//--- names.mlir
// RUN: sed 's/sm_95/sm_101a/' %t/names.mlir | %{preview} - --line %(line+4) | %{header} | grep -x '.version 9.0 .target sm_110a'
// RUN: sed 's/sm_95/sm_70/' %t/names.mlir | %{preview} - --line %(line+3) | %{header} | grep -x '.version 8.1 .target sm_90'
// RUN: not %{preview} %t/names.mlir --line %(line+2) 2>&1 | grep ":%(line+1):1: error: unknown architecture 'sm_95'"
gpu.module @m [#nvvm.target<chip = "sm_95">] {
  gpu.func @k() kernel { gpu.return }
}

//--- tensor-memory.mlir
// MLIR's verifier would refuse the op on sm_103a, which has it.
// RUN: mlir-gpu-lsp build %t/tensor-memory.mlir -o %{built} | grep -x '.version 8.6 .target sm_100a'
// RUN: %{preview} %t/tensor-memory.mlir --line %(line+4) --arch sm_103a | grep tcgen05.fence
// RUN: not mlir-gpu-lsp check %t/tensor-memory.mlir --arch sm_120a | grep 'it needs sm_100a, sm_100f, sm_103a, sm_103f, sm_110a or sm_110f'
// RUN: sed 's/gpu.return/nvvm.wgmma.fence.aligned &/' %t/tensor-memory.mlir | not mlir-gpu-lsp build - -o %t/program 2>&1 | grep 'no one chip has all the ops'
gpu.module @m {
  gpu.func @k() kernel {
    nvvm.tcgen05.fence #nvvm.tcgen05_fence<before>
    gpu.return
  }
}

//--- several.mlir
// RUN: mlir-gpu-lsp build %t/several.mlir -o %{built} | grep -x '.version 8.1 .target sm_80 .version 8.1 .target sm_86'
// RUN: mlir-gpu-lsp build %t/several.mlir --arch sm_89 -o %{built} | grep -x '.version 8.1 .target sm_89 .version 8.1 .target sm_89'
// RUN: %{preview} %t/several.mlir --line %(line+5) | %{header} | grep -x '.version 8.1 .target sm_90'
// RUN: sed 's/150000/100/' %t/several.mlir | %ptx - 2>&1 | grep 'PTX for sm_80 and sm_86 on'
// RUN: not %sim %t/several.mlir 2>&1 | FileCheck %s --check-prefix=LIMIT
module attributes {gpu.container_module} {
  gpu.module @large [#nvvm.target<chip = "sm_90">, #nvvm.target<chip = "sm_80">] {
    gpu.func @k() kernel { gpu.return }
  }
  gpu.module @small [#nvvm.target<chip = "sm_86">] {
    gpu.func @k() kernel { gpu.return }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %bytes = arith.constant 150000 : i32
    gpu.launch_func @large::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %bytes
    // LIMIT: .mlir:[[#@LINE+1]]:5: error: {{.*}} sm_86 allows 0 to 101376 [launch-limit]
    gpu.launch_func @small::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %bytes
    return
  }
}
