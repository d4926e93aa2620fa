# The CPU driver: a libcuda that executes PTX on the runtime's simulator.
find_package(Boost REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(gpulsp-ptx-driver MODULE ${sources})
gpulsp_unite_folders(gpulsp-ptx-driver)
target_include_directories(gpulsp-ptx-driver PRIVATE ${PROJECT_SOURCE_DIR})
# Programs without a sanitizer load it. PTX says where a product is rounded.
target_compile_options(gpulsp-ptx-driver PRIVATE -O2 -g0 -Wall -Wextra
  -Wno-missing-field-initializers -ftls-model=initial-exec -fno-sanitize=all
  -ffp-contract=off -fno-semantic-interposition)
target_link_libraries(gpulsp-ptx-driver PRIVATE gpulsp-runtime Boost::headers
  ${GPULSP_BOOST_CONTEXT} Threads::Threads)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map)
# Its thread-local variables cannot be those of a libstdc++ that is loaded already.
target_link_options(gpulsp-ptx-driver PRIVATE -fno-sanitize=all -static-libstdc++
  LINKER:--version-script=${exports},--no-undefined,--gc-sections
  LINKER:-soname,libcuda.so.1,-Bsymbolic)
set_target_properties(gpulsp-ptx-driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULSP_PTX_DRIVER_FOLDER})
