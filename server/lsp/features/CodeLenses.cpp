//===- CodeLenses.cpp - textDocument/codeLens -----------------------------===//
//
// A lens that is left to be resolved has `[uri, version, kind]` as its `data`.
//
//===----------------------------------------------------------------------===//

#include "server/ide/Lenses.h"
#include "server/ide/run/RunTarget.h"
#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void listLenses(FileRequest &request) {
  const Session &session = request.session;
  OpenFile &file = request.file;
  std::vector<Lens> lenses =
      getLenses(file.document, session.settings, file.focus);
  for (const OpText &kernel : findKernelsNear(file.document, file.focus)) {
    for (const CodeAction &action : getRunActions(kernel.name.begin))
      lenses.push_back({kernel.name, action.title, *action.command});
    lenses.push_back({.range = kernel.name, .kind = Lens::Kind::Resources});
  }
  for (const std::unique_ptr<Feature> &feature : session.features)
    feature->addLenses(file, lenses);
  if (!session.canApplyEdits())
    llvm::erase_if(lenses, [](const Lens &lens) {
      return lens.command.name == commands::outline;
    });

  request.reply.writeArray([&](json::OStream &out) {
    for (const Lens &lens :
         file.lenses.update(file.document, std::move(lenses)))
      file.writeLens(out, lens);
  });
}

static void resolveSummary(FileRequest &request) {
  std::optional<Lens> lens = resolveLens(request.query);
  if (!lens)
    return request.reply.fail("the launch is no longer there",
                              ErrorCode::ContentModified);
  request.file.sendResolved(request.reply, *lens);
}

static void resolveAnyLens(Session &session, json::Object &lens, Reply &reply,
                           const Session::FileHandler &resolveResources) {
  const json::Array *data = lens.getArray("data");
  const json::Object *range = lens.getObject("range");
  if (lens.get("command") || !data || data->size() != 3 || !range ||
      !range->get("start"))
    return reply.send(std::move(lens));
  json::Object place{{"textDocument", json::Object{{"uri", (*data)[0]},
                                                   {"version", (*data)[1]}}},
                     {"position", *range->get("start")}};
  if (!session.findFile(place))
    return reply.fail("the file is closed", ErrorCode::ContentModified);
  bool hasResources = (*data)[2] == static_cast<int>(Lens::Kind::Resources);
  session.handleFileRequest(place, reply,
                            hasResources ? resolveResources : resolveSummary);
}

void gpulsp::serveCodeLenses(Session &session) {
  session.serverCapabilities["codeLensProvider"] =
      json::Object{{"resolveProvider", true}};
  session.onFileRequest("textDocument/codeLens", listLenses);
  session.onRequest("codeLens/resolve",
                    [&session, resolveResources = serveResourceLenses(session)](
                        json::Object &lens, Reply &reply) {
                      resolveAnyLens(session, lens, reply, resolveResources);
                    });
}
