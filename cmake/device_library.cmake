# cochlet::cochlet, the library that runs on a chip.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(kernels platform/x86/kernels.cpp)
else()
  set(kernels platform/portable/kernels.cpp)
endif()

add_library(cochlet_integer_fft OBJECT src/features/fft.cpp)
target_compile_definitions(cochlet_integer_fft PRIVATE FIXED_POINT=16)

add_library(cochlet STATIC
  src/features/encoder.cpp
  src/features/extractor.cpp
  src/features/fft.cpp
  src/features/framer.cpp
  src/features/front_end.cpp
  src/features/leveller.cpp
  src/features/mfcc.cpp
  src/keyword_search.cpp
  src/mixtures.cpp
  src/model.cpp
  src/spotter.cpp
  src/status.cpp
  ${kernels}
  $<TARGET_OBJECTS:cochlet_integer_fft>)
add_library(cochlet::cochlet ALIAS cochlet)
target_include_directories(cochlet PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE src)

foreach(target cochlet cochlet_integer_fft)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -ffunction-sections
                         -fdata-sections)
  target_include_directories(${target} SYSTEM PRIVATE ${cochlet_kissfft_SOURCE_DIR})
  cochlet_warn(${target})
endforeach()
