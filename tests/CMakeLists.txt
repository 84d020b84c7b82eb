# Every *_test.cpp is found by itself. Those under cli/, host/ and train/ need the host's libraries,
# and the rest only the device library, so that they also build for another processor.
find_package(Catch2 REQUIRED)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(cochlet_test_main STATIC support/main.cpp)
  target_link_libraries(cochlet_test_main PUBLIC Catch2::Catch2)
  target_compile_options(cochlet_test_main PRIVATE -O0)
else()
  add_library(cochlet_test_main INTERFACE)
  target_link_libraries(cochlet_test_main INTERFACE Catch2::Catch2WithMain)
endif()

function(cochlet_add_tests name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE cochlet::cochlet cochlet_test_main)
  target_compile_definitions(${name} PRIVATE COCHLET_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             CATCH_CONFIG_FAST_COMPILE)
  # Tests take longer to optimise than to run.
  target_compile_options(${name} PRIVATE -Og)
  cochlet_warn(${name})
  add_test(NAME ${name} COMMAND ${name} "~[corpus]")
endfunction()

file(GLOB_RECURSE device_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
set(host_tests ${device_tests})
list(FILTER host_tests INCLUDE REGEX "^(cli|host|train)/")
list(FILTER device_tests EXCLUDE REGEX "^(cli|host|train)/")

cochlet_add_tests(device_tests ${device_tests})

if(COCHLET_PROGRAM)
  cochlet_add_tests(host_tests ${host_tests} support/program.cpp)
  target_link_libraries(host_tests PRIVATE cochlet_cli)
  target_compile_definitions(host_tests PRIVATE COCHLET_PROGRAM="$<TARGET_FILE:cochlet_program>")
  add_dependencies(host_tests cochlet_program)

  add_test(NAME corpus_tests COMMAND sh -c [[test -d "$COCHLET_CORPUS" || exit 77; exec "$0" "$1"]]
           $<TARGET_FILE:host_tests> "[corpus]")
  set_tests_properties(corpus_tests PROPERTIES SKIP_RETURN_CODE 77)
endif()
