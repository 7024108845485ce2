cmake_minimum_required(VERSION 3.25)
project(smemlint VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Clang REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
# Debian's Z3 comes without a CMake package.
find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

add_library(smemlint_base INTERFACE)
target_include_directories(smemlint_base INTERFACE include)
target_include_directories(smemlint_base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(smemlint_base INTERFACE -Wall -Wextra -Wno-missing-field-initializers -Werror)
# It tells the entries of the cache that one build has made from those of another.
target_link_options(smemlint_base INTERFACE LINKER:--build-id=sha1)
target_link_libraries(smemlint_base INTERFACE fmt::fmt)

option(SMEMLINT_STATIC_CLANG "Link Clang and LLVM into the program, which then starts faster and can be packaged" OFF)
if(SMEMLINT_STATIC_CLANG)
  # By file, since the CMake targets of Clang's archives lead to the shared LLVM. lld takes them in any order.
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  find_library(ZSTD_LIBRARY zstd REQUIRED)
  target_link_libraries(smemlint_base INTERFACE ${archives} ${ZSTD_LIBRARY} z rt dl pthread)
  target_link_options(smemlint_base INTERFACE LINKER:--gc-sections)
else()
  # A static copy of LLVM beside the shared one would register its options twice, so the LSP library comes by file.
  target_link_libraries(smemlint_base INTERFACE $<TARGET_FILE:LLVMSupportLSP> clang-cpp LLVM)
endif()

# One static library for each folder. DEPENDS lists the only layers that it may use.
function(smemlint_layer name folder)
  cmake_parse_arguments(LAYER "" "" "DEPENDS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(smemlint_${name} STATIC ${sources})
  target_link_libraries(smemlint_${name} PUBLIC smemlint_base ${LAYER_DEPENDS})
endfunction()

smemlint_layer(support src/support)
smemlint_layer(ir src/ir)
smemlint_layer(frontend src/frontend DEPENDS smemlint_ir smemlint_support)
target_precompile_headers(smemlint_frontend PRIVATE src/frontend/pch.h)
set_source_files_properties(
  src/frontend/parse/command_line.cpp
  PROPERTIES COMPILE_DEFINITIONS
  "SMEMLINT_CLANG_PREFIX=\"${CLANG_INSTALL_PREFIX}\";SMEMLINT_CLANG_MAJOR=\"${LLVM_VERSION_MAJOR}\"")

smemlint_layer(rewrite src/rewrite DEPENDS smemlint_frontend)
target_precompile_headers(smemlint_rewrite REUSE_FROM smemlint_frontend)

smemlint_layer(facts src/facts DEPENDS smemlint_ir)
smemlint_layer(exec src/exec DEPENDS smemlint_ir)
smemlint_layer(detect src/detect DEPENDS smemlint_exec smemlint_facts)
smemlint_layer(scenarios src/scenarios DEPENDS smemlint_detect)
smemlint_layer(judge src/judge DEPENDS smemlint_scenarios)
smemlint_layer(prove src/prove DEPENDS smemlint_ir ${Z3_LIBRARY})
target_include_directories(smemlint_prove SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
# The engines spend their time in small functions that call each other across files.
set_target_properties(smemlint_ir smemlint_exec smemlint_detect smemlint_scenarios smemlint_prove
                      PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
smemlint_layer(rules rules DEPENDS smemlint_facts)
smemlint_layer(show src/show DEPENDS smemlint_facts)
smemlint_layer(analysis src/analysis DEPENDS smemlint_rewrite smemlint_judge smemlint_prove smemlint_rules smemlint_show)

smemlint_layer(driver src/driver DEPENDS smemlint_support)
smemlint_layer(triage src/triage DEPENDS smemlint_support)
smemlint_layer(fix src/fix DEPENDS smemlint_support)
smemlint_layer(report src/report DEPENDS smemlint_triage)
smemlint_layer(lsp src/lsp DEPENDS smemlint_driver smemlint_report)
smemlint_layer(cli src/cli DEPENDS smemlint_fix smemlint_lsp CLI11::CLI11)
target_compile_definitions(smemlint_report PUBLIC SMEMLINT_VERSION="${PROJECT_VERSION}")

# The pages of the rules are part of the program, for --explain and SARIF.
file(GLOB rule_pages CONFIGURE_DEPENDS docs/rules/*.md)
add_custom_command(
  OUTPUT generated/rule_pages.inc
  COMMAND ${CMAKE_COMMAND} -DPAGES=${PROJECT_SOURCE_DIR}/docs/rules -DOUTPUT=generated/rule_pages.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedRulePages.cmake
  DEPENDS ${rule_pages} cmake/EmbedRulePages.cmake
  VERBATIM)
target_sources(smemlint_report PRIVATE generated/rule_pages.inc)
target_include_directories(smemlint_report PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(smemlint src/main.cpp)
target_link_libraries(smemlint PRIVATE smemlint_cli smemlint_analysis)
set_target_properties(smemlint PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS smemlint)
install(FILES docs/smemlint.1 DESTINATION share/man/man1)
install(FILES cmake/SmemlintConfig.cmake DESTINATION share/cmake/Smemlint)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
