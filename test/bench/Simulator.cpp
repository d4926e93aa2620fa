//===- Simulator.cpp - The simulator beside PoCL --------------------------===//
//
// PoCL runs the same kernels on the same cores, with no checks.
//
//===----------------------------------------------------------------------===//

#include "test/bench/Sections.h"
#include "test/bench/Table.h"
#include "test/support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>
#include <cstring>
#include <sstream>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::bench;
using llvm::formatv;
using Command = std::vector<std::string>;

namespace {
struct FloatBuffer {
  /// As the kernel's function declares it: `?x32`.
  std::string type;
  std::vector<int> shape;
};

/// A function in MLIR that makes one launch, and its twin in OpenCL, which is
/// `kernels/NAME.cl`.
struct Twins {
  std::string title;
  std::string file;
  std::string name;
  /// The last is the result.
  std::vector<FloatBuffer> buffers;
  std::array<int, 2> threads, block;
};

/// Of a process that launches one of the twins.
struct Outcome {
  double launchMs, processMs;
  std::vector<float> result;
};

struct Usage {
  double cpuMs, peakMiB;
};
} // namespace

static test::ToolResult runOrThrow(const Command &command,
                                   const std::string &input = "") {
  test::ToolResult result = test::runTool(command, input);
  if (result.status)
    throw std::runtime_error(llvm::join(command, " ") +
                             " failed: " + result.errors);
  return result;
}

static std::vector<Twins> listTwins() {
  std::vector<Twins> all;
  for (int n : {128, 512, 1024})
    all.push_back({formatv("Tiled matmul, {0}×{0}", n),
                   "examples/matmul.mlir",
                   "matmul",
                   std::vector<FloatBuffer>(3, {"?x?", {n, n}}),
                   {n, n},
                   {16, 16}});
  for (int n : {256, 2048})
    all.push_back({formatv("Five-point stencil, {0}×{0}", n),
                   "test/bench/kernels/stencil.mlir",
                   "stencil",
                   std::vector<FloatBuffer>(2, {"?x?", {n, n}}),
                   {n, n},
                   {16, 16}});
  for (int n : {1 << 16, 1 << 22})
    all.push_back({formatv("Reduction of {0:N}", n),
                   "examples/reduction.mlir",
                   "sum",
                   {{"?", {n}}, {"1", {1}}},
                   {n, 1},
                   {256, 1}});
  for (int n : {256, 2048})
    all.push_back({formatv("Attention, {0}×32", n),
                   "test/bench/kernels/attention.mlir",
                   "attention",
                   std::vector<FloatBuffer>(4, {"?x32", {n, 32}}),
                   {32, n},
                   {32, 8}});
  return all;
}

static size_t countFloats(const FloatBuffer &buffer) {
  return llvm::product_of(buffer.shape);
}

/// Both twins write the launch's seconds, and then the result.
static Outcome runTwin(const Twins &twins, const Command &command,
                       const std::string &input = "") {
  std::string output;
  Outcome outcome;
  outcome.processMs =
      timeOnce([&] { output = runOrThrow(command, input).output; });
  outcome.result.resize(countFloats(twins.buffers.back()));
  double seconds;
  size_t resultBytes = outcome.result.size() * sizeof(float);
  if (output.size() != sizeof(seconds) + resultBytes)
    throw std::runtime_error(twins.title + ": the output has the wrong size");
  std::memcpy(&seconds, output.data(), sizeof(seconds));
  std::memcpy(outcome.result.data(), &output[sizeof(seconds)], resultBytes);
  outcome.launchMs = 1000 * seconds;
  return outcome;
}

static Outcome runOnSimulator(const Twins &twins) {
  Command command = {ours,       "run",           "-",
                     "--on=sim", "--entry=timed", "--timeout=0"};
  std::vector<std::string> names, types, parameters;
  for (auto [index, buffer] : llvm::enumerate(twins.buffers)) {
    names.push_back(formatv("%b{0}", index));
    types.push_back("memref<" + buffer.type + "xf32>");
    parameters.push_back(names.back() + ": " + types.back());
    command.push_back(formatv("--arg=b{0}={1:$[x]}", index,
                              llvm::iterator_range(buffer.shape)));
  }
  std::string timed = formatv(
      R"(
    func.func private @rtclock() -> f64
    func.func private @write(i32, index, index) -> index
    func.func @timed({0}) {{
      %start = call @rtclock() : () -> f64
      call @{1}({2}) : ({3}) -> ()
      gpu.wait
      %end = call @rtclock() : () -> f64
      %seconds = arith.subf %end, %start : f64
      %slot = memref.alloca() : memref<f64>
      memref.store %seconds, %slot[] : memref<f64>
      %stdout = arith.constant 1 : i32
      %time = memref.extract_aligned_pointer_as_index %slot : memref<f64> -> index
      %timeBytes = arith.constant 8 : index
      call @write(%stdout, %time, %timeBytes) : (i32, index, index) -> index
      %result = memref.extract_aligned_pointer_as_index {4} -> index
      %resultBytes = arith.constant {5} : index
      call @write(%stdout, %result, %resultBytes) : (i32, index, index) -> index
      return
    })",
      llvm::join(parameters, ", "), twins.name, llvm::join(names, ", "),
      llvm::join(types, ", "), parameters.back(),
      countFloats(twins.buffers.back()) * sizeof(float));
  return runTwin(twins, command,
                 test::readFile(test::getSourcePath(twins.file)) + timed);
}

/// `mode` is `cold` or `warm`, and `cache` is where PoCL keeps compiled code.
static Outcome runOnPocl(const Twins &twins, const std::string &mode,
                         const std::string &cache) {
  Command command = {
      "/usr/bin/env",
      "POCL_CACHE_DIR=" + cache,
      GPULSP_POCL,
      mode,
      test::getSourcePath("test/bench/kernels/" + twins.name + ".cl"),
      twins.name};
  for (int size : {twins.buffers[0].shape[0], twins.threads[0],
                   twins.threads[1], twins.block[0], twins.block[1]})
    command.push_back(std::to_string(size));
  for (const FloatBuffer &buffer : twins.buffers)
    command.push_back(std::to_string(countFloats(buffer)));
  return runTwin(twins, command);
}

/// PoCL fuses products with sums, and its blocks add in any order.
static void expectAgreement(const Twins &twins, const Outcome &simulated,
                            const Outcome &pocl) {
  constexpr double tolerance = 1e-4;
  for (auto [index, left, right] :
       llvm::enumerate(simulated.result, pocl.result))
    if (!(std::abs(left - right) <= tolerance * std::abs(right)))
      throw std::runtime_error(
          formatv("{0}: element {1} is {2:F6} here, and {3:F6} on PoCL",
                  twins.title, index, left, right));
}

/// Repeats `work` three times, or until it has had ten seconds.
static void repeatBriefly(llvm::function_ref<void()> work) {
  double spentMs = 0;
  for (int round = 0; round < 3 && spentMs < 10'000; ++round)
    spentMs += timeOnce(work);
}

static void compareWithPocl(const Twins &twins, const std::string &cache) {
  std::vector<double> launches[2], processes[2];
  repeatBriefly([&] {
    (void)llvm::sys::fs::remove_directories(cache);
    Outcome simulated = runOnSimulator(twins);
    Outcome cold = runOnPocl(twins, "cold", cache);
    Outcome warm = runOnPocl(twins, "warm", cache);
    expectAgreement(twins, simulated, cold);
    expectAgreement(twins, simulated, warm);
    launches[0].push_back(simulated.launchMs);
    launches[1].push_back(warm.launchMs);
    processes[0].push_back(simulated.processMs);
    processes[1].push_back(cold.processMs);
  });
  std::vector<std::string> cells = {twins.title};
  for (const std::vector<double> *times : {launches, processes}) {
    double simulated = getMedian(times[0]), pocl = getMedian(times[1]);
    llvm::append_values(cells, format(simulated), format(pocl),
                        format(simulated / pocl) + "×");
  }
  printRow(cells);
}

/// Measures a built program, so that the compiler's memory does not hide its
/// own, and prints a row. It has two buffers of `numFloats`.
static Usage measureProgram(const std::string &title, const std::string &file,
                            const Command &arguments, size_t numFloats,
                            const std::string &program) {
  Command build = {ours, "build", "--on=sim", test::getSourcePath(file),
                   "-o", program};
  llvm::append_range(build, arguments);
  runOrThrow(build);
  std::vector<double> times, peaks;
  repeatBriefly([&] {
    // A child of this process would count this process's memory as its own.
    std::string errors =
        runOrThrow({"/usr/bin/time", "--format=usage %U %S %M", program})
            .errors;
    std::string word;
    double user, system, peakKiB;
    std::istringstream(errors.substr(errors.rfind("usage "))) >> word >> user >>
        system >> peakKiB;
    times.push_back(1000 * (user + system));
    peaks.push_back(peakKiB / 1024);
  });
  Usage usage = {getMedian(times), getMedian(peaks)};
  double dataMiB = double(2 * numFloats * sizeof(float)) / (1 << 20);
  printRow({title, format(usage.cpuMs), format(usage.peakMiB), format(dataMiB),
            format(usage.peakMiB / dataMiB) + "×"});
  return usage;
}

static void measureMemory(const std::string &program) {
  printHeader(
      {"Built program", "CPU, ms", "Peak, MiB", "Data, MiB", "Peak to data"});
  measureProgram("SAXPY of 10,000,000", "examples/saxpy.mlir",
                 {"--arg=x=10000000", "--arg=y=10000000"}, 10'000'000, program);
  auto measureCopy = [&](size_t n) {
    return measureProgram(
        formatv("Copy of {0}×{0}", n), "test/bench/kernels/copy.mlir",
        {formatv("--arg=in={0}x{0}", n), formatv("--arg=out={0}x{0}", n)},
        n * n, program);
  };
  Usage tenth = measureCopy(1296), whole = measureCopy(4096);
  printRow({"Growth of the copy, for 10.0 times the data",
            format(whole.cpuMs / tenth.cpuMs) + "×",
            format(whole.peakMiB / tenth.peakMiB) + "×", "", ""});
}

void bench::timeSimulator() {
  llvm::SmallString<128> path;
  if (llvm::sys::fs::createUniqueDirectory("gpulsp-bench", path))
    throw std::runtime_error("cannot make a temporary folder");
  std::string folder = path.c_str();
  llvm::scope_exit cleanUp(
      [&] { (void)llvm::sys::fs::remove_directories(folder); });

  printHeader({"Work", "The launch, ms", "PoCL's, warm", "Times PoCL's",
               "All of `run`, ms", "PoCL's process, cold cache",
               "Times PoCL's"});
  for (const Twins &twins : listTwins())
    compareWithPocl(twins, folder + "/cache");
  measureMemory(folder + "/program");
}
