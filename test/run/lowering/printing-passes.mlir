// What a transform script or a pass prints is a note, and no part of a listing,
// of a program's output or of JSON.

// RUN: mlir-gpu-lsp preview %s --line %(line+14) --stage ptx --format json 2>%t | FileCheck %s --check-prefix=JSON --implicit-check-not=printer
// RUN: FileCheck %s --check-prefix=NOTE < %t
// RUN: %sim %s --format json 2>%t | FileCheck %s --check-prefix=OUTPUT --implicit-check-not=printer
// RUN: not grep -v '^{.*}$' %t
// RUN: mlir-gpu-lsp preview %s --line %(line+8) --passes print-ir --format json 2>%t | FileCheck %s --check-prefix=JSON
// RUN: grep -c 'IR Dump' %t && not grep -v '^{.*}$' %t
// JSON: {{^}}{"sourceLines":
// NOTE: {{^}}{{.*}}"kind":"note"{{.*}}IR printer: here
// OUTPUT: from the kernel

module attributes {transform.with_named_sequence} {
  func.func @main() {
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      gpu.printf "from the kernel\n"
      gpu.terminator
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.print %root {name = "here"} : !transform.any_op
    transform.yield
  }
}
