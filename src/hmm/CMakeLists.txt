find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The host's half of the HMM library. It knows nothing of audio.
add_library(cochlet_hmm STATIC
  beam_search.cpp
  discriminate.cpp
  emitter.cpp
  engine.cpp
  expectation.cpp
  factorial.cpp
  factorial_sums.cpp
  flatten.cpp
  gaussian_emitter.cpp
  gaussian_update.cpp
  graph.cpp
  inference.cpp
  initialise.cpp
  json.cpp
  learning.cpp
  linear_algebra.cpp
  model.cpp
  sampler.cpp
  streaming.cpp
  validate.cpp)
add_library(cochlet::hmm ALIAS cochlet_hmm)
target_compile_features(cochlet_hmm PUBLIC cxx_std_20)
target_include_directories(cochlet_hmm PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(cochlet_hmm PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
                      OpenMP::OpenMP_CXX)
# Vectors never cross a call, so their calling convention does not matter.
target_compile_options(cochlet_hmm PRIVATE -Wno-psabi -fno-trapping-math)
cochlet_warn(cochlet_hmm)

# Code that is not in a loop over frames takes longer to optimise than to run.
set_source_files_properties(discriminate.cpp flatten.cpp inference.cpp json.cpp linear_algebra.cpp
                            sampler.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
