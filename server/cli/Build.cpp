//===- Build.cpp - mlir-gpu-lsp build -------------------------------------===//

#include "server/cli/ProgramCommand.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

namespace {
class BuildCommand : public ProgramCommand {
public:
  BuildCommand()
      : ProgramCommand("build", "Write the program that run would execute") {}

private:
  LogicalResult chooseDevice(ProgramOptions &options) override;
  ExitStatus use(Program program) override;

  cl::opt<std::string> output{"o", cl::sub(sub), cl::Required,
                              cl::value_desc("PROGRAM"),
                              cl::desc("The executable to write")};
  cl::opt<Device> device{
      "on", cl::sub(sub), cl::desc("Where kernels run"), cl::init(Device::Gpu),
      cl::values(clEnumValN(Device::Gpu, "gpu", "a GPU (default)"),
                 clEnumValN(Device::Simulator, "sim", "the CPU simulator"))};
};
} // namespace

LogicalResult BuildCommand::chooseDevice(ProgramOptions &options) {
  options.runsOnGpu = device == Device::Gpu;
  options.runsOnSimulator = !options.runsOnGpu;
  if (options.runsOnSimulator)
    return success();
  // The driver compiles PTX for any newer GPU.
  options.target.preferPortable();
  return success();
}

/// Replaces `to` in one step, so that a copy which is running is not disturbed.
static llvm::Error install(StringRef from, StringRef to) {
  auto contents = llvm::MemoryBuffer::getFile(from);
  if (!contents)
    return llvm::errorCodeToError(contents.getError());
  StringRef bytes = (*contents)->getBuffer();
  auto file = llvm::FileOutputBuffer::create(
      to, bytes.size(), llvm::FileOutputBuffer::F_executable);
  if (!file)
    return file.takeError();
  llvm::copy(bytes, (*file)->getBufferStart());
  return (*file)->commit();
}

ExitStatus BuildCommand::use(Program program) {
  if (llvm::sys::fs::equivalent(path, output))
    return fail(ExitStatus::Usage, "-o names the input, " + output);
  if (llvm::Error error = install(program.path, output))
    return fail(ExitStatus::Usage,
                "cannot write " + output + ": " + toString(std::move(error)));
  return ExitStatus::Success;
}

std::unique_ptr<Command> gpulsp::createBuildCommand() {
  return std::make_unique<BuildCommand>();
}
