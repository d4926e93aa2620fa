//===- RunLine.cpp - The passes of a lit test -----------------------------===//

#include "server/ide/run/RunLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::gpulsp;

static std::optional<StringRef> getCommand(const TextBuffer &buffer,
                                           unsigned line) {
  if (line >= buffer.getNumLines())
    return std::nullopt;
  auto [before, after] = buffer[buffer.getLineRange(line)].split("RUN:");
  if (!after.data() || !before.rtrim().ends_with("//"))
    return std::nullopt;
  return after.trim();
}

/// The whole command that `line` is a part of.
static std::string joinCommand(const TextBuffer &buffer, unsigned line) {
  if (!getCommand(buffer, line))
    return "";
  while (line > 0 && getCommand(buffer, line - 1).value_or("").ends_with("\\"))
    --line;
  std::string command;
  for (bool goesOn = true; goesOn; ++line) {
    StringRef part = getCommand(buffer, line).value_or("");
    goesOn = part.consume_back("\\");
    command += (part + " ").str();
  }
  return command;
}

/// Whether `flag` is one of mlir-opt's own, and so no pass.
static bool isToolFlag(StringRef flag) {
  static constexpr StringLiteral prefixes[] = {
      "allow-unregistered", "debug",       "dump-",   "emit-bytecode",
      "irdl-file",          "load-",       "mlir-",   "no-implicit-module",
      "output-split",       "split-input", "verify-", "remarks-"};
  return flag.size() < 2 ||
         llvm::any_of(
             prefixes,
             [&](StringRef prefix) { return flag.starts_with(prefix); });
}

std::string gpulsp::readRunLinePasses(const TextBuffer &buffer, unsigned line) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(joinCommand(buffer, line), saver, words);

  SmallVector<std::string> passes;
  bool isInOpt = false;
  for (size_t i = 0; i < words.size(); ++i) {
    StringRef word = words[i];
    if (word == "&&" || word == "||" || word == ";")
      break;
    if (word.consume_front("|"))
      isInOpt = false;
    if (!word.starts_with("-")) {
      isInOpt |= llvm::sys::path::filename(word).contains("-opt");
      continue;
    }
    auto [flag, value] = word.ltrim('-').split('=');
    if (!isInOpt)
      continue;
    if (flag == "pass-pipeline" || flag == "p")
      passes.emplace_back(value.empty() && i + 1 < words.size() ? words[++i]
                                                                : value);
    else if (!isToolFlag(flag))
      passes.push_back(value.empty() ? flag.str()
                                     : (flag + "{" + value + "}").str());
  }
  return llvm::join(passes, ",");
}
