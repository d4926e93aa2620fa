//===- Linker.cpp - Linking a program with the runtime --------------------===//

#include "server/device/Linker.h"
#include "passes/Lowering/Translation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace mlir::gpulsp;

// The runtime travels inside this executable, which so needs no other file.
asm(".pushsection .rodata\n"
    "gpulspRuntimeBegin: .incbin \"" GPULSP_RUNTIME_OBJECT "\"\n"
    "gpulspRuntimeEnd:\n"
    ".popsection");
extern "C" const char gpulspRuntimeBegin[], gpulspRuntimeEnd[];

static llvm::Expected<Program> link(StringRef object) {
  Program program;
  std::string objectPath, runtimePath;
  if (llvm::Error error = ScratchFolder::create().moveInto(program.folder))
    return error;
  if (llvm::Error error =
          program.folder->write("program.o", object).moveInto(objectPath))
    return error;
  StringRef runtime(gpulspRuntimeBegin, gpulspRuntimeEnd - gpulspRuntimeBegin);
  if (llvm::Error error =
          program.folder->write("runtime.o", runtime).moveInto(runtimePath))
    return error;
  program.path = program.folder->getPath("program");
  // The runtime holds its part of libstdc++. libgcc's arithmetic is linked too,
  // but not its unwinder, which would need a newer glibc than all the rest.
  if (llvm::Error error =
          runTool({linkDriver.str(), "-B", GPULSP_LLVM_TOOLS, "-fuse-ld=lld",
                   "-Wl,--gc-sections,--no-demangle", "-nodefaultlibs",
                   objectPath, runtimePath, "-lm", "-ldl", "-lpthread", "-lc",
                   "-lgcc", "-lgcc_s", "-o", program.path})
              .takeError())
    return error;
  return program;
}

/// LLVM's scheduler can take exponential time in the calls of one block, and
/// the simulator adds a call to every access. It would join blocks that a plain
/// branch connects, so they end in an empty `asm goto`.
static void splitLongBlocks(llvm::Function &function) {
  constexpr unsigned maxCalls = 12;
  SmallVector<llvm::Instruction *> cuts;
  for (llvm::BasicBlock &block : function) {
    unsigned calls = 0;
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(block)) {
      auto *array = dyn_cast<llvm::AllocaInst>(&instruction);
      if (array && array->isStaticAlloca() && array != &block.front())
        array->moveBefore(block.begin());
      else if (isa<llvm::CallInst>(instruction) && ++calls % maxCalls == 0)
        cuts.push_back(&instruction);
    }
  }
  auto *type = llvm::FunctionType::get(
      llvm::Type::getVoidTy(function.getContext()), /*isVarArg=*/false);
  auto *nothing = llvm::InlineAsm::get(type, "", "", /*hasSideEffects=*/true);
  for (llvm::Instruction *cut : cuts) {
    llvm::BasicBlock *head = cut->getParent();
    llvm::BasicBlock *tail = head->splitBasicBlock(cut);
    head->getTerminator()->eraseFromParent();
    llvm::CallBrInst::Create(type, nothing, tail, {}, {}, "", head);
  }
}

FailureOr<Program> gpulsp::linkProgram(llvm::Module &host,
                                       llvm::TargetMachine &machine,
                                       SiteTable &sites) {
  llvm::StringMap<Location> callers;
  for (llvm::Function &function : host)
    if (function.isDeclaration() && !function.use_empty())
      if (auto *call = dyn_cast<llvm::Instruction>(function.user_back()))
        callers.try_emplace(function.getName(), sites.getLocation(*call));
  llvm::for_each(host, splitLongBlocks);
  FailureOr<std::string> object = emitCode(host, machine, sites);
  if (failed(object))
    return failure();
  llvm::Expected<Program> program = link(*object);
  if (program)
    return std::move(*program);

  std::string log = toString(program.takeError());
  bool isExplained = false;
  for (StringRef line : llvm::split(log, '\n'))
    if (auto caller = callers.find(line.split("undefined symbol: ").second);
        caller != callers.end()) {
      sites.emitOpError(caller->second)
          << "needs @" << caller->first() << ", which has no definition";
      isExplained = true;
    }
  if (!isExplained)
    emitError(sites.getLocation(0, 0), "cannot link the program: ") << log;
  return failure();
}
