//===- Libraries.cpp - The files that a module's target links -------------===//

#include "server/device/Libraries.h"
#include "passes/Analysis/ModuleTarget.h"
#include "passes/Lowering/Sites.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// From the working folder, as `mlir-opt` does, or else from the source's.
static std::string findLibrary(StringRef name, Location source) {
  FileLineColLoc position = getPosition(source);
  if (!position || llvm::sys::fs::exists(name))
    return name.str();
  SmallString<128> path(name);
  llvm::sys::path::make_absolute(
      llvm::sys::path::parent_path(position.getFilename()), path);
  return std::string(path);
}

static llvm::Expected<std::unique_ptr<llvm::Module>>
readLibrary(StringRef path, const llvm::Module &code) {
  // Reading a pipe or a device might never end.
  if (!llvm::sys::fs::is_regular_file(path))
    return llvm::createStringError("there is no such file");
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> library =
      llvm::parseIRFile(path, error, code.getContext());
  if (!library || llvm::verifyModule(*library))
    return llvm::createStringError("it is no valid LLVM bitcode or IR");
  if (const llvm::Triple &triple = library->getTargetTriple();
      !triple.empty() && !triple.isNVPTX())
    return llvm::createStringError("it is compiled for " + triple.str());

  library->setTargetTriple(code.getTargetTriple());
  library->setDataLayout(code.getDataLayout());
  // Its lines would be taken for those of the source.
  llvm::StripDebugInfo(*library);
  if (llvm::NamedMDNode *flags = library->getModuleFlagsMetadata())
    flags->eraseFromParent();
  for (StringRef list : {"llvm.used", "llvm.compiler.used"})
    if (llvm::GlobalVariable *kept = library->getNamedGlobal(list))
      kept->eraseFromParent();
  for (llvm::Function &function : *library) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
  return library;
}

LogicalResult gpulsp::addLibraries(llvm::Module &code, gpu::GPUModuleOp kernels,
                                   bool isSimulated) {
  SmallVector<std::unique_ptr<llvm::Module>> libraries;
  for (Attribute entry : getAssignedTarget(kernels).libraries) {
    StringRef name = cast<StringAttr>(entry);
    if (llvm::Error error =
            readLibrary(findLibrary(name, kernels.getLoc()), code)
                .moveInto(libraries.emplace_back()))
      return emitError(kernels.getLoc(), "cannot link ")
             << name << ": " << toString(std::move(error));
    for (llvm::Function &function : *libraries.back())
      if (isSimulated && function.getName().starts_with("__nv_"))
        function.deleteBody();
  }

  // A library may need any other, also one that is listed before it.
  auto isNeeded = [&](const std::unique_ptr<llvm::Module> &library) {
    return llvm::any_of(code.global_values(), [&](llvm::GlobalValue &wanted) {
      llvm::GlobalValue *found = library->getNamedValue(wanted.getName());
      return wanted.isDeclaration() && found &&
             !found->isDeclarationForLinker() && !found->hasLocalLinkage();
    });
  };
  for (auto *next = llvm::find_if(libraries, isNeeded); next != libraries.end();
       next = llvm::find_if(libraries, isNeeded))
    if (llvm::Linker::linkModules(code, llvm::CloneModule(**next),
                                  llvm::Linker::LinkOnlyNeeded))
      return failure();
  return success();
}
