//===- Names.h - What the names of PTX stand for --------------------------===//

#ifndef GPULSP_SERVER_PTX_NAMES_H
#define GPULSP_SERVER_PTX_NAMES_H

#include "server/ptx/Tokens.h"
#include <unordered_map>

namespace mlir::gpulsp::ptx {

struct Symbol {
  enum Kind {
    Register,
    /// `%r<8>`, where `value` is the 8.
    Registers,
    /// A variable or a function whose address is `value`.
    Address,
    /// A variable whose address is bound when a function starts.
    Variable,
    /// Stands before the instruction whose index is `value`.
    Label,
    /// `.branchtargets`.
    Labels,
  };

  Kind kind;
  uint64_t value = 0;
  Space space = Space::Generic;
  Binding::Kind binding = Binding::Local;
  uint32_t bytes = 0;
  /// A vector register has a slot for each element, and a `.b128` has two.
  uint32_t numSlots = 1;
  /// Of each element of a register.
  uint32_t bits = 64;
  Function *function = nullptr;
  std::vector<std::string_view> labels = {};
};

/// The scopes that are open, and the slots of the function that is being read.
class Names {
public:
  explicit Names(Tokens &tokens) : tokens(tokens), scopes(1) {}

  void beginFunction(Function &function);
  Function &getFunction() { return *function; }
  void openScope();
  void closeScope();
  bool isInFunction() const { return scopes.size() > 1; }

  Symbol &declare(std::string_view name, Symbol symbol);
  /// The function of that name, which is added if it is the first.
  Function *declareFunction(std::string_view name, Module &module);
  /// Null if nothing has that name.
  const Symbol *find(std::string_view name);
  const Symbol &get(std::string_view name);

  Slot addSlots(unsigned count = 1);
  Slot getConstant(uint64_t value);
  Slot getBound(Binding::Kind kind, uint32_t value);
  /// The slot with the value of a register, or the address of anything else.
  Slot getSlot(const Symbol &symbol);
  /// Returns the offset of new memory, which lasts as long as the scope.
  uint32_t allocateLocal(uint32_t bytes, uint32_t alignment);
  /// Has that operand of the next instruction become the index of a label.
  void useLabel(std::string_view name, size_t operand);

private:
  struct LabelUse {
    std::string_view name;
    size_t instruction, operand;
  };
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols, ranges;
    std::vector<LabelUse> labelUses;
    uint32_t localEnd = 0;
  };

  Tokens &tokens;
  std::deque<Scope> scopes;
  Function *function = nullptr;
  std::unordered_map<uint64_t, Slot> constants, bound;
};

inline uint64_t alignTo(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_NAMES_H
