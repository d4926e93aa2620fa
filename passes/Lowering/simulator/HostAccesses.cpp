//===- HostAccesses.cpp - Handing the host's accesses to the runtime ------===//

#include "passes/Lowering/simulator/HostAccesses.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Lowering/Markers.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/Translation.h"
#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace mlir::gpulsp;
using llvm::dyn_cast;
using llvm::isa;
using llvm::SmallVector;
using llvm::StringRef;

void mlir::gpulsp::keepHostLoads(ModuleOp module) {
  ImplicitLocOpBuilder builder(module.getLoc(), module.getBodyRegion());
  auto use = declareMarker(builder, useMarker);
  auto keep = [&](Operation *op) {
    if (op->getNumResults() == 1 && !op->getNumRegions() &&
        hasSingleEffect<MemoryEffects::Read>(op) &&
        !isa<vector::MaskOp>(op->getParentOp()))
      keepResult(builder, use, op);
  };
  for (auto function : module.getOps<FunctionOpInterface>())
    function.walk(keep);
}

static bool isMemRefPrinter(StringRef name) {
  name.consume_front("_mlir_ciface_");
  return name.starts_with("printMemref");
}

void mlir::gpulsp::announceLibraryCalls(llvm::Module &host, SiteTable &sites) {
  for (llvm::Function &callee : host) {
    StringRef name = callee.getName();
    if (!isMemRefPrinter(name) &&
        !llvm::is_contained({"malloc", "realloc", "free", "memrefCopy"}, name))
      continue;
    for (llvm::User *user : callee.users()) {
      auto *call = dyn_cast<llvm::CallInst>(user);
      // The wrapper of a C interface keeps the site of its caller.
      if (!call || isMemRefPrinter(call->getFunction()->getName()))
        continue;
      llvm::IRBuilder<> builder(call);
      builder.CreateStore(
          builder.getInt32(sites.getId(*call)),
          host.getOrInsertGlobal("gpulspHostSite", builder.getInt32Ty()));
    }
  }
}

namespace {
struct HostAccess {
  llvm::Instruction *instruction;
  llvm::Value *address, *bytes;
  bool writes;
  /// Zero if its speed does not matter.
  unsigned loopDepth;
};
} // namespace

/// Whether it is in a descriptor or in the arguments of a call of the runtime,
/// of which each launch has dozens.
static bool isBookkeeping(llvm::Value *address) {
  llvm::Value *object = llvm::getUnderlyingObject(address);
  auto *slot = dyn_cast<llvm::AllocaInst>(object);
  return slot ? slot->getAllocatedType()->isStructTy()
              : object->getName() == "gpulspHostSite";
}

static void addHostAccesses(llvm::Instruction &instruction, unsigned loopDepth,
                            llvm::SmallVectorImpl<HostAccess> &accesses) {
  auto add = [&](llvm::Value *address, llvm::Value *bytes, bool writes) {
    if (!isBookkeeping(address))
      accesses.push_back({&instruction, address, bytes, writes, loopDepth});
  };
  if (isAccess(instruction))
    return add(
        getPointerUse(instruction),
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(instruction.getContext()),
                               instruction.getDataLayout().getTypeStoreSize(
                                   instruction.getAccessType())),
        !isa<llvm::LoadInst>(instruction));

  // The C library's functions take their arguments as the intrinsics do.
  auto *call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->arg_size() < 3 ||
      !call->getArgOperand(0)->getType()->isPointerTy() ||
      !call->getArgOperand(2)->getType()->isIntegerTy())
    return;
  if (!isa<llvm::MemIntrinsic>(call) &&
      !llvm::is_contained({"memcpy", "memmove", "memset"},
                          getCalleeName(*call)))
    return;
  if (call->getArgOperand(1)->getType()->isPointerTy())
    add(call->getArgOperand(1), call->getArgOperand(2), /*writes=*/false);
  add(call->getArgOperand(0), call->getArgOperand(2), /*writes=*/true);
}

static uint32_t getFlags(const HostAccess &access) {
  const llvm::Instruction &instruction = *access.instruction;
  if (!instruction.isAtomic() && !instruction.isVolatile())
    return access.writes ? Writes
                         : Reads | isa<llvm::CallInst>(instruction) * IsCopy;
  return IsStrong | toFlags(Scope::Device) | access.writes * Writes |
         !isa<llvm::StoreInst>(instruction) * Reads;
}

static void hookHostAccess(HookBuilder &builder, const HostAccess &access,
                           unsigned number, bool isHot) {
  builder.moveTo(*access.instruction);
  llvm::Type *word = builder.getInt64Ty();
  llvm::Value *windows = builder.function.getParent()->getOrInsertGlobal(
      "gpulspHostWindows",
      llvm::ArrayType::get(word, uint64_t(2) * HostWindow::count));
  llvm::Value *window = builder.CreateConstGEP1_32(
      word, windows, 2 * ((2 * number + access.writes) % HostWindow::count));
  llvm::Value *bytes = builder.CreateZExtOrTrunc(access.bytes, word);
  // The runtime looks at the window too. Testing it here saves the call.
  if (isHot) {
    llvm::Value *first = builder.CreatePtrToInt(access.address, word);
    llvm::Value *begin = builder.CreateLoad(word, window);
    llvm::Value *end =
        builder.CreateLoad(word, builder.CreateConstGEP1_32(word, window, 1));
    llvm::Value *isBefore = builder.CreateICmpULT(first, begin);
    llvm::Value *isAfter =
        builder.CreateICmpUGT(builder.CreateAdd(first, bytes), end);
    builder.SetInsertPoint(
        addRareBlock(builder.CreateOr(isBefore, isAfter), access.instruction));
  }
  builder.callHook("gpulspCheckHostAccess", nullptr,
                   {builder.getSite(), access.address, bytes,
                    builder.getInt32(getFlags(access)), window});
}

/// Tells the runtime of each address that a function may write to unchecked.
static void exposeArguments(llvm::Module &host, SiteTable &sites) {
  for (llvm::Function &callee : host) {
    StringRef name = callee.getName();
    if (!callee.isDeclaration() || callee.isIntrinsic() ||
        name.starts_with("print") || isMemRefPrinter(name) ||
        name.starts_with("gpulsp") || name == useMarker ||
        llvm::is_contained({"memcpy", "memmove", "memset", "memrefCopy"}, name))
      continue;
    for (llvm::User *user : callee.users())
      if (auto *call = dyn_cast<llvm::CallInst>(user)) {
        HookBuilder builder(*call->getFunction(), sites);
        builder.moveTo(*call);
        for (llvm::Value *argument : call->args())
          if (argument->getType()->isPointerTy() ||
              argument->getType()->isIntegerTy(64))
            builder.callHook("gpulspExposeToLibrary", nullptr,
                             builder.CreateBitOrPointerCast(
                                 argument, argument->getType()->isPointerTy()
                                               ? argument->getType()
                                               : builder.getPtrTy()));
      }
  }
}

void mlir::gpulsp::hookHostAccesses(llvm::Module &host, SiteTable &sites) {
  // Without a target, every masked access counts as illegal and is split.
  runLLVMPasses(host, "function(scalarize-masked-mem-intrin)");
  exposeArguments(host, sites);
  unsigned number = 0;
  for (llvm::Function &function : host) {
    if (function.isDeclaration())
      continue;
    llvm::LoopInfo loops{llvm::DominatorTree(function)};
    // Beside a launch, a call costs nothing.
    llvm::SmallPtrSet<llvm::Loop *, 4> launching;
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (getCalleeName(instruction) == "gpulspLaunchKernel")
        launching.insert(loops.getLoopFor(instruction.getParent()));
    SmallVector<HostAccess> accesses;
    for (llvm::BasicBlock &block : function) {
      unsigned depth = launching.contains(loops.getLoopFor(&block))
                           ? 0
                           : loops.getLoopDepth(&block);
      for (llvm::Instruction &instruction : block)
        addHostAccesses(instruction, depth, accesses);
    }
    // Thousands of new branches would take LLVM far longer than the calls.
    constexpr size_t maxHot = 128;
    llvm::stable_sort(accesses, [](const HostAccess &a, const HostAccess &b) {
      return a.loopDepth > b.loopDepth;
    });
    HookBuilder builder(function, sites);
    for (auto [index, access] : llvm::enumerate(accesses))
      hookHostAccess(builder, access, number++,
                     access.loopDepth && index < maxHot);
  }
}
