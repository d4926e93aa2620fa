//===- Variables.cpp - The declarations of PTX ----------------------------===//

#include "server/ptx/Variables.h"
#include "server/runtime/Text.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

static constexpr size_t maxConstantBytes = 65536;

Declaration VariableReader::readDeclaration() {
  Declaration result;
  bool hasType = false, isPointer = false;
  while (tokens.peek().starts_with('.')) {
    std::string_view word = tokens.next().substr(1);
    if (word == "align") {
      uint64_t alignment = tokens.readInteger();
      if (!std::has_single_bit(alignment) || alignment > 1 << 20)
        tokens.refuse(concat(alignment, " is no alignment"));
      // After `.ptr`, it is that of what the pointer points to.
      if (!isPointer)
        result.alignment = alignment;
    } else if (word == "ptr") {
      isPointer = true;
    } else if (word == "attribute") {
      tokens.skipThrough(")");
    } else if (word == "v2" || word == "v4") {
      result.numElements = word[1] - '0';
    } else if (std::optional<Type> type = findType(word)) {
      result.type = *type;
      hasType = true;
    } else if (!isPointer || !findSpace(word)) {
      tokens.refuse(concat("the CPU driver does not know '.", word, '\''));
    }
  }
  if (!hasType)
    tokens.refuseToken("a type");
  result.alignment = std::max({result.alignment, result.getBytes(), 1u});
  return result;
}

uint64_t VariableReader::readArraySize(const Declaration &declaration) {
  uint64_t bytes = declaration.getBytes();
  while (tokens.take("[")) {
    uint64_t size = tokens.peek() == "]" ? 0 : tokens.readInteger();
    if (__builtin_mul_overflow(bytes, size, &bytes) || bytes > INT32_MAX)
      tokens.refuse("this array is too large");
    tokens.expect("]");
  }
  return bytes;
}

Symbol &VariableReader::declareRegister(const Declaration &declaration) {
  Symbol symbol = {
      .kind = Symbol::Register,
      .bytes = std::max(declaration.getBytes(), 1u),
      .numSlots = declaration.type.bits == 128 ? 2 : declaration.numElements,
      .bits = declaration.type.bits * declaration.type.lanes};
  std::string_view name = tokens.readName();
  if (tokens.take("<")) {
    symbol.kind = Symbol::Registers;
    symbol.value = tokens.readInteger();
    tokens.expect(">");
  } else {
    symbol.value = names.addSlots(symbol.numSlots);
  }
  return names.declare(name, symbol);
}

/// A number, an address, or `0xFF00(address)` for one byte of that.
uint64_t VariableReader::readInitialValue(Type type) {
  uint64_t mask = ~uint64_t(0);
  bool isMasked = tokens.isAtLiteral();
  if (isMasked) {
    mask = tokens.readLiteral().getBits(type);
    if (!mask || !tokens.take("("))
      return mask;
  }
  uint64_t value = 0;
  if (tokens.isAtLiteral()) {
    value = tokens.readInteger();
  } else {
    bool isGeneric = tokens.take("generic") && tokens.take("(");
    const Symbol &symbol = names.get(tokens.readName());
    if (symbol.kind != Symbol::Address)
      tokens.refuse("this has no address that an initializer can hold");
    if (symbol.function)
      symbol.function->isAddressTaken = true;
    value = symbol.value;
    if (isGeneric && symbol.space == Space::Const)
      value += reinterpret_cast<uintptr_t>(module.constants);
    if (isGeneric)
      tokens.expect(")");
    if (tokens.take("+") || tokens.peek() == "-")
      value += tokens.readInteger();
  }
  if (isMasked)
    tokens.expect(")");
  return (value & mask) >> std::countr_zero(mask);
}

void VariableReader::readInitializer(Type type, std::vector<char> &data,
                                     unsigned depth) {
  if (depth < 16 && tokens.take("{")) {
    if (tokens.peek() != "}")
      do
        readInitializer(type, data, depth + 1);
      while (tokens.take(","));
    tokens.expect("}");
    return;
  }
  uint64_t value[2] = {readInitialValue(type)};
  auto *bytes = reinterpret_cast<char *>(value);
  data.insert(data.end(), bytes, bytes + type.getBytes());
}

Symbol VariableReader::placeInMemory(std::string_view name, Space space,
                                     uint64_t bytes, uint32_t alignment) {
  Symbol symbol = {.kind = Symbol::Address, .space = space};
  char *memory;
  if (space == Space::Const) {
    symbol.value = alignTo(module.constantBytes, alignment);
    module.constantBytes = symbol.value + bytes;
    if (module.constantBytes > maxConstantBytes)
      tokens.refuse(
          concat("the constants take more than ", maxConstantBytes, " bytes"));
    if (!module.constants)
      module.constants = loader.allocate(maxConstantBytes);
    memory = module.constants + symbol.value;
  } else {
    // It was declared before it is defined.
    auto earlier = module.variables.find(name);
    memory = !names.isInFunction() && earlier != module.variables.end() &&
                     earlier->second.second == bytes
                 ? earlier->second.first
                 : loader.allocate(bytes);
    symbol.value = reinterpret_cast<uintptr_t>(memory);
  }
  if (!names.isInFunction())
    module.variables[std::string(name)] = {memory, bytes};
  return symbol;
}

void VariableReader::readGlobal(std::string_view name, Space space,
                                uint64_t bytes,
                                const Declaration &declaration) {
  // Its own address may be among its values, unless those give it its size.
  if (bytes)
    names.declare(name,
                  placeInMemory(name, space, bytes, declaration.alignment));
  std::vector<char> data;
  if (tokens.take("="))
    readInitializer(declaration.type, data);
  if (!bytes)
    names.declare(
        name, placeInMemory(name, space, data.size(), declaration.alignment));
  else if (data.size() > bytes)
    tokens.refuse(concat('\'', name, "' has too many initial values"));
  uint64_t address = names.get(name).value;
  std::ranges::copy(data, space == Space::Const
                              ? module.constants + address
                              : reinterpret_cast<char *>(address));
}

void VariableReader::readVariables(Space space, bool isExtern) {
  Declaration declaration = readDeclaration();
  do {
    std::string_view name = tokens.readName();
    uint32_t bytes = readArraySize(declaration);
    if (space == Space::Global || space == Space::Const) {
      readGlobal(name, space, bytes, declaration);
      continue;
    }
    Symbol symbol = {.kind = Symbol::Variable, .space = space, .bytes = bytes};
    if (space == Space::Shared) {
      symbol.binding = Binding::Shared;
      symbol.value = module.sharedVariables.size();
      module.sharedVariables.push_back(
          {bytes, declaration.alignment, isExtern && !bytes});
    } else {
      if (!names.isInFunction())
        tokens.refuse(concat('\'', name, "' must be declared in a function"));
      symbol.value = names.allocateLocal(bytes, declaration.alignment);
    }
    names.declare(name, symbol);
  } while (tokens.take(","));
  tokens.expect(";");
}
