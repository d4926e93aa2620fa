//===- FortranTest.cpp - CUDA Fortran and checks, in an editor ------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;

static const std::string fortranProgram = R"(
func.func @_QMmPk(%arg0: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %c7 = arith.constant 7 : i32
  return
}
func.func @_QPhost(%arg0: !fir.ref<i32>) {
  %ng = fir.declare %arg0 {uniq_name = "_QFhostEng"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %0 = fir.load %ng : !fir.ref<i32>
  %c1 = arith.constant 1 : index
  %c2048 = arith.constant 2048 : i32
  cuf.kernel<<<%0, %c2048>>> (%i : index) = (%c1 : index) to (%c1 : index) step (%c1 : index) {
    "fir.end"() : () -> ()
  }
  return
}
)";

/// Runs the command of the lens called `title`.
static Json click(Client &client, const std::string &title) {
  for (Json lens :
       client.request("textDocument/codeLens", client.at(uri, "func")))
    if (lens["command"]["title"] == title)
      return client.request("workspace/executeCommand", lens["command"]);
  throw std::runtime_error("no lens is called " + title);
}

TEST(Fortran, AGlobalProcedureHasALivePreview) {
  Client client;
  client.open(uri, fortranProgram);
  auto preview = [&] {
    return client.request("mlir-gpu/preview", client.at(uri, "%c7"));
  };
  EXPECT_THAT(preview()["text"].get<std::string>(),
              HasSubstr("gpu.func @_QMmPk(%arg0: i32) kernel"));
  client.edit(uri, "constant 7", "constant 8");
  EXPECT_THAT(preview()["text"].get<std::string>(), HasSubstr("constant 8"));
  client.edit(uri, "constant 8", "constant");
  EXPECT_EQ(preview()["stale"], true);
  client.edit(uri, "constant :", "constant 9 :");
  EXPECT_EQ(preview()["stale"], false);

  EXPECT_THAT(
      client.request("textDocument/codeAction", client.at(uri, "%c7")).dump(),
      HasSubstr("Preview outlined kernel"));
  std::string shown = click(client, "Preview outlined kernel")["uri"];
  EXPECT_THAT(readFile(shown.substr(strlen("file://"))),
              HasSubstr("constant 9"));
}

TEST(Fortran, ARecordedGridLeadsToItsVariable) {
  Client client;
  client.open(uri, fortranProgram);
  click(client, "Record the directive as cuf.launch_config");
  Json found =
      client.request("textDocument/definition", client.at(uri, "[\"ng\"]", 2));
  ASSERT_EQ(found.size(), 1u);
  EXPECT_EQ(client.slice(uri, found[0]["range"]), "%ng");
}

TEST(Fortran, NamesAreShownAsInTheSource) {
  Client client;
  client.open(uri, fortranProgram);
  auto hover = [&](const std::string &needle) {
    return client.request("textDocument/hover", client.at(uri, needle, 1))
        .dump();
  };
  EXPECT_THAT(hover("@_QMmPk"), HasSubstr("Fortran procedure `m::k`"));
  EXPECT_THAT(hover("_QFhostEng"), HasSubstr("Fortran variable `host::ng`"));
  EXPECT_THAT(hover("%0, "),
              HasSubstr("The value of the Fortran variable `host::ng`"));
  EXPECT_EQ(client.request("textDocument/documentSymbol",
                           client.at(uri, "func"))[0]["name"],
            "m::k");
  EXPECT_EQ(
      client.request("workspace/symbol", {{"query", "_QMmPk"}})[0]["name"],
      "m::k");
}

TEST(Checks, CanBeTurnedOffByASetting) {
  Client client(
      {.initializationOptions = {{"disabledChecks", {"launch-limit"}}}});
  client.open(uri, fortranProgram);
  EXPECT_THAT(client.getDiagnostics(uri), IsEmpty());
  client.notify(
      "workspace/didChangeConfiguration",
      {{"settings", {{"mlir-gpu", {{"disabledChecks", {"limits"}}}}}}});
  EXPECT_THAT(client.await("window/showMessage")["message"].get<std::string>(),
              HasSubstr("unknown code 'limits'"));
  client.edit(uri, "\n", "\n\n");
  EXPECT_EQ(client.getDiagnostics(uri)[0]["code"], "launch-limit");
}
