find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
include(${PROJECT_SOURCE_DIR}/cmake/built_in_models.cmake)

# What every command needs: models and users' recordings.
add_library(cochlet_data STATIC dataset.cpp host_spotter.cpp model_file.cpp)
cochlet_embed_models(cochlet_data)
target_include_directories(cochlet_data PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cochlet_data PUBLIC cochlet_host fmt::fmt OpenMP::OpenMP_CXX)
cochlet_warn(cochlet_data)
