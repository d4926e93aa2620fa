cmake_minimum_required(VERSION 3.22)
project(mlir-gpu-lsp VERSION 0.1.0 LANGUAGES C CXX)

option(GPULSP_BUILD_TESTS "Build the tests" ON)
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Under the build folder and under a prefix. No library path leads there.
set(GPULSP_PTX_DRIVER_FOLDER lib/mlir-gpu-lsp/ptx-driver)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(CudaHeaders)
include(Layers)

add_subdirectory(passes)
add_subdirectory(server)
include(Install)

if(GPULSP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
