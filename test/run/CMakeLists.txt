gpulsp_add_program_test(run)

if(GPULSP_HAS_CUDA_HEADERS)
  add_library(mock-cuda SHARED Inputs/MockCuda.cpp)
  target_link_libraries(mock-cuda PRIVATE gpulsp-cuda-headers)
  set_target_properties(mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY mock)
  # Built programs load it, and they have no sanitizer.
  target_compile_options(mock-cuda PRIVATE -fno-sanitize=all)
  target_link_options(mock-cuda PRIVATE -fno-sanitize=all)
endif()
