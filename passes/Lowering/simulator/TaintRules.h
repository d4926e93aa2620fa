//===- TaintRules.h - How arithmetic passes a taint on --------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_TAINTRULES_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_TAINTRULES_H

#include "llvm/IR/IRBuilder.h"

namespace mlir::gpulsp {

unsigned countMembers(llvm::Type *aggregate);

/// Builds masks. The mask of a value has its shape, in integers, and the bits
/// set that are undefined.
class TaintRules {
public:
  TaintRules(llvm::IRBuilder<> &builder, const llvm::DataLayout &layout)
      : builder(builder), layout(layout) {}

  llvm::Type *getMaskType(llvm::Type *type);
  /// Whether any bit of `mask` is set.
  llvm::Value *isTainted(llvm::Value *mask);
  /// A mask of `type` that is all set if `condition` holds.
  llvm::Value *fill(llvm::Type *type, llvm::Value *condition);

  /// The mask of the result of `instruction`, given those of its operands.
  llvm::Value *apply(llvm::Instruction &instruction,
                     llvm::ArrayRef<llvm::Value *> masks);

private:
  llvm::Value *getBits(llvm::Value *value);
  llvm::Value *fillElements(llvm::Value *mask);
  llvm::Value *applyBinary(llvm::BinaryOperator &binary, llvm::Value *left,
                           llvm::Value *right);
  llvm::Value *applySelect(llvm::SelectInst &select,
                           llvm::ArrayRef<llvm::Value *> masks);
  llvm::Value *applyMove(llvm::Instruction &move,
                         llvm::ArrayRef<llvm::Value *> masks);
  llvm::Value *mix(llvm::Instruction &instruction,
                   llvm::ArrayRef<llvm::Value *> masks);

  llvm::IRBuilder<> &builder;
  const llvm::DataLayout &layout;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_TAINTRULES_H
