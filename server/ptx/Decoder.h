//===- Decoder.h - From the text of an instruction to its form ------------===//
//
// Each mnemonic has a function that takes the modifiers which it knows, then
// reads the operands, and sets `execute`. A modifier that is left over makes
// the instruction unknown, so that none is ever ignored.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_PTX_DECODER_H
#define GPULSP_SERVER_PTX_DECODER_H

#include "server/ptx/Frame.h"
#include "server/ptx/Names.h"

namespace mlir::gpulsp::ptx {

class Decoder : public Instruction {
public:
  using Words = std::initializer_list<std::string_view>;

  Decoder(Tokens &tokens, Names &names, const Loader &loader,
          const Site &source)
      : tokens(tokens), names(names), loader(loader), source(source) {}

  /// Reads all that follows `name`, and adds the instruction to the function.
  void decode(std::string_view name, Slot guard, bool isGuardNegated);

  bool take(std::string_view modifier);
  /// The index of the first modifier that is among `words`, or -1.
  int choose(Words words);
  /// The same, where there must be one.
  unsigned require(Words words);
  /// Takes those that make no difference here.
  void ignore(Words words);
  /// Takes a modifier that starts with `prefix`, and returns it, or nothing.
  std::string_view takeStarting(std::string_view prefix);
  /// The first type that is left.
  Type takeType();
  bool hasFloatType() const;
  bool hasType() const;
  void takeSpace();
  /// Takes `.rn` and its kin, `.ftz`, `.sat`, `.satfinite` and `.relu`.
  void takeFloatModifiers();

  bool hasOperand() const { return tokens.peek() != ";"; }
  void addResult();
  /// The `p` of `d|p`.
  void addSecondResult();
  void addSource(Type type);
  void addSources(unsigned count, Type type);
  /// Reads a source whose value makes no difference here.
  void skipSource();
  /// Add `{a, b}` or one value, and return the number of slots.
  unsigned addResults();
  unsigned addVector(Type type);
  /// The same, where there must be `count`.
  void addResults(unsigned count);
  void addVector(Type type, unsigned count);
  void addAddress();
  void addLabel(std::string_view name);
  /// Passes the comma before an operand that the caller reads.
  void beginOperand();
  Slot readSource(Type type);

  /// Lets the instruction be named in a finding.
  void addSite();
  /// Refuses the instruction as unknown, unless `isKnown`.
  void check(bool isKnown) const;

  std::string_view mnemonic;
  Tokens &tokens;
  Names &names;

private:
  Slot readResult();
  Slot readElement(const Symbol &symbol);
  Slot readValue(Type type);
  Flow::Kind classify() const;
  Slot readSpecialRegister(std::string_view name);
  /// Has a further instruction compute a value first.
  Slot precede(decltype(execute) operation, std::vector<Slot> sources);
  unsigned addGroup(const std::function<Slot()> &readOne);

  const Loader &loader;
  const Site &source;
  std::string spelling;
  std::vector<std::string_view> modifiers;
  bool isAtFirstOperand = true;
  Flow flow;
};

using InstructionSet =
    std::unordered_map<std::string_view, void (*)(Decoder &)>;

/// A mnemonic that is in both sets goes by whether it has a float type.
void addIntegerInstructions(InstructionSet &set);
void addFloatInstructions(InstructionSet &set);
void addVideoInstructions(InstructionSet &set);
void addMoveInstructions(InstructionSet &set);
void addMemoryInstructions(InstructionSet &set);
void addControlInstructions(InstructionSet &set);
void addWarpInstructions(InstructionSet &set);
void addMatrixInstructions(InstructionSet &set);
void addWarpGroupInstructions(InstructionSet &set);

/// Returns whether an operand with a cache policy follows the others.
bool takeCacheHints(Decoder &d);
/// Returns the `AccessFlags` of its ordering and scope; 0 if it states neither.
uint32_t takeOrdering(Decoder &d);
/// Takes the space, the vector's size and the type. A `.b128` is two halves.
void takeAccessShape(Decoder &d);
void decodeAtomic(Decoder &d);

/// The sizes in `.m16n8k8`.
std::array<uint32_t, 3> takeMatrixShape(Decoder &d);
/// Sets the instruction's `variant` to their index in its function.
void addFragments(Decoder &d, const std::array<Fragment, 4> &fragments);

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_DECODER_H
