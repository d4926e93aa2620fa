//===- KernelNames.h - The names of an extract's kernels ------------------===//
//
// A kernel's name depends on the launches before it and on the symbols around
// it, which an extract may lack. So an extract ends with the names that its
// launches have in the whole file, by line and column:
//
//   // gpu-kernel-name: 12:3 f_kernel_0
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_IDE_RUN_KERNELNAMES_H
#define GPULSP_SERVER_IDE_RUN_KERNELNAMES_H

#include "server/document/Document.h"

namespace mlir::gpulsp {

/// The lines that end an extract with `launches`, which are in the order of the
/// text. If `buffer` is an extract itself, they are the ones that it has.
std::string writeKernelNames(const TextBuffer &buffer, const Chunk &chunk,
                             ArrayRef<OpText> launches);

/// Makes the launches of `module`, whose locations are places in `extract`, ask
/// for the names that it ends with.
void applyKernelNames(StringRef extract, ModuleOp module);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_RUN_KERNELNAMES_H
