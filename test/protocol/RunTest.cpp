//===- RunTest.cpp - Running and compiling in the editor ------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <filesystem>
#include <fstream>
#include <gmock/gmock.h>
#include <sstream>
#include <thread>
#include <unistd.h>

using namespace mlir::gpulsp::test;
using namespace testing;
namespace fs = std::filesystem;

static const std::string fillProgram =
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

static std::string text(const Json &value) { return value; }

static std::string readIfThere(const std::string &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

static std::string readUri(const std::string &fileUri) {
  return readIfThere(fileUri.substr(std::string("file://").size()));
}

/// Waits for something that the server does without saying so.
static bool eventually(const std::function<bool()> &holds) {
  for (int i = 0; i < 3000 && !holds(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return holds();
}

namespace {
class Running : public Test {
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
} // namespace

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
  execute("Run on simulator");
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
