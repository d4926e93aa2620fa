# The component Runtime is the programs and the examples. Development is the
# CMake package MLIRGPULSP, whose targets are gpulsp::NAME for each layer.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The programs carry all that `run` links, and find MLIR where it was built.
set_target_properties(mlir-gpu-lsp mlir-gpu-opt PROPERTIES
  INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS mlir-gpu-lsp mlir-gpu-opt COMPONENT Runtime)
install(TARGETS gpulsp-ptx-driver DESTINATION ${GPULSP_PTX_DRIVER_FOLDER}
  COMPONENT Runtime)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/mlir-gpu-lsp
  COMPONENT Runtime)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT Runtime)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR}
  COMPONENT Runtime)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/mlir-gpu-lsp)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/MLIRGPULSP)
get_property(libraries GLOBAL PROPERTY GPULSP_LAYERS)
list(APPEND libraries gpulsp-base gpulsp-cuda-headers)
foreach(library IN LISTS libraries)
  string(REPLACE "gpulsp-" "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
endforeach()
target_include_directories(gpulsp-base INTERFACE $<INSTALL_INTERFACE:${headers}>)

install(TARGETS ${libraries} EXPORT Targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/mlir-gpu-lsp COMPONENT Development)
install(EXPORT Targets NAMESPACE gpulsp:: DESTINATION ${package}
  COMPONENT Development)
install(DIRECTORY passes server DESTINATION ${headers} COMPONENT Development
  FILES_MATCHING PATTERN *.h PATTERN *.def PATTERN ptx EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/passes DESTINATION ${headers}
  COMPONENT Development FILES_MATCHING PATTERN *.h.inc PATTERN CMakeFiles EXCLUDE)

configure_file(cmake/Config.cmake.in package/MLIRGPULSPConfig.cmake @ONLY)
write_basic_package_version_file(package/MLIRGPULSPConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package}
  COMPONENT Development)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mlir-gpu-lsp maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Language server for MLIR GPU IR")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# `run` and `build` link programs with the first two. dpkg-shlibdeps misses libLLVM
# and takes ten seconds, so the libraries are listed, and a test holds the list.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, lld-22, libc6 (>= 2.34), libgcc-s1, \
libstdc++6 (>= 12), libmimalloc2.0, libllvm22, libmlir-22 (>= 1:${LLVM_VERSION})")
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
# The CMake package needs these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libmlir-22-dev, mlir-22-tools, llvm-22-dev, libflang-22-dev, nlohmann-json3-dev, libboost-dev")
include(CPack)
