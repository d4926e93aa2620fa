//===- TextBuffer.h - Text with an index of its lines ---------------------===//

#ifndef GPULSP_SERVER_TEXT_TEXTBUFFER_H
#define GPULSP_SERVER_TEXT_TEXTBUFFER_H

#include "server/text/TextRange.h"

namespace mlir::gpulsp {

/// What a column counts.
enum class Encoding : uint8_t { Utf8, Utf16 };

/// Both count from 0.
struct LineColumn {
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const LineColumn &) const = default;
};

/// Lines end at LF, CRLF or CR. The text need not be valid UTF-8.
class TextBuffer {
public:
  explicit TextBuffer(std::string text = {});

  StringRef getText() const { return text; }
  StringRef operator[](TextRange range) const { return range.in(text); }
  Offset size() const { return text.size(); }

  TextChange replace(TextRange range, StringRef replacement);

  unsigned getNumLines() const { return lineStarts.size(); }
  unsigned getLine(Offset offset) const;
  Offset getLineStart(unsigned line) const { return lineStarts[line]; }
  /// The line without its ending.
  TextRange getLineRange(unsigned line) const;
  TextRange getLineAt(Offset offset) const {
    return getLineRange(getLine(offset));
  }
  /// The spaces and tabs that start the line of `offset`.
  StringRef getIndentation(Offset offset) const;
  /// Whether only indentation is before `offset` on its line.
  bool startsLine(Offset offset) const {
    return getLineAt(offset).begin + getIndentation(offset).size() == offset;
  }
  /// With its indentation and line ending, if `range` has its lines to itself.
  TextRange withWholeLines(TextRange range) const;
  /// The ending of the line of `offset`, or of the one before a last line.
  StringRef getLineEnding(Offset offset) const;

  LineColumn getPosition(Offset offset, Encoding encoding) const;
  unsigned countColumns(TextRange range, Encoding encoding) const;
  /// A position past the end of its line or of the text means that end.
  Offset getOffset(LineColumn position, Encoding encoding) const;

private:
  std::string text;
  std::vector<Offset> lineStarts;
  /// While it holds, a column is a count of bytes in every encoding.
  bool isAscii;
};

void sortEdits(TextEdits &edits);
std::string applyEdits(StringRef text, const TextEdits &edits);

/// The smallest change that turns `before` into `after`.
TextChange findChange(StringRef before, StringRef after);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_TEXTBUFFER_H
