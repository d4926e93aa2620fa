//===- KernelOutput.h - Noticing lost output of gpu.printf ----------------===//
//
// On a GPU, printf writes to a ring buffer of the driver, which overwrites its
// oldest entries without a word. So a program's kernels count their calls, and
// the CUDA back end compares the count with what the buffer is sure to hold.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_KERNELOUTPUT_H
#define GPULSP_SERVER_RUNTIME_KERNELOUTPUT_H

#include <cstddef>

namespace mlir::gpulsp {

/// A 64-bit global of each module that prints.
constexpr char printfCounterName[] = "gpulspPrintfCalls";

/// What the back end asks the driver for.
constexpr size_t printfBufferBytes = size_t(256) << 20;

/// NVIDIA does not document an entry. This allows for the most operands that
/// printf takes, 32 of 8 bytes, and as much again.
constexpr size_t printfEntryBytes = 512;

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_RUNTIME_KERNELOUTPUT_H
