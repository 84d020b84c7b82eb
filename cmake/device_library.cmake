# cochlet::cochlet, the library that runs on a chip.
add_library(cochlet STATIC
  src/c_api.cpp
  src/c_api_enroller.cpp
  src/decimator.cpp
  src/enrol/advice.cpp
  src/enrol/building.cpp
  src/enrol/listening.cpp
  src/enrol/word_span.cpp
  src/features/encoder.cpp
  src/features/extractor.cpp
  src/features/framer.cpp
  src/features/front_end.cpp
  src/features/leveller.cpp
  src/features/mfcc.cpp
  src/features/quiet_gate.cpp
  src/fingerprint.cpp
  src/kernels.cpp
  src/keyword_search.cpp
  src/mixtures.cpp
  src/model.cpp
  src/spotter.cpp
  src/status.cpp)
add_library(cochlet::cochlet ALIAS cochlet)
target_include_directories(cochlet PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE src)
target_include_directories(cochlet SYSTEM PRIVATE ${cochlet_kissfft_SOURCE_DIR})
target_compile_features(cochlet PUBLIC cxx_std_20)
target_compile_options(cochlet PRIVATE -fno-exceptions -fno-rtti -ffunction-sections
                       -fdata-sections)
cochlet_warn(cochlet)

# On a chip each file has the optimisation that suits it, whatever suits the rest of the firmware.
if(CMAKE_SYSTEM_NAME STREQUAL "Generic" AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  # Scheduling before registers are allocated only causes spills on these short pipelines.
  target_compile_options(cochlet PRIVATE -O2 $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
  set_source_files_properties(src/c_api.cpp src/c_api_enroller.cpp src/enrol/building.cpp
                              src/enrol/listening.cpp src/fingerprint.cpp src/model.cpp
                              src/spotter.cpp PROPERTIES COMPILE_OPTIONS -Os)
  # This makes constants of the first twiddles.
  set_source_files_properties(src/features/front_end.cpp PROPERTIES COMPILE_OPTIONS
                              $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)
endif()
