//===- Files.h - The inputs of the tests ----------------------------------===//

#ifndef GPULSP_TEST_SUPPORT_FILES_H
#define GPULSP_TEST_SUPPORT_FILES_H

#include <string>
#include <vector>

namespace mlir::gpulsp::test {

std::string readFile(const std::string &path);
/// A path in the checkout.
std::string getSourcePath(const std::string &relative);
/// `test/cases/NAME.mlir`
std::string readCase(const std::string &name);
std::vector<std::string> listCases();

struct CorpusFile {
  std::string path;
  unsigned numLaunches;
  /// `mlir-opt` or `fir-opt`
  std::string tool;
  bool isAcceptedSplit;
  bool isAcceptedWhole;
};

/// The IR files of the folder that GPULSP_CORPUS names, or none if it is not
/// set.
std::vector<CorpusFile> listCorpus();

#define SKIP_WITHOUT_CORPUS()                                                  \
  if (::mlir::gpulsp::test::listCorpus().empty())                              \
  GTEST_SKIP() << "needs the corpus: scripts/test --corpus DIR"

/// `usual`, or with GPULSP_SEEDS=N more than a quick run can try.
unsigned getNumSeeds(unsigned usual);

struct ToolResult {
  int status;
  std::string output;
  std::string errors;
};

/// Runs a program with `input` on its standard input. A name without a `/` is
/// one of LLVM's tools.
ToolResult runTool(std::vector<std::string> command, const std::string &input);

} // namespace mlir::gpulsp::test

#endif // GPULSP_TEST_SUPPORT_FILES_H
