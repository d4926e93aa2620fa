gpulsp_add_layer(device USES lowering runtime)
target_link_libraries(gpulsp-device PRIVATE
  gpulsp-cuda-headers nlohmann_json::nlohmann_json)

# One object for Linker.cpp to embed: the runtime, and what it needs of Boost and
# of libstdc++, which may be older where a program starts. Every run links this
# object, so it keeps only what the runtime's C functions reach.
set(runtime ${CMAKE_CURRENT_BINARY_DIR}/runtime.o)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
  OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(OUTPUT ${runtime}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-nm --extern-only $<TARGET_FILE:gpulsp-runtime>
          | sed -n "/ _Z/d; s/.* [TDBR] /--undefined=/p" > ${runtime}.roots
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/ld.lld --relocatable -o ${runtime}
          --gc-sections @${runtime}.roots --force-group-allocation --discard-locals
          --whole-archive $<TARGET_FILE:gpulsp-runtime> --no-whole-archive
          ${GPULSP_BOOST_CONTEXT} ${libstdcxx}
  DEPENDS gpulsp-runtime VERBATIM)
set_source_files_properties(Linker.cpp PROPERTIES
  OBJECT_DEPENDS ${runtime}
  COMPILE_DEFINITIONS
    "GPULSP_RUNTIME_OBJECT=\"${runtime}\";GPULSP_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\"")
