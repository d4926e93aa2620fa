find_program(GPULSP_PYTHON python3)

function(gpulsp_add_python_test name)
  add_test(NAME ptx-${name} COMMAND ${GPULSP_PYTHON} -BS -m unittest ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ptx-${name} PROPERTY ENVIRONMENT_MODIFICATION
    GPULSP_LIBCUDA=set:$<TARGET_FILE:gpulsp-ptx-driver>
    PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

gpulsp_add_python_test(kernels test_integers test_floats test_programs
  test_threads test_matrices test_triton test_rare)
gpulsp_add_python_test(rules test_rules)
gpulsp_add_python_test(examples test_parity.Examples)
gpulsp_add_python_test(random test_parity.RandomKernels)
gpulsp_add_python_test(random-lanes test_lanes)
gpulsp_add_python_test(corpus test_parity.Corpus)
set_tests_properties(ptx-corpus PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
