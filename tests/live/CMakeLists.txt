# The program as its users meet it: through PortAudio, a terminal and the real Wyoming client.
# These tests mostly wait for sound to play, so several run at once.
find_package(Python3 COMPONENTS Interpreter)
add_test(NAME live_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND sh -c [[
  "$0" -c 'import wyoming, xdist' && command -v pulseaudio || exit 77
  exec "$0" -B -m pytest -q -rs -n 4 --dist worksteal -p no:cacheprovider]] "${Python3_EXECUTABLE}")
set_tests_properties(live_tests PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
                     ENVIRONMENT COCHLET_PROGRAM=$<TARGET_FILE:cochlet_program>)
