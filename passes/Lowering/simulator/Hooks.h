//===- Hooks.h - Calling the simulator from a kernel ----------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_HOOKS_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_HOOKS_H

#include "passes/Lowering/Sites.h"
#include "llvm/IR/IRBuilder.h"

namespace mlir::gpulsp {

/// Rewrites the instructions of one function.
class HookBuilder : public llvm::IRBuilder<> {
public:
  HookBuilder(llvm::Function &function, SiteTable &sites)
      : IRBuilder(function.getContext()), function(function), sites(sites) {}

  void moveTo(llvm::Instruction &instruction) {
    SetInsertPoint(&instruction);
    site = &instruction;
  }
  /// The site of the instruction last moved to.
  llvm::Value *getSite() { return getInt32(sites.getId(*site)); }

  /// Calls a function of the runtime; null stands for no result. Pointers lose
  /// their address space, which means nothing on a CPU.
  llvm::CallInst *callHook(StringRef name, llvm::Type *result,
                           ArrayRef<llvm::Value *> arguments);
  /// Stack memory that the kernel itself never sees. A barrier may clobber it.
  llvm::Value *createTemporary(llvm::Type *type);

  llvm::Function &function;
  SiteTable &sites;
  /// The fields of the `Subscript` of each access that has one.
  DenseMap<llvm::Instruction *, SmallVector<llvm::WeakTrackingVH>> subscripts;
  /// See `AccessInfo::isTracked`.
  DenseSet<llvm::Instruction *> trackedAccesses;

  /// Fills in that `Subscript`, which lasts until the next. Null for none.
  llvm::Value *getSubscript(llvm::Instruction &access);
  /// The running block's `LaneState`.
  llvm::Value *getLaneState();

private:
  llvm::Instruction *site = nullptr;
  llvm::Value *laneState = nullptr;
  /// By their number of fields.
  DenseMap<size_t, llvm::Value *> subscriptSlots;
};

/// Adds a block before `next` that runs only if `condition` holds, which is
/// seldom. Returns its terminator.
llvm::Instruction *addRareBlock(llvm::Value *condition,
                                llvm::Instruction *next);

/// Empty unless it is a call.
inline StringRef getCalleeName(const llvm::Value &value) {
  const auto *call = dyn_cast<llvm::CallInst>(&value);
  return call ? call->getCalledOperand()->getName() : "";
}

/// The parameters of `kernel`, as the simulator keeps them.
inline llvm::StructType *getParameterBlock(llvm::Function &kernel) {
  return llvm::StructType::get(kernel.getContext(),
                               kernel.getFunctionType()->params(),
                               /*isPacked=*/true);
}

/// To be called before any function of its module is hooked.
AccessSummary summarizeAccesses(llvm::Function &kernel);

/// How the names of the hooks' own variables start.
constexpr StringLiteral temporaryName = "gpulsp.temporary";
constexpr StringLiteral infoTableName = "gpulsp.accesses";

/// Moves to registers the variables that are written before every read, which
/// leaves nothing to check. Unoptimized code has all its values in such.
void promoteWrittenVariables(llvm::Function &function);
/// An `alloca`, or the start or end of its life in a function that was inlined.
bool renewsArray(const llvm::Instruction &instruction);
/// Tells the simulator that the array is unwritten again.
void announceArray(HookBuilder &builder, llvm::Instruction &renewal);

/// Checks each load, store and atomic, and watches loops that wait for memory.
void hookAccesses(HookBuilder &builder);

/// Has each call of `axisMarker` call `hook`, if its access leaves the axis.
void hookAxes(llvm::Module &module, StringRef hook, SiteTable &sites);

/// What replaces the call of a tensor-core intrinsic, or null if the simulator
/// lacks it. `name` is what follows `llvm.nvvm.`.
llvm::Value *lowerMatrixOp(HookBuilder &builder, llvm::CallInst &call,
                           StringRef name);

/// Replaces NVVM intrinsics and the functions that a GPU provides, or reports
/// those that the simulator lacks.
LogicalResult hookIntrinsics(HookBuilder &builder);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_HOOKS_H
