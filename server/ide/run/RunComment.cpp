//===- RunComment.cpp - The arguments for a run, in a comment -------------===//

#include "server/ide/run/RunComment.h"
#include "passes/Lowering/Entry.h"
#include "server/ide/checks/Codes.h"
#include "server/ide/run/RunTarget.h"
#include "server/text/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::gpulsp;

RunComment::RunComment(const TextBuffer &buffer, Offset start)
    : buffer(buffer),
      isOfKernel(buffer.getText().substr(start).starts_with("gpu.func")) {
  for (unsigned line = buffer.getLine(start); line-- > 0;) {
    StringRef text = buffer[buffer.getLineRange(line)];
    text.consume_front(byteOrderMark);
    text = text.trim();
    if (!isPresent && text.starts_with("gpu.module ") && text.ends_with("{"))
      continue;
    if (!text.consume_front("//") && !text.empty())
      break;
    text = text.ltrim();
    if (!text.consume_front(prefix))
      continue;
    isPresent = true;
    SmallVector<StringRef> written;
    llvm::SplitString(text.split("//").first, written);
    for (StringRef word : llvm::reverse(written)) {
      auto begin = static_cast<Offset>(word.data() - buffer.getText().data());
      words.push_back({begin, static_cast<Offset>(begin + word.size())});
    }
  }
  std::ranges::reverse(words);
}

std::vector<std::string> RunComment::getWords() const {
  std::vector<std::string> spelled;
  for (TextRange word : words)
    spelled.push_back(buffer[word].str());
  return spelled;
}

TextEdits RunComment::rename(StringRef name, StringRef newName) const {
  // Without a `%`, these are the sizes of a kernel's launch.
  auto needsSigil = [&](StringRef word) {
    return isOfKernel && (word == "grid" || word == "block");
  };
  TextEdits edits;
  for (TextRange word : words) {
    StringRef key = buffer[word].split('=').first;
    word.end = word.begin + key.size();
    bool hasSigil = key.consume_front("%");
    if (key == name && (hasSigil || !needsSigil(name)))
      edits.push_back(
          {word, (hasSigil || needsSigil(newName) ? "%" : "") + newName.str()});
  }
  return edits;
}

void RunComment::check(const Document &document,
                       std::vector<Finding> &findings) {
  const TextBuffer &buffer = document.getBuffer();
  auto checkFunction = [&](const Chunk &chunk, FunctionOpInterface function) {
    if (!canRun(function))
      return;
    RunTarget target(document, chunk, function);
    for (TextRange word : RunComment(buffer, target.start).words)
      if (llvm::Error error = resolveSettings(function, target.argumentNames,
                                              buffer[word].str())
                                  .takeError())
        findings.push_back({Severity::Warning, codes::runComment, word,
                            llvm::toString(std::move(error))});
  };
  // This is done after every edit, so most functions must cost next to nothing.
  for (const Chunk &chunk : document.getChunks()) {
    Offset done = chunk.getRange().begin;
    for (const Unit &unit : chunk.getUnits()) {
      const UnitLayout &layout = unit.getLayout();
      if (layout.kind == UnitLayout::Kind::GpuModule)
        continue;
      TextRange above = {std::exchange(done, layout.range.end),
                         layout.range.begin};
      uint64_t hash = llvm::xxh3_64bits(buffer[above]);
      if (!unit.isValid() || layout.isModule() || unit.soundComments == hash ||
          (!unit.hasInnerFunctions() && !buffer[above].contains(prefix)))
        continue;
      size_t numBefore = findings.size();
      for (Operation *op : unit.getOps())
        op->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
          checkFunction(chunk, function);
          return WalkResult::skip();
        });
      if (findings.size() == numBefore && !unit.hasInnerFunctions())
        unit.soundComments = hash;
    }
  }
}
