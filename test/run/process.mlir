// RUN: rm -rf %t.tmp && mkdir %t.tmp
// DEFINE: %{run} = env TMPDIR=%t.tmp %sim %s

// RUN: not %{run} --entry endless --timeout 0.3 2>&1 | FileCheck %s --check-prefix=TIMEOUT
func.func @endless(%out: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %c2000000000 = arith.constant 2000000000 : index
  // TIMEOUT: .mlir:[[#@LINE+2]]:3: error: stopped in launch number 1, after {{[0-9]+}} of its 4000000000 blocks
  // TIMEOUT: error: the run timed out after 0.3 s
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2000000000, %gy = %c2, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %v = memref.load %out[%c0] : memref<1xindex>
    gpu.terminator
  }
  return
}

// RUN: not %{run} --entry crashes 2>&1 | FileCheck %s --check-prefix=CRASH
// CRASH: error: the program crashed (Segmentation fault) in host code [run-failed]
func.func @crashes() {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.store volatile %null, %null : !llvm.ptr, !llvm.ptr
  return
}

// RUN: not %{run} --entry overflows 2>&1 | FileCheck %s --check-prefix=STACK
func.func @recurse(%out: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  func.call @recurse(%out) : (memref<1xindex>) -> ()
  memref.store %c0, %out[%c0] : memref<1xindex>
  return
}
func.func @overflows(%out: memref<1xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  // STACK: .mlir:[[#@LINE+1]]:3: error: the program crashed (Segmentation fault) in launch number 1
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @recurse(%out) : (memref<1xindex>) -> ()
    gpu.terminator
  }
  return
}

// RUN: not %{run} --entry asserts 2>&1 | FileCheck %s --check-prefix=ASSERT --implicit-check-not=divergent
func.func @asserts() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %ok = arith.cmpi ne, %tx, %c2 : index
    // ASSERT: .mlir:[[#@LINE+1]]:5: error: assertion fails in thread (2, 0, 0) of block (0, 0, 0): not two
    cf.assert %ok, "not two"
    gpu.barrier
    gpu.terminator
  }
  return
}

// The launcher is split like a shell's words, but no shell reads it.
// RUN: %{run} --entry speaks --launcher 'echo "two  words" $HOME;' | FileCheck %s --check-prefix=LAUNCHER --strict-whitespace
// LAUNCHER: two  words $HOME; {{.*}}/program
// RUN: not %{run} --entry speaks --launcher no-such-launcher 2>&1 | grep "cannot run 'no-such-launcher'"
// RUN: not %{run} --entry speaks --launcher 'sh -c "exit 7"' 2>&1 | grep "exited with status 7"
func.func @speaks() {
  %c7 = arith.constant 7 : index
  vector.print %c7 : index
  return
}

// What a launcher leaves behind is ended, and so is a run that is stopped. The
// pipe stays open as long as any of them lives.
// RUN: %{run} --entry speaks --launcher 'sh -c "sleep 100 &"' | timeout 60 cat
// RUN: (! %{run} --entry endless --launcher 'sh -c "kill $PPID; exec $0"') | timeout 60 cat
// RUN: rmdir %t.tmp

// A built program stands alone, and needs no LLVM.
// RUN: mlir-gpu-lsp build %s --entry speaks --on sim -o %t
// RUN: env -i %t | diff - <(echo 7)
// RUN: llvm-readelf --needed-libs %t | FileCheck %s --check-prefix=NEEDS --implicit-check-not=LLVM --implicit-check-not=MLIR --implicit-check-not=boost --implicit-check-not=libstdc++
// NEEDS: libc.so

// It never takes the place of its source.
// RUN: cp %s %t.copy.mlir
// RUN: not mlir-gpu-lsp build %t.copy.mlir --entry speaks --on sim -o %t.copy.mlir 2>&1 | grep "names the input"
// RUN: cmp %s %t.copy.mlir

// A loop that does nothing is still endless.
// RUN: not %sim %s --entry idles --timeout 0.2 2>&1 | grep "stopped in launch number 1, after 0 of its 2 blocks"
func.func @idles() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    scf.while : () -> () {
      %true = arith.constant true
      scf.condition(%true)
    } do {
      scf.yield
    }
    gpu.terminator
  }
  return
}

// RUN: not %sim %s --entry host_asserts 2>&1 | FileCheck %s --check-prefix=HOST
func.func @host_asserts(%freed: memref<4xf32>) {
  memref.dealloc %freed : memref<4xf32>
  %false = arith.constant false
  // HOST: .mlir:[[#@LINE+1]]:3: error: assertion fails: on the host
  cf.assert %false, "on the host"
  return
}
