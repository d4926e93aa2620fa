//===- CapabilitiesTest.cpp - Only what the client says it has ------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;

/// All that the server says while each of its features is used.
static std::string converse(const Json &capabilities) {
  Client client({.initializes = false});
  Json said = {client.request("initialize", {{"capabilities", capabilities}})};
  client.notify("initialized");
  client.open(uri,
              readCase("sink-leaves-dead-clones") + "// -----\n#c = #cuf.");
  auto ask = [&](const std::string &method, const Json &params) {
    said.push_back(client.tryRequest(method, params));
  };
  Json launch = client.at(uri, "gpu.launch ");
  for (std::string method :
       {"hover", "codeAction", "codeLens", "documentSymbol"})
    ask("textDocument/" + method, launch);
  ask("textDocument/completion", client.at(uri, "#cuf.", 5));
  ask("completionItem/resolve", {{"label", "addi"}, {"data", "arith.addi"}});
  Json value = client.at(uri, "%s =");
  value["newName"] = "t";
  ask("textDocument/rename", value);
  launch["on"] = "sim";
  for (std::string command : {"preview", "run", "outline"})
    ask("workspace/executeCommand",
        {{"command", "mlir-gpu." + command}, {"arguments", {launch}}});
  said.push_back(client.getUnclaimed());
  return said.dump();
}

/// Sets what a path such as `/window/workDoneProgress` names.
static Json enable(std::initializer_list<std::pair<const char *, Json>> paths) {
  Json capabilities;
  for (const auto &[path, value] : paths)
    capabilities[Json::json_pointer(path)] = value;
  return capabilities;
}

TEST(Capabilities, EachIsUsedOnlyIfTheClientHasIt) {
  const std::string withNone = converse(Json::object());
  for (const auto &[sign, capabilities] :
       std::vector<std::pair<std::string, Json>>{
           {"\"utf-8\"", enable({{"/general/positionEncodings", {"utf-8"}}})},
           {"window/workDoneProgress/create",
            enable({{"/window/workDoneProgress", true}})},
           {"documentChanges",
            enable({{"/workspace/workspaceEdit/documentChanges", true}})},
           {"workspace/configuration",
            enable({{"/workspace/configuration", true}})},
           {"client/registerCapability",
            enable({{"/workspace/configuration", true},
                    {"/workspace/didChangeConfiguration/dynamicRegistration",
                     true}})},
           {"codeLens/refresh",
            enable({{"/workspace/codeLens/refreshSupport", true}})},
           {"inlayHint/refresh",
            enable({{"/workspace/inlayHint/refreshSupport", true}})},
           {"insertTextFormat",
            enable({{"/textDocument/completion/completionItem/snippetSupport",
                     true}})},
           {"selectionRange", enable({{"/textDocument/documentSymbol/"
                                       "hierarchicalDocumentSymbolSupport",
                                       true}})},
           {"prepareProvider",
            enable({{"/textDocument/rename/prepareSupport", true}})},
           {"mlir-gpu/runOutput",
            enable({{"/experimental/mlirGpuRunOutput", true}})}}) {
    EXPECT_FALSE(Matches(HasSubstr(sign))(withNone)) << sign;
    EXPECT_TRUE(Matches(HasSubstr(sign))(converse(capabilities))) << sign;
  }
}

TEST(Capabilities, SomeAreUsedUnlessTheClientSaysNo) {
  const Json plain = Json::array({"plaintext"});
  const std::string withNone = converse(Json::object());
  const std::string declined = converse(enable(
      {{"/window/showDocument/support", false},
       {"/workspace/applyEdit", false},
       {"/textDocument/hover/contentFormat", plain},
       {"/textDocument/completion/completionItem/documentationFormat", plain},
       {"/textDocument/publishDiagnostics/relatedInformation", false},
       {"/textDocument/codeAction/isPreferredSupport", false}}));
  for (const char *sign : {"window/showDocument", "\"workspace/applyEdit\"",
                           "\"command\":\"mlir-gpu.outline\"", "markdown",
                           "relatedInformation", "isPreferred"}) {
    EXPECT_TRUE(Matches(HasSubstr(sign))(withNone)) << sign;
    EXPECT_FALSE(Matches(HasSubstr(sign))(declined)) << sign;
  }
  EXPECT_THAT(declined, AllOf(HasSubstr("The live preview is in file://"),
                              HasSubstr("The run's output is in file://")));
}

TEST(Capabilities, AnActionThatCannotKeepDataCarriesItsEdit) {
  Client client(
      {.capabilities = enable(
           {{"/textDocument/codeAction/resolveSupport/properties", {"edit"}},
            {"/textDocument/codeAction/dataSupport", false}})});
  client.open(uri, readCase("constants-become-arguments"));
  client.apply(
      client.request("textDocument/codeAction", client.at(uri, "gpu.launch "))
          .at(0)
          .at("edit"));
  EXPECT_THAT(client.getText(uri), HasSubstr("gpu.launch_func"));
}

TEST(Capabilities, FoldsKeepToTheLimit) {
  Client client(
      {.capabilities = enable({{"/textDocument/foldingRange/rangeLimit", 1}})});
  client.open(uri, "module {\nmodule {\n\n}\n}");
  EXPECT_EQ(client.request("textDocument/foldingRange", client.at(uri, "")),
            Json::parse(R"([{"startLine": 0, "endLine": 3}])"));
}
