//===- Reader.cpp - The directives and functions of PTX -------------------===//

#include "server/ptx/Decoder.h"
#include "server/ptx/Variables.h"
#include "server/runtime/Text.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

namespace {
class Reader {
public:
  Reader(std::string_view text, const Loader &loader, Module &module)
      : tokens(text), loader(loader), module(module) {}

  void read();

  /// Where the last `.loc` points.
  Site source;

private:
  void readHeader();
  bool readCommonDirective();
  void readLocation();
  void readFunction(bool isKernel);
  std::vector<Parameter> readParameters(Function &function);
  void readTuning(Function &function);
  void readBody(Function &function);
  void readStatement(std::string_view name);

  Tokens tokens;
  Names names{tokens};
  const Loader &loader;
  Module &module;
  VariableReader variables{tokens, names, loader, module};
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

/// Reads a directive that may stand both in and outside a function.
bool Reader::readCommonDirective() {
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
  variables.readVariables(*space, isExtern);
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
      const Symbol &symbol =
          variables.declareRegister(variables.readDeclaration());
      parameters.push_back({names.getSlot(symbol), symbol.bytes, false});
      continue;
    }
    tokens.expect(".param");
    Declaration declaration = variables.readDeclaration();
    std::string_view name = tokens.readName();
    Symbol symbol = {.kind = Symbol::Variable,
                     .space = Space::Param,
                     .bytes = uint32_t(variables.readArraySize(declaration))};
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
      function.bounds.maxThreads = sizes[0] * sizes[1] * sizes[2];
    else if (word == ".reqntid")
      function.bounds.block = sizes;
    else if (word == ".reqnctapercluster")
      function.bounds.cluster = sizes;
    else if (word == ".maxclusterrank")
      function.bounds.maxClusterBlocks = sizes[0];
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
      Declaration declaration = variables.readDeclaration();
      do
        variables.declareRegister(declaration);
      while (tokens.take(","));
      tokens.expect(";");
    } else if (tokens.take("@")) {
      bool isNegated = tokens.take("!");
      Slot guard = names.getSlot(names.get(tokens.readName()));
      Decoder(tokens, names, loader, source)
          .decode(tokens.readName(), guard, isNegated);
    } else if (!tokens.take(";") && !readCommonDirective()) {
      readStatement(tokens.readName());
    }
  }
  tokens.next();
  function.code.push_back({.execute = executeReturn});
  function.flows.push_back({Flow::Uses});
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
  classifyAccesses(function);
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
        tokens.take(".common") || readCommonDirective())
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
