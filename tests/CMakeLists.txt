find_package(Catch2 REQUIRED)
include(${Catch2_DIR}/Catch.cmake)

file(GLOB sources CONFIGURE_DEPENDS end_to_end/*.cpp harness/*.cpp oracle/*.cpp oracle/pipelines/*.cpp unit/*.cpp)
add_executable(smemlint_tests ${sources})
target_include_directories(smemlint_tests PRIVATE .)
target_link_libraries(smemlint_tests PRIVATE smemlint_cli smemlint_analysis Catch2::Catch2)
target_compile_definitions(smemlint_tests PRIVATE SMEMLINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  SMEMLINT_BUILD_DIR="${PROJECT_BINARY_DIR}")
set_source_files_properties(harness/workspace.cpp PROPERTIES COMPILE_DEFINITIONS
                            SMEMLINT_BUNDLE_DIR="${CLANG_INSTALL_PREFIX}")
add_dependencies(smemlint_tests smemlint)
catch_discover_tests(smemlint_tests)

# One test for each program, so that they run in parallel and `ctest -R` can pick them.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/testdata/*.cu)
list(FILTER programs EXCLUDE REGEX "^testdata/cli/")
find_path(INSTALLED_TOOLKIT bin/nvcc PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /usr NO_DEFAULT_PATH NO_CACHE)
foreach(program IN LISTS programs)
  add_test(NAME ${program} COMMAND smemlint_tests [testdata])
  set_tests_properties(${program} PROPERTIES ENVIRONMENT SMEMLINT_TEST_PROGRAM=${program})
  # NVIDIA's libraries differ from version to version, so those that use them also meet the machine's.
  file(STRINGS ${PROJECT_SOURCE_DIR}/${program} libraries REGEX "^#include <(cub/|cuda/|cuda_[^r]|coop|mma)")
  if(libraries AND INSTALLED_TOOLKIT)
    add_test(NAME toolkit/${program} COMMAND smemlint_tests [testdata])
    set_tests_properties(toolkit/${program} PROPERTIES ENVIRONMENT
                         "SMEMLINT_TEST_PROGRAM=${program};SMEMLINT_TEST_TOOLKIT=${INSTALLED_TOOLKIT}")
  endif()
endforeach()

# These drive the program with others, which tools/test puts on the PATH.
set(scripted_environment PATH=path_list_prepend:${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=set:1
                         SMEMLINT_CACHE_DIR=set:${PROJECT_BINARY_DIR}/cache CUDA_PATH=set:${CLANG_INSTALL_PREFIX})
function(scripted_test name)
  add_test(NAME scripted/${name} COMMAND env ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/scripted)
  set_tests_properties(scripted/${name} PROPERTIES TIMEOUT 900 ENVIRONMENT_MODIFICATION "${scripted_environment}")
endfunction()
scripted_test(python_files python3 -m unittest test_python_files)
scripted_test(python_finder python3 -m unittest test_python_finder)
scripted_test(language_server python3 -m unittest test_language_server)
# Debian's Neovim is too old, and its Clang cannot be packaged.
if(SMEMLINT_STATIC_CLANG)
  scripted_test(neovim XDG_STATE_HOME=${PROJECT_BINARY_DIR}/neovim nvim --clean --headless -l neovim_test.lua)
  scripted_test(packages python3 -m unittest test_packages)
endif()

# The fuzz targets are always compiled, and linked only in the build of tools/test-sanitized.
foreach(parser compiler_flags ptx suppressions)
  add_library(fuzz_${parser}_object OBJECT fuzz/${parser}.cpp)
  target_link_libraries(fuzz_${parser}_object PUBLIC smemlint_cli smemlint_ptx)
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
    add_executable(fuzz_${parser})
    target_link_libraries(fuzz_${parser} PRIVATE fuzz_${parser}_object)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set_source_files_properties(
    ../src/project/compiler_flags.cpp ../src/ptx/instruction.cpp
    ../src/ptx/syntax.cpp ../src/triage/suppressions.cpp
    DIRECTORY .. PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
endif()

add_subdirectory(audit)
