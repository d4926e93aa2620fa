//===- Names.cpp - What the names of PTX stand for ------------------------===//

#include "server/ptx/Names.h"
#include "server/runtime/Text.h"
#include <charconv>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

void Names::beginFunction(Function &next) {
  function = &next;
  constants.clear();
  bound.clear();
  openScope();
}

void Names::openScope() {
  scopes.push_back({.localEnd = scopes.back().localEnd});
}

void Names::closeScope() {
  Scope scope = std::move(scopes.back());
  scopes.pop_back();
  for (const LabelUse &use : scope.labelUses) {
    auto label = scope.symbols.find(use.name);
    if (label != scope.symbols.end() && label->second.kind == Symbol::Label)
      function->code[use.instruction].operands[use.operand] =
          label->second.value;
    else if (isInFunction())
      scopes.back().labelUses.push_back(use);
    else
      tokens.refuse(concat("the label '", use.name, "' is not defined"));
  }
}

Symbol &Names::declare(std::string_view name, Symbol symbol) {
  Scope &scope = scopes.back();
  auto &symbols =
      symbol.kind == Symbol::Registers ? scope.ranges : scope.symbols;
  return symbols.insert_or_assign(name, std::move(symbol)).first->second;
}

Function *Names::declareFunction(std::string_view name, Module &module) {
  Symbol &symbol = scopes.front().symbols[name];
  if (!symbol.function) {
    Function &added = module.functions.emplace_back();
    symbol = {.kind = Symbol::Address,
              .value = reinterpret_cast<uintptr_t>(&added),
              .function = &added};
  }
  return symbol.function;
}

const Symbol *Names::find(std::string_view name) {
  size_t firstDigit = name.find_last_not_of("0123456789") + 1;
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    if (auto found = scope->symbols.find(name); found != scope->symbols.end())
      return &found->second;
    // Only those of a range that are used get a slot.
    for (size_t split = firstDigit; split < name.size(); ++split) {
      auto range = scope->ranges.find(name.substr(0, split));
      uint64_t index = UINT64_MAX;
      std::from_chars(name.data() + split, name.data() + name.size(), index);
      if (range == scope->ranges.end() || index >= range->second.value)
        continue;
      Symbol &symbol = scope->symbols[name] = range->second;
      symbol.kind = Symbol::Register;
      symbol.value = addSlots(symbol.numSlots);
      return &symbol;
    }
  }
  return nullptr;
}

const Symbol &Names::get(std::string_view name) {
  const Symbol *symbol = find(name);
  if (!symbol)
    tokens.refuse(concat('\'', name, "' is not declared"));
  return *symbol;
}

Slot Names::addSlots(unsigned count) {
  Slot first = function->initialSlots.size();
  function->initialSlots.resize(first + count);
  return first;
}

Slot Names::getConstant(uint64_t value) {
  Slot &slot = constants[value];
  if (!slot) {
    slot = addSlots();
    function->initialSlots[slot] = value;
  }
  return slot;
}

Slot Names::getBound(Binding::Kind kind, uint32_t value) {
  Slot &slot = bound[uint64_t(kind) << 32 | value];
  if (!slot) {
    slot = addSlots();
    function->bindings.push_back({kind, slot, value});
  }
  return slot;
}

Slot Names::getSlot(const Symbol &symbol) {
  if (symbol.kind == Symbol::Register)
    return symbol.value;
  if (symbol.kind == Symbol::Variable)
    return getBound(symbol.binding, symbol.value);
  if (symbol.kind != Symbol::Address)
    tokens.refuse("a label is no value");
  if (symbol.function) {
    symbol.function->isAddressTaken = true;
    function->callees.push_back(symbol.function);
  }
  return getConstant(symbol.value);
}

uint32_t Names::allocateLocal(uint32_t bytes, uint32_t alignment) {
  uint64_t offset = alignTo(scopes.back().localEnd, alignment);
  if (offset + bytes > INT32_MAX)
    tokens.refuse("the local variables are too large");
  scopes.back().localEnd = offset + bytes;
  function->localBytes = std::max(function->localBytes, scopes.back().localEnd);
  function->localAlignment = std::max(function->localAlignment, alignment);
  return offset;
}

void Names::useLabel(std::string_view name, size_t operand) {
  scopes.back().labelUses.push_back({name, function->code.size(), operand});
}
