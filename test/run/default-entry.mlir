// A launch goes before a mapped loop, which may be only a part of a kernel.
// RUN: %sim %s 2>&1 | grep 'Calling @host'
func.func @row(%out: memref<8xindex>) {
  scf.forall (%i) in (8) {
    memref.store %i, %out[%i] : memref<8xindex>
  } {mapping = [#gpu.thread<x>]}
  return
}

func.func @host(%out: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    func.call @row(%out) : (memref<8xindex>) -> ()
    gpu.terminator
  }
  return
}

// -----

// Nor is a private function with such a loop meant to be called from outside.
// RUN: %sim %s --line %(line-2) 2>&1 | grep 'Calling @rows'
func.func private @row(%out: memref<4x8xindex>, %i: index) {
  scf.forall (%j) in (8) {
    memref.store %j, %out[%i, %j] : memref<4x8xindex>
  } {mapping = [#gpu.thread<x>]}
  return
}

func.func @rows(%out: memref<4x8xindex>) {
  scf.forall (%i) in (4) {
    func.call @row(%out, %i) : (memref<4x8xindex>, index) -> ()
  } {mapping = [#gpu.block<x>]}
  return
}
