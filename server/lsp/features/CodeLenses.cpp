//===- CodeLenses.cpp - textDocument/codeLens -----------------------------===//
//
// A lens that is left to be resolved has as its `data` the file's URI, if it is
// a launch's summary, or a place, if it has a kernel's resources.
//
//===----------------------------------------------------------------------===//

#include "server/ide/Lenses.h"
#include "server/ide/run/RunTarget.h"
#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void writeResourceLens(json::OStream &out, const OpenFile &file,
                              TextRange kernel) {
  out.object([&] {
    file.writeRange(out, "range", kernel);
    out.attributeObject("data",
                        [&] { file.writeDocumentPosition(out, kernel.begin); });
  });
}

static void listLenses(FileRequest &request) {
  const Session &session = request.session;
  const OpenFile &file = request.file;
  std::vector<Lens> lenses =
      getLenses(file.document, session.settings, file.focus);
  std::vector<OpText> kernels = findKernelsNear(file.document, file.focus);
  for (const OpText &kernel : kernels)
    for (const CodeAction &action : getRunActions(kernel.name.begin))
      lenses.push_back({kernel.name, action.title, *action.command});
  for (const std::unique_ptr<Feature> &feature : session.features)
    feature->addLenses(file, lenses);
  if (!session.canApplyEdits())
    llvm::erase_if(lenses, [](const Lens &lens) {
      return lens.command.name == commands::outline;
    });

  request.reply.writeArray([&](json::OStream &out) {
    for (const Lens &lens : lenses)
      if (!lens.isSummary)
        file.writeLens(out, lens);
    for (const OpText &kernel : kernels)
      writeResourceLens(out, file, kernel.name);
    for (const Lens &lens : lenses)
      if (lens.isSummary)
        file.writeLens(out, lens);
  });
}

static void resolveSummary(FileRequest &request) {
  std::optional<Lens> lens = resolveLens(request.query);
  if (!lens)
    return request.reply.fail("the launch is no longer there",
                              ErrorCode::ContentModified);
  request.reply.write(
      [&](json::OStream &out) { request.file.writeLens(out, *lens); });
}

static void resolve(Session &session, json::Object &lens, Reply &reply,
                    const Session::FileHandler &resolveResources) {
  const json::Value *data = lens.get("data"), *range = lens.get("range");
  if (lens.get("command") || !data || !range)
    return reply.send(std::move(lens));
  const json::Object *kernel = data->getAsObject();
  json::Object place = kernel ? *kernel : makePlace(*data, *range);
  if (!session.findFile(place))
    return reply.fail("the file is closed", ErrorCode::ContentModified);
  session.handleFileRequest(place, reply,
                            kernel ? resolveResources : resolveSummary);
}

void gpulsp::serveCodeLenses(Session &session) {
  session.serverCapabilities["codeLensProvider"] =
      json::Object{{"resolveProvider", true}};
  session.onFileRequest("textDocument/codeLens", listLenses);
  session.onRequest("codeLens/resolve",
                    [&session, resolveResources = serveResourceLenses(session)](
                        json::Object &lens, Reply &reply) {
                      resolve(session, lens, reply, resolveResources);
                    });
}
