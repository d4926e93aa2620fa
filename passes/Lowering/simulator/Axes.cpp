//===- Axes.cpp - Checking indices against their axes ---------------------===//

#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/simulator/Hooks.h"
#include "llvm/IR/Module.h"

using namespace mlir::gpulsp;

void mlir::gpulsp::hookAxes(llvm::Module &module, llvm::StringRef hook,
                            SiteTable &sites) {
  llvm::Function *marker = module.getFunction(axisMarker);
  if (!marker)
    return;
  for (llvm::User *user : llvm::make_early_inc_range(marker->users())) {
    auto *call = llvm::cast<llvm::CallInst>(user);
    HookBuilder builder(*call->getFunction(), sites);
    builder.moveTo(*call);
    llvm::SmallVector<llvm::Value *> arguments(call->args());
    llvm::Value *isOutside =
        std::exchange(arguments.front(), builder.getSite());
    builder.SetInsertPoint(addRareBlock(isOutside, call));
    builder.callHook(hook, nullptr, arguments);
    call->eraseFromParent();
  }
  marker->eraseFromParent();
}
