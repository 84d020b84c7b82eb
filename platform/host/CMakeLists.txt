add_library(cochlet_host STATIC files.cpp)
target_include_directories(cochlet_host PUBLIC ${PROJECT_SOURCE_DIR}/platform)
target_link_libraries(cochlet_host PUBLIC cochlet::cochlet)
cochlet_warn(cochlet_host)
