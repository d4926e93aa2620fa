// The flags `ftz` and `fast`.
// RUN: sed 's/{ftz}/{}/' %s > %t.plain.mlir
// RUN: sed 's/{ftz}/{fast}/' %s > %t.fast.mlir
// DEFINE: %{code} = mlir-gpu-lsp preview --stage ptx --line 26

// 2^-126 is the least normal f32, and half of it is denormal.
// RUN: %sim %s | grep -x '0.000000e+00 0.000000e+00'
// RUN: %ptx %s | grep -x '0.000000e+00 0.000000e+00'
// RUN: %sim %t.plain.mlir | grep -x '5.877472e-39 7.666467e-20'
// RUN: %ptx %t.plain.mlir | grep -x '5.877472e-39 7.666467e-20'

// RUN: %{code} %s | grep div.rn.ftz.f32
// RUN: %{code} %t.plain.mlir | grep div.rn.f32
// RUN: %{code} %t.fast.mlir | grep div.approx.f32
// RUN: %{code} %s | grep sqrt.rn.ftz.f32
// RUN: %{code} %t.plain.mlir | grep sqrt.rn.f32
// RUN: %{code} %t.fast.mlir | grep sqrt.approx.f32
// RUN: %if libdevice %{ sed 's/math.sqrt/math.sin/' %t.fast.mlir | %{code} - | grep sin.approx.f32 %}

// --arch overrides only the chip.
// RUN: %{code} %s --arch sm_120 | grep div.rn.ftz.f32

gpu.module @m [#nvvm.target<chip = "sm_80", flags = {ftz}>] {
  // gpu-run: x=1.17549435e-38 y=2 block=1
  gpu.func @k(%x: f32, %y: f32) kernel {
    %quotient = arith.divf %x, %y : f32
    %root = math.sqrt %quotient : f32
    gpu.printf "%e %e\n", %quotient, %root : f32, f32
    gpu.return
  }
}
