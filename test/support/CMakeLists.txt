add_library(gpulsp-test-base INTERFACE)
target_compile_definitions(gpulsp-test-base INTERFACE
  GPULSP_SERVER="$<TARGET_FILE:mlir-gpu-lsp>"
  GPULSP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GPULSP_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
target_link_libraries(gpulsp-test-base
  INTERFACE gpulsp-base nlohmann_json::nlohmann_json)

add_library(gpulsp-test-support STATIC Client.cpp Files.cpp)
target_link_libraries(gpulsp-test-support PUBLIC gpulsp-test-base GTest::gmock)
target_compile_options(gpulsp-test-support PRIVATE ${unoptimized})
target_precompile_headers(gpulsp-test-support PRIVATE
  <gmock/gmock.h> <llvm/ADT/StringExtras.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <nlohmann/json.hpp> <fstream> <random>)
