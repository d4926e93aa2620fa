if(NOT TARGET gpulsp::cli)
  add_library(gpulsp::cli ALIAS gpulsp-cli)
endif()
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embedding example)
foreach(target demo demo-lsp demo-plugin)
  target_compile_options(${target} PRIVATE ${unoptimized})
endforeach()

gpulsp_add_program_test(embedding)
add_dependencies(gpulsp-embedding-tests demo-lsp demo-plugin)
target_compile_definitions(gpulsp-embedding-tests PRIVATE
  DEMO_SERVER="$<TARGET_FILE:demo-lsp>"
  DEMO_PLUGIN="$<TARGET_FILE:demo-plugin>")
