cmake_minimum_required(VERSION 3.22)
project(cochlet VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A keyword spotter for microcontrollers, and a streaming HMM library")

include(CMakeDependentOption)
set(on_host ${PROJECT_IS_TOP_LEVEL})
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  set(on_host OFF)
endif()
option(COCHLET_PROGRAM "Build the command line and training" ${on_host})
option(COCHLET_TESTS "Build the tests" ${on_host})
option(COCHLET_WERROR "Treat warnings as errors" OFF)

include(cmake/warnings.cmake)
include(cmake/kissfft.cmake)
include(cmake/device_library.cmake)

if(COCHLET_PROGRAM)
  add_subdirectory(platform/host)
  add_subdirectory(src/train)
endif()
