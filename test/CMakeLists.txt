# Each folder of lit tests is one CTest test.
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
foreach(folder passes cli install run)
  add_test(NAME lit-${folder}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv --show-unsupported
            ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()

get_property(layers GLOBAL PROPERTY GPULSP_LAYERS)
foreach(layer IN LISTS layers)
  get_target_property(visible ${layer} GPULSP_VISIBLE_FOLDERS)
  list(JOIN visible "," visible)
  list(APPEND rules ${visible})
endforeach()
add_test(NAME layers
  COMMAND ${CMAKE_COMMAND} "-DRULES=${rules}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckLayers.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Optimizing GoogleTest's templates takes far longer than running them.
set(unoptimized -O0)

find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# Builds the tests in this folder as gpulsp-NAME-tests.
function(gpulsp_add_googletest name)
  set(target gpulsp-${name}-tests)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${target} ${sources})
  gpulsp_unite_folders(${target})
  target_compile_options(${target} PRIVATE ${unoptimized})
  target_link_libraries(${target}
    PRIVATE ${ARGN} gpulsp-test-support GTest::gmock_main)
  gtest_discover_tests(${target} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endfunction()

# The same, for tests that only start mlir-gpu-lsp.
function(gpulsp_add_program_test name)
  gpulsp_add_googletest(${name})
  add_dependencies(gpulsp-${name}-tests mlir-gpu-lsp)
  target_precompile_headers(gpulsp-${name}-tests REUSE_FROM gpulsp-test-support)
endfunction()

add_subdirectory(support)
add_subdirectory(run)
add_subdirectory(ptx)
add_subdirectory(ordering)
add_subdirectory(unit)
add_subdirectory(protocol)
add_subdirectory(embedding)
add_subdirectory(editors)
add_subdirectory(parity)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(docs)
