//===- Printf.cpp - Formats that do not fit their operands ----------------===//
//
//   gpu.printf "%d %f\n", %i : i32
//   ^~~~~~~~~~ printf-format: the format needs 2 operands, but there is 1
//
//===----------------------------------------------------------------------===//

#include "server/ide/Markup.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
/// One operand that the format reads.
struct Conversion {
  enum class Kind : uint8_t { Integer, Float, Address, Unknown };

  Kind kind;
  unsigned bytes;
  StringRef spelling;
};
} // namespace

static SmallVector<Conversion> parseFormat(StringRef format) {
  using Kind = Conversion::Kind;
  SmallVector<Conversion> conversions;
  format = format.split('\0').first;
  while (!(format = format.substr(format.find('%'))).empty()) {
    if (format.consume_front("%%"))
      continue;
    size_t lengthAt = format.find_first_not_of("-+ #0123456789.*", 1);
    size_t letterAt = format.find_first_not_of("hljztL", lengthAt);
    StringRef spelling =
        format.take_front(std::min(letterAt, format.size() - 1) + 1);
    char letter = letterAt == StringRef::npos ? '%' : spelling.back();
    StringRef length = format.slice(lengthAt, letterAt);
    format = format.drop_front(spelling.size());

    conversions.append(spelling.count('*'), {Kind::Integer, 4, "*"});
    if (StringRef("diouxXc").contains(letter))
      conversions.push_back(
          {Kind::Integer,
           length.empty() || length[0] == 'h' || letter == 'c' ? 4u : 8u,
           spelling});
    else if (StringRef("fFeEgGaA").contains(letter))
      conversions.push_back({Kind::Float, 8, spelling});
    else if (letter == 's' || letter == 'p')
      conversions.push_back({Kind::Address, 8, spelling});
    else
      conversions.push_back({Kind::Unknown, 0, spelling});
  }
  return conversions;
}

/// After C's promotions.
static unsigned getPassedBytes(Type type) {
  return type.isInteger() && type.getIntOrFloatBitWidth() <= 32 ? 4 : 8;
}

static StringRef suggestConversion(Type type) {
  return type.isFloat() ? "%f" : getPassedBytes(type) == 8 ? "%lld" : "%d";
}

/// The first operand that is not printed as it is. The operands lie in one
/// buffer, each aligned to its size, where the format decides what is read.
static std::optional<unsigned> findMisread(ArrayRef<Conversion> conversions,
                                           TypeRange types, bool checksWidths) {
  uint64_t written = 0, read = 0;
  std::optional<unsigned> lastNarrowed;
  for (auto [i, conversion, type] : llvm::enumerate(conversions, types)) {
    if ((conversion.kind == Conversion::Kind::Float) != type.isFloat())
      return i;
    if (!checksWidths)
      continue;
    unsigned bytes = getPassedBytes(type);
    written = llvm::alignTo(written, bytes);
    read = llvm::alignTo(read, conversion.bytes);
    if (read != written)
      return lastNarrowed;
    // The low half of an index is all of it in practice.
    if (conversion.bytes != bytes && !type.isIndex())
      return i;
    if (conversion.bytes != bytes)
      lastNarrowed = i;
    written += bytes;
    read += conversion.bytes;
  }
  return std::nullopt;
}

void gpulsp::checkPrintf(CheckContext &context, const Subject &subject) {
  auto print = cast<gpu::PrintfOp>(subject.op);
  auto report = [&](std::string message) {
    context.report(Severity::Warning, codes::printfFormat, print,
                   std::move(message));
  };
  SmallVector<Conversion> conversions = parseFormat(print.getFormat());
  ValueRange operands = print.getArgs();
  for (const Conversion &conversion : conversions) {
    if (conversion.kind != Conversion::Kind::Unknown)
      continue;
    if (!findTarget(print, context.symbols).isForeign)
      report("'" + conversion.spelling.take_while(llvm::isPrint).str() +
             "' is not a conversion; write %% for a percent sign");
    return;
  }
  if (conversions.size() != operands.size())
    return report(llvm::formatv("the format needs {0}, but there {1} {2}",
                                countOf(conversions.size(), "operand"),
                                operands.size() == 1 ? "is" : "are",
                                operands.size()));

  // Other vendors give each operand a slot of its own.
  std::optional<unsigned> misread =
      findMisread(conversions, operands.getTypes(), /*checksWidths=*/true);
  if (misread && findTarget(print, context.symbols).isForeign)
    misread =
        findMisread(conversions, operands.getTypes(), /*checksWidths=*/false);
  if (!misread)
    return;
  const Conversion &conversion = conversions[*misread];
  Value operand = operands[*misread];
  Type type = operand.getType();
  StringRef expected = conversion.kind == Conversion::Kind::Float ? "a float"
                       : conversion.kind == Conversion::Kind::Address
                           ? "an address"
                       : conversion.bytes == 8 ? "a 64-bit integer"
                                               : "a 32-bit integer";
  std::string message = llvm::formatv(
      "'{0}' reads {1}, but {2} is {3}", conversion.spelling, expected,
      context.unit.spell(operand), context.unit.spell(type));
  if (type.isIndex() && conversion.kind == Conversion::Kind::Integer)
    message += ", which has 64 bits, so what follows is misread";
  if (conversion.spelling != "*")
    message += "; use " + suggestConversion(type).str();
  report(std::move(message));
}
