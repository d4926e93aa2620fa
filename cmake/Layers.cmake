# What all code that links LLVM is compiled with.
add_library(gpulsp-base INTERFACE)
target_include_directories(gpulsp-base INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)
target_include_directories(gpulsp-base SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_features(gpulsp-base INTERFACE cxx_std_20)
target_compile_options(gpulsp-base INTERFACE
  $<BUILD_INTERFACE:-Wall -Wextra -Wno-unused-parameter
    -Wno-missing-field-initializers
    -Wno-deprecated-declarations -fvisibility-inlines-hidden>)
target_link_libraries(gpulsp-base INTERFACE MLIR LLVM Threads::Threads)

# Most of the time that a file takes goes into templates that its neighbours
# need too, so the sources of a folder are compiled as one.
function(gpulsp_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# MLIR's headers are most of the time that a file takes to compile.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(gpulsp-precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(gpulsp-precompiled PRIVATE gpulsp-base)
target_precompile_headers(gpulsp-precompiled PRIVATE
  <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h>
  <llvm/ADT/TypeSwitch.h> <llvm/Support/CommandLine.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h> <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/MemRef/IR/MemRef.h> <mlir/IR/BuiltinOps.h>
  <mlir/IR/Matchers.h> <mlir/Pass/Pass.h>)

function(gpulsp_compile_as_llvm target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-exceptions)
endfunction()
gpulsp_compile_as_llvm(gpulsp-precompiled)

# gpulsp_add_layer(NAME [USES layer...] [LINKS library...])
#
# Builds this folder as the library gpulsp-NAME. It may include the layers that
# it USES and those below them; the `layers` test holds it to that.
function(gpulsp_add_layer name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gpulsp-${name} STATIC ${sources})
  gpulsp_unite_folders(gpulsp-${name})
  target_precompile_headers(gpulsp-${name} REUSE_FROM gpulsp-precompiled)
  gpulsp_compile_as_llvm(gpulsp-${name})

  file(RELATIVE_PATH visible ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(layer IN LISTS ARG_USES)
    get_target_property(below gpulsp-${layer} GPULSP_VISIBLE_FOLDERS)
    list(APPEND visible ${below})
    target_link_libraries(gpulsp-${name} PUBLIC gpulsp-${layer})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  target_link_libraries(gpulsp-${name} PUBLIC ${ARG_LINKS} gpulsp-base)
  set_target_properties(gpulsp-${name} PROPERTIES
    GPULSP_VISIBLE_FOLDERS "${visible}")
  set_property(GLOBAL APPEND PROPERTY GPULSP_LAYERS gpulsp-${name})
endfunction()
