//===- FloatModes.h - The flags `fast` and `ftz` of a target --------------===//

#ifndef GPULSP_SERVER_DEVICE_FLOATMODES_H
#define GPULSP_SERVER_DEVICE_FLOATMODES_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::gpulsp {

/// libdevice's `sqrtf` is approximate, unless nvcc compiles it. This has LLVM's
/// taken, which rounds correctly.
void replaceSquareRoots(llvm::Module &code);

/// Lets division, roots and libdevice's functions be approximate.
void allowFastMath(llvm::Module &code);

/// Has LLVM's back end and libdevice take the `.ftz` forms of instructions.
void selectFlushingInstructions(llvm::Module &code);

/// Does what those instructions do, for the simulator: an `f32` operand or
/// result that is denormal becomes a zero.
void flushDenormals(llvm::Module &code);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_FLOATMODES_H
