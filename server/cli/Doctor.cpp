//===- Doctor.cpp - mlir-gpu-lsp doctor -----------------------------------===//

#include "server/cli/Command.h"
#include "server/device/Linker.h"
#include "server/device/Toolkit.h"
#include "server/runtime/CudaDriver.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void printFound(StringRef part, const Twine &what) {
  llvm::outs() << part << ": " << what << '\n';
}

static void printMissing(StringRef part, StringRef use, const Twine &cure) {
  llvm::outs() << part << ": missing, and needed for " << use << ". " << cure
               << '\n';
}

static void printToolkitPart(StringRef name, ToolkitPart part, StringRef use) {
  if (llvm::Expected<std::string> path = findInToolkit(part))
    printFound(name, *path);
  else
    printMissing(name, use, toString(path.takeError()));
}

namespace {
class DoctorCommand : public Command {
public:
  DoctorCommand()
      : Command("doctor", "Say what was found, and how to get what was not") {}

  ExitStatus run(const DialectRegistry &) override {
    printFound("MLIR", LLVM_VERSION_STRING);
    if (auto linker = llvm::sys::findProgramByName(linkDriver))
      printFound("Linker", *linker);
    else
      printMissing("Linker", "run and build", "Install g++.");
    if (llvm::Expected<std::string> path = findCpuDriver())
      printFound("CPU driver", *path);
    else
      printMissing("CPU driver", "run --on ptx", toString(path.takeError()));
#ifdef GPULSP_HAS_CUDA_HEADERS
    printFound("CUDA headers", "built in");
#else
    printMissing("CUDA headers", "occupancy",
                 "To get them, " + howToGetToolkit + ", and build again.");
#endif
    printToolkitPart("ptxas", ToolkitPart::Ptxas, "registers and SASS");
    printToolkitPart("nvdisasm", ToolkitPart::Nvdisasm, "SASS");
    printToolkitPart("libdevice", ToolkitPart::Libdevice, "math on a GPU");

    GpuSearch search = findGpus();
    if (!search.driverVersion.empty())
      printFound("Driver", "CUDA " + search.driverVersion);
    else
      printMissing("Driver", "GPUs",
                   "Install NVIDIA's driver, version 530 or newer.");
    for (const Gpu &gpu : search.gpus)
      printFound("GPU", gpu.name + " (sm_" + Twine(gpu.capability) + ")");
    if (search.gpus.empty())
      printFound("GPU", "missing, so programs run on the simulator: " +
                            search.whyNone);
    return ExitStatus::Success;
  }
};
} // namespace

std::unique_ptr<Command> gpulsp::createDoctorCommand() {
  return std::make_unique<DoctorCommand>();
}
