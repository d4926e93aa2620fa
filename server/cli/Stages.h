//===- Stages.h - The compiled stages of preview --------------------------===//

#ifndef GPULSP_SERVER_CLI_STAGES_H
#define GPULSP_SERVER_CLI_STAGES_H

#include "server/cli/Compilable.h"

namespace mlir::gpulsp {

/// The flags of `preview` that ask for more than the outlined kernel.
class StageFlags {
public:
  explicit StageFlags(llvm::cl::SubCommand &sub);

  bool isOutlined() const {
    return stage == "outlined" && passes.empty() &&
           format == ReportFormat::Text;
  }

  /// The kernel or the function that is to be compiled.
  Operation *findSubject(const Query &query) const;
  /// Prints the preview for the kernel or function on `line`.
  ExitStatus print(Input &input, const Settings &settings, unsigned line);

private:
  llvm::cl::opt<std::string> stage;
  llvm::cl::opt<std::string> passes;
  FormatFlag format;
  llvm::cl::opt<bool> refusesScript;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_CLI_STAGES_H
