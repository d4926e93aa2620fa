//===- Input.cpp - A file named on the command line -----------------------===//

#include "server/cli/Input.h"
#include "server/ide/Diagnostics.h"
#include "server/text/Lexer.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::gpulsp;

std::unique_ptr<Input> Input::open(const DialectRegistry &registry,
                                   StringRef path, DocumentOptions options) {
  if (path.ends_with_insensitive(".cuf")) {
    fail(ExitStatus::Usage, path + " is Fortran source; give its IR, which "
                                   "'flang -fc1 -x cuda -emit-hlfir' writes");
    return nullptr;
  }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> file =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
  if (!file) {
    fail(ExitStatus::Usage,
         "cannot read " + path + ": " + file.getError().message());
    return nullptr;
  }
  // The file is mapped, so one past the limit is refused without being read.
  StringRef text = (*file)->getBuffer();
  options.isTooLarge = text.size() > maxDocumentSize;
  auto input =
      std::make_unique<Input>(registry, path == "-" ? "<stdin>" : path.str(),
                              options.isTooLarge ? "" : text.str(), options);
  file->reset();
  input->document.update();
  return input;
}

void Input::narrow(std::unique_ptr<Input> &input,
                   const DialectRegistry &registry, std::string text,
                   DocumentOptions options) {
  auto narrowed =
      std::make_unique<Input>(registry, input->name, std::move(text), options);
  narrowed->document.update();
  llvm::BuryPointer(std::exchange(input, std::move(narrowed)));
}

StringRef gpulsp::getName(Severity severity) {
  switch (severity) {
  case Severity::Error:
    return "error";
  case Severity::Warning:
    return "warning";
  case Severity::Information:
    return "information";
  }
  llvm_unreachable("unknown severity");
}

/// A byte order mark is no part of the first line.
static TextRange getShownLine(const TextBuffer &buffer, Offset offset) {
  TextRange line = buffer.getLineAt(offset);
  if (line.begin == 0 && buffer[line].starts_with(byteOrderMark))
    line.begin = byteOrderMark.size();
  return line;
}

LineColumn Input::locate(Offset offset) const {
  const TextBuffer &buffer = document.getBuffer();
  Offset start = getShownLine(buffer, offset).begin;
  return {buffer.getLine(offset) + 1, std::max(offset, start) - start + 1};
}

/// Shows the part of its line around `range`, with a caret under it.
static void printExcerpt(raw_ostream &out, const TextBuffer &buffer,
                         TextRange range) {
  constexpr Offset margin = 70;
  TextRange line = getShownLine(buffer, range.begin);
  range.begin = std::clamp(range.begin, line.begin, line.end);
  line = {range.begin - std::min(range.begin - line.begin, margin),
          std::min(line.end, range.begin + margin)};
  range.end = std::clamp(range.end, range.begin, line.end);

  std::string shown, marks;
  for (Offset i = line.begin; i < line.end; ++i) {
    char c = buffer.getText()[i];
    // A file must not be able to drive the terminal.
    shown += c == '\t' || !llvm::isASCII(c) || llvm::isPrint(c) ? c : '?';
    if (bool continuesCharacter = (c & 0xC0) == 0x80; continuesCharacter)
      continue;
    if (i < range.begin)
      marks += c == '\t' ? '\t' : ' ';
    else if (i < range.end)
      marks += i == range.begin ? '^' : '~';
  }
  out << shown << '\n';
  llvm::WithColor(out, raw_ostream::GREEN, /*Bold=*/true)
      << marks << (range.empty() ? "^" : "");
  out << '\n';
}

void Input::print(raw_ostream &out, const Finding &finding) const {
  auto printLine = [&](TextRange range, llvm::HighlightColor colour,
                       StringRef label, std::string message) {
    std::replace_if(
        message.begin(), message.end(),
        [](char c) { return llvm::isASCII(c) && !llvm::isPrint(c); }, ' ');
    auto [line, column] = locate(range.begin);
    out << name << ':' << line << ':' << column << ": ";
    llvm::WithColor(out, colour) << label << ':';
    out << ' ' << message << '\n';
    if (out.is_displayed() && !document.getText().empty())
      printExcerpt(out, document.getBuffer(), range);
  };
  printLine(finding.range,
            finding.severity == Severity::Error ? llvm::HighlightColor::Error
            : finding.severity == Severity::Warning
                ? llvm::HighlightColor::Warning
                : llvm::HighlightColor::Remark,
            getName(finding.severity),
            finding.message + " [" + finding.code.str() + "]");
  if (out.is_displayed())
    for (const Finding::Related &note : finding.related)
      printLine(note.range, llvm::HighlightColor::Note, "note", note.message);
}

bool Input::reportReadErrors() const {
  std::vector<Finding> errors = getReadErrors(document);
  for (const Finding &error : errors)
    print(llvm::errs(), error);
  return !errors.empty();
}

Offset Input::getLineStart(unsigned line) const {
  return document.getBuffer().getLineRange(line - 1).begin;
}

gpu::LaunchOp Input::findLaunch(const Query &query, unsigned line) const {
  return hasLine(line) ? query.findLaunch() : nullptr;
}

ExitStatus Input::reportNoLaunch(const Query &query, unsigned line) const {
  const Unit *unit = query.findUnit();
  if (unit && !unit->isValid()) {
    document.forEachFinding([&](FindingRef ref) {
      if (ref.unit == unit && ref.stored->code == codes::unknownDialect)
        print(llvm::errs(), ref.get());
    });
    return fail(ExitStatus::Failure,
                "line " + Twine(line) + " of " + name +
                    " is in a function that cannot be read");
  }
  return fail(ExitStatus::Usage,
              "there is no gpu.launch on line " + Twine(line) + " of " + name);
}
