//===- Decoder.cpp - From the text of an instruction to its form ----------===//

#include "server/ptx/Decoder.h"
#include "server/runtime/Text.h"
#include <algorithm>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

void Decoder::decode(std::string_view name, Slot guardSlot, bool isNegated) {
  static const auto sets = [] {
    std::array<InstructionSet, 2> sets;
    addFloatInstructions(sets[1]);
    for (auto add :
         {addIntegerInstructions, addVideoInstructions, addMoveInstructions,
          addMemoryInstructions, addControlInstructions, addWarpInstructions,
          addMatrixInstructions, addWarpGroupInstructions})
      add(sets[0]);
    return sets;
  }();

  spelling = mnemonic = name;
  guard = guardSlot;
  isGuardNegated = isNegated;
  while (tokens.peek().starts_with('.')) {
    spelling += tokens.peek();
    modifiers.push_back(tokens.next().substr(1));
  }
  const InstructionSet &set = sets[sets[1].contains(name) && hasFloatType()];
  auto found = set.find(name);
  check(found != set.end());
  found->second(*this);
  check(modifiers.empty());
  if (hasOperand())
    tokens.refuseToken(concat("the end of '", spelling, '\''));
  tokens.next();
  // One that is given nothing to execute has no effect here.
  if (!execute)
    return;
  flow.kind = classify();
  if (!site && guard != trueSlot && flow.kind >= Flow::Branches)
    addSite();
  names.getFunction().flows.push_back(std::move(flow));
  names.getFunction().code.push_back(std::move(*this));
}

Flow::Kind Decoder::classify() const {
  auto isAmong = [&](Words words) {
    return std::ranges::count(words, mnemonic) != 0;
  };
  if (isAmong({"ld", "ldu", "st"}))
    return mnemonic == "st" ? Flow::Stores : Flow::Loads;
  if (isAmong({"bra", "call"}))
    return mnemonic == "bra" ? Flow::Branches : Flow::Calls;
  if (isAmong({"shfl", "vote", "match", "redux"}))
    return Flow::Exchanges;
  if (site || flow.results.empty())
    return Flow::Uses;
  bool isInteger = !type.isFloat() && !sourceType.isFloat();
  if (isAmong({"mov", "selp", "and", "or", "xor", "not", "lop3", "shl", "shr",
               "shf", "prmt", "bfe", "bfi"}) ||
      (mnemonic == "cvt" && (isInteger || type.lanes == 2)))
    return Flow::MovesBits;
  if (isInteger && isAmong({"mul", "mad"}))
    return Flow::Multiplies;
  return type.lanes == 2 ? Flow::MixesHalves : Flow::Mixes;
}

void Decoder::check(bool isKnown) const {
  if (!isKnown)
    tokens.refuse(concat("the CPU driver does not know the instruction '",
                         spelling, '\''));
}

void Decoder::addSite() {
  site = loader.addSite(source.line ? Site{source.line, source.column, spelling}
                                    : Site{tokens.getLine(), 1, spelling});
  Function &function = names.getFunction();
  function.firstSite = function.firstSite ? function.firstSite : site;
  function.lastSite = site;
}

bool Decoder::take(std::string_view modifier) {
  return choose({modifier}) == 0;
}

int Decoder::choose(Words words) {
  auto found = std::ranges::find_first_of(modifiers, words);
  if (found == modifiers.end())
    return -1;
  int index = std::ranges::find(words, *found) - words.begin();
  modifiers.erase(found);
  return index;
}

unsigned Decoder::require(Words words) {
  int index = choose(words);
  check(index >= 0);
  return index;
}

void Decoder::ignore(Words words) {
  while (choose(words) >= 0)
    ;
}

std::string_view Decoder::takeStarting(std::string_view prefix) {
  for (std::string_view word : modifiers)
    if (word.starts_with(prefix) && take(word))
      return word;
  return {};
}

Type Decoder::takeType() {
  for (std::string_view word : modifiers)
    if (std::optional<Type> found = findType(word); found && take(word))
      return *found;
  check(false);
  return {};
}

bool Decoder::hasType() const {
  for (std::string_view word : modifiers)
    if (findType(word))
      return true;
  return false;
}

bool Decoder::hasFloatType() const {
  for (std::string_view word : modifiers)
    if (findType(word).value_or(u32).isFloat())
      return true;
  return false;
}

void Decoder::takeSpace() {
  space = Space::Generic;
  for (std::string_view word : modifiers)
    if (std::optional<Space> found = findSpace(word); found && take(word)) {
      space = *found;
      return;
    }
}

void Decoder::takeFloatModifiers() {
  rounding = Rounding(std::max(choose({"rn", "rz", "rm", "rp", "rna"}), 0));
  flushes = take("ftz");
  saturates = take("sat");
  staysFinite = take("satfinite");
  isRelu = take("relu");
}

void Decoder::beginOperand() {
  if (!std::exchange(isAtFirstOperand, false))
    tokens.expect(",");
  check(modifiers.empty());
}

Slot Decoder::precede(decltype(execute) operation, std::vector<Slot> sources) {
  Slot result = names.addSlots();
  names.getFunction().flows.push_back({Flow::Mixes, {{result}}, sources});
  sources.insert(sources.begin(), result);
  names.getFunction().code.push_back({operation, std::move(sources)});
  return result;
}

/// The index that `.x`, `.y`, `.z` or `.w` stands for, or -1.
static int takeAxis(Tokens &tokens) {
  std::string_view word = tokens.peek();
  size_t index = word.size() == 2 && word[0] == '.'
                     ? std::string_view("xyzwrgba").find(word[1])
                     : word.npos;
  if (index == word.npos)
    return -1;
  tokens.next();
  return index % 4;
}

Slot Decoder::readSpecialRegister(std::string_view name) {
  using enum SpecialRegister;
  auto get = [&](SpecialRegister first, unsigned axis = 0) {
    return names.getBound(Binding::Register, uint32_t(first) + axis);
  };
  static constexpr std::string_view withAxes[] = {
      "%tid",       "%ntid",       "%ctaid",         "%nctaid",
      "%clusterid", "%nclusterid", "%cluster_ctaid", "%cluster_nctaid"};
  if (auto *found = std::ranges::find(withAxes, name);
      found != std::end(withAxes)) {
    int axis = takeAxis(tokens);
    if (axis < 0 || axis > 2)
      tokens.refuseToken("'.x', '.y' or '.z'");
    return get(ThreadId, (found - withAxes) * 3 + axis);
  }
  if (name == "%laneid" || name == "%warpid")
    return get(name == "%laneid" ? Lane : Warp);
  if (name == "%dynamic_smem_size")
    return names.getBound(Binding::DynamicSharedBytes, 0);
  if (name == "%total_smem_size")
    return names.getBound(Binding::TotalSharedBytes, 0);
  if (name == "%smid" || name == "%gridid" || name.starts_with("%envreg") ||
      name.starts_with("%pm") || name.ends_with("_hi"))
    return names.getConstant(0);
  if (name == "%nsmid" || name == "%nwarpid")
    return names.getConstant(name == "%nsmid" ? 1 : 64);
  if (name.starts_with("%clock") || name.starts_with("%globaltimer"))
    return precede(
        [](Frame &f, const Instruction &i) {
          f[i.operands[0]] = f.thread.clock += 1000;
        },
        {});

  // Which of the lanes below, this lane and the lanes above are in each mask.
  static constexpr std::string_view masks[] = {
      "%lanemask_lt", "%lanemask_eq", "%lanemask_le", "%lanemask_gt", "",
      "%lanemask_ge"};
  if (auto *found = std::ranges::find(masks, name); found != std::end(masks))
    return precede(
        [](Frame &f, const Instruction &i) {
          uint32_t below = f[i.operands[1]], parts = f[i.operands[2]];
          f[i.operands[0]] = (parts & 1 ? below : 0) |
                             (parts & 2 ? below + 1 : 0) |
                             (parts & 4 ? ~below << 1 : 0);
        },
        {get(LaneMaskLess), names.getConstant(found - masks + 1)});

  // The number of blocks is the rank that (0, 0, size in z) would have.
  if (name == "%cluster_ctarank" || name == "%cluster_nctarank") {
    bool isRank = name == "%cluster_ctarank";
    Slot zero = names.getConstant(0);
    return precede(
        [](Frame &f, const Instruction &i) {
          auto at = [&](unsigned index) { return f[i.operands[index]]; };
          f[i.operands[0]] = at(1) + at(4) * (at(2) + at(5) * at(3));
        },
        {isRank ? get(BlockIdInCluster) : zero,
         isRank ? get(BlockIdInCluster, 1) : zero,
         get(isRank ? BlockIdInCluster : ClusterSize, 2), get(ClusterSize),
         get(ClusterSize, 1)});
  }
  tokens.refuse(concat('\'', name, "' is not declared"));
}

Slot Decoder::readElement(const Symbol &symbol) {
  int axis = std::max(takeAxis(tokens), 0);
  if (unsigned(axis) >= symbol.numSlots)
    tokens.refuse("this register has no such element");
  return names.getSlot(symbol) + axis;
}

Slot Decoder::readSource(Type wanted) {
  return flow.sources.emplace_back(readValue(wanted));
}

Slot Decoder::readValue(Type wanted) {
  if (tokens.isAtLiteral())
    return names.getConstant(tokens.readLiteral().getBits(wanted));
  bool isNegated = tokens.take("!");
  std::string_view name = tokens.readName();
  const Symbol *symbol = names.find(name);
  Slot slot = symbol ? readElement(*symbol) : readSpecialRegister(name);
  if (isNegated)
    return precede(
        [](Frame &f, const Instruction &i) {
          f[i.operands[0]] = ~f[i.operands[1]] & 1;
        },
        {slot});
  if (!tokens.take("+"))
    return slot;
  return precede(
      [](Frame &f, const Instruction &i) {
        f[i.operands[0]] = f[i.operands[1]] + f[i.operands[2]];
      },
      {slot, names.getConstant(tokens.readInteger())});
}

Slot Decoder::readResult() {
  if (tokens.take("_"))
    return flow.results.emplace_back(sinkSlot, 0).slot;
  std::string_view name = tokens.readName();
  const Symbol &symbol = names.get(name);
  if (symbol.kind != Symbol::Register)
    tokens.refuse(concat('\'', name, "' is no register"));
  uint64_t bits = ~uint64_t(0) >> (64 - std::min(symbol.bits, 64u));
  return flow.results.emplace_back(readElement(symbol), bits).slot;
}

void Decoder::addResult() {
  beginOperand();
  operands.push_back(readResult());
}

void Decoder::addSecondResult() {
  operands.push_back(tokens.take("|") ? readResult() : sinkSlot);
}

void Decoder::addSource(Type wanted) {
  beginOperand();
  operands.push_back(readSource(wanted));
}

void Decoder::addSources(unsigned number, Type wanted) {
  while (number--)
    addSource(wanted);
}

void Decoder::skipSource() {
  beginOperand();
  readValue(u64);
}

unsigned Decoder::addGroup(const std::function<Slot()> &readOne) {
  beginOperand();
  size_t before = operands.size();
  bool isList = tokens.take("{");
  do {
    const Symbol *symbol = names.find(tokens.peek());
    Tokens after = tokens;
    after.next();
    bool isWhole = symbol && symbol->kind == Symbol::Register &&
                   !after.peek().starts_with('.');
    size_t numResults = flow.results.size();
    Slot first = operands.emplace_back(readOne());
    bool isResult = flow.results.size() > numResults;
    for (unsigned i = 1; isWhole && i < symbol->numSlots; ++i) {
      operands.push_back(first + i);
      if (isResult)
        flow.results.push_back({first + i, flow.results.back().bits});
      else
        flow.sources.push_back(first + i);
    }
  } while (isList && tokens.take(","));
  if (isList)
    tokens.expect("}");
  return operands.size() - before;
}

unsigned Decoder::addResults() {
  return addGroup([&] { return readResult(); });
}

unsigned Decoder::addVector(Type wanted) {
  return addGroup([&] { return readSource(wanted); });
}

void Decoder::addResults(unsigned number) {
  if (addResults() != number)
    tokens.refuse(concat('\'', spelling, "' needs ", number, " results"));
}

void Decoder::addVector(Type wanted, unsigned number) {
  if (addVector(wanted) != number)
    tokens.refuse(concat('\'', spelling, "' needs ", number, " values here"));
}

void Decoder::addAddress() {
  beginOperand();
  tokens.expect("[");
  if (tokens.isAtLiteral()) {
    operands.push_back(names.getConstant(tokens.readInteger()));
  } else {
    const Symbol &symbol = names.get(tokens.readName());
    operands.push_back(names.getSlot(symbol));
    if (space == Space::Generic)
      space = symbol.space;
  }
  bool hasOffset = tokens.take("+") || tokens.peek() == "-";
  operands.push_back(names.getConstant(hasOffset ? tokens.readInteger() : 0));
  flow.addresses.emplace_back(operands.end()[-2], operands.back());
  tokens.expect("]");
  if (!site)
    addSite();
}

void Decoder::addLabel(std::string_view name) {
  names.useLabel(name, operands.size());
  operands.push_back(0);
}
