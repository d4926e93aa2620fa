gpulsp_add_program_test(run)

if(GPULSP_HAS_CUDA_HEADERS)
  # Lists the constants that the project declares itself.
  set(api ${PROJECT_SOURCE_DIR}/server/runtime/CudaApi.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${api})
  file(READ ${api} constants)
  string(REGEX MATCHALL "[ (]CU(DA)?_[A-Z_]+" constants "${constants}")
  list(TRANSFORM constants REPLACE "^.(.+)" "CONSTANT(\\1)\n")
  string(CONCAT constants ${constants})
  file(CONFIGURE OUTPUT CudaConstants.inc CONTENT "${constants}")

  add_library(mock-cuda SHARED Inputs/MockCuda.cpp Inputs/CudaApiCheck.cpp)
  set_target_properties(mock-cuda PROPERTIES UNITY_BUILD OFF)
  target_include_directories(mock-cuda PRIVATE
    ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(mock-cuda PRIVATE
    GPULSP_CPU_DRIVER="$<TARGET_FILE:gpulsp-ptx-driver>")
  target_link_libraries(mock-cuda PRIVATE gpulsp-cuda-headers ${CMAKE_DL_LIBS})
  set_target_properties(mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY mock)
  # Built programs load it, and they have no sanitizer.
  target_compile_options(mock-cuda PRIVATE -O0 -fno-sanitize=all)
  target_link_options(mock-cuda PRIVATE -fno-sanitize=all)
endif()
