//===- Session.h - What the features of a server share --------------------===//

#ifndef GPULSP_SERVER_LSP_SESSION_H
#define GPULSP_SERVER_LSP_SESSION_H

#include "server/ide/InlayHints.h"
#include "server/lsp/ClientSettings.h"
#include "server/lsp/OpenFile.h"
#include "server/lsp/PreviewFolder.h"
#include "llvm/ADT/StringMap.h"
#include <functional>

namespace mlir::gpulsp {

class Session;

/// A request about a file that is open and up to date.
struct FileRequest {
  Session &session;
  OpenFile &file;
  /// At the request's `position`, or the start of its `range`, or else at 0.
  Query query;
  /// The request's `range`, or the cursor.
  TextRange range;
  const json::Object &params;
  /// Move it away to answer later.
  Reply &reply;

  /// The same request, at the nearest op of a kind if it has `nearest`.
  FileRequest toNearest(function_ref<bool(Operation *)> isWanted);
};

/// The `params` of a request about `range` in the file `uri`.
json::Object makePlace(const json::Value &uri, const json::Value &range);

/// A part of the protocol that keeps something about the open files.
class Feature {
public:
  virtual ~Feature() = default;

  /// The text has changed; the IR has not yet followed.
  virtual void didChange(OpenFile &file, TextChange change) {}
  /// These three add what does not come from reading the text.
  virtual void addFindings(const OpenFile &file,
                           std::vector<Finding> &findings) {}
  virtual void addLenses(const OpenFile &file, std::vector<Lens> &lenses) {}
  virtual void addInlayHints(const OpenFile &file, TextRange range,
                             std::vector<InlayHint> &hints) {}
  /// The IR is up to date, and the diagnostics are published.
  virtual void didUpdate(OpenFile &file) {}
  virtual void willClose(OpenFile &file) {}
};

class Session {
public:
  using RequestHandler =
      std::function<void(json::Object &params, Reply &reply)>;
  using FileHandler = std::function<void(FileRequest &request)>;
  using NotificationHandler = std::function<void(json::Object &params)>;

  enum class MessageType : uint8_t { Error = 1, Warning, Info, Log };

  Session(const DialectRegistry &registry, Connection &connection,
          const Settings &settings)
      : registry(registry), connection(connection), settings{settings} {}

  /// Creates a `Feature` that lives as long as the session.
  template <typename T>
  T &addFeature() {
    return static_cast<T &>(*features.emplace_back(std::make_unique<T>(*this)));
  }

  void onRequest(StringRef method, RequestHandler handler);
  /// For a request with a `textDocument`.
  void onFileRequest(StringRef method, FileHandler handler);
  /// For one that needs a `position` or a `range` too.
  void onPlaceRequest(StringRef method, FileHandler handler);
  /// For `workspace/executeCommand`, whose first argument is taken as `params`.
  void onCommand(StringRef name, FileHandler handler);
  /// Several handlers may take one notification.
  void onNotification(StringRef method, NotificationHandler handler);

  /// Calls `handler` with the file and the place that `params` name.
  void handleFileRequest(const json::Object &params, Reply &reply,
                         function_ref<void(FileRequest &)> handler);
  /// The file that `params.textDocument` names, if it is open.
  OpenFile *findFile(const json::Object &params);
  /// Has the features let go of `file`, and answer what waits for it.
  void release(OpenFile &file);

  /// The client's capability at a path such as `window.showDocument.support`.
  const json::Value *getCapability(StringRef path) const;
  /// Whether that capability is there, and is not `false`.
  bool supports(StringRef path) const;
  /// Whether that capability is a list that has `item`.
  bool supports(StringRef path, StringRef item) const;
  /// Whether the client says `false`. Some that say nothing can all the same,
  /// as Helix shows documents, so this guards what does no harm if it is wrong.
  bool declines(StringRef path) const;
  /// Markdown, unless the list at that path prefers plain text.
  MarkupKind getMarkupKind(StringRef path) const;
  bool canApplyEdits() const { return !declines("workspace.applyEdit"); }

  void showMessage(MessageType type, const Twine &message);
  /// If the client cannot, tells the user where `what`, a literal, is.
  void showDocument(const std::string &uri, StringRef what);
  /// Asks the client to fetch such things as `codeLens` again, if it can.
  void requestRefresh(StringRef what);

  const DialectRegistry &registry;
  Connection &connection;
  ClientSettings settings;
  json::Object clientCapabilities, serverCapabilities;
  /// As `ServerOptions::childFlags`.
  std::vector<std::string> childFlags;
  WireFormat format;

  llvm::StringMap<std::unique_ptr<OpenFile>> files;
  PreviewFolder previewFolder;

  llvm::StringMap<RequestHandler> requestHandlers;
  llvm::StringMap<FileHandler> commandHandlers;
  llvm::StringMap<std::vector<NotificationHandler>> notificationHandlers;
  /// Last, as they refer to all of the above.
  std::vector<std::unique_ptr<Feature>> features;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_LSP_SESSION_H
