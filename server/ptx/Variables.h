//===- Variables.h - The declarations of PTX ------------------------------===//

#ifndef GPULSP_SERVER_PTX_VARIABLES_H
#define GPULSP_SERVER_PTX_VARIABLES_H

#include "server/ptx/Names.h"

namespace mlir::gpulsp::ptx {

/// What precedes the names of a declaration.
struct Declaration {
  Type type = u32;
  uint32_t numElements = 1, alignment = 0;

  uint32_t getBytes() const { return type.getBytes() * numElements; }
};

/// Gives registers their slots, and variables their memory and first values.
class VariableReader {
public:
  VariableReader(Tokens &tokens, Names &names, const Loader &loader,
                 Module &module)
      : tokens(tokens), names(names), loader(loader), module(module) {}

  Declaration readDeclaration();
  /// In bytes; zero for `[]`.
  uint64_t readArraySize(const Declaration &declaration);
  Symbol &declareRegister(const Declaration &declaration);
  /// Reads all that follows the name of the space.
  void readVariables(Space space, bool isExtern);

private:
  void readInitializer(Type type, std::vector<char> &data, unsigned depth = 0);
  uint64_t readInitialValue(Type type);
  Symbol placeInMemory(std::string_view name, Space space, uint64_t bytes,
                       uint32_t alignment);
  void readGlobal(std::string_view name, Space space, uint64_t bytes,
                  const Declaration &declaration);

  Tokens &tokens;
  Names &names;
  const Loader &loader;
  Module &module;
};

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_VARIABLES_H
