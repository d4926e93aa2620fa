# The CUDA headers are optional. Without them there is no occupancy; everything
# else works. scripts/install-cuda puts them in build/cuda.
option(GPULSP_USE_CUDA "Use the CUDA headers if they are found" ON)
add_library(gpulsp-cuda-headers INTERFACE)
find_path(GPULSP_CUDA_INCLUDE_DIR cuda_occupancy.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH ${PROJECT_BINARY_DIR}/cuda /usr/local/cuda
  PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
if(GPULSP_USE_CUDA AND GPULSP_CUDA_INCLUDE_DIR)
  # The driver functions that the runtime calls are all in CUDA 12.
  file(STRINGS ${GPULSP_CUDA_INCLUDE_DIR}/cuda.h GPULSP_HAS_CUDA_HEADERS
    REGEX "^#define CUDA_VERSION (1[2-9]|[2-9][0-9])[0-9][0-9][0-9]")
endif()
if(GPULSP_HAS_CUDA_HEADERS)
  target_include_directories(gpulsp-cuda-headers SYSTEM INTERFACE
    $<BUILD_INTERFACE:${GPULSP_CUDA_INCLUDE_DIR}>)
  target_compile_definitions(gpulsp-cuda-headers INTERFACE
    GPULSP_HAS_CUDA_HEADERS)
endif()
