//===- Tokens.cpp - The words of PTX --------------------------------------===//

#include "server/ptx/Tokens.h"
#include "server/runtime/Text.h"
#include <algorithm>
#include <charconv>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

static bool isDigit(char c) { return c >= '0' && c <= '9'; }
static bool isInName(char c) {
  return isDigit(c) || unsigned((c | 32) - 'a') < 26 || c == '_' || c == '$';
}

uint64_t Literal::getBits(NumberType wanted) const {
  if (wanted.bits == 1)
    return bits != 0;
  if (!wanted.isFloat() || wanted == type ||
      (!type.isFloat() && wanted.bits < 32))
    return bits;
  return runtime::toFloat(wanted, runtime::toDouble(type, bits));
}

void Tokens::skipSpace() {
  while (!rest.empty()) {
    size_t size = 1;
    if (rest.starts_with("//") || rest[0] == '#')
      size = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      size = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else if (uint8_t(rest[0]) > ' ')
      return;
    line += std::count(rest.begin(), rest.begin() + size, '\n');
    rest.remove_prefix(size);
  }
}

std::string_view Tokens::next() {
  std::string_view last = token;
  skipSpace();
  size_t size = !rest.empty();
  auto at = [&](size_t index) { return index < rest.size() ? rest[index] : 0; };
  if (at(0) == '"') {
    while (at(size) && at(size) != '"')
      size += at(size) == '\\' ? 2 : 1;
    ++size;
  } else if (isDigit(at(0))) {
    bool isDecimal = at(0) != '0' || !isInName(at(1)) || isDigit(at(1));
    while (isInName(at(size)) || at(size) == '.' ||
           (isDecimal && (at(size - 1) | 32) == 'e' &&
            (at(size) == '-' || at(size) == '+')))
      ++size;
  } else if (isInName(at(0)) || at(0) == '%' || at(0) == '.') {
    while (isInName(at(size)) || (at(size) == ':' && at(size + 1) == ':'))
      size += at(size) == ':' ? 2 : 1;
  }
  token = rest.substr(0, size);
  rest.remove_prefix(token.size());
  return last;
}

bool Tokens::take(std::string_view wanted) {
  if (token != wanted)
    return false;
  next();
  return true;
}

void Tokens::expect(std::string_view wanted) {
  if (!take(wanted))
    refuseToken(concat('\'', wanted, '\''));
}

void Tokens::skipThrough(std::string_view last) {
  while (!token.empty() && token != last)
    next();
  expect(last);
}

bool Tokens::isAtName() const {
  return !token.empty() && !isDigit(token[0]) &&
         (isInName(token[0]) || token[0] == '%');
}

bool Tokens::isAtLiteral() const {
  return token == "-" || token == "~" || token == "(" || token == "WARP_SZ" ||
         (!token.empty() && isDigit(token[0]));
}

std::string_view Tokens::readName() {
  if (!isAtName())
    refuseToken("a name");
  return next();
}

std::string Tokens::readString() {
  if (token.size() < 2 || token[0] != '"')
    refuseToken("a string");
  std::string_view quoted = next();
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i)
    text += quoted[i += quoted[i] == '\\'];
  return text;
}

Literal Tokens::readFactor(unsigned depth) {
  constexpr NumberType integer = {NumberType::Signed, 64};
  constexpr NumberType f64 = {NumberType::Float, 64};
  if (!isAtLiteral() || depth > 64)
    refuseToken("a number");
  if (take("WARP_SZ"))
    return {integer, 32};
  if (take("~"))
    return {integer, ~readFactor(depth + 1).bits};
  if (take("-")) {
    auto [type, bits] = readFactor(depth + 1);
    return {type, type.isFloat() ? bits ^ 1ull << (type.bits - 1) : -bits};
  }
  if (take("(")) {
    Literal value = readSum(depth + 1);
    expect(")");
    return value;
  }

  const char *first = token.data(), *end = first + token.size();
  char prefix = token.size() > 2 && token[0] == '0' ? token[1] | 32 : 0;
  bool hasPrefix = std::string_view("xfdb").find(prefix) != token.npos;
  Literal value = {prefix == 'f' ? f32 : prefix == 'd' ? f64 : integer, 0};
  std::from_chars_result read;
  if (!hasPrefix && token.find_first_of(".eE") != token.npos) {
    double number = 0;
    read = std::from_chars(first, end, number);
    value = {f64, std::bit_cast<uint64_t>(number)};
  } else {
    end -= token.back() == 'U';
    int base = prefix == 'b' ? 2 : hasPrefix ? 16 : token[0] == '0' ? 8 : 10;
    read = std::from_chars(first + (hasPrefix ? 2 : 0), end, value.bits, base);
  }
  if (read.ptr != end || read.ec != std::errc())
    refuseToken("a number");
  next();
  return value;
}

Literal Tokens::readProduct(unsigned depth) {
  Literal value = readFactor(depth);
  while (!value.type.isFloat() && take("*"))
    value.bits *= readFactor(depth).bits;
  return value;
}

Literal Tokens::readSum(unsigned depth) {
  Literal value = readProduct(depth);
  while (!value.type.isFloat() && (token == "-" || take("+")))
    value.bits += readProduct(depth).bits;
  return value;
}

Literal Tokens::readLiteral() { return readSum(0); }

void Tokens::refuse(std::string message) const {
  throw Refusal{std::move(message), line};
}

void Tokens::refuseToken(std::string_view wanted) const {
  if (token.empty())
    refuse(concat("expected ", wanted, ", but the PTX ends"));
  refuse(concat("expected ", wanted, ", not '", token.substr(0, 80), '\''));
}

std::optional<Type> ptx::findType(std::string_view word) {
  uint32_t lanes = word.ends_with("x2") ? 2 : 1;
  word.remove_suffix(lanes == 2 ? 2 : 0);
  static const std::map<std::string, NumberType, std::less<>> types = [] {
    std::map<std::string, NumberType, std::less<>> types = {
        {"pred", pred},
        {"b1", pred},
        {"b128", {NumberType::Unsigned, 128}},
        {"bf16", {NumberType::BFloat, 16}},
        {"tf32", {NumberType::TensorFloat, 32}},
        {"e4m3", {NumberType::E4M3, 8}},
        {"e5m2", {NumberType::E5M2, 8}}};
    for (uint32_t bits = 2; bits <= 64; bits *= 2) {
      types[concat('s', bits)] = {NumberType::Signed, bits};
      types[concat('u', bits)] = {NumberType::Unsigned, bits};
      if (bits >= 8)
        types[concat('b', bits)] = {NumberType::Unsigned, bits};
      if (bits >= 16)
        types[concat('f', bits)] = {NumberType::Float, bits};
    }
    return types;
  }();
  auto found = types.find(word);
  if (found == types.end() || (lanes == 2 && found->second.bits > 32))
    return std::nullopt;
  return Type{found->second, lanes};
}

std::optional<Space> ptx::findSpace(std::string_view word) {
  if (word == "global")
    return Space::Global;
  if (word == "shared" || word == "shared::cta")
    return Space::Shared;
  if (word == "local")
    return Space::Local;
  if (word == "const")
    return Space::Const;
  if (word == "param" || word == "param::entry" || word == "param::func")
    return Space::Param;
  return std::nullopt;
}
