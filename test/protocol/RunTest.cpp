//===- RunTest.cpp - Running in the editor --------------------------------===//

#include "test/protocol/Running.h"

using namespace mlir::gpulsp::test;
using namespace testing;

TEST_F(Running, RunsTheUnsavedTextAndShowsItsOutput) {
  start();
  client->edit(uri, "func.func @fill", "// gpu-run: n=41\nfunc.func @fill");
  Json result = execute("Run on simulator");
  EXPECT_EQ(result["status"], "succeeded");
  EXPECT_EQ(result["output"], "41\n");
  EXPECT_THAT(readUri(client->await("window/showDocument")["uri"]),
              AllOf(HasSubstr("Running on the CPU simulator"),
                    HasSubstr("%out: 41xindex = [0, 1, 2,")));
  EXPECT_THAT(getLensTitles(),
              AllOf(IsSupersetOf({"Run on GPU", "Run on simulator"}),
                    Not(Contains(HasSubstr(" ms")))));
}

TEST_F(Running, PrefersMain) {
  start();
  client->edit(uri, "@other() {", "@main() { vector.print str \"main\"");
  EXPECT_EQ(execute("Run on simulator")["output"], "main");
}

TEST_F(Running, InsertsACommentWithDefaults) {
  start();
  std::string title = "Add a gpu-run comment with default arguments";
  client->apply(findAction(title).at("edit"));
  EXPECT_THAT(client->getText(uri),
              HasSubstr("}\n// gpu-run: n=64 out=64\nfunc.func @fill"));
  EXPECT_EQ(findAction(title), nullptr);
}

TEST_F(Running, ShowsFaultsUntilTheirFunctionIsEdited) {
  start();
  client->edit(uri, "%step = arith.constant 1", "%step = arith.constant 3");
  client->getDiagnostics(uri);
  int id = send("Run on simulator");
  client->edit(uri, "@other() {", "@other() {\n// An edit during the run.");
  EXPECT_EQ(client->awaitResponse(id)["result"]["status"], "failed");

  client->edit(uri, "@other", "@renamed");
  Json findings = getFindings("out-of-bounds");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(client->slice(uri, findings[0]["range"]), "memref.store");
  EXPECT_THAT(text(findings[0]["message"]),
              AllOf(HasSubstr("at [66] of shape 64 by thread (22, 0, 0)"),
                    EndsWith("(10 times)")));
  client->edit(uri, "constant 3 ", "constant 2 ");
  EXPECT_THAT(getFindings("out-of-bounds"), IsEmpty());
}

TEST_F(Running, ShowsAWarningOnceAndNoSpoiltResult) {
  start();
  client->edit(uri, "vector.print %n : index",
               "%d = gpu.alloc () : memref<index>\n"
               "memref.store %n, %d[] : memref<index>");
  client->edit(uri, "gpu.terminator",
               "gpu.printf \"\", %tx : index\ngpu.terminator");
  EXPECT_THAT(text(execute("Run on simulator")["transcript"]),
              AllOf(HasSubstr("%out: 64xindex is not shown"),
                    ContainsRegex("warning: [^\n]*printf-format"),
                    Not(ContainsRegex("warning: [^\n]*device-memory"))));
  client->edit(uri, "@other", "@renamed");
  EXPECT_THAT(getFindings("printf-format"), SizeIs(1));
  client->edit(uri, "@renamed", "@other");
  Json faults = getFindings("device-memory");
  ASSERT_THAT(faults, SizeIs(1));
  EXPECT_EQ(faults[0]["severity"], 1);
}

TEST_F(Running, ForgetsFaultsOnceAnyOfTheirCausesIsEdited) {
  start();
  const std::string text =
      "// gpu-run: out=4\n" +
      fillProgram.substr(fillProgram.find("func.func @fill"));
  const std::string caller =
      "\nfunc.func @main() {\n %n = arith.constant 4 : index\n"
      "%m = gpu.alloc host_shared (%n) : memref<?xindex>\n"
      "call @fill(%n, %m) : (index, memref<?xindex>) -> ()\n return\n}";
  struct Case {
    std::string text, before, after;
    size_t numLeft;
  };
  for (const Case &edit : {Case{text, "out=4", "out=32", 0},
                           {text, "// gpu-run: out=4\n", "", 0},
                           {text, "  return\n}\n", "  return\n}\n" + caller, 0},
                           {text, "// gpu-run", "// Why.\n// gpu-run", 1},
                           {text + caller, "constant 4 ", "constant 32 ", 0}}) {
    client->open(uri, edit.text);
    EXPECT_EQ(execute("Run on simulator")["status"], "failed");
    client->edit(uri, edit.before, edit.after);
    EXPECT_THAT(getFindings("out-of-bounds"), SizeIs(edit.numLeft))
        << edit.after;
  }
}

TEST_F(Running, StartsFromAKernelsLaunchOrElseFromTheDefaultEntry) {
  start();
  client->open(uri, readCase("editor/run-from-kernel"));
  for (const char *needle : {"gpu.func", "// run", "module attributes"}) {
    Json result = client->request("workspace/executeCommand",
                                  {{"command", "mlir-gpu.run"},
                                   {"arguments", {client->at(uri, needle)}}});
    EXPECT_EQ(result["status"], "succeeded") << needle;
    EXPECT_THAT(text(result["transcript"]), HasSubstr("Calling @host"));
  }
}

TEST_F(Running, FallsBackOnlyIfItMayAndSaysWhy) {
  if (isFound("GPU"))
    GTEST_SKIP() << "needs a machine without a GPU";
  start();
  Json result = execute("Run on GPU");
  EXPECT_THAT(text(result["transcript"]), HasSubstr("No GPU can be used: "));
  EXPECT_THAT(text(result["message"]),
              ContainsRegex("not on a GPU \\(.+\\): done"));
  client->notify("workspace/didChangeConfiguration",
                 {{"settings", {{"runOn", "gpu"}}}});
  EXPECT_THAT(text(execute("Run on GPU")["message"]),
              StartsWith("cannot run on a GPU"));
  EXPECT_THAT(text(execute("Run on simulator")["transcript"]),
              Not(HasSubstr("No GPU")));
}

TEST_F(Running, SaysThatItIsCompilingAndEndsWithItsFile) {
  fs::path tools =
      fs::path(TempDir()) / ("gpulsp-slow-" + std::to_string(getpid()));
  fs::create_directories(tools);
  std::ofstream(tools / "c++") << "#!/bin/sh\nexec /bin/sleep 100\n";
  fs::permissions(tools / "c++", fs::perms::owner_all);
  start({.capabilities = {{"experimental", {{"mlirGpuRunOutput", true}}}}},
        {"PATH=" + tools.string()});
  int id = send("Run on simulator");
  EXPECT_EQ(client->await("mlir-gpu/runOutput")["text"],
            "Compiling a.mlir ...\n");
  client->notify("textDocument/didClose", client->at(uri, ""));
  EXPECT_EQ(client->awaitResponse(id)["result"]["status"], "cancelled");
  EXPECT_TRUE(eventually([&] { return countProcesses() == 1; }));
  fs::remove_all(tools);
}

TEST_F(Running, HintsAtBadTraffic) {
  start();
  Json whole = {{"textDocument", {{"uri", uri}}},
                {"range",
                 {{"start", toPosition(fillProgram, 0)},
                  {"end", toPosition(fillProgram, fillProgram.size())}}}};
  EXPECT_THAT(text(execute("Run on simulator")["transcript"]),
              AllOf(HasSubstr("note: @fill_kernel in all: "),
                    Not(HasSubstr("touches"))));
  EXPECT_THAT(
      client->request("textDocument/inlayHint", whole),
      Not(Contains(ResultOf([](const Json &hint) { return hint.dump(); },
                            HasSubstr("sectors")))));
  client->edit(uri, "%step = arith.constant 1", "%step = arith.constant 2");
  execute("Run on simulator");
  Json hint = client->request("textDocument/inlayHint", whole).back();
  EXPECT_EQ(hint["label"], "16 sectors, 8 would do");
  EXPECT_EQ(hint["position"]["line"], 12);
}

TEST_F(Running, AnswersWhileItRunsAndCanBeCancelled) {
  start({.capabilities = {{"window", {{"workDoneProgress", true}}},
                          {"experimental", {{"mlirGpuRunOutput", true}}}}});
  makeEndless();
  for (bool cancelsRequest : {true, false}) {
    int id = send("Run on simulator");
    Json progress = client->await("$/progress");
    EXPECT_EQ(progress["value"]["cancellable"], true);
    while (!text(client->await("mlir-gpu/runOutput")["text"])
                .starts_with("Running"))
      ;
    EXPECT_NE(
        client->request("textDocument/hover", client->at(uri, "gpu.launch")),
        nullptr);
    if (cancelsRequest)
      client->notify("$/cancelRequest", {{"id", id}});
    else
      client->notify("window/workDoneProgress/cancel",
                     {{"token", progress["token"]}});
    EXPECT_EQ(client->awaitResponse(id)["result"]["status"], "cancelled");
    EXPECT_EQ(client->await("$/progress")["value"]["kind"], "end");
    EXPECT_EQ(countProcesses(), 1);
  }
}

TEST_F(Running, StopsAnEndlessProgramAndCapsItsOutput) {
  start({.initializationOptions = {{"timeout", 1}}});
  makeEndless("vector.print str \"" + std::string(999, 'x') + "\\n\"");
  Json result = execute("Run on simulator");
  EXPECT_THAT(text(result["message"]), HasSubstr("timed out after 1 s"));
  EXPECT_EQ(text(result["output"]).size(), 1U << 20);
  EXPECT_THAT(text(result["transcript"]), HasSubstr("Only the first MiB"));
}

TEST_F(Running, EndsWithTheServer) {
  start({.capabilities = {{"experimental", {{"mlirGpuRunOutput", true}}}}});
  makeEndless();
  send("Run on simulator");
  client->await("mlir-gpu/runOutput");
  EXPECT_EQ(countProcesses(), 3);
}

TEST_F(Running, IsCancelledByANewRunAndByShutdown) {
  start();
  makeEndless();
  int first = send("Run on simulator"), second = send("Run on simulator");
  EXPECT_EQ(client->awaitResponse(first)["result"]["status"], "cancelled");
  client->request("shutdown");
  EXPECT_EQ(client->getUnclaimed().back()["id"], second);
  EXPECT_EQ(client->awaitResponse(second)["result"]["status"], "cancelled");
  EXPECT_EQ(client->finish(/*isPolite=*/false), 0);
  client.reset();
  fs::remove_all(temporary);
}

TEST_F(Running, StreamsWholeCharacters) {
  start({.capabilities = {{"experimental", {{"mlirGpuRunOutput", true}}}}});
  std::string euros;
  for (int i = 0; i < 100'000; ++i)
    euros += "€";
  client->edit(uri, "%n : index\n  return", "str \"" + euros + "\" return");
  Json result = execute("Run on simulator");
  std::string streamed;
  for (const Json &message : client->getUnclaimed())
    if (message["method"] == "mlir-gpu/runOutput")
      streamed += text(message["params"]["text"]);
  EXPECT_TRUE(result["output"] == euros);
  EXPECT_TRUE(result["transcript"] == streamed);
}

TEST_F(Running, ShowsTheTimeOnAGpu) {
  if (!isFound("CUDA headers"))
    GTEST_SKIP() << "built without the CUDA headers";
  fs::path build = fs::canonical("/proc/self/exe").parent_path().parent_path();
  start({}, {"LD_LIBRARY_PATH=" + (build / "test/run/mock").string()});
  EXPECT_EQ(execute("Run on GPU")["status"], "succeeded");
  EXPECT_THAT(getLensTitles(), Contains("1.5 ms on Mock GPU"));
}
