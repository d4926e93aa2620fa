//===- OpenFile.h - A document as the protocol has it ---------------------===//
//
// The one place where offsets and plain results become the protocol's types.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_LSP_OPENFILE_H
#define GPULSP_SERVER_LSP_OPENFILE_H

#include "server/document/Document.h"
#include "server/ide/Lenses.h"
#include "server/ide/Markup.h"
#include "server/ide/actions/Actions.h"
#include "server/lsp/Connection.h"
#include "server/lsp/EditHistory.h"

namespace mlir::gpulsp {

/// The forms of the protocol's types that the client takes.
struct WireFormat {
  Encoding encoding = Encoding::Utf16;
  /// The client then refuses an edit if the text has changed.
  bool hasVersionedEdits = false;
  bool hasRelatedInformation = false;
};

class OpenFile {
public:
  OpenFile(const DialectRegistry &registry, std::string uri, std::string text,
           int64_t version, WireFormat format)
      : uri(std::move(uri)), document(registry, std::move(text)),
        version(version), format(format), history(version) {}

  /// Changes the text of the present version. Returns the places where it now
  /// differs, each in the offsets that the one before leaves.
  SmallVector<TextChange, 1> replace(TextRange range, StringRef text);

  std::optional<Offset> readPosition(const json::Value *position) const;
  std::optional<TextRange> readRange(const json::Value *range) const;

  /// Where `position` of the text at `then` is now.
  std::pair<Offset, EditHistory::Fate> follow(const json::Value &position,
                                              int64_t then) const;

  /// Each of these writes a member `key` of the object that is open in `out`.
  void writePosition(json::OStream &out, StringRef key, Offset offset) const;
  void writeRange(json::OStream &out, StringRef key, TextRange range) const;
  void writeCommand(json::OStream &out, StringRef key, StringRef title,
                    const CommandCall &command) const;

  /// Each of these writes a value.
  void writeWorkspaceEdit(json::OStream &out, const TextEdits &edits) const;
  void writeLocation(json::OStream &out, TextRange range) const;
  void writeDiagnostic(json::OStream &out, const Finding &finding) const;
  void writeLens(json::OStream &out, const Lens &lens) const;

  /// Answers `codeLens/resolve`.
  void sendResolved(Reply &reply, const Lens &lens);

  /// Writes the members `textDocument`, with its version, and `position`.
  void writeDocumentPosition(json::OStream &out, Offset offset) const;

  /// The last part of the URI's path.
  std::string getFileName() const;

  /// As the client spelled it. Any scheme will do.
  const std::string uri;
  Document document;
  int64_t version;
  const WireFormat format;
  /// Where the last edit ended.
  Offset focus = 0;
  /// The client has not yet been told what follows from the text or settings.
  bool isDirty = true;
  /// What it was told last.
  std::vector<Finding> diagnostics;
  ShownLenses lenses;

private:
  unsigned findLine(Offset offset) const;
  void printPosition(raw_ostream &out, Offset offset) const;

  EditHistory history;
  /// Of the last position that was written.
  mutable unsigned lastLine = 0;
};

void writeMarkup(json::OStream &out, StringRef key, const Markup &markup,
                 MarkupKind kind);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_LSP_OPENFILE_H
