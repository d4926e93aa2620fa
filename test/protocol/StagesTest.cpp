//===- StagesTest.cpp - Compiling in the editor ---------------------------===//

#include "test/protocol/Running.h"

using namespace mlir::gpulsp::test;
using namespace testing;

TEST_F(Running, PreviewsStagesWithTheirSourceLines) {
  start();
  for (auto [stage, store] : {std::pair("nvvm", "llvm.store"),
                              {"llvm", "  store "},
                              {"ptx", "st.global"}}) {
    Json result = preview(stage);
    std::string code = result["text"];
    Json link = {{"preview", toPosition(code, code.find(store))["line"]},
                 {"source", 12}};
    EXPECT_THAT(result["lineMap"], Contains(link)) << code;
  }
  EXPECT_EQ(preview("ptx", "@other"), nullptr);
  Json place = client->at(uri, "@other");
  place["stage"] = "ptx";
  EXPECT_THAT(client
                  ->tryRequest("workspace/executeCommand",
                               {{"command", "mlir-gpu.preview"},
                                {"arguments", {place}}})["error"]
                  .dump(),
              HasSubstr("no kernel"));
}

TEST_F(Running, KeepsAStaleStageAndAnswersForTheNewestText) {
  start();
  std::string good = preview("nvvm")["text"];
  client->edit(uri, "arith.muli", "arith.mul");
  Json stale = preview("nvvm");
  EXPECT_EQ(stale["stale"], true);
  EXPECT_EQ(stale["text"], good);

  Json params = client->at(uri, "%i =");
  params["stage"] = "nvvm";
  client->edit(uri, "arith.mul ", "arith.subi ");
  int id = client->sendRequest("mlir-gpu/preview", params);
  client->edit(uri, "arith.subi ", "arith.xori ");
  EXPECT_THAT(text(client->awaitResponse(id)["result"]["text"]),
              HasSubstr("llvm.xor"));
}

TEST_F(Running, EndsRequestsThatWaitForTheCompiler) {
  fs::path toolkit =
      fs::path(TempDir()) / ("gpulsp-toolkit-" + std::to_string(getpid()));
  fs::create_directories(toolkit / "bin");
  for (const char *tool : {"bin/ptxas", "bin/nvdisasm"}) {
    std::ofstream(toolkit / tool) << "#!/bin/sh\nexec sleep 100\n";
    fs::permissions(toolkit / tool, fs::perms::owner_all);
  }
  start({}, {"CUDA_HOME=" + toolkit.string()});
  auto interrupt = [&](const std::string &method, const Json &params,
                       const std::string &interruption) {
    int id = client->sendRequest(method, params);
    // It has left the queue once a later request is answered.
    client->request("workspace/symbol");
    client->notify(interruption,
                   {{"id", id}, {"textDocument", {{"uri", uri}}}});
    return client->awaitResponse(id)["error"]["code"];
  };
  Json place = client->at(uri, "%i ="), lens;
  place["stage"] = "sass";
  for (const Json &listed : client->request("textDocument/codeLens", place))
    if (!listed.contains("command"))
      lens = listed;
  EXPECT_EQ(interrupt("codeLens/resolve", lens, "$/cancelRequest"), -32800);
  EXPECT_EQ(interrupt("mlir-gpu/preview", place, "$/cancelRequest"), -32800);
  EXPECT_EQ(interrupt("mlir-gpu/preview", place, "textDocument/didClose"),
            -32801);
  fs::remove_all(toolkit);
}

TEST_F(Running, RewritesAStageThatIsShownAsAFile) {
  start({.initializationOptions = {{"arch", "sm_80"}}});
  std::string file = execute("Preview PTX")["uri"];
  EXPECT_THAT(readUri(file), HasSubstr(".target sm_80"));
  client->edit(uri, "@fill", "@filled");
  EXPECT_TRUE(eventually([&] {
    return readUri(file).find("filled_kernel") != std::string::npos;
  }));
}

TEST_F(Running, PreviewsThePassesOfASettingOrARunLine) {
  start({.initializationOptions = {{"passes", "convert-arith-to-llvm"}}});
  EXPECT_THAT(text(preview("passes")["text"]),
              AllOf(HasSubstr("llvm.mlir.constant"), Not(HasSubstr("@other"))));
  std::string title = "Preview after this RUN line's passes";
  EXPECT_EQ(findAction(title, "RUN")["command"]["arguments"][0]["passes"],
            "gpu-kernel-outlining,canonicalize{max-iterations=3}");
  EXPECT_THAT(readUri(execute(title, "RUN")["uri"]),
              HasSubstr("gpu.launch_func"));
}

TEST_F(Running, APipelinePreviewNamesAndFollowsItsPipeline) {
  start({.initializationOptions = {{"passes", "cse"}}});
  auto shows = [&](const std::string &file, const std::string &pipeline) {
    return eventually([&] {
      return readUri(file).find("after " + pipeline + "\n") !=
             std::string::npos;
    });
  };
  std::string ofRunLine =
      execute("Preview after this RUN line's passes", "RUN")["uri"];
  std::string ofSetting = execute("Preview after the configured passes")["uri"];
  EXPECT_TRUE(shows(ofSetting, "cse"));
  client->replace(uri, 0, 0, "// RUN: mlir-opt --sccp\n");
  client->edit(uri, "--gpu-kernel-outlining", "--convert-arith-to-llvm");
  client->notify("workspace/didChangeConfiguration",
                 {{"settings", {{"passes", "sccp"}}}});
  EXPECT_TRUE(shows(ofSetting, "sccp"));
  EXPECT_TRUE(
      shows(ofRunLine, "convert-arith-to-llvm,canonicalize{max-iterations=3}"));
  EXPECT_THAT(readUri(ofRunLine), HasSubstr("llvm.mlir.constant"));
}

TEST_F(Running, AppliesATransformScriptOnlyOnRequest) {
  start();
  client->edit(uri, "func.func @other",
               R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @"\5F_transform_main"(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{["memref.store"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %all ["was.applied"] : !transform.any_op
    transform.yield
  }
}
func.func @other)");
  if (isFound("ptxas"))
    EXPECT_THAT(getLensTitles(),
                Contains("Apply the transform script and count registers"));
  Json place = client->at(uri, "%i =");
  place["stage"] = "nvvm";
  EXPECT_THAT(text(client->request("mlir-gpu/preview", place)["error"]),
              HasSubstr("wrong operation name"));
  place["refuseScript"] = true;
  EXPECT_THAT(text(client->request("mlir-gpu/preview", place)["error"]),
              HasSubstr("transform script would have to be applied"));
}

TEST_F(Running, ARunLineStartsNothing) {
  start();
  std::string planted = temporary / "planted";
  client->edit(uri, "-split-input-file",
               "--load-pass-plugin=x.so -gpu-module-to-binary "
               "--snapshot-op-locations=filename=" +
                   planted + " > " + planted);
  EXPECT_THAT(
      readUri(execute("Preview after this RUN line's passes", "RUN")["uri"]),
      HasSubstr("gpu.launch_func"));
  EXPECT_FALSE(fs::exists(planted));
}

TEST_F(Running, CountsRegistersOncePerContent) {
  if (!isFound("ptxas") || !isFound("CUDA headers"))
    GTEST_SKIP() << "needs the CUDA toolkit";
  start();
  auto isMeasured = Contains(MatchesRegex(
      "sm_90: [0-9]+ registers, no spills, 0 B shared, 50% occupancy .*"));
  EXPECT_THAT(getLensTitles(), isMeasured);

  // Without a place for its files, only the cache can answer.
  fs::remove(temporary);
  client->edit(uri, "%i =", "// A comment.\n%i =");
  EXPECT_THAT(getLensTitles(), isMeasured);
  client->edit(uri, "arith.muli", "arith.addi");
  EXPECT_THAT(getLensTitles(), Contains(HasSubstr("temporary folder")));
  fs::create_directory(temporary);
}

TEST_F(Running, CountsNoRegistersIfThatWouldReadLinkedFiles) {
  if (!isFound("ptxas"))
    GTEST_SKIP() << "needs the CUDA toolkit";
  start();
  client->edit(uri, "func.func @fill(",
               "gpu.module @m [#nvvm.target<link = [\"absent.bc\"]>] {\n"
               "gpu.func @k() kernel { gpu.return }\n}\nfunc.func @fill(");
  EXPECT_THAT(getLensTitles(), Contains(HasSubstr("would have to be read")));
}

TEST_F(Running, SaysHowToGetPtxas) {
  start({}, {"CUDA_HOME=/nowhere"});
  EXPECT_THAT(getLensTitles(),
              Contains(HasSubstr("ptxas was not found; install")));
}
