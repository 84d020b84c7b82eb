# Cortex-M0+
set(COCHLET_CORE m0plus)
set(core_flags "-mcpu=cortex-m0plus")
include(${CMAKE_CURRENT_LIST_DIR}/cortex_m.cmake)
