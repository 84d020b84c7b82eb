# Part of firmware/CMakeLists.txt: learns the gestures by counting, and builds them into the firmware.
set(learned ${CMAKE_CURRENT_BINARY_DIR}/gestures.json)
add_application(gestures ${CMAKE_CURRENT_LIST_DIR}/gestures.cpp)
cochlet_export_model(gestures wrist.hpp ${learned})

set(program ${COCHLET_EXECUTABLE})
if(TARGET cochlet_program)
  set(program cochlet_program)
endif()
add_custom_command(OUTPUT ${learned} DEPENDS ${CMAKE_CURRENT_LIST_DIR}/wrist.awk ${program} VERBATIM
  COMMAND awk -v count=200 -v seed=1 -f ${CMAKE_CURRENT_LIST_DIR}/wrist.awk > gestures.csv
  COMMAND ${program} hmm fit gestures.csv -o ${learned})
