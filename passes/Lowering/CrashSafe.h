//===- CrashSafe.h - Cleaning up after a crash ----------------------------===//

#ifndef GPULSP_PASSES_LOWERING_CRASHSAFE_H
#define GPULSP_PASSES_LOWERING_CRASHSAFE_H

#include "llvm/Support/CrashRecoveryContext.h"
#include <memory>

namespace mlir::gpulsp {

/// A `T` that is destroyed at the end of its scope, even if a crash guard
/// leaves that scope without unwinding it.
template <typename T>
class CrashSafe {
public:
  template <typename... Arguments>
  explicit CrashSafe(Arguments &&...arguments)
      : object(std::make_unique<T>(std::forward<Arguments>(arguments)...)),
        cleanup(object.get()) {}

private:
  std::unique_ptr<T> object;
  llvm::CrashRecoveryContextCleanupRegistrar<T> cleanup;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_CRASHSAFE_H
