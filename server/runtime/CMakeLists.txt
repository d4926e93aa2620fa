find_package(Boost REQUIRED)
find_library(GPULSP_BOOST_CONTEXT libboost_context.a REQUIRED)

# What a built program links. It uses MLIR's headers, but no library of LLVM or of
# a sanitizer.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(gpulsp-runtime STATIC ${sources})
gpulsp_unite_folders(gpulsp-runtime)
# The server links these too, and must not get a program's `main` with them.
set_source_files_properties(CudaDriver.cpp Event.cpp Json.cpp
  PROPERTIES UNITY_GROUP shared)
target_include_directories(gpulsp-runtime PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gpulsp-runtime SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
target_compile_options(gpulsp-runtime PRIVATE -O2 -g0 -Wall -Wextra
  -Wno-missing-field-initializers -ffunction-sections -fdata-sections
  -ftls-model=initial-exec -fno-sanitize=all)
target_link_libraries(gpulsp-runtime PRIVATE Boost::headers
  nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_target_properties(gpulsp-runtime PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  GPULSP_VISIBLE_FOLDERS "server/runtime;passes/Lowering")
set_property(GLOBAL APPEND PROPERTY GPULSP_LAYERS gpulsp-runtime)
