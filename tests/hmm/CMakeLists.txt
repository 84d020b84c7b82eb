add_dependencies(host_tests hmm_example)

find_package(Python3 COMPONENTS Interpreter)
add_test(NAME hmmlearn_agreement WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND sh -c [[
  "$0" -c 'import hmmlearn, pytest' || exit 77
  exec "$0" -B -m pytest -q -p no:cacheprovider]] "${Python3_EXECUTABLE}")
set_tests_properties(hmmlearn_agreement PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT COCHLET_EXECUTABLE=$<TARGET_FILE:cochlet_program>)
