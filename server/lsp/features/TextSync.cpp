//===- TextSync.cpp - Opening, changing and closing files -----------------===//

#include "server/lsp/features/Features.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/LSP/Logging.h"

using namespace mlir;
using namespace mlir::gpulsp;
using llvm::lsp::Logger;

static void didOpen(Session &session, json::Object &params) {
  json::Object *item = params.getObject("textDocument");
  if (!item || !item->getString("uri") || !item->getString("text"))
    return Logger::error("didOpen needs a uri and a text");
  StringRef uri = *item->getString("uri");
  if (session.previewFolder.holds(uri))
    return;
  if (OpenFile *file = session.findFile(params))
    session.release(*file);
  session.files[uri] = std::make_unique<OpenFile>(
      session.registry, uri.str(), item->getString("text")->str(),
      item->getInteger("version").value_or(0), session.format);
}

static void didChange(Session &session, json::Object &params) {
  OpenFile *file = session.findFile(params);
  const json::Array *changes = params.getArray("contentChanges");
  if (!file || !changes)
    return;
  llvm::scope_exit setVersion([&] {
    file->version = params.getObject("textDocument")
                        ->getInteger("version")
                        .value_or(file->version + 1);
  });
  file->isDirty = true;
  for (const json::Value &entry : *changes) {
    const json::Object *edit = entry.getAsObject();
    const json::Value *written = edit ? edit->get("range") : nullptr;
    std::optional<TextRange> range =
        written && !written->getAsNull()
            ? file->readRange(written)
            : TextRange{0, file->document.getBuffer().size()};
    if (!edit || !range || !edit->getString("text"))
      return Logger::error("a change to {0} is malformed", file->uri);
    for (TextChange change : file->replace(*range, *edit->getString("text")))
      for (const std::unique_ptr<Feature> &feature : session.features)
        feature->didChange(*file, change);
  }
}

static void didClose(Session &session, json::Object &params) {
  OpenFile *file = session.findFile(params);
  if (!file)
    return;
  session.release(*file);
  session.connection.notify("textDocument/publishDiagnostics",
                            json::Object{{"uri", file->uri},
                                         {"version", file->version},
                                         {"diagnostics", json::Array()}});
  session.files.erase(session.files.find(file->uri));
}

void gpulsp::serveTextSync(Session &session) {
  session.serverCapabilities["textDocumentSync"] = json::Object{
      {"openClose", true},
      {"change",
       static_cast<int>(llvm::lsp::TextDocumentSyncKind::Incremental)}};
  session.onNotification("textDocument/didOpen",
                         std::bind_front(didOpen, std::ref(session)));
  session.onNotification("textDocument/didChange",
                         std::bind_front(didChange, std::ref(session)));
  session.onNotification("textDocument/didClose",
                         std::bind_front(didClose, std::ref(session)));
}
