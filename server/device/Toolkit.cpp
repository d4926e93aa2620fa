//===- Toolkit.cpp - Finding the CUDA toolkit -----------------------------===//

#include "server/device/Toolkit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

static SmallVector<std::string> getRoots() {
  using llvm::sys::Process;
  SmallVector<std::string> roots;
  std::string home = Process::GetEnv("CUDA_HOME").value_or("");
  if (!home.empty()) {
    if (!fs::is_directory(home))
      return {};
    roots.push_back(home);
  }
  std::string self = fs::getMainExecutable(nullptr, nullptr);
  roots.push_back((parent_path(parent_path(self)) + "/cuda").str());
  for (StringRef tool : {"ptxas", "nvdisasm"})
    if (std::optional<std::string> path = Process::FindInEnvPath("PATH", tool))
      roots.push_back(parent_path(parent_path(*path)).str());
  if (home.empty())
    roots.append({"/usr/local/cuda", "/usr/lib/cuda"});
  return roots;
}

llvm::Expected<std::string> gpulsp::findInToolkit(ToolkitPart part) {
  StringRef file = part == ToolkitPart::Ptxas ? "bin/ptxas"
                   : part == ToolkitPart::Nvdisasm
                       ? "bin/nvdisasm"
                       : "nvvm/libdevice/libdevice.10.bc";
  for (const std::string &root : getRoots())
    if (std::string path = root + "/" + file.str(); fs::exists(path))
      return path;
  return llvm::createStringError(llvm::sys::path::filename(file) +
                                 " was not found; " + howToGetToolkit);
}

llvm::Expected<std::string> gpulsp::findCpuDriver() {
  constexpr StringLiteral file = "/lib/mlir-gpu-lsp/ptx-driver/libcuda.so.1";
  std::string self = fs::getMainExecutable(nullptr, nullptr);
  std::string path = (parent_path(parent_path(self)) + file).str();
  if (fs::exists(path))
    return path;
  return llvm::createStringError(path + " was not found");
}

bool gpulsp::hasInToolkit(ToolkitPart part) {
  return !llvm::errorToBool(findInToolkit(part).takeError());
}
