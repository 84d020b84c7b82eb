find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
include(${PROJECT_SOURCE_DIR}/cmake/built_in_models.cmake)

# What every command needs: models and users' recordings.
add_library(cochlet_data STATIC dataset.cpp host_spotter.cpp model_file.cpp)
cochlet_embed_models(cochlet_data)
target_include_directories(cochlet_data PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cochlet_data PUBLIC cochlet_host fmt::fmt OpenMP::OpenMP_CXX)
cochlet_warn(cochlet_data)

# What eval measures with.
add_library(cochlet_long_fft OBJECT ${cochlet_kissfft_SOURCE_DIR}/kiss_fft.c
            ${cochlet_kissfft_SOURCE_DIR}/kiss_fftr.c)
target_include_directories(cochlet_long_fft SYSTEM PUBLIC ${cochlet_kissfft_SOURCE_DIR})
add_library(cochlet_evaluation STATIC classify.cpp mixing.cpp scorecard.cpp transcripts.cpp trial.cpp)
target_link_libraries(cochlet_evaluation PUBLIC cochlet_data PRIVATE cochlet_long_fft)
cochlet_warn(cochlet_evaluation)

include(learning.cmake)
