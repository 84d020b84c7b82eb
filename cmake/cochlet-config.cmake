# cochlet::cochlet needs nothing else. COMPONENTS hmm adds cochlet::hmm, the HMM library's host half.
include(${CMAKE_CURRENT_LIST_DIR}/cochlet-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/export_model.cmake)
find_program(COCHLET_EXECUTABLE cochlet NO_CMAKE_FIND_ROOT_PATH
             HINTS ${CMAKE_CURRENT_LIST_DIR}/../../../bin ${CMAKE_CURRENT_LIST_DIR}/../../../../bin)

if(hmm IN_LIST cochlet_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(Eigen3 NO_MODULE)
  find_dependency(fmt)
  find_dependency(nlohmann_json)
  find_dependency(OpenMP COMPONENTS CXX)
  include(${CMAKE_CURRENT_LIST_DIR}/cochlet-hmm-targets.cmake)
endif()
