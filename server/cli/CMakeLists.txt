gpulsp_add_layer(cli USES lsp registry LINKS nlohmann_json::nlohmann_json)
target_link_libraries(gpulsp-cli PRIVATE gpulsp-cuda-headers)

add_executable(mlir-gpu-lsp main.cpp)
target_link_libraries(mlir-gpu-lsp PRIVATE gpulsp-cli)
add_dependencies(mlir-gpu-lsp gpulsp-ptx-driver)
# MLIR allocates so much that the allocator is a fifth of the time to read it.
# A sanitizer brings its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_package(mimalloc 2 REQUIRED)
  target_link_libraries(mlir-gpu-lsp PRIVATE
    -Wl,--push-state,--no-as-needed mimalloc -Wl,--pop-state)
endif()
# Most of flang's libraries is unused, and would be relocated at every start.
target_link_options(mlir-gpu-lsp PRIVATE LINKER:--gc-sections)
