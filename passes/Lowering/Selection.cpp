//===- Selection.cpp - Choosing what is compiled --------------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/IR/Verifier.h"
#include "passes/Lowering/Pipeline.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/UserPipeline.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

bool gpulsp::hasTransformScript(ModuleOp module) {
  bool hasScript = false;
  module.walk([&](SymbolOpInterface symbol) {
    hasScript |= symbol.getName() ==
                 transform::TransformDialect::kTransformEntryPointSymbolName;
  });
  return hasScript;
}

LogicalResult gpulsp::applyTransformScript(ModuleOp module) {
  if (hasTransformScript(module) &&
      failed(runUserPipeline(module, "transform-interpreter")))
    return failure();
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<ModuleOp>(op) || op.getName().getDialectNamespace() == "transform")
      op.erase();
  return success();
}

llvm::SetVector<Operation *>
gpulsp::findNeededSymbols(ArrayRef<Operation *> roots) {
  SymbolTableCollection tables;
  llvm::SetVector<Operation *> needed;
  needed.insert_range(roots);
  for (size_t i = 0; i < needed.size(); ++i)
    needed[i]->walk([&](Operation *user) {
      user->getAttrDictionary().walk<WalkOrder::PreOrder>(
          [&](SymbolRefAttr name) {
            Operation *used = tables.lookupNearestSymbolFrom(user, name);
            // The kernels of a `gpu.binary` are no ops.
            if (!used)
              used =
                  tables.lookupNearestSymbolFrom(user, name.getRootReference());
            if (used)
              needed.insert(used);
            return WalkResult::skip();
          });
    });
  return needed;
}

void gpulsp::eraseUnneeded(ModuleOp module,
                           const llvm::SetVector<Operation *> &candidates) {
  SmallVector<Operation *> others;
  for (Operation &op : module.getOps())
    if (!candidates.contains(&op) && !isa<gpu::GPUModuleOp>(op))
      others.push_back(&op);
  llvm::SetVector<Operation *> needed = findNeededSymbols(others);
  for (Operation *op : candidates)
    if (!needed.contains(op))
      op->erase();
}

LogicalResult gpulsp::keepOnlyNeededBy(Operation *root, ModuleOp module) {
  llvm::SetVector<Operation *> needed = findNeededSymbols(root);
  llvm::SmallPtrSet<Operation *, 4> parents = {module};
  for (Operation *op : needed)
    parents.insert(op->getParentOp());
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (parents.contains(op) && !needed.contains(op))
      return WalkResult::advance();
    if (isa<SymbolOpInterface, LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op) &&
        !needed.contains(op) && !usesDialect(op, "transform"))
      op->erase();
    return WalkResult::skip();
  });
  return verify(module);
}
