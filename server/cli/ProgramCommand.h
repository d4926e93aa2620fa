//===- ProgramCommand.h - What run and build share ------------------------===//

#ifndef GPULSP_SERVER_CLI_PROGRAMCOMMAND_H
#define GPULSP_SERVER_CLI_PROGRAMCOMMAND_H

#include "server/cli/Compilable.h"
#include "server/cli/SettingsFlags.h"
#include "server/device/Compiler.h"
#include "server/ide/run/RunTarget.h"

namespace mlir::gpulsp {

/// Builds a program from a file, and hands it to `use`.
class ProgramCommand : public Command {
public:
  using Command::Command;

  ExitStatus run(const DialectRegistry &registry) final;

protected:
  enum class Device { Auto, Gpu, Simulator, Ptx };

  /// Sets where the program runs, and may choose a better target than the
  /// default. Reports why if it can run nowhere.
  virtual LogicalResult chooseDevice(ProgramOptions &options) = 0;
  /// Adds what the program is to say of its code, when that has run.
  virtual LogicalResult addWarnings(Input &, Settings, const RunTarget &,
                                    ProgramOptions &) {
    return success();
  }
  virtual ExitStatus use(Program program) = 0;

  /// Reports an error that is about no line.
  ExitStatus failRun(const Twine &message) const;

  FormatFlag format{sub, "How the report is written"};
  llvm::cl::opt<std::string> path{llvm::cl::Positional, llvm::cl::sub(sub),
                                  llvm::cl::Required, llvm::cl::desc("FILE")};

private:
  llvm::cl::opt<std::string> entry{"entry", llvm::cl::sub(sub),
                                   llvm::cl::value_desc("NAME"),
                                   llvm::cl::desc("The function to run")};
  llvm::cl::opt<unsigned> line{
      "line", llvm::cl::sub(sub), llvm::cl::value_desc("N"),
      llvm::cl::desc("Without a @main, run the function on this line")};
  llvm::cl::list<std::string> arguments{
      "arg", llvm::cl::sub(sub), llvm::cl::value_desc("NAME=VALUE"),
      llvm::cl::desc("A scalar argument, or the shape of a buffer")};
  llvm::cl::opt<std::string> name{
      "name", llvm::cl::sub(sub), llvm::cl::value_desc("FILE"),
      llvm::cl::desc("What reports and line information call the file")};
  SettingsFlags settingsFlags{sub};
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_CLI_PROGRAMCOMMAND_H
