# KissFFT's source, which src/features/fft.cpp compiles. Distributions ship no source to cross-compile.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

set(COCHLET_KISSFFT_ARCHIVE "$ENV{COCHLET_KISSFFT_ARCHIVE}" CACHE STRING
    "A copy of KissFFT's 131.1.0 release, to use in place of the download")
set(archive https://github.com/mborgerding/kissfft/archive/refs/tags/131.1.0.tar.gz)
if(COCHLET_KISSFFT_ARCHIVE)
  set(archive ${COCHLET_KISSFFT_ARCHIVE})
endif()
FetchContent_Declare(cochlet_kissfft
  URL ${archive}
  URL_HASH SHA256=76c1aac87ddb7258f34b08a13f0eebf9e53afa299857568346aa5c82bcafaf1a
  SOURCE_SUBDIR none)
FetchContent_MakeAvailable(cochlet_kissfft)
