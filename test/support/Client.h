//===- Client.h - An LSP client, for tests and benchmarks -----------------===//

#ifndef GPULSP_TEST_SUPPORT_CLIENT_H
#define GPULSP_TEST_SUPPORT_CLIENT_H

#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace mlir::gpulsp::test {

using Json = nlohmann::json;

/// Starts a server and talks to it as an editor would. Throws if the server
/// ends or falls silent.
class Client {
public:
  struct Options {
    /// The program and its arguments. This build's server if empty.
    std::vector<std::string> command;
    Json capabilities = Json::object();
    Json initializationOptions;
    bool initializes = true;
  };

  Client() : Client(Options()) {}
  explicit Client(Options options);
  ~Client();

  /// Returns the result, and throws on an error.
  Json request(const std::string &method, Json params = Json::object());
  /// Returns the whole response.
  Json tryRequest(const std::string &method, Json params = Json::object());
  /// Returns the request's id, for `awaitResponse`.
  int sendRequest(const std::string &method, Json params = Json::object());
  Json awaitResponse(const Json &id);
  void notify(const std::string &method, Json params = Json::object());
  /// Sends `body` as it is, with its length and any other `headers`.
  void sendRaw(const std::string &body, const std::string &headers = "");

  /// The `params` of the server's next notification or request of that kind.
  Json await(const std::string &method);
  /// The messages that were passed over while waiting for others.
  const std::deque<Json> &getUnclaimed() const { return unclaimed; }
  /// The next message, unparsed and unanswered, for timing.
  std::string receiveRaw();

  void open(const std::string &uri, const std::string &text);
  /// Replaces the first `before` in the file by `after`.
  void edit(const std::string &uri, const std::string &before,
            const std::string &after);
  void replace(const std::string &uri, size_t begin, size_t end,
               const std::string &text);
  /// Applies a WorkspaceEdit to the open files and tells the server.
  void apply(const Json &workspaceEdit);
  const std::string &getText(const std::string &uri) const {
    return files.at(uri).text;
  }
  /// The diagnostics for the file's present version.
  Json getDiagnostics(const std::string &uri);
  /// `{textDocument, position, range}`, `into` bytes after the first `needle`.
  Json at(const std::string &uri, const std::string &needle,
          size_t into = 0) const;
  /// The text of an LSP range in the file.
  std::string slice(const std::string &uri, const Json &range) const;

  /// Shuts the server down, or with `isPolite` off only closes its input.
  /// Returns its exit status.
  int finish(bool isPolite = true);
  int getProcessId() const { return process; }

  /// The result of `initialize`.
  Json initializeResult;
  /// Answers to the server's requests, by method. Others are answered with
  /// null. `workspace/applyEdit` and `window/showDocument` succeed by default.
  std::map<std::string, std::function<Json(const Json &)>> handlers;

private:
  struct File {
    std::string text;
    int version = 1;
  };

  Json awaitMessage(const std::function<bool(const Json &)> &isWanted);

  int process = 0;
  int toServer = -1;
  int fromServer = -1;
  int nextId = 1;
  std::string received;
  std::deque<Json> unclaimed;
  std::map<std::string, File> files;
};

/// Between bytes and LSP positions in UTF-16.
Json toPosition(const std::string &text, size_t offset);
size_t toOffset(const std::string &text, const Json &position);

} // namespace mlir::gpulsp::test

#endif // GPULSP_TEST_SUPPORT_CLIENT_H
