//===- OutlinePlan.h - What outlining a launch will do --------------------===//
//
// Every decision is made here, on IR that is left as it is. The pass carries a
// plan out on the IR and the editor on the text, so the two agree.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_OUTLINEPLAN_H
#define GPULSP_PASSES_ANALYSIS_OUTLINEPLAN_H

#include "mlir/IR/BuiltinOps.h"
#include "passes/Analysis/Captures.h"
#include "passes/Analysis/KernelSymbols.h"

namespace mlir::gpulsp {

struct SymbolCopy {
  Operation *original;
  /// Differs from the original's if the module has that name for another thing.
  StringAttr name;
  /// The module has it already.
  bool isPresent = false;

  bool isRenamed() const { return name != getDefinedName(original); }
};

struct OutlinePlan {
  explicit OutlinePlan(gpu::LaunchOp launch) : launch(launch) {}

  gpu::LaunchOp launch;
  Captures captures;
  /// For each argument; null where there are none.
  SmallVector<DictionaryAttr> argumentAttributes;
  /// The `known_*_size` attributes of the kernel.
  SmallVector<NamedAttribute, 3> sizeHints;
  SmallVector<SymbolCopy, 2> symbols;
  StringAttr moduleName;
  StringAttr kernelName;
  /// Set if `module(...)` names a module that the IR has.
  gpu::GPUModuleOp existingModule;
  /// The launch's ancestor in a builtin module. A new module goes after it.
  Operation *anchor = nullptr;

  ModuleOp getContainer() const {
    return cast<ModuleOp>(anchor->getParentOp());
  }
};

/// Plans launches that are to be outlined together, so their names differ. A
/// kernel gets the same name whichever other launches of its function are.
class OutlinePlanner {
public:
  OutlinePlanner(SymbolIndex &index, SinkPolicy policy)
      : index(index), policy(policy) {}

  /// Plans the launches in `launch`, inner first, and then `launch` itself.
  std::optional<Refusal> add(gpu::LaunchOp launch);

  /// Says why `add` would refuse `launch` itself, at less cost.
  std::optional<Refusal> check(gpu::LaunchOp launch);

  ArrayRef<OutlinePlan> getPlans() const { return plans; }

private:
  /// What the plans so far put into one gpu.module: the original of each copy,
  /// and the launch of each kernel.
  using Additions = llvm::SmallDenseMap<StringAttr, Operation *, 2>;

  /// Fills in all that can lead to a refusal.
  std::optional<Refusal> draft(OutlinePlan &plan, KernelSymbols &symbols);
  std::optional<Refusal> findModule(OutlinePlan &plan);
  std::optional<Refusal> placeSymbols(OutlinePlan &plan,
                                      const KernelSymbols &symbols);
  std::optional<Refusal> checkKernelName(const OutlinePlan &plan,
                                         const KernelSymbols &symbols);
  /// How many launches of the plan's anchor come before its own, and get their
  /// names from the same series.
  unsigned getRank(const OutlinePlan &plan);
  /// The first free name of the series that starts with `base`, after those of
  /// the earlier launches that are not planned.
  StringAttr pickDefaultName(const OutlinePlan &plan, StringAttr base,
                             function_ref<bool(StringAttr)> isTaken);
  void commit(OutlinePlan plan, const KernelSymbols &symbols);

  /// The first launch in the plan's container that mentions `name` and `asks`.
  gpu::LaunchOp findFirstAskingFor(const OutlinePlan &plan, StringAttr name,
                                   function_ref<bool(gpu::LaunchOp)> asks);
  Operation *getPlannedMember(const OutlinePlan &plan, StringAttr name);
  /// Whether the kernel's module has `name` before this plan.
  bool hasMember(const OutlinePlan &plan, StringAttr name);
  /// Whether a new symbol in the kernel's module must not be called `name`.
  bool isReserved(const OutlinePlan &plan, const KernelSymbols &symbols,
                  StringAttr name);

  SymbolIndex &index;
  SinkPolicy policy;
  SmallVector<OutlinePlan, 1> plans;
  DenseMap<Operation *, std::optional<Refusal>> outcomes;
  DenseMap<std::pair<Operation *, StringAttr>, Additions> additions;
  /// How far the names of one anchor's launches into one module have come.
  struct Series {
    unsigned attempt = 0, numGiven = 0;
  };
  DenseMap<std::pair<Operation *, Attribute>, Series> series;
  DenseMap<Operation *, unsigned> ranks;
  /// The next suffix to try, so that naming many launches takes linear time.
  DenseMap<std::pair<Operation *, StringAttr>, unsigned> moduleSuffixes;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_OUTLINEPLAN_H
