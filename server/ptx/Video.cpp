//===- Video.cpp - Arithmetic on the bytes and halves of a register -------===//
//
// `count` is the number of parts that an instruction works on. The operands are
// the result and two sources, each followed by its selector, and a third
// source.
//
//===----------------------------------------------------------------------===//

#include "server/ptx/Decoder.h"
#include <algorithm>
#include <span>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::extend;

namespace {
enum class VideoOp { Add, Sub, Average, Distance, Min, Max, Compare };

/// Fits an instruction's `variant`.
struct VideoVariant {
  VideoOp op : 8;
  /// For a comparison: less (1), equal (2) or greater (4).
  unsigned outcomes : 8;
  /// How the third source is taken in: not at all, or by add, min or max.
  unsigned accumulation : 8;
  unsigned isFirstSigned : 1, isSecondSigned : 1, unused : 6;
};

/// The parts that `.b3210` or `.h1` names. Fits a slot.
struct Selector {
  uint8_t bits, size;
  uint8_t parts[6];
};
} // namespace

static int64_t applyVideoOp(VideoVariant variant, int64_t a, int64_t b) {
  switch (variant.op) {
  case VideoOp::Add:
    return a + b;
  case VideoOp::Sub:
    return a - b;
  case VideoOp::Average:
    return (a + b + (a + b >= 0)) >> 1;
  case VideoOp::Distance:
    return std::abs(a - b);
  case VideoOp::Min:
    return std::min(a, b);
  case VideoOp::Max:
    return std::max(a, b);
  case VideoOp::Compare:
    return (variant.outcomes & (a < b ? 1 : a == b ? 2 : 4)) != 0;
  }
  __builtin_unreachable();
}

static void executeVideo(Frame &f, const Instruction &i) {
  auto variant = std::bit_cast<VideoVariant>(i.variant);
  auto getSelector = [&](unsigned index) {
    return std::bit_cast<Selector>(f[i.operands[index + 1]]);
  };
  uint64_t both = uint32_t(f[i.operands[2]]) | f[i.operands[4]] << 32;
  auto getPart = [&](unsigned index, unsigned lane, bool isSigned) -> int64_t {
    Selector from = getSelector(index);
    return extend({NumberType::Kind(isSigned), from.bits},
                  (i.count > 1 ? both : f[i.operands[index]]) >>
                      from.parts[i.count > 1 ? lane : 0] * from.bits % 64);
  };

  Selector to = getSelector(0);
  int64_t result = extend(i.type, f[i.operands[6]]);
  for (unsigned lane : std::span(to.parts, to.size)) {
    lane %= 32 / to.bits;
    int64_t value =
        applyVideoOp(variant, getPart(2, lane, variant.isFirstSigned),
                     getPart(4, lane, variant.isSecondSigned));
    if (i.saturates)
      value = runtime::toInteger({i.type.kind, to.bits}, double(value));
    uint64_t mask = ((uint64_t(1) << to.bits) - 1) << lane * to.bits;
    result = variant.accumulation == 1   ? result + value
             : variant.accumulation == 2 ? std::min(result, value)
             : variant.accumulation == 3
                 ? std::max(result, value)
                 : (result & ~mask) | (value << lane * to.bits & mask);
  }
  f[i.operands[0]] = result;
}

/// Without a selector, the parts are `count` in a row from `first`.
static void addSelector(Decoder &d, unsigned first) {
  Selector selector = {uint8_t(32 / d.count), d.count, {}};
  for (unsigned lane = 0; lane < d.count; ++lane)
    selector.parts[lane] = first + lane;
  if (d.tokens.peek().starts_with('.')) {
    std::string_view word = d.tokens.next();
    d.check(word.size() >= 3 && word.size() <= 6 &&
            (word[1] == 'b' || word[1] == 'h'));
    selector = {uint8_t(word[1] == 'b' ? 8 : 16), uint8_t(word.size() - 2), {}};
    d.check(d.count == 1 || selector.bits * d.count == 32);
    for (unsigned lane = 0; lane < selector.size; ++lane)
      selector.parts[lane] = word.rbegin()[lane] - '0';
  }
  d.operands.push_back(d.names.getConstant(std::bit_cast<uint64_t>(selector)));
}

template <VideoOp op>
static void decodeVideo(Decoder &d) {
  char last = d.mnemonic.back();
  d.count = last == '2' ? 2 : last == '4' ? 4 : 1;
  VideoVariant variant = {op};
  if (op == VideoOp::Compare)
    variant.outcomes = d.require({"", "lt", "eq", "le", "gt", "ne", "ge"});
  else
    d.type = d.require({"u32", "s32"}) ? s32 : u32;
  variant.isFirstSigned = d.require({"u32", "s32"});
  variant.isSecondSigned = d.require({"u32", "s32"});
  variant.accumulation = d.choose({"add", "min", "max"}) + 1;
  d.variant = std::bit_cast<uint32_t>(variant);
  d.saturates = d.take("sat");

  d.addResult();
  addSelector(d, 0);
  d.addSource(u32);
  addSelector(d, 0);
  d.addSource(u32);
  addSelector(d, d.count > 1 ? d.count : 0);
  if (d.hasOperand())
    d.addSource(u32);
  else
    d.operands.push_back(trueSlot);
  d.execute = executeVideo;
}

void ptx::addVideoInstructions(InstructionSet &set) {
  using enum VideoOp;
  set["vadd"] = set["vadd2"] = set["vadd4"] = decodeVideo<Add>;
  set["vsub"] = set["vsub2"] = set["vsub4"] = decodeVideo<Sub>;
  set["vavrg2"] = set["vavrg4"] = decodeVideo<Average>;
  set["vabsdiff"] = set["vabsdiff2"] = set["vabsdiff4"] = decodeVideo<Distance>;
  set["vmin"] = set["vmin2"] = set["vmin4"] = decodeVideo<Min>;
  set["vmax"] = set["vmax2"] = set["vmax4"] = decodeVideo<Max>;
  set["vset"] = set["vset2"] = set["vset4"] = decodeVideo<Compare>;
}
