//===- Toolkit.h - Finding the CUDA toolkit -------------------------------===//

#ifndef GPULSP_SERVER_DEVICE_TOOLKIT_H
#define GPULSP_SERVER_DEVICE_TOOLKIT_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::gpulsp {

enum class ToolkitPart { Ptxas, Nvdisasm, Libdevice };

/// The path of `part`, or an error that says how to get it. It is looked for in
/// CUDA_HOME, where scripts/install-cuda puts it, on PATH, and in the usual
/// places. A CUDA_HOME that is no folder turns the toolkit off.
llvm::Expected<std::string> findInToolkit(ToolkitPart part);

bool hasInToolkit(ToolkitPart part);

/// The path of the CPU driver that was built or installed with this program.
llvm::Expected<std::string> findCpuDriver();

/// What to do about a build without the CUDA headers, or a missing part.
constexpr StringLiteral howToGetToolkit =
    "install the CUDA toolkit and set CUDA_HOME, or run scripts/install-cuda";

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_TOOLKIT_H
