//===- Completion.cpp - Completion ----------------------------------------===//

#include "server/ide/completion/Completion.h"
#include "server/ide/docs/Reference.h"
#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

static llvm::lsp::CompletionItemKind toProtocol(Completion::Kind kind) {
  using Protocol = llvm::lsp::CompletionItemKind;
  switch (kind) {
  case Completion::Kind::Keyword:
    return Protocol::Keyword;
  case Completion::Kind::Snippet:
    return Protocol::Snippet;
  case Completion::Kind::Value:
    return Protocol::Variable;
  case Completion::Kind::Symbol:
    return Protocol::Function;
  case Completion::Kind::Dialect:
    return Protocol::Module;
  default:
    return Protocol::Field;
  }
}

static void listCompletions(FileRequest &request) {
  Completions completions = complete(request.query);
  bool hasSnippets = request.session.supports(
      "textDocument.completion.completionItem.snippetSupport");
  auto write = [&](json::OStream &out, const Completion &item) {
    bool isSnippet = hasSnippets && !item.snippet.empty();
    out.attribute("label", item.label);
    out.attribute("kind", static_cast<int>(toProtocol(item.kind)));
    if (!item.detail.empty())
      out.attribute("detail", item.detail);
    out.attribute("sortText", std::to_string(static_cast<int>(item.kind)));
    if (isSnippet)
      out.attribute("insertTextFormat",
                    static_cast<int>(llvm::lsp::InsertTextFormat::Snippet));
    out.attributeObject("textEdit", [&] {
      request.file.writeRange(out, "range", {item.begin, request.query.cursor});
      out.attribute("newText", isSnippet           ? item.snippet.str()
                               : item.text.empty() ? item.label
                                                   : item.text);
    });
    if (!item.reference.empty())
      out.attribute("data", item.reference);
  };
  request.reply.writeObject([&](json::OStream &out) {
    out.attribute("isIncomplete", completions.isIncomplete);
    out.attributeArray("items", [&] {
      for (const Completion &item : completions.items)
        out.object([&] { write(out, item); });
    });
  });
}

static void resolveCompletion(Session &session, json::Object &item,
                              Reply &reply) {
  const ReferenceEntry *entry =
      findReference(item.getString("data").value_or(""));
  if (!entry)
    return reply.send(std::move(item));
  item.erase("documentation");
  reply.writeObject([&](json::OStream &out) {
    for (const auto &[key, value] : item)
      out.attribute(key, value);
    writeMarkup(out, "documentation", entry->describe(),
                session.getMarkupKind("textDocument.completion."
                                      "completionItem.documentationFormat"));
  });
}

void gpulsp::serveCompletion(Session &session) {
  session.serverCapabilities["completionProvider"] =
      json::Object{{"resolveProvider", true},
                   {"triggerCharacters",
                    json::Array{".", "%", "^", "@", "!", "#", "<", "\""}}};
  session.onPlaceRequest("textDocument/completion", listCompletions);
  session.onRequest("completionItem/resolve",
                    std::bind_front(resolveCompletion, std::ref(session)));
}
