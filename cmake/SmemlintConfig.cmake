# smemlint_add_target(NAME [ALL] [PATHS path...] [OPTIONS option...])
#
# Adds a target that runs smemlint with the flags of this build, on all of its CUDA files or on PATHS, which are
# relative to the current source folder. With ALL it is part of the default build.

find_program(SMEMLINT_EXECUTABLE smemlint HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
                                                "${CMAKE_CURRENT_LIST_DIR}/../build")
if(NOT SMEMLINT_EXECUTABLE)
  set(Smemlint_FOUND FALSE)
  set(Smemlint_NOT_FOUND_MESSAGE "smemlint is not on PATH; set SMEMLINT_EXECUTABLE")
  return()
endif()

function(smemlint_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 LINT "ALL" "" "PATHS;OPTIONS")
  if(LINT_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "smemlint_add_target: unexpected arguments: ${LINT_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    message(FATAL_ERROR "smemlint_add_target: set CMAKE_EXPORT_COMPILE_COMMANDS to ON before adding CUDA targets")
  endif()
  set(all "")
  if(LINT_ALL)
    set(all ALL)
  endif()
  add_custom_target(
    ${name} ${all}
    COMMAND "${SMEMLINT_EXECUTABLE}" -p "${CMAKE_BINARY_DIR}" ${LINT_PATHS} ${LINT_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking shared memory with smemlint"
    USES_TERMINAL VERBATIM)
endfunction()
