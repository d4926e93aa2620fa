//===- Reader.cpp - The directives and declarations of PTX ----------------===//

#include "server/ptx/Decoder.h"
#include "server/runtime/Text.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

static constexpr size_t maxConstantBytes = 65536;

namespace {
/// What precedes the names of a declaration.
struct Declaration {
  Type type = u32;
  uint32_t numElements = 1, alignment = 0;

  uint32_t getBytes() const { return type.getBytes() * numElements; }
};

class Reader {
public:
  Reader(std::string_view text, const Loader &loader, Module &module)
      : tokens(text), loader(loader), module(module) {}

  void read();

  /// Where the last `.loc` points.
  Site source;

private:
  void readHeader();
  bool readSharedDirective();
  void readLocation();
  void readFunction(bool isKernel);
  std::vector<Parameter> readParameters(Function &function);
  void readTuning(Function &function);
  void readBody(Function &function);
  void readStatement(std::string_view name);

  Declaration readDeclaration();
  uint64_t readArraySize(const Declaration &declaration);
  Symbol &declareRegister(const Declaration &declaration);
  void readVariables(Space space, bool isExtern);
  void readInitializer(Type type, std::vector<char> &data, unsigned depth = 0);
  uint64_t readInitialValue(Type type);
  Symbol placeInMemory(std::string_view name, Space space, uint64_t bytes,
                       uint32_t alignment, const std::vector<char> &data);

  Tokens tokens;
  Names names{tokens};
  const Loader &loader;
  Module &module;
};
} // namespace

void Reader::readHeader() {
  tokens.expect(".version");
  tokens.readLiteral();
  tokens.expect(".target");
  do {
    std::string name(tokens.readName());
    if (name.starts_with("sm_"))
      module.capability = std::atoi(name.c_str() + 3);
  } while (tokens.take(","));
  if (!tokens.take(".address_size") || tokens.readInteger() != 64)
    tokens.refuse("the PTX needs '.address_size 64'");
}

Declaration Reader::readDeclaration() {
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

/// In bytes; zero for `[]`.
uint64_t Reader::readArraySize(const Declaration &declaration) {
  uint64_t bytes = declaration.getBytes();
  while (tokens.take("[")) {
    uint64_t size = tokens.peek() == "]" ? 0 : tokens.readInteger();
    if (__builtin_mul_overflow(bytes, size, &bytes) || bytes > INT32_MAX)
      tokens.refuse("this array is too large");
    tokens.expect("]");
  }
  return bytes;
}

Symbol &Reader::declareRegister(const Declaration &declaration) {
  Symbol symbol = {
      .kind = Symbol::Register,
      .bytes = std::max(declaration.getBytes(), 1u),
      .numSlots = declaration.type.bits == 128 ? 2 : declaration.numElements};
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
uint64_t Reader::readInitialValue(Type type) {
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

void Reader::readInitializer(Type type, std::vector<char> &data,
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

Symbol Reader::placeInMemory(std::string_view name, Space space, uint64_t bytes,
                             uint32_t alignment,
                             const std::vector<char> &data) {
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
  std::copy(data.begin(), data.end(), memory);
  if (!names.isInFunction())
    module.variables[std::string(name)] = {memory, bytes};
  return symbol;
}

void Reader::readVariables(Space space, bool isExtern) {
  Declaration declaration = readDeclaration();
  do {
    std::string_view name = tokens.readName();
    uint32_t bytes = readArraySize(declaration);
    Symbol symbol = {.kind = Symbol::Variable, .space = space, .bytes = bytes};
    if (space == Space::Shared) {
      symbol.binding = Binding::Shared;
      symbol.value = module.sharedVariables.size();
      module.sharedVariables.push_back(
          {bytes, declaration.alignment, isExtern && !bytes});
    } else if (space == Space::Local || space == Space::Param) {
      if (!names.isInFunction())
        tokens.refuse(concat('\'', name, "' must be declared in a function"));
      symbol.value = names.allocateLocal(bytes, declaration.alignment);
    } else {
      std::vector<char> data;
      // Its own address may be among its values.
      if (bytes)
        names.declare(name, symbol = placeInMemory(name, space, bytes,
                                                   declaration.alignment, {}));
      if (tokens.take("="))
        readInitializer(declaration.type, data);
      if (!bytes)
        symbol = placeInMemory(name, space, data.size(), declaration.alignment,
                               data);
      else if (data.size() > bytes)
        tokens.refuse(concat('\'', name, "' has too many initial values"));
      else
        std::copy(data.begin(), data.end(),
                  space == Space::Const
                      ? module.constants + symbol.value
                      : reinterpret_cast<char *>(symbol.value));
    }
    names.declare(name, symbol);
  } while (tokens.take(","));
  tokens.expect(";");
}

/// Reads a directive that may stand both in and outside a function.
bool Reader::readSharedDirective() {
  if (tokens.take(".pragma")) {
    tokens.skipThrough(";");
    return true;
  }
  if (tokens.take(".file")) {
    uint64_t index = tokens.readInteger();
    while (tokens.peek().starts_with('"'))
      module.files[index] = tokens.readString();
    while (tokens.take(","))
      tokens.readInteger();
    return true;
  }
  bool isExtern = tokens.take(".extern");
  if (!tokens.peek().starts_with('.'))
    return false;
  std::optional<Space> space = findSpace(tokens.peek().substr(1));
  if (!space)
    return false;
  tokens.next();
  readVariables(*space, isExtern);
  return true;
}

/// A line of another file, such as a header, counts as the line that it was
/// inlined at.
void Reader::readLocation() {
  auto readPlace = [&] {
    uint64_t file = tokens.readInteger();
    unsigned line = tokens.readInteger(), column = tokens.readInteger();
    uint64_t &own = names.getFunction().file;
    own = own ? own : file;
    return Site{file == own ? line : 0, column};
  };
  Site place = readPlace();
  while (tokens.take(",")) {
    if (tokens.take("inlined_at")) {
      Site caller = readPlace();
      place = place.line ? place : caller;
      continue;
    }
    tokens.expect("function_name");
    tokens.next();
    if (tokens.take("+"))
      tokens.readInteger();
  }
  if (place.line)
    source = place;
}

std::vector<Parameter> Reader::readParameters(Function &function) {
  std::vector<Parameter> parameters;
  if (!tokens.take("(") || tokens.take(")"))
    return parameters;
  do {
    if (!function.isKernel && tokens.take(".reg")) {
      const Symbol &symbol = declareRegister(readDeclaration());
      parameters.push_back({names.getSlot(symbol), symbol.bytes, false});
      continue;
    }
    tokens.expect(".param");
    Declaration declaration = readDeclaration();
    std::string_view name = tokens.readName();
    Symbol symbol = {.kind = Symbol::Variable,
                     .space = Space::Param,
                     .bytes = uint32_t(readArraySize(declaration))};
    if (function.isKernel) {
      symbol.binding = Binding::KernelParameter;
      symbol.value = alignTo(function.parameterBytes, declaration.alignment);
      if (symbol.value + symbol.bytes > 32764)
        tokens.refuse("the parameters take more than 32764 bytes");
      function.parameterBytes = symbol.value + symbol.bytes;
    } else {
      symbol.value = names.allocateLocal(symbol.bytes, declaration.alignment);
    }
    parameters.push_back({names.getSlot(names.declare(name, symbol)),
                          symbol.bytes, true, uint32_t(symbol.value)});
  } while (tokens.take(","));
  tokens.expect(")");
  return parameters;
}

void Reader::readTuning(Function &function) {
  while (tokens.peek().starts_with('.')) {
    std::string_view word = tokens.next();
    if (word == ".pragma") {
      tokens.skipThrough(";");
      continue;
    }
    std::array<int64_t, 3> sizes = {1, 1, 1};
    for (int64_t &size : sizes)
      if (&size == sizes.data() ? tokens.isAtLiteral() : tokens.take(","))
        size = uint16_t(tokens.readInteger());
    if (word == ".maxntid")
      function.maxThreads = sizes;
    else if (word == ".reqntid")
      function.requiredThreads = sizes;
    else if (word == ".reqnctapercluster")
      function.requiredCluster = sizes;
    else if (word == ".blocksareclusters")
      tokens.refuse(concat("the CPU driver does not know '", word, '\''));
  }
}

void Reader::readStatement(std::string_view name) {
  if (!tokens.take(":")) {
    Decoder(tokens, names, loader, source).decode(name, trueSlot, false);
  } else if (tokens.take(".callprototype") || tokens.take(".calltargets")) {
    tokens.skipThrough(";");
  } else if (tokens.take(".branchtargets")) {
    Symbol &list = names.declare(name, {Symbol::Labels});
    do
      list.labels.push_back(tokens.readName());
    while (tokens.take(","));
    tokens.expect(";");
  } else {
    names.declare(name, {Symbol::Label, names.getFunction().code.size()});
  }
}

void Reader::readBody(Function &function) {
  tokens.expect("{");
  for (unsigned depth = 0; depth || tokens.peek() != "}";) {
    if (tokens.take("{")) {
      ++depth;
      names.openScope();
    } else if (tokens.take("}")) {
      --depth;
      names.closeScope();
    } else if (tokens.take(".loc")) {
      readLocation();
    } else if (tokens.take(".reg")) {
      Declaration declaration = readDeclaration();
      do
        declareRegister(declaration);
      while (tokens.take(","));
      tokens.expect(";");
    } else if (tokens.take("@")) {
      bool isNegated = tokens.take("!");
      Slot guard = names.getSlot(names.get(tokens.readName()));
      Decoder(tokens, names, loader, source)
          .decode(tokens.readName(), guard, isNegated);
    } else if (!tokens.take(";") && !readSharedDirective()) {
      readStatement(tokens.readName());
    }
  }
  tokens.next();
  function.code.push_back({.execute = executeReturn});
  dropUnusedAtomicResults(function);
}

void Reader::readFunction(bool isKernel) {
  Function function = {.module = &module, .isKernel = isKernel};
  source = {};
  names.beginFunction(function);
  if (tokens.take(".attribute"))
    tokens.skipThrough(")");
  function.results = readParameters(function);
  std::string_view name = tokens.readName();
  function.name = name;
  Function *entry = names.declareFunction(name, module);
  function.parameters = readParameters(function);
  readTuning(function);
  if (!tokens.take(";"))
    readBody(function);
  names.closeScope();
  source = {};
  function.isAddressTaken = entry->isAddressTaken;
  if (entry->code.empty())
    *entry = std::move(function);
  else if (!function.code.empty())
    tokens.refuse(concat('\'', name, "' is defined twice"));
}

void Reader::read() {
  readHeader();
  // Cooperative groups keep their scratch memory in the part of shared memory
  // that the driver reserves. Here that is an array, for kernels that use it.
  module.sharedVariables.push_back({512, 16, false});
  names.declare("%reserved_smem_offset_1",
                {Symbol::Variable, 0, Space::Shared, Binding::Shared});
  while (!tokens.peek().empty()) {
    if (tokens.take(".visible") || tokens.take(".weak") ||
        tokens.take(".common") || readSharedDirective())
      continue;
    if (tokens.take(".entry")) {
      readFunction(/*isKernel=*/true);
    } else if (tokens.take(".func")) {
      readFunction(/*isKernel=*/false);
    } else if (tokens.take(".section")) {
      tokens.skipThrough("}");
    } else if (tokens.take(".alias")) {
      std::string_view name = tokens.readName();
      tokens.expect(",");
      names.declare(name, names.get(tokens.readName()));
      tokens.expect(";");
    } else {
      tokens.refuseToken("a directive that the CPU driver knows");
    }
  }
  for (Function &function : module.functions) {
    for (const Function *callee : function.callees)
      if (callee->code.empty() && !isBuiltIn(callee->name))
        tokens.refuse(concat('\'', function.name, "' calls '", callee->name,
                             "', which has no definition"));
    if (function.isKernel)
      layOutKernel(function);
  }
}

void ptx::readModule(std::string_view text, const Loader &loader,
                     Module &module) {
  Reader reader(text, loader, module);
  try {
    reader.read();
  } catch (Refusal &refusal) {
    refusal.source = reader.source;
    throw;
  }
}
