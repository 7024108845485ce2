file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|_test\\.cpp$")
add_library(smemlint_auditor STATIC ${sources})
target_link_libraries(smemlint_auditor PUBLIC smemlint_lower)
# For the table of models.
target_include_directories(smemlint_auditor PRIVATE ${PROJECT_SOURCE_DIR}/src)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
target_sources(smemlint_tests PRIVATE ${tests})
target_link_libraries(smemlint_tests PRIVATE smemlint_auditor)

add_executable(smemlint_audit main.cpp)
target_link_libraries(smemlint_audit PRIVATE smemlint_auditor smemlint_driver CLI11::CLI11)
target_compile_definitions(smemlint_audit PRIVATE SMEMLINT_BUILD_DIR="${PROJECT_BINARY_DIR}")
set_target_properties(smemlint_audit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
