//===- OutliningTest.cpp - Previews and the fix, as an editor has them ----===//

#include "test/support/Client.h"
#include "test/support/Files.h"
#include <csignal>
#include <filesystem>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;
namespace fs = std::filesystem;

static const std::string spacedUri = "file:///my%20work/a.mlir";

static Json findAction(Client &client, const Json &place,
                       const std::string &title) {
  for (const Json &action : client.request("textDocument/codeAction", place))
    if (action["title"] == title)
      return action;
  return nullptr;
}

static ToolResult verify(const std::string &text) {
  return runTool({"mlir-opt", "--allow-unregistered-dialect"}, text);
}

TEST(Outlining, PublishesArgumentsWithTheirChain) {
  Client client;
  client.open(spacedUri, readCase("sink-leaves-dead-clones"));
  Json diagnostics = client.getDiagnostics(spacedUri);
  ASSERT_EQ(diagnostics.size(), 1U);
  EXPECT_EQ(diagnostics[0]["code"], "unsinkable-argument");
  EXPECT_EQ(diagnostics[0]["severity"], 3);
  EXPECT_EQ(client.slice(spacedUri, diagnostics[0]["range"]), "%s");
  EXPECT_EQ(client.slice(
                spacedUri,
                diagnostics[0]["relatedInformation"][1]["location"]["range"]),
            "%n");
}

TEST(Outlining, FixCarriesItsEdit) {
  Client client;
  client.open(spacedUri, readCase("matmul-and-reduction"));
  Json action = findAction(client, client.at(spacedUri, "gpu.barrier"),
                           "Outline this launch");
  EXPECT_EQ(action["kind"], "quickfix");
  client.apply(action["edit"]);
  EXPECT_EQ(client.getText(spacedUri),
            runTool({GPULSP_SERVER, "outline", "--line=21", "-"},
                    readCase("matmul-and-reduction"))
                .output);
  for (const Json &diagnostic : client.getDiagnostics(spacedUri))
    EXPECT_NE(diagnostic["severity"], 1) << diagnostic;
}

TEST(Outlining, OffersItsVariants) {
  for (auto [title, launches, constants] :
       {std::tuple("Outline all launches", false, true),
        {"Outline without sinking", true, false}}) {
    Client client;
    client.open(spacedUri, readCase("matmul-and-reduction"));
    client.apply(
        findAction(client, client.at(spacedUri, "gpu.launch"), title)["edit"]);
    std::string text = client.getText(spacedUri);
    EXPECT_EQ(verify(text).errors, "");
    EXPECT_EQ(text.find("gpu.launch ") != std::string::npos, launches);
    EXPECT_EQ(text.find("%tile = arith.constant", text.find("gpu.func")) !=
                  std::string::npos,
              constants);
  }
}

TEST(Outlining, IsARefactoringWhenAskedAndResolvesLater) {
  Client client({.capabilities = Json::parse(R"({"textDocument": {"codeAction":
      {"resolveSupport": {"properties": ["edit"]}}}})")});
  client.open(spacedUri, readCase("constants-become-arguments"));
  Json place = client.at(spacedUri, "gpu.launch");
  place["context"]["only"] = {"refactor"};
  Json action = findAction(client, place, "Outline this launch");
  EXPECT_EQ(action["kind"], "refactor.extract");
  EXPECT_FALSE(action.contains("edit"));
  client.apply(client.request("codeAction/resolve", action)["edit"]);
  EXPECT_THAT(client.getText(spacedUri), HasSubstr("gpu.launch_func"));
  EXPECT_EQ(client.tryRequest("codeAction/resolve", action)["error"]["code"],
            -32801);
}

TEST(Outlining, LensAppliesTheFix) {
  Client client;
  client.open(spacedUri, readCase("constants-become-arguments"));
  for (const Json &lens :
       client.request("textDocument/codeLens", client.at(spacedUri, "")))
    if (lens.value("/command/title"_json_pointer, "") == "Outline this launch")
      client.request("workspace/executeCommand", lens["command"]);
  EXPECT_THAT(client.getText(spacedUri), HasSubstr("gpu.launch_func"));
}

TEST(Outlining, IsNotOfferedWhereItIsRefused) {
  Client client;
  client.open(spacedUri, readCase("mutable-global-cloned"));
  EXPECT_THAT(client.getDiagnostics(spacedUri).dump(),
              HasSubstr("cannot-outline"));
  EXPECT_EQ(findAction(client, client.at(spacedUri, "gpu.launch"),
                       "Outline this launch"),
            nullptr);
}

TEST(Preview, FollowsEditsAndTurnsStale) {
  Client client;
  client.open(spacedUri, readCase("matmul-and-reduction"));
  auto preview = [&] {
    return client.request("mlir-gpu/preview", client.at(spacedUri, "%base ="));
  };
  EXPECT_EQ(preview()["stale"], false);
  EXPECT_EQ(client.request("mlir-gpu/preview", client.at(spacedUri, "%len =")),
            nullptr);

  client.edit(spacedUri, "arith.minui", "arith.maxui");
  Json good = preview();
  EXPECT_THAT(good["text"].get<std::string>(),
              HasSubstr("%j = arith.maxui %i, %last"));
  for (auto [before, after] :
       {std::pair("arith.maxui", "arith.maxu"), {"uniform {}", "uniform {"}}) {
    client.edit(spacedUri, before, after);
    client.edit(spacedUri, "func.func private", "\nfunc.func private");
    Json stale = preview();
    EXPECT_EQ(stale["stale"], true);
    EXPECT_EQ(stale["text"], good["text"]);
    EXPECT_GT(stale["lineMap"][0]["source"], good["lineMap"][0]["source"]);
    client.edit(spacedUri, after, before);
    EXPECT_EQ(preview()["stale"], false);
  }
}

TEST(Preview, StaysWithItsLaunchWhenAllTheTextIsSent) {
  Client client;
  std::string text = readCase("matmul-and-reduction"),
              broken = "// A new line.\n" + text;
  client.open(spacedUri, text);
  Json second =
      client.request("mlir-gpu/preview", client.at(spacedUri, "%base ="));
  client.request("mlir-gpu/preview", client.at(spacedUri, "%r0 ="));
  client.edit(spacedUri, text, broken.erase(broken.find("minui"), 1));
  Json stale =
      client.request("mlir-gpu/preview", client.at(spacedUri, "%base ="));
  EXPECT_EQ(stale["stale"], true);
  EXPECT_EQ(stale["text"], second["text"]);
}

TEST(Preview, IsALivePrivateFileInAnyClient) {
  for (bool isKilled : {false, true}) {
    Client client;
    client.open(spacedUri, readCase("constants-become-arguments"));
    client.request("workspace/executeCommand",
                   findAction(client, client.at(spacedUri, "gpu.launch"),
                              "Preview outlined kernel")["command"]);
    std::string path =
        client.await("window/showDocument")["uri"].get<std::string>().substr(7);
    fs::path folder = fs::path(path).parent_path();
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    auto read = [&] {
      // A request is answered only after the edits before it have been dealt
      // with.
      client.request("textDocument/hover", client.at(spacedUri, ""));
      return readFile(path);
    };

    client.edit(spacedUri, "%out[%ti]", "%out[%tj]");
    EXPECT_THAT(read(), AllOf(StartsWith("// Live preview, of a.mlir:5"),
                              HasSubstr("%tj = gpu.thread_id y")));
    client.edit(spacedUri, "%out[%tj]", "%out[%t");
    EXPECT_THAT(read(), AllOf(StartsWith("// Stale"), HasSubstr("%out[%tj]")));
    client.edit(spacedUri, "%out[%t", "%out[%bi]");
    EXPECT_THAT(read(), AllOf(StartsWith("// Live"), HasSubstr("%out[%bi]")));

    if (isKilled)
      kill(client.getProcessId(), SIGTERM);
    client.finish(/*isPolite=*/!isKilled);
    EXPECT_FALSE(fs::exists(folder));
  }
}

TEST(Outlining, FixesEveryLaunchOfTheCorpus) {
  SKIP_WITHOUT_CORPUS();
  Client client;
  size_t numFixed = 0;
  for (const CorpusFile &file : listCorpus()) {
    if (!file.numLaunches)
      continue;
    SCOPED_TRACE(file.path);
    client.open(spacedUri, readFile(file.path));
    // From the last launch to the first, past those that are refused.
    for (size_t numLeft = 0;;) {
      std::vector<Json> places;
      for (const Json &lens :
           client.request("textDocument/codeLens", client.at(spacedUri, "")))
        if (lens.value("/command/title"_json_pointer, "") ==
            "Outline this launch")
          places.push_back(lens["command"]["arguments"][0]);
      if (places.size() <= numLeft)
        break;
      Json place = places[places.size() - 1 - numLeft];
      place["range"] = {{"start", place["position"]},
                        {"end", place["position"]}};
      Json preview = client.request("mlir-gpu/preview", place);
      Json action = findAction(client, place, "Outline this launch");
      if (action.is_null()) {
        EXPECT_THAT(preview.value("error", ""),
                    HasSubstr("function(@test_kernel_func) clashes"));
        ++numLeft;
        continue;
      }
      EXPECT_THAT(preview["text"].get<std::string>(), HasSubstr("gpu.func"));
      client.apply(action["edit"]);
      ++numFixed;
    }

    // Tests of the verifier have chunks that were never valid.
    std::string before = readFile(file.path), after = client.getText(spacedUri);
    std::vector<std::string> command = {
        file.tool, "--allow-unregistered-dialect", "--split-input-file"};
    auto countErrors = [&](const std::string &text) {
      std::string errors = runTool(command, text).errors;
      size_t count = 0;
      for (size_t at = 0;
           (at = errors.find(": error: ", at + 1)) != std::string::npos;)
        ++count;
      return count;
    };
    if (size_t count = countErrors(after))
      EXPECT_EQ(count, countErrors(before));
  }
  EXPECT_GT(numFixed, 120U);
}
