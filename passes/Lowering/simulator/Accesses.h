//===- Accesses.h - The parts of checking accesses ------------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_ACCESSES_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_ACCESSES_H

#include "passes/Lowering/simulator/Hooks.h"
#include "llvm/Analysis/LoopInfo.h"

namespace mlir::gpulsp {

inline bool isAccess(const llvm::Instruction &instruction) {
  return isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst,
             llvm::AtomicCmpXchgInst>(instruction);
}
inline llvm::Use &getPointerUse(llvm::Instruction &access) {
  return access.getOperandUse(isa<llvm::StoreInst>(access) ? 1 : 0);
}
bool isInWorkgroupMemory(const llvm::Value &pointer);
bool isSubscriptMarker(const llvm::Instruction &instruction);

/// The `AccessFlags` of an access.
uint32_t getAccessFlags(llvm::Instruction &access, const llvm::LoopInfo &loops);
/// Those of a fence, or nothing if `instruction` is none.
std::optional<uint32_t> getFenceFlags(const llvm::Instruction &instruction);

/// Has each loop that only waits for memory tell the simulator so.
void watchWaitingLoops(HookBuilder &builder, llvm::LoopInfo &loops);

/// For each loop, a hash of how often it and those around it have gone round.
using Rounds = DenseMap<const llvm::Loop *, llvm::Value *>;
Rounds countRounds(HookBuilder &builder, const llvm::LoopInfo &loops);

/// The values that `pointer` may be derived from: parameters, allocations,
/// globals, and anything that it cannot be followed through.
SmallVector<llvm::Value *> findOrigins(llvm::Value *pointer);
/// The pointers that `instruction` may write through.
SmallVector<llvm::Value *> findWrittenPointers(llvm::Instruction &instruction);

/// The loads of `kernel` from workgroup memory that no thread can write between
/// the barriers around them.
DenseSet<llvm::Instruction *> findUndisturbedLoads(llvm::Function &kernel);

/// Has a plain load or store go on at once where little shows that all is well,
/// and else call `gpulspLoad` or `gpulspStore`. `arguments` are those of
/// `gpulspTryLoad` or `gpulspTryStore`. Returns where a load takes place.
llvm::Value *checkInline(HookBuilder &builder, llvm::Instruction &access,
                         const AccessInfo &info,
                         ArrayRef<llvm::Value *> arguments,
                         function_ref<llvm::Value *()> callSimulator);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_ACCESSES_H
