//===- Running.h - A server that compiles and runs ------------------------===//

#ifndef GPULSP_TEST_PROTOCOL_RUNNING_H
#define GPULSP_TEST_PROTOCOL_RUNNING_H

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <filesystem>
#include <fstream>
#include <gmock/gmock.h>
#include <sstream>
#include <thread>
#include <unistd.h>

namespace mlir::gpulsp::test {

namespace fs = std::filesystem;

inline const std::string fillProgram =
    R"(// RUN: mlir-opt %s -split-input-file \
// RUN:   --gpu-kernel-outlining -canonicalize="max-iterations=3" | FileCheck %s
func.func @other() {
  return
}
func.func @fill(%n: index, %out: memref<?xindex>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %step = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %i = arith.muli %tx, %step : index
    memref.store %tx, %out[%i] : memref<?xindex>
    gpu.terminator
  }
  vector.print %n : index
  return
}
)";

inline std::string text(const Json &value) { return value; }

inline std::string readIfThere(const std::string &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

inline std::string readUri(const std::string &fileUri) {
  return readIfThere(fileUri.substr(std::string("file://").size()));
}

/// Waits for something that the server does without saying so.
inline bool eventually(const std::function<bool()> &holds) {
  for (int i = 0; i < 3000 && !holds(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return holds();
}

class Running : public testing::Test {
protected:
  /// `environment` has words like `NAME=VALUE`.
  void start(Client::Options options = {},
             std::vector<std::string> environment = {}) {
    temporary = fs::temp_directory_path() /
                ("gpulsp-run-test-" + std::to_string(getpid()));
    fs::create_directory(temporary);
    options.command = {"/usr/bin/env", "TMPDIR=" + temporary.string()};
    options.command.insert(options.command.end(), environment.begin(),
                           environment.end());
    options.command.push_back(
        fs::canonical("/proc/self/exe").replace_filename("mlir-gpu-lsp"));
    client.emplace(options);
    client->open(uri, fillProgram);
  }

  void TearDown() override {
    if (!client)
      return;
    EXPECT_EQ(client->finish(), 0);
    EXPECT_TRUE(fs::is_empty(temporary));
    EXPECT_TRUE(eventually([&] { return countProcesses() == 0; }));
    fs::remove_all(temporary);
  }

  /// The server and all that it has started.
  int countProcesses() const {
    int count = 0;
    for (const fs::directory_entry &entry : fs::directory_iterator("/proc"))
      count +=
          readIfThere(entry.path() / "environ")
              .find("TMPDIR=" + temporary.string() + '\0') != std::string::npos;
    return count;
  }

  Json findAction(const std::string &title,
                  const std::string &needle = "gpu.launch") {
    Json params = client->at(uri, needle);
    params["context"] = {{"diagnostics", Json::array()}};
    for (const Json &action :
         client->request("textDocument/codeAction", params))
      if (action["title"] == title)
        return action;
    return nullptr;
  }
  int send(const std::string &title, const std::string &needle = "gpu.launch") {
    Json command = findAction(title, needle).at("command");
    return client->sendRequest(
        "workspace/executeCommand",
        {{"command", command["command"]}, {"arguments", command["arguments"]}});
  }
  Json execute(const std::string &title,
               const std::string &needle = "gpu.launch") {
    return client->awaitResponse(send(title, needle)).at("result");
  }

  Json preview(const std::string &stage, const std::string &needle = "%i =") {
    Json params = client->at(uri, needle);
    params["stage"] = stage;
    return client->request("mlir-gpu/preview", params);
  }

  std::vector<std::string> getLensTitles() {
    std::vector<std::string> titles;
    for (Json lens :
         client->request("textDocument/codeLens", client->at(uri, "func"))) {
      if (!lens.contains("command"))
        lens = client->request("codeLens/resolve", lens);
      titles.push_back(lens["command"]["title"]);
    }
    return titles;
  }

  Json getFindings(const std::string &code) {
    Json found = Json::array();
    for (const Json &diagnostic : client->getDiagnostics(uri))
      if (diagnostic["code"] == code)
        found.push_back(diagnostic);
    return found;
  }

  void makeEndless(const std::string &body = "") {
    client->edit(uri, "vector.print %n : index",
                 "cf.br ^loop ^loop: " + body + " cf.br ^loop ^end:");
  }

  static bool isFound(const std::string &part) {
    std::string doctor =
        fs::canonical("/proc/self/exe").replace_filename("mlir-gpu-lsp");
    return std::system(
               ("'" + doctor + "' doctor | grep -q '^" + part + ": missing'")
                   .c_str()) != 0;
  }

  fs::path temporary;
  std::optional<Client> client;
};

} // namespace mlir::gpulsp::test

#endif // GPULSP_TEST_PROTOCOL_RUNNING_H
