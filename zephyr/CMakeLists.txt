# Untried: the project's tests have no Zephyr.
if(CONFIG_COCHLET)
  add_subdirectory(${ZEPHYR_CURRENT_MODULE_DIR} cochlet)
  target_link_libraries(cochlet PRIVATE zephyr_interface)
  add_dependencies(cochlet zephyr_generated_headers)
  zephyr_append_cmake_library(cochlet)
  zephyr_include_directories(${ZEPHYR_CURRENT_MODULE_DIR}/include)
endif()
