//===- HostAccessesTest.cpp - What the host must not touch, or not yet ----===//

#include "test/unit/Fixture.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

/// A function with `%device`, `%shared`, `%plain` and the token `%start`.
static std::string withBuffers(const std::string &body) {
  return R"(module attributes {gpu.container_module} {
func.func @host(%c: i1, %n: index, %x: f32, %given: !gpu.async.token) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %device = gpu.alloc () : memref<8xf32>
  %shared = gpu.alloc host_shared () : memref<8xf32>
  %plain = memref.alloc() : memref<8xf32>
  %start = gpu.wait async
)" + body +
         R"(
  return
}
func.func private @unknown()
func.func @make() -> memref<8xf32> {
  %m = gpu.alloc () : memref<8xf32>
  return %m : memref<8xf32>
}
func.func @clear(%m: memref<8xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%m : memref<8xf32>)
  return
}
func.func @maybe_clear(%m: memref<8xf32>, %x: f32, %c: i1) {
  scf.if %c { func.call @clear(%m, %x) : (memref<8xf32>, f32) -> () }
  return
}
gpu.module @kernels {
  gpu.func @k(%m: memref<8xf32>, %x: f32, %offset: index) kernel {
    %t = gpu.thread_id x
    %i = arith.addi %t, %offset : index
    memref.store %x, %m[%i] : memref<8xf32>
    gpu.return
  }
}
})";
}

static std::string loadFrom(const std::string &buffer,
                            const std::string &index = "%one") {
  return "memref.load " + buffer + "[" + index + "] : memref<8xf32>\n";
}

static std::string storeTo(const std::string &buffer,
                           const std::string &index = "%one") {
  return "memref.store %x, " + buffer + "[" + index + "] : memref<8xf32>\n";
}

/// An asynchronous launch of four threads, whose token is `%t`.
static std::string startKernel(const std::string &body) {
  return "%t = gpu.launch async [%start] blocks(%bx, %by, %bz) in (%gx = %one, "
         "%gy = %one, %gz = %one) threads(%tx, %ty, %tz) in (%sx = %four, "
         "%sy = %one, %sz = %one) {\n" +
         body + "gpu.terminator\n}\n";
}

static std::string startKernelAt(const std::string &offset) {
  return "%t = gpu.launch_func async [%start] @kernels::@k blocks in (%one, "
         "%one, %one) threads in (%four, %one, %one) args(%shared : "
         "memref<8xf32>, %x : f32, " +
         offset + " : index)\n";
}

static void expectOneFinding(const std::string &start,
                             ArrayRef<std::string> bodies) {
  for (const std::string &body : bodies)
    EXPECT_THAT(File(withBuffers(body)).getFindings(),
                ElementsAre(StartsWith(start)))
        << body;
}

static void expectNoFinding(ArrayRef<std::string> bodies) {
  for (const std::string &body : bodies)
    EXPECT_THAT(File(withBuffers(body)).getFindings(), IsEmpty()) << body;
}

static const std::string writingKernel = startKernel(storeTo("%shared", "%tx")),
                         readingKernel =
                             startKernel(loadFrom("%shared", "%tx")),
                         download =
                             "%t = gpu.memcpy async [%start] %plain, %device : "
                             "memref<8xf32>, memref<8xf32>\n",
                         freePlain = "memref.dealloc %plain : memref<8xf32>\n",
                         freeDevice = "gpu.dealloc %device : memref<8xf32>\n";

TEST(HostAccesses, DeviceMemoryIsFoundThroughViewsAndCalls) {
  expectOneFinding(
      "device-memory",
      {loadFrom("%device"),
       "memref.copy %plain, %device : memref<8xf32> to memref<8xf32>",
       ("%v = memref.cast %device : memref<8xf32> to memref<?xf32>\n"
        "vector.load %v[%n] : memref<?xf32>, vector<2xf32>"),
       "%m = func.call @make() : () -> memref<8xf32>\n" + storeTo("%m"),
       "func.call @clear(%device, %x) : (memref<8xf32>, f32) -> ()",
       "memref.dealloc %shared : memref<8xf32>",
       "gpu.dealloc %plain : memref<8xf32>"});
  expectNoFinding({loadFrom("%shared"),
                   "memref.dim %device, %zero : memref<8xf32>",
                   startKernel(storeTo("%device")), freeDevice + freePlain,
                   "scf.forall (%i) in (8) {\n" + storeTo("%device", "%i") +
                       "} {mapping = [#gpu.block<x>]}",
                   ("func.call @maybe_clear(%device, %x, %c) : "
                    "(memref<8xf32>, f32, i1) -> ()")});
}

TEST(HostAccesses, FreedMemoryIsFoundWhereTheFreeIsCertain) {
  expectOneFinding("out-of-bounds",
                   {freePlain + loadFrom("%plain"), freePlain + freePlain,
                    freeDevice + freeDevice, freeDevice + download,
                    freePlain + "scf.if %c {\n" + storeTo("%plain") + "}",
                    freeDevice + startKernel(storeTo("%device")),
                    freePlain + "func.call @clear(%plain, %x) : "
                                "(memref<8xf32>, f32) -> ()"});
  expectNoFinding(
      {loadFrom("%plain") + freePlain,
       "scf.if %c {\n" + freePlain + "} else {\n" + storeTo("%plain") + "}",
       freeDevice +
           startKernel("memref.dim %device, %zero : memref<8xf32>\n")});
}

TEST(HostAccesses, AnAccessBeforeTheWaitIsFound) {
  expectOneFinding(
      "data-race",
      {writingKernel + loadFrom("%shared") + "gpu.wait [%t]",
       readingKernel + storeTo("%shared"), download + loadFrom("%plain", "%n"),
       download + freePlain, download + "gpu.wait [%start]\n" + freePlain,
       startKernelAt("%four") + loadFrom("%shared", "%four"),
       "scf.if %c {\n" + download + "}\n" + loadFrom("%plain"),
       writingKernel + "scf.for %i = %zero to %n step %one {\n" +
           loadFrom("%shared", "%i") + "}",
       startKernel("%in = arith.cmpi ult, %tx, %n : index\nscf.if %in {\n" +
                   storeTo("%shared", "%tx") + "}\n") +
           loadFrom("%shared", "%zero")});
}

TEST(HostAccesses, NoRaceIsClaimedWhereThereIsDoubt) {
  std::string read = loadFrom("%plain");
  expectNoFinding(
      {download + "gpu.wait [%t]\n" + read, download + "gpu.wait\n" + read,
       download + "%u = gpu.wait async [%given, %t]\ngpu.wait [%u]\n" + read,
       download +
           "%u = arith.select %c, %t, %given : !gpu.async.token\n"
           "gpu.wait [%u]\n" +
           read,
       download + "scf.if %c { gpu.wait [%t] }\n" + read,
       download + "func.call @unknown() : () -> ()\n" + read,
       download + freeDevice + read,
       download +
           "scf.for %i = %zero to %n step %one iter_args(%u = %t) -> "
           "!gpu.async.token {\ngpu.wait [%u]\n" +
           read + "scf.yield %u : !gpu.async.token }",
       readingKernel + loadFrom("%shared"),
       writingKernel + storeTo("%shared", "%four"),
       writingKernel + storeTo("%shared", "%n"),
       startKernelAt("%four") + loadFrom("%shared"),
       startKernel("%in = arith.cmpi ugt, %tx, %one : index\nscf.if %in {\n" +
                   storeTo("%shared", "%tx") + "}\n") +
           loadFrom("%shared", "%zero")});
}

TEST(HostAccesses, FollowAnEditInALaunchOfAHugeFunction) {
  File file(withBuffers(readingKernel + loadFrom("%shared")),
            {.hugeUnitSize = 64});
  std::string reading = loadFrom("%shared", "%tx"),
              writing = storeTo("%shared", "%tx");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit(reading, writing);
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("data-race")));
  file.edit(writing, "gpu.return\n");
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("verify")));
  file.edit("gpu.return\n", reading);
  EXPECT_THAT(file.getFindings(), IsEmpty());
}
