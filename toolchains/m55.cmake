# Cortex-M55
set(COCHLET_CORE m55)
set(core_flags "-mcpu=cortex-m55 -mfloat-abi=hard")
include(${CMAKE_CURRENT_LIST_DIR}/cortex_m.cmake)
