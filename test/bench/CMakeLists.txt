# Built by scripts/bench. Its client is timed, so it has an optimized copy.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../support/*.cpp)
add_executable(gpulsp-bench EXCLUDE_FROM_ALL ${sources})
gpulsp_unite_folders(gpulsp-bench)
target_link_libraries(gpulsp-bench PRIVATE gpulsp-test-base)
add_dependencies(gpulsp-bench mlir-gpu-lsp)

# Only scripts/bench installs OpenCL, so nothing looks for it beforehand.
add_executable(gpulsp-bench-pocl EXCLUDE_FROM_ALL opencl/main.cpp)
target_link_libraries(gpulsp-bench-pocl PRIVATE OpenCL)
target_compile_definitions(gpulsp-bench PRIVATE
  GPULSP_POCL="$<TARGET_FILE:gpulsp-bench-pocl>")
