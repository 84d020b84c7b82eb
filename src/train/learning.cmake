# Training proper.
find_package(Eigen3 REQUIRED NO_MODULE)

add_library(cochlet_learning STATIC
  acoustics.cpp
  calibration.cpp
  chains.cpp
  clip.cpp
  first_fit.cpp
  learner.cpp
  likeness_loss.cpp
  material.cpp
  matrix.cpp
  network.cpp
  parameters.cpp
  phone_loss.cpp
  scene.cpp
  speech_bank.cpp
  training.cpp)
target_link_libraries(cochlet_learning PUBLIC cochlet_evaluation PRIVATE cochlet_hmm Eigen3::Eigen)
target_compile_options(cochlet_learning PRIVATE -fno-math-errno -fno-trapping-math)
# Its own name for Eigen keeps the linker from mixing this build of it with one for other processors.
target_compile_definitions(cochlet_learning PRIVATE Eigen=TrainingEigen EIGEN_DONT_PARALLELIZE)
cochlet_warn(cochlet_learning)

# Training is three times as fast with AVX2. Packages for other machines turn this off.
option(COCHLET_NATIVE "Compile training for this machine's vector instructions" ON)
if(COCHLET_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"); }]] COCHLET_HAS_AVX2)
  target_compile_options(cochlet_learning PRIVATE
    $<$<BOOL:${COCHLET_HAS_AVX2}>:-mavx2 -mfma -mtune=skylake>)
endif()

# Programs for those who work on the built-in models.
set(recipe ${PROJECT_SOURCE_DIR}/models/recipe)
add_executable(cochlet-pretrain ${recipe}/corpus.cpp ${recipe}/pretrain.cpp ${recipe}/splicer.cpp)
add_executable(bench-enrolment ${PROJECT_SOURCE_DIR}/bench/enrolment.cpp)
foreach(program cochlet-pretrain bench-enrolment)
  target_link_libraries(${program} PRIVATE cochlet_cli)
  target_compile_options(${program} PRIVATE -O1)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  cochlet_warn(${program})
endforeach()
