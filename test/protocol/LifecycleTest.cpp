//===- LifecycleTest.cpp - Starting, ending and settings ------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;

TEST(Lifecycle, SyncsIncrementallyAndEndsCleanly) {
  Client client;
  EXPECT_EQ(
      client.initializeResult["capabilities"]["textDocumentSync"]["change"], 2);
  EXPECT_EQ(client.finish(), 0);
}

TEST(Lifecycle, EndsWhenItsInputDoes) {
  EXPECT_EQ(Client().finish(/*isPolite=*/false), 1);
}

TEST(Lifecycle, RefusesRequestsBeforeInitialize) {
  Client client({.initializes = false});
  EXPECT_EQ(client.tryRequest("textDocument/hover")["error"]["code"], -32002);
}

TEST(Lifecycle, DropsNotificationsBeforeInitializeButExit) {
  Client client({.initializes = false});
  client.open(uri, "oops");
  client.request("initialize");
  EXPECT_EQ(client.request("textDocument/codeLens", client.at(uri, "")),
            nullptr);
  EXPECT_THAT(client.getUnclaimed(), IsEmpty());

  Client impatient({.initializes = false});
  impatient.notify("exit");
  EXPECT_THAT([&] { impatient.receiveRaw(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("has ended")));
  EXPECT_EQ(impatient.finish(/*isPolite=*/false), 1);
}

TEST(Lifecycle, StartsAndShutsDownOnce) {
  Client client;
  EXPECT_EQ(client.tryRequest("initialize")["error"]["code"], -32600);
  EXPECT_EQ(client.request("shutdown"), nullptr);
  client.open(uri, "oops");
  for (const char *method : {"shutdown", "workspace/symbol"})
    EXPECT_EQ(client.tryRequest(method)["error"]["code"], -32600);
  EXPECT_THAT(client.getUnclaimed(), IsEmpty());
}

TEST(Lifecycle, SaysWhichSettingsItIgnores) {
  for (const char *name : {"sink", "arch", "reportInputs", "disabledChecks",
                           "passes", "timeout", "launcher"}) {
    Client client({.initializationOptions = {{name, -1}, {"serverPath", -1}}});
    client.request("workspace/symbol");
    ASSERT_THAT(client.getUnclaimed(), SizeIs(1)) << name;
    EXPECT_THAT(client.await("window/showMessage").dump(),
                HasSubstr(name + std::string(" is ignored")));
  }
}

TEST(Lifecycle, TakesSettingsAtTheStartAndLater) {
  Client client(
      {.initializationOptions = {{"mlir-gpu", {{"sink", "upstream"}}}}});
  client.open(uri, readCase("sink-addi-stays-argument"));
  EXPECT_EQ(client.getDiagnostics(uri).size(), 1U);
  client.notify("workspace/didChangeConfiguration",
                {{"settings", {{"mlir-gpu", {{"sink", "arithmetic"}}}}}});
  EXPECT_EQ(client.getDiagnostics(uri).size(), 0U);
}

TEST(Lifecycle, AsksForTheWorkspacesSettings) {
  Client client({.capabilities = {{"workspace", {{"configuration", true}}}}});
  client.handlers["workspace/configuration"] = [](const Json &) {
    return Json::array({{{"sink", "none"}, {"arch", "sm_1"}}});
  };
  EXPECT_THAT(client.await("window/showMessage")["message"].get<std::string>(),
              StartsWith("mlir-gpu.arch is ignored"));
  client.open(uri, readCase("constants-become-arguments"));
  EXPECT_EQ(client.getDiagnostics(uri).size(), 1U);
}
