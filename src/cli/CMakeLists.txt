find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(COCHLET_ASIO asio.hpp REQUIRED)

# Every source here but main.cpp, so that tests can link the parts too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cochlet_cli STATIC ${sources})
target_link_libraries(cochlet_cli PUBLIC cochlet_learning)
target_link_libraries(cochlet_cli PUBLIC cochlet_evaluation)
target_link_libraries(cochlet_cli PUBLIC cochlet_hmm)
target_link_libraries(cochlet_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(cochlet_cli SYSTEM PRIVATE ${COCHLET_ASIO})
set_source_files_properties(command.cpp serve/wyoming.cpp PROPERTIES COMPILE_OPTIONS -O1
                            COMPILE_DEFINITIONS COCHLET_VERSION="${PROJECT_VERSION}")
set_source_files_properties(hmm/arguments.cpp hmm/blueprint.cpp hmm/diagram.cpp hmm/figure.cpp
                            hmm/fit.cpp hmm/header.cpp PROPERTIES COMPILE_OPTIONS -O1)
cochlet_warn(cochlet_cli)

add_executable(cochlet_program main.cpp)
target_link_libraries(cochlet_program PRIVATE cochlet_cli)
set_target_properties(cochlet_program PROPERTIES OUTPUT_NAME cochlet
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
cochlet_warn(cochlet_program)
