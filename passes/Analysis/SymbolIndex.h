//===- SymbolIndex.h - Who defines and who uses a symbol ------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_SYMBOLINDEX_H
#define GPULSP_PASSES_ANALYSIS_SYMBOLINDEX_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpulsp {

/// Calls `visit` on each symbol that `op` itself refers to, through an
/// attribute or a type. The names that a launch gives to its kernel, and the
/// kernel of a gpu.launch_func, are not among them: they are read from the
/// enclosing builtin module, wherever the op stands.
void forEachSymbolRef(Operation *op, function_ref<void(SymbolRefAttr)> visit);

/// Walks `root` and the ops in it whose references are resolved in the same
/// symbol table. An op is entered if `visit` returns true for it.
void walkSymbolScope(Operation *root, function_ref<bool(Operation *)> visit);

/// The name of the symbol that `op` defines, if any. Works on unregistered ops.
StringAttr getDefinedName(Operation *op);

/// `@name`, quoted if it has to be.
std::string formatSymbol(StringRef name);

/// Answers from the IR, which must not change meanwhile. An editor overrides it
/// to answer from what it keeps between edits, and to speak for broken text.
class SymbolIndex : public SymbolTableCollection {
public:
  /// The children of `table` that may mention `name`, in order.
  virtual SmallVector<Operation *> getPossibleUsers(Operation *table,
                                                    StringAttr name);

  /// Whether text in `table` that has no IR defines `name`.
  virtual bool hasUnreadableDefinition(Operation *table, StringAttr name) {
    return false;
  }

  /// Whether text in `table` that has no IR mentions `name`.
  virtual bool hasUnreadableUser(Operation *table, StringAttr name) {
    return false;
  }

  /// Whether references to `name` can be changed in a copy of their op alone.
  virtual bool canRename(StringAttr name) { return true; }

  bool isTaken(Operation *table, StringAttr name) {
    return lookupSymbolIn(table, name) || hasUnreadableDefinition(table, name);
  }

  /// The ops in `child` of a table that refer to the table's `name`, in order.
  ArrayRef<Operation *> getUsesIn(Operation *child, StringAttr name);
  /// The launches in `child` that give `name` to their module or their kernel.
  ArrayRef<gpu::LaunchOp> getLaunchesNaming(Operation *child, StringAttr name);
  /// In the order of the text.
  virtual void forEachLaunch(Operation *child,
                             function_ref<void(gpu::LaunchOp)> visit);

private:
  /// Each entry is filled in whole when first asked for: a function may have
  /// thousands of launches that each ask about another name.
  template <typename List>
  using ByName = DenseMap<Operation *, DenseMap<StringAttr, List>>;
  ByName<llvm::SetVector<Operation *>> users;
  ByName<SmallVector<Operation *, 1>> uses;
  ByName<SmallVector<gpu::LaunchOp, 1>> launches;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_SYMBOLINDEX_H
