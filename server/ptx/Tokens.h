//===- Tokens.h - The words of PTX ----------------------------------------===//

#ifndef GPULSP_SERVER_PTX_TOKENS_H
#define GPULSP_SERVER_PTX_TOKENS_H

#include "server/ptx/Module.h"

namespace mlir::gpulsp::ptx {

/// A number as it was written.
struct Literal {
  /// Its bits as an operand of `wanted`.
  uint64_t getBits(NumberType wanted) const;

  NumberType type;
  uint64_t bits;
};

/// A token is a name, a `.word`, a number, a string or one other character.
/// What is not as expected throws a `Refusal`.
class Tokens {
public:
  explicit Tokens(std::string_view text) : rest(text) { next(); }

  /// Empty at the end.
  std::string_view peek() const { return token; }
  std::string_view next();
  bool take(std::string_view wanted);
  void expect(std::string_view wanted);
  /// Skips all up to and including `last`.
  void skipThrough(std::string_view last);

  bool isAtName() const;
  bool isAtLiteral() const;
  std::string_view readName();
  std::string readString();
  /// May be a sum or a product of integers, with parentheses.
  Literal readLiteral();
  uint64_t readInteger() { return readLiteral().bits; }

  unsigned getLine() const { return line; }
  [[noreturn]] void refuse(std::string message) const;
  [[noreturn]] void refuseToken(std::string_view wanted) const;

private:
  void skipSpace();
  Literal readProduct(unsigned depth);
  Literal readSum(unsigned depth);
  Literal readFactor(unsigned depth);

  std::string_view rest, token;
  unsigned line = 1;
};

/// The type or space that `word` names, without its dot.
std::optional<Type> findType(std::string_view word);
std::optional<Space> findSpace(std::string_view word);

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_TOKENS_H
