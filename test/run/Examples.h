//===- Examples.h - Running the examples, and reading reports -------------===//

#ifndef GPULSP_TEST_RUN_EXAMPLES_H
#define GPULSP_TEST_RUN_EXAMPLES_H

#include "test/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace mlir::gpulsp::test {

using Json = nlohmann::json;

inline std::string readExample(const std::string &name) {
  return readFile(getSourcePath("examples/" + name + ".mlir"));
}

inline ToolResult simulate(const std::string &text) {
  return runTool({GPULSP_SERVER, "run", "-", "--on=sim", "--format=json"},
                 text);
}

inline std::vector<Json> getEvents(const ToolResult &run, const Json &kind) {
  std::vector<Json> events;
  for (llvm::StringRef line :
       llvm::split(llvm::StringRef(run.errors).trim(), '\n'))
    if (Json event = Json::parse(line); event["kind"] == kind)
      events.push_back(event);
  return events;
}

/// The one line of `text` that has `needle`, from 1.
inline int findLine(llvm::StringRef text, llvm::StringRef needle) {
  EXPECT_EQ(text.count(needle), 1u) << needle.str();
  return text.take_front(text.find(needle)).count('\n') + 1;
}

} // namespace mlir::gpulsp::test

#endif // GPULSP_TEST_RUN_EXAMPLES_H
