find_package(FastFloat REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(audio_files REQUIRED IMPORTED_TARGET sndfile soxr)
find_library(COCHLET_LIBCSV csv REQUIRED)
pkg_check_modules(portaudio REQUIRED IMPORTED_TARGET portaudio-2.0)

add_library(cochlet_host STATIC
  audio_file.cpp
  files.cpp
  input.cpp
  microphone.cpp
  resampler.cpp
  table.cpp)
target_include_directories(cochlet_host PUBLIC ${PROJECT_SOURCE_DIR}/platform)
target_link_libraries(cochlet_host PUBLIC cochlet::cochlet fmt::fmt
                      PRIVATE PkgConfig::audio_files PkgConfig::portaudio ${COCHLET_LIBCSV}
                      FastFloat::fast_float)
# Lets the loops that clip samples vectorise.
target_compile_options(cochlet_host PRIVATE -fno-trapping-math)
cochlet_warn(cochlet_host)
