//===- InlayHints.cpp - Inlay hints ---------------------------------------===//

#include "server/ide/InlayHints.h"
#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void listHints(FileRequest &request) {
  std::vector<InlayHint> hints =
      getInlayHints(request.file.document, request.range);
  for (const std::unique_ptr<Feature> &feature : request.session.features)
    feature->addInlayHints(request.file, request.range, hints);
  request.reply.writeArray([&](json::OStream &out) {
    for (const InlayHint &hint : hints)
      out.object([&] {
        constexpr int parameterKind = 2;
        request.file.writePosition(out, "position", hint.position);
        out.attribute("label", hint.label);
        if (!hint.tooltip.empty())
          out.attribute("tooltip", hint.tooltip);
        bool isParameter = hint.kind == InlayHint::Kind::Parameter;
        if (isParameter)
          out.attribute("kind", parameterKind);
        out.attribute(isParameter ? "paddingRight" : "paddingLeft", true);
      });
  });
}

void gpulsp::serveInlayHints(Session &session) {
  session.serverCapabilities["inlayHintProvider"] = true;
  session.onPlaceRequest("textDocument/inlayHint", listHints);
}
