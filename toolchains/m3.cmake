# Cortex-M3
set(COCHLET_CORE m3)
set(core_flags "-mcpu=cortex-m3")
include(${CMAKE_CURRENT_LIST_DIR}/cortex_m.cmake)
