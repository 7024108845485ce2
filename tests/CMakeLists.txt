find_package(Catch2 REQUIRED)
include(${Catch2_DIR}/Catch.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(smemlint_tests ${sources})
target_include_directories(smemlint_tests PRIVATE .)
target_link_libraries(smemlint_tests PRIVATE smemlint_cli Catch2::Catch2)
target_compile_definitions(smemlint_tests PRIVATE SMEMLINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  SMEMLINT_BINARY="${PROJECT_BINARY_DIR}/smemlint")
catch_discover_tests(smemlint_tests)

target_link_libraries(smemlint_tests PRIVATE smemlint_analysis)
add_dependencies(smemlint_tests smemlint)

# One test for each program, so that they run in parallel and `ctest -R` can pick them.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/testdata/*.cu)
list(FILTER programs EXCLUDE REGEX "^testdata/cli/")
foreach(program IN LISTS programs)
  add_test(NAME ${program} COMMAND smemlint_tests [testdata])
  set_tests_properties(${program} PROPERTIES ENVIRONMENT SMEMLINT_TEST_PROGRAM=${program})
endforeach()
