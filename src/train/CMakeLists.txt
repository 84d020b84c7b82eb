find_package(fmt REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/built_in_models.cmake)

# What every command needs: models and users' recordings.
add_library(cochlet_data STATIC dataset.cpp model_file.cpp)
cochlet_embed_models(cochlet_data)
target_include_directories(cochlet_data PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cochlet_data PUBLIC cochlet_host fmt::fmt)
cochlet_warn(cochlet_data)
