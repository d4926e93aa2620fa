//===- HostMemoryTest.cpp - host-memory and its fix -----------------------===//

#include "test/unit/ApplyAction.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static const std::string
    allocation = "%h = memref.alloc() : memref<4xf32>\n",
    unranked = "%u = memref.cast %h : memref<4xf32> to memref<*xf32>\n",
    registration = unranked + "gpu.host_register %u : memref<*xf32>\n";

/// A launch that loads from `%h` between `before` and `after`.
static std::string write(const std::string &before,
                         const std::string &after = "") {
  std::string text = withLaunch("%given: memref<4xf32>, %c: i1", before,
                                "%x = memref.load %h[%tx] : memref<4xf32>");
  text.insert(text.rfind("return"), after);
  return text + R"(
memref.global @table : memref<4xf32>
func.func private @unknown(memref<*xf32>)
func.func private @printMemrefF32(memref<*xf32>)
func.func @pin(%m: memref<*xf32>) {
  gpu.host_register %m : memref<*xf32>
  return
}
func.func @measure(%m: memref<*xf32>) {
  %rank = memref.rank %m : memref<*xf32>
  return
})";
}

static std::string call(const std::string &callee) {
  return unranked + "func.call @" + callee + "(%u) : (memref<*xf32>) -> ()\n";
}

TEST(HostMemory, IsFoundThroughViewsAndHarmlessUses) {
  for (const std::string &text :
       {write(allocation), write("%h = memref.alloca() : memref<4xf32>"),
        write("%h = memref.get_global @table : memref<4xf32>"),
        write("%all = memref.alloc() : memref<8xf32>\n"
              "%part = memref.subview %all[0] [4] [1] : memref<8xf32> to "
              "memref<4xf32, strided<[1]>>\n"
              "%h = memref.cast %part : memref<4xf32, strided<[1]>> to "
              "memref<4xf32>"),
        write(allocation +
              "memref.copy %given, %h : memref<4xf32> to memref<4xf32>"),
        write(allocation + call("measure")),
        write(allocation + call("printMemrefF32")),
        write(allocation, registration), write(allocation, call("unknown"))})
    EXPECT_THAT(File(text).getFindings(),
                ElementsAre(StartsWith("host-memory '%h'")))
        << text;
}

TEST(HostMemory, IsNotClaimedWhereThereIsDoubt) {
  for (const std::string &text :
       {write(allocation + registration),
        write(allocation + "scf.if %c {\n" + registration + "}"),
        write(allocation + call("pin")), write(allocation + call("unknown")),
        write(allocation + "%p = memref.extract_aligned_pointer_as_index %h : "
                           "memref<4xf32> -> index"),
        write(allocation + "%box = memref.alloca() : memref<memref<4xf32>>\n"
                           "memref.store %h, %box[] : memref<memref<4xf32>>"),
        write("%h = gpu.alloc () : memref<4xf32>"),
        write("%h = memref.cast %given : memref<4xf32> to memref<4xf32>"),
        write("%far = memref.alloc() : memref<4xf32, 1>\n"
              "%h = memref.memory_space_cast %far : memref<4xf32, 1> to "
              "memref<4xf32>"),
        write("%h = memref.get_global @table : memref<4xf32>") +
            "\nfunc.func @setUp() {\n%h = memref.get_global @table : "
            "memref<4xf32>\n" +
            registration + "return\n}",
        withLaunch("", allocation, "%n = memref.rank %h : memref<4xf32>"),
        withLaunch("", allocation,
                   unranked + "%n = memref.rank %u : memref<*xf32>")})
    EXPECT_THAT(File(text).getFindings(), IsEmpty()) << text;
}

TEST(HostMemory, IsFoundAtACallThatLeadsToALaunch) {
  File file(write("%h = memref.cast %given : memref<4xf32> to memref<4xf32>") +
            R"(
func.func @relay(%m: memref<4xf32>, %c: i1) {
  call @host(%m, %c) : (memref<4xf32>, i1) -> ()
  return
}
func.func @main(%c: i1) {
  %mine = memref.alloc() : memref<4xf32>
  call @relay(%mine, %c) : (memref<4xf32>, i1) -> ()
  return
})");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(AllOf(StartsWith("host-memory '%mine'"),
                                EndsWith("this call gives it to a kernel"))));
  file.edit("load %h[%tx]", "rank %h");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("rank %h", "load %h[%tx]");
  ASSERT_TRUE(applyAction(file, "@relay(%mine", "Register %mine"));
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(HostMemory, IsFoundInAnyArgumentThatTheKernelUses) {
  File file(R"(module attributes {gpu.container_module} {
    gpu.module @m {
      gpu.func @k(%used: memref<f32>, %unused: memref<f32>) kernel {
        %x = memref.load %used[] : memref<f32>
        gpu.return
      }
    }
    func.func @relay(%a: memref<f32>, %b: memref<f32>, %n: index) {
      gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
          args(%b : memref<f32>, %a : memref<f32>)
      return
    }
    func.func @main(%device: memref<f32>, %n: index) {
      %h = memref.alloc() : memref<f32>
      call @relay(%h, %h, %n) : (memref<f32>, memref<f32>, index) -> ()
      return
    }
  })");
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("host-memory '%h'")));
  file.edit("(%h, %h", "(%h, %device");
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(HostMemory, TheFixUnregistersAtEveryExitOrIsNotOffered) {
  const std::string onStack = "%h = memref.alloca() : memref<4xf32>\n";
  File forked(write(onStack, "cf.cond_br %c, ^a, ^b\n^a:\nreturn\n^b:\n"));
  ASSERT_TRUE(applyAction(forked, "%h[%tx]", "Register %h"));
  EXPECT_THAT(forked.getFindings(), IsEmpty());
  EXPECT_THAT(
      forked.getText().str(),
      HasSubstr(
          "^a:\ngpu.host_unregister %h_unranked : memref<*xf32>\nreturn\n"
          "^b:\ngpu.host_unregister %h_unranked : memref<*xf32>\nreturn\n"));

  File looping(
      write("cf.br ^a\n^a:\n%h = memref.get_global @table : memref<4xf32>",
            "cf.cond_br %c, ^a, ^b\n^b:\n"));
  EXPECT_THAT(looping.getFindings(), ElementsAre(StartsWith("host-memory")));
  EXPECT_FALSE(applyAction(looping, "%h[%tx]", "Register"));
}

TEST(HostMemory, FollowsAnEditOfACallee) {
  File file(write(allocation + call("pin")));
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("gpu.host_register %m", "gpu.host_unregister %m");
  EXPECT_THAT(file.getFindings(), SizeIs(1));
}

TEST(HostMemory, TheFixRegistersAndUnregisters) {
  File file(write("%h = memref.alloc() : memref<4xf32> // kept\n"
                  "  %h_unranked = arith.constant 0 : index",
                  "memref.dealloc %h : memref<4xf32>\n  "));
  ASSERT_TRUE(applyAction(file, "%h[%tx]", "Register %h"));
  EXPECT_THAT(file.getFindings(), IsEmpty());
  EXPECT_THAT(
      file.getText().str(),
      AllOf(HasSubstr("// kept\n"
                      "  %h_unranked_1 = memref.cast %h : memref<4xf32> to "
                      "memref<*xf32>\n"
                      "  gpu.host_register %h_unranked_1 : memref<*xf32>\n"),
            HasSubstr("  gpu.host_unregister %h_unranked_1 : memref<*xf32>\n"
                      "  memref.dealloc %h")));
  EXPECT_FALSE(applyAction(file, "%h[%tx]", "Register"));
}

TEST(HostMemory, TheFixWorksOnALaunchFuncButNotOnAConstant) {
  File file(R"(module attributes {gpu.container_module} {
    gpu.module @m {
      gpu.func @k(%a: memref<f32>, %b: memref<f32>) kernel { gpu.return }
    }
    memref.global constant @fixed : memref<f32> = dense<1.0>
    func.func @f(%n: index) {
      %g = memref.get_global @fixed : memref<f32>
      scf.for %i = %n to %n step %n {
        %0 = memref.alloca() : memref<f32>
        gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
            args(%0 : memref<f32>, %g : memref<f32>)
      }
      return
    }
  })");
  EXPECT_THAT(file.getFindings(), SizeIs(2));
  EXPECT_FALSE(applyAction(file, "args(", "Register %g"));
  ASSERT_TRUE(applyAction(file, "args(", "Register %0"));
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("host-memory '%g'")));
  EXPECT_THAT(
      file.getText().str(),
      HasSubstr("gpu.host_unregister %unranked : memref<*xf32>\n      }"));
}

TEST(HostMemory, ARegistrationEndsAndCoversOnlyWhatItEncloses) {
  const std::string undo = "gpu.host_unregister %u : memref<*xf32>\n";
  EXPECT_THAT(File(write(allocation + registration, undo)).getFindings(),
              IsEmpty());
  EXPECT_THAT(File(write(allocation + registration + undo)).getFindings(),
              SizeIs(1));

  File file(readCase("editor/hostfix-hides-warnings"));
  auto count = [&] { return file.getFindings("host-memory").size(); };
  ASSERT_EQ(count(), 3u);
  for (unsigned left : {2, 1, 0}) {
    std::vector<Finding> findings =
        getDiagnostics(file.document, file.settings);
    std::string from = file.getText().substr(findings[0].range.begin).str();
    // The three launches are alike up to their function's end.
    ASSERT_TRUE(applyAction(file, from, "Register %h"));
    EXPECT_EQ(count(), left) << file.getText().str();
  }
  ToolResult run =
      runTool({GPULSP_SERVER, "run", "--on=sim", "-"}, file.getText().str());
  EXPECT_EQ(run.output, "3\n") << run.errors;
  EXPECT_EQ(run.status, 0) << run.errors;
}

TEST(HostMemory, ARegistrationCoversAFunctionOnlyIfItEnclosesEveryCall) {
  const std::string global = "%h = memref.get_global @table : memref<4xf32>\n";
  const std::string callHost =
      "func.call @host(%h, %c) : (memref<4xf32>, i1) -> ()\n";
  File file(write(global) + "\nfunc.func @main(%c: i1) {\n" + global +
            registration + callHost +
            "gpu.host_unregister %u : memref<*xf32>\n// after\nreturn\n}");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("// after", callHost);
  EXPECT_THAT(file.getFindings("host-memory"), SizeIs(1));
  // The first call would register it a second time.
  EXPECT_FALSE(applyAction(file, "%h[%tx]", "Register"));
}

TEST(HostMemory, TheFixEnclosesOnlyTheLaunchOfABufferThatOthersHave) {
  for (const std::string &after : {registration, call("unknown")}) {
    File file(write(allocation, after));
    ASSERT_TRUE(applyAction(file, "%h[%tx]", "Register"));
    EXPECT_THAT(file.getText().str(),
                AllOf(HasSubstr("memref<*xf32>\n  gpu.launch"),
                      HasSubstr("}\n  gpu.host_unregister %h_unranked")));
    EXPECT_THAT(file.getFindings(), IsEmpty());
  }
}

TEST(HostMemory, IsFoundInWhatACallReturns) {
  auto make = [](const std::string &body) {
    return write("%h = func.call @make(%given) : (memref<4xf32>) -> "
                 "memref<4xf32>") +
           "\nfunc.func @make(%in: memref<4xf32>) -> memref<4xf32> {\n" + body +
           "return %h : memref<4xf32>\n}\n"
           "func.func @same(%m: memref<4xf32>) -> memref<4xf32> {\n"
           "return %m : memref<4xf32>\n}";
  };
  const std::string global = "%h = memref.get_global @table : memref<4xf32>\n";
  auto choose = [](const std::string &other) {
    const std::string yield = "scf.yield %a : memref<4xf32>\n}";
    return "%c = arith.constant true\n%h = scf.if %c -> memref<4xf32> {\n"
           "%a = memref.alloc() : memref<4xf32>\n" +
           yield + " else {\n%a = " + other + yield + "\n";
  };
  const std::string returnsEarly =
      "%c = arith.constant true\ncf.cond_br %c, ^a, ^b\n^a:\n"
      "%a = memref.alloc() : memref<4xf32>\nreturn %a : memref<4xf32>\n^b:\n";
  for (const std::string &body :
       {allocation, global, returnsEarly + allocation,
        choose("memref.alloc() : memref<4xf32>\n"),
        std::string("%a = memref.alloc() : memref<4xf32>\n%h = func.call "
                    "@same(%a) : (memref<4xf32>) -> memref<4xf32>\n")}) {
    File file(make(body));
    EXPECT_THAT(file.getFindings(), ElementsAre(HasSubstr(" in @make)")))
        << body;
    ASSERT_TRUE(applyAction(file, "%h[%tx]", "Register %h"));
    EXPECT_THAT(file.getFindings(), IsEmpty()) << file.getText().str();
  }
  for (const std::string &body :
       {allocation + registration, global + registration,
        allocation + call("unknown"), returnsEarly + allocation + registration,
        choose("gpu.alloc host_shared () : memref<4xf32>\n"),
        std::string("%h = gpu.alloc host_shared () : memref<4xf32>\n"),
        std::string("%h = memref.cast %in : memref<4xf32> to memref<4xf32>\n"),
        std::string("%h = func.call @make(%in) : (memref<4xf32>) -> "
                    "memref<4xf32>\n")})
    EXPECT_THAT(File(make(body)).getFindings(), IsEmpty()) << body;

  File file(make(allocation));
  ASSERT_THAT(file.getFindings(), SizeIs(1));
  file.edit("memref.alloc()", "gpu.alloc host_shared ()");
  EXPECT_THAT(file.getFindings(), IsEmpty());
}
