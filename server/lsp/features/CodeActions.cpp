//===- CodeActions.cpp - textDocument/codeAction --------------------------===//

#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The kind to offer `action` as, or nothing if the client wants other kinds.
static std::optional<StringRef> chooseKind(const CodeAction &action,
                                           const json::Array *only) {
  SmallVector<StringRef, 2> kinds;
  if (action.kind != CodeAction::Kind::Rewrite)
    kinds.push_back("quickfix");
  if (action.kind != CodeAction::Kind::QuickFix)
    kinds.push_back(action.kind == CodeAction::Kind::Extraction
                        ? "refactor.extract"
                        : "refactor.rewrite");
  for (StringRef kind : kinds) {
    auto covers = [&](const json::Value &wanted) {
      StringRef prefix = wanted.getAsString().value_or("");
      return prefix.empty() || kind == prefix ||
             kind.starts_with(prefix.str() + ".");
    };
    if (!only || only->empty() || llvm::any_of(*only, covers))
      return kind;
  }
  return std::nullopt;
}

static llvm::Expected<TextEdits> computeEdits(const FileRequest &request,
                                              StringRef title) {
  for (CodeAction &action : getActions(request.query, request.range))
    if (action.title == title && action.getEdits)
      return action.getEdits();
  if (title == outlineTitle)
    return llvm::createStringError(explainNoOutlining(request.query));
  return llvm::createStringError("'" + title + "' is not possible here");
}

static void writeEdit(json::OStream &out, const OpenFile &file,
                      const TextEdits &edits) {
  out.attributeBegin("edit");
  file.writeWorkspaceEdit(out, edits);
  out.attributeEnd();
}

/// Those of the client's diagnostics that `action` answers.
static json::Array findAnswered(const FileRequest &request,
                                const CodeAction &action) {
  auto isAnswered = [&](const json::Object &shown) {
    std::optional<TextRange> range = request.file.readRange(shown.get("range"));
    return shown.getString("code") == action.fixes &&
           llvm::none_of(request.file.diagnostics, [&](const Finding &finding) {
             return finding.range == range && finding.code == action.fixes &&
                    !action.answers(finding);
           });
  };
  const json::Object *context = request.params.getObject("context");
  json::Array answered;
  if (const auto *shown = context ? context->getArray("diagnostics") : nullptr)
    for (const json::Value &diagnostic : *shown)
      if (const json::Object *object = diagnostic.getAsObject();
          object && isAnswered(*object))
        answered.push_back(diagnostic);
  return answered;
}

static void writeAction(json::OStream &out, const FileRequest &request,
                        const CodeAction &action, StringRef kind,
                        const std::optional<TextEdits> &edits) {
  const OpenFile &file = request.file;
  out.attribute("title", StringRef(action.title));
  out.attribute("kind", kind);
  if (json::Array answered = findAnswered(request, action); !answered.empty())
    out.attribute("diagnostics", std::move(answered));

  if (edits)
    return writeEdit(out, file, *edits);
  if (action.command)
    return file.writeCommand(out, "command", action.title, *action.command);
  out.attributeObject("data", [&] {
    out.attributeObject("textDocument", [&] {
      out.attribute("uri", StringRef(file.uri));
      out.attribute("version", file.version);
    });
    file.writeRange(out, "range", request.range);
  });
}

/// The command that has the server apply the edits of `action`.
static CommandCall toCommand(const CodeAction &action, const Query &query) {
  return {commands::outline, query.cursor, {{"title", action.title}}};
}

/// Writes `action` with its edits, or with a way to get them later, as editors
/// ask at every move of the cursor.
static void offer(json::OStream &out, const FileRequest &request,
                  CodeAction &action, StringRef kind, bool isPreferred) {
  constexpr Offset largeFile = 256 << 10;
  const Session &session = request.session;
  bool canResolve =
      !session.declines("textDocument.codeAction.dataSupport") &&
      session.supports("textDocument.codeAction.resolveSupport.properties",
                       "edit");
  std::optional<TextEdits> edits;
  if (!action.command && !canResolve) {
    if (action.touchesWholeFile && request.query.buffer.size() > largeFile &&
        session.canApplyEdits())
      action.command = toCommand(action, request.query);
    else if (!(edits = llvm::expectedToOptional(action.getEdits())))
      return;
  }
  out.object([&] {
    writeAction(out, request, action, kind, edits);
    if (isPreferred &&
        !session.declines("textDocument.codeAction.isPreferredSupport"))
      out.attribute("isPreferred", true);
  });
}

static void listActions(FileRequest &request) {
  const json::Object *context = request.params.getObject("context");
  const json::Array *only = context ? context->getArray("only") : nullptr;
  CodeActionList actions = getActions(request.query, request.range);
  // Not every editor marks the preferred one, but each starts at the first.
  const CodeAction *preferred = choosePreferred(
      actions, request.file.diagnostics, request.query.buffer, request.range);
  if (preferred) {
    auto chosen = actions.begin() + (preferred - actions.data());
    std::rotate(actions.begin(), chosen, chosen + 1);
  }
  request.reply.writeArray([&](json::OStream &out) {
    for (CodeAction &action : actions)
      if (std::optional<StringRef> kind = chooseKind(action, only))
        offer(out, request, action, *kind, preferred && &action == &actions[0]);
  });
}

static void resolveAction(Session &session, json::Object &action,
                          Reply &reply) {
  const json::Object *data = action.getObject("data");
  if (!data)
    return reply.send(std::move(action));
  OpenFile *file = session.findFile(*data);
  if (!file ||
      data->getObject("textDocument")->getInteger("version") != file->version)
    return reply.fail("the text has changed since this was offered",
                      ErrorCode::ContentModified);

  session.handleFileRequest(*data, reply, [&](FileRequest &request) {
    llvm::Expected<TextEdits> edits =
        computeEdits(request, action.getString("title").value_or(""));
    if (!edits)
      return reply.fail(edits.takeError());
    reply.writeObject([&](json::OStream &out) {
      for (const auto &[key, value] : action)
        if (StringRef(key) != "edit")
          out.attribute(key, value);
      writeEdit(out, *file, *edits);
    });
  });
}

static void answerOutlining(FileRequest &asked) {
  FileRequest request = asked.toNearest(llvm::IsaPred<gpu::LaunchOp>);
  llvm::Expected<TextEdits> edits = computeEdits(request, outlineTitle);
  if (!edits)
    return request.reply.fail(edits.takeError());
  request.reply.write([&](json::OStream &out) {
    request.file.writeWorkspaceEdit(out, *edits);
  });
}

static void applyAction(FileRequest &asked) {
  FileRequest request = asked.toNearest(llvm::IsaPred<gpu::LaunchOp>);
  if (!request.session.canApplyEdits())
    return request.reply.fail(
        "the client does not support workspace/applyEdit");
  StringRef title = request.params.getString("title").value_or(outlineTitle);
  llvm::Expected<TextEdits> edits = computeEdits(request, title);
  if (!edits)
    return request.reply.fail(edits.takeError());
  request.session.connection.callWith(
      "workspace/applyEdit",
      [&](json::OStream &out) {
        out.object([&] {
          out.attribute("label", title);
          writeEdit(out, request.file, *edits);
        });
      },
      [reply = std::move(request.reply)](
          llvm::Expected<json::Value> result) mutable {
        if (!result)
          return reply.fail(result.takeError());
        const json::Object *response = result->getAsObject();
        if (response && response->getBoolean("applied") == false)
          return reply.fail(
              "the editor did not apply the edit: " +
              response->getString("failureReason").value_or("no reason given"));
        reply.send(nullptr);
      });
}

void gpulsp::serveCodeActions(Session &session) {
  session.serverCapabilities["codeActionProvider"] = json::Object{
      {"codeActionKinds",
       json::Array{"quickfix", "refactor.extract", "refactor.rewrite"}},
      {"resolveProvider", true}};
  session.onPlaceRequest("textDocument/codeAction", listActions);
  session.onRequest("codeAction/resolve",
                    std::bind_front(resolveAction, std::ref(session)));
  session.onPlaceRequest("mlir-gpu/outlining", answerOutlining);
  session.onCommand(commands::outline, applyAction);
}
