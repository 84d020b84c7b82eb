# cochlet_export_model(TARGET HEADER MODEL [KEYWORDS word...] [OPTIONS option...])
#
# Runs `cochlet export` at build time, so that TARGET can #include "HEADER". MODEL is a .cochlet
# or .json file, or a built-in name. COCHLET_EXECUTABLE names the program, if it is not on the PATH.
function(cochlet_export_model target header model)
  cmake_parse_arguments(PARSE_ARGV 3 export "" "" "KEYWORDS;OPTIONS")
  if(TARGET cochlet_program)
    set(program cochlet_program)
  else()
    find_program(COCHLET_EXECUTABLE cochlet REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    set(program ${COCHLET_EXECUTABLE})
  endif()
  set(inputs ${program})
  if(model MATCHES "\\.(cochlet|json)$")
    cmake_path(ABSOLUTE_PATH model)
    list(APPEND inputs ${model})
  endif()
  list(TRANSFORM export_KEYWORDS PREPEND --keyword=)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-models)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${folder}/${header} DEPENDS ${inputs} VERBATIM
    COMMAND ${program} export ${model} ${export_KEYWORDS} ${export_OPTIONS} -o ${folder}/${header})
  target_sources(${target} PRIVATE ${folder}/${header})
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
