//===- OpenFile.cpp - A document as the protocol has it -------------------===//

#include "server/lsp/OpenFile.h"
#include "server/text/Diff.h"
#include "llvm/ADT/StringExtras.h"
#include <climits>

using namespace mlir;
using namespace mlir::gpulsp;

SmallVector<TextChange, 1> OpenFile::replace(TextRange range, StringRef text) {
  auto [hunks, spanned] = findDifference(document.getText(), range, text);
  if (hunks.empty())
    return {};
  auto locate = [&](Offset offset) {
    return document.getBuffer().getPosition(offset, format.encoding);
  };
  SmallVector<EditHistory::Edit, 1> edits;
  for (Hunk hunk : hunks)
    edits.push_back(
        {version, locate(hunk.before.begin), locate(hunk.before.end)});
  TextRange all = {hunks.front().before.begin, hunks.back().before.end};
  focus = document.replace(all, spanned).newEnd;

  // From the end, so that each starts where it did in the old text.
  SmallVector<TextChange, 1> changes;
  for (auto [hunk, edit] : llvm::reverse(llvm::zip_equal(hunks, edits))) {
    LineColumn begin = locate(hunk.after.begin), end = locate(hunk.after.end);
    edit.newEnd = {edit.begin.line + end.line - begin.line,
                   end.line == begin.line
                       ? edit.begin.column + end.column - begin.column
                       : end.column};
    history.add(edit);
    changes.push_back({hunk.before, hunk.before.begin + hunk.after.size()});
    lenses.follow(changes.back());
  }
  return changes;
}

static std::optional<LineColumn> readLineColumn(const json::Value *value) {
  const json::Object *position = value ? value->getAsObject() : nullptr;
  if (!position)
    return std::nullopt;
  // Clients name the end of a line or of the text by the largest number that
  // they have, which llvm::lsp::Position would wrap around.
  auto read = [&](StringRef key) {
    return std::min<double>(position->getNumber(key).value_or(-1), INT_MAX);
  };
  double line = read("line"), column = read("character");
  if (line < 0 || column < 0)
    return std::nullopt;
  return {{static_cast<unsigned>(line), static_cast<unsigned>(column)}};
}

std::optional<Offset> OpenFile::readPosition(const json::Value *value) const {
  if (std::optional<LineColumn> position = readLineColumn(value))
    return document.getBuffer().getOffset(*position, format.encoding);
  return std::nullopt;
}

std::pair<Offset, EditHistory::Fate>
OpenFile::follow(const json::Value &position, int64_t then) const {
  EditHistory::Place place = history.follow(then, *readLineColumn(&position));
  return {document.getBuffer().getOffset(place.position, format.encoding),
          then <= version ? place.fate : EditHistory::Fate::Retyped};
}

std::optional<TextRange> OpenFile::readRange(const json::Value *value) const {
  const json::Object *range = value ? value->getAsObject() : nullptr;
  if (!range)
    return std::nullopt;
  std::optional<Offset> begin = readPosition(range->get("start"));
  std::optional<Offset> end = readPosition(range->get("end"));
  if (!begin || !end)
    return std::nullopt;
  return TextRange{std::min(*begin, *end), std::max(*begin, *end)};
}

/// Long answers list their places in order, and walking to the next costs less
/// than searching all the lines for it.
unsigned OpenFile::findLine(Offset offset) const {
  constexpr unsigned maxSteps = 64;
  const TextBuffer &buffer = document.getBuffer();
  unsigned last = buffer.getNumLines() - 1, line = std::min(lastLine, last);
  for (unsigned step = 0; step < maxSteps; ++step) {
    if (offset < buffer.getLineStart(line))
      --line;
    else if (line < last && offset >= buffer.getLineStart(line + 1))
      ++line;
    else
      return lastLine = line;
  }
  return lastLine = buffer.getLine(offset);
}

void OpenFile::printPosition(raw_ostream &out, Offset offset) const {
  const TextBuffer &buffer = document.getBuffer();
  unsigned line = findLine(offset);
  out << "{\"line\":" << line << ",\"character\":"
      << buffer.countColumns({buffer.getLineStart(line), offset},
                             format.encoding)
      << '}';
}

void OpenFile::writePosition(json::OStream &out, StringRef key,
                             Offset offset) const {
  out.attributeBegin(key);
  out.rawValue([&](raw_ostream &raw) { printPosition(raw, offset); });
  out.attributeEnd();
}

void OpenFile::writeRange(json::OStream &out, StringRef key,
                          TextRange range) const {
  out.attributeBegin(key);
  out.rawValue([&](raw_ostream &raw) {
    printPosition(raw << "{\"start\":", range.begin);
    printPosition(raw << ",\"end\":", range.end);
    raw << '}';
  });
  out.attributeEnd();
}

void OpenFile::writeDocumentPosition(json::OStream &out, Offset offset) const {
  out.attributeObject("textDocument", [&] {
    out.attribute("uri", StringRef(uri));
    out.attribute("version", version);
  });
  writePosition(out, "position", offset);
}

void OpenFile::writeCommand(json::OStream &out, StringRef key, StringRef title,
                            const CommandCall &command) const {
  out.attributeObject(key, [&] {
    out.attribute("title", title);
    out.attribute("command", command.name);
    out.attributeArray("arguments", [&] {
      out.object([&] {
        writeDocumentPosition(out, command.position);
        for (const auto &[name, value] : command.options)
          out.attribute(name, StringRef(value));
      });
    });
  });
}

void OpenFile::writeWorkspaceEdit(json::OStream &out,
                                  const TextEdits &edits) const {
  auto writeEdits = [&] {
    for (const TextEdit &edit : edits)
      out.object([&] {
        writeRange(out, "range", edit.range);
        out.attribute("newText", StringRef(edit.text));
      });
  };
  out.object([&] {
    if (!format.hasVersionedEdits) {
      out.attributeObject("changes",
                          [&] { out.attributeArray(uri, writeEdits); });
      return;
    }
    out.attributeArray("documentChanges", [&] {
      out.object([&] {
        out.attributeObject("textDocument", [&] {
          out.attribute("uri", StringRef(uri));
          out.attribute("version", version);
        });
        out.attributeArray("edits", writeEdits);
      });
    });
  });
}

void OpenFile::writeLocation(json::OStream &out, TextRange range) const {
  out.object([&] {
    out.attribute("uri", StringRef(uri));
    writeRange(out, "range", range);
  });
}

static int toProtocol(Severity severity) {
  using Protocol = llvm::lsp::DiagnosticSeverity;
  return static_cast<int>(severity == Severity::Error ? Protocol::Error
                          : severity == Severity::Warning
                              ? Protocol::Warning
                              : Protocol::Information);
}

void OpenFile::writeDiagnostic(json::OStream &out,
                               const Finding &finding) const {
  out.object([&] {
    writeRange(out, "range", finding.range);
    out.attribute("severity", toProtocol(finding.severity));
    out.attribute("code", finding.code);
    out.attribute("source", "mlir-gpu");
    out.attribute("message", StringRef(finding.message));
    if (finding.related.empty() || !format.hasRelatedInformation)
      return;
    out.attributeArray("relatedInformation", [&] {
      for (const Finding::Related &note : finding.related)
        out.object([&] {
          out.attributeBegin("location");
          writeLocation(out, note.range);
          out.attributeEnd();
          out.attribute("message", StringRef(note.message));
        });
    });
  });
}

void OpenFile::writeLens(json::OStream &out, const Lens &lens) const {
  out.object([&] {
    writeRange(out, "range", lens.range);
    if (!lens.title.empty())
      return writeCommand(out, "command", lens.title, lens.command);
    // There may be thousands of these.
    out.attributeArray("data", [&] {
      out.value(StringRef(uri));
      out.value(version);
      out.value(static_cast<int>(lens.kind));
    });
  });
}

void OpenFile::sendResolved(Reply &reply, const Lens &lens) {
  lenses.resolve(lens);
  reply.write([&](json::OStream &out) { writeLens(out, lens); });
}

std::string OpenFile::getFileName() const {
  StringRef path = StringRef(uri).take_front(uri.find_first_of("?#"));
  StringRef escaped = path.substr(path.find_last_of("/:") + 1);
  std::string name;
  for (size_t i = 0; i < escaped.size(); ++i) {
    uint8_t byte = escaped[i];
    if (byte == '%' && i + 2 < escaped.size() &&
        llvm::tryGetHexFromNibbles(escaped[i + 1], escaped[i + 2], byte))
      i += 2;
    name += static_cast<char>(byte == '/' || byte < ' ' ? '_' : byte);
  }
  return json::fixUTF8(name);
}

void gpulsp::writeMarkup(json::OStream &out, StringRef key,
                         const Markup &markup, MarkupKind kind) {
  out.attributeObject(key, [&] {
    out.attribute("kind",
                  kind == MarkupKind::Markdown ? "markdown" : "plaintext");
    out.attribute("value", markup.render(kind));
  });
}
