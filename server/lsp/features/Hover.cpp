//===- Hover.cpp - textDocument/hover -------------------------------------===//

#include "server/ide/hover/Hover.h"
#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void answerHover(FileRequest &request) {
  std::optional<Hover> hover = getHover(request.query);
  if (!hover)
    return request.reply.send(nullptr);
  request.reply.writeObject([&](json::OStream &out) {
    writeMarkup(
        out, "contents", hover->contents,
        request.session.getMarkupKind("textDocument.hover.contentFormat"));
    request.file.writeRange(out, "range", hover->range);
  });
}

void gpulsp::serveHover(Session &session) {
  session.serverCapabilities["hoverProvider"] = true;
  session.onPlaceRequest("textDocument/hover", answerHover);
}
