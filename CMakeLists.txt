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
target_include_directories(smemlint_base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(smemlint_base INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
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

# One static library for each folder. A layer finds only its own public headers and those of the layers below DEPENDS,
# since each has an include folder of its own, with a link to them.
function(smemlint_layer name)
  cmake_parse_arguments(LAYER "" "FOLDER" "DEPENDS" ${ARGN})
  if(NOT LAYER_FOLDER)
    set(LAYER_FOLDER src/${name})
  endif()
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers}/smemlint)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/smemlint/${name} ${headers}/smemlint/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${LAYER_FOLDER}/*.cpp)
  add_library(smemlint_${name} STATIC ${sources})
  list(TRANSFORM LAYER_DEPENDS PREPEND smemlint_)
  target_include_directories(smemlint_${name} PUBLIC ${headers})
  target_link_libraries(smemlint_${name} PUBLIC smemlint_base ${LAYER_DEPENDS})
endfunction()

smemlint_layer(support)
smemlint_layer(ir DEPENDS support)
smemlint_layer(model DEPENDS ir)

# From source to IR, and back to edits.
smemlint_layer(parse DEPENDS model)
smemlint_layer(ptx DEPENDS ir)
smemlint_layer(lower DEPENDS parse ptx)
smemlint_layer(rewrite DEPENDS lower)
target_precompile_headers(smemlint_parse PRIVATE src/parse/clang_pch.h)
target_precompile_headers(smemlint_lower REUSE_FROM smemlint_parse)
target_precompile_headers(smemlint_rewrite REUSE_FROM smemlint_parse)
set_source_files_properties(
  src/parse/command_line.cpp
  PROPERTIES COMPILE_DEFINITIONS
  "SMEMLINT_CLANG_PREFIX=\"${CLANG_INSTALL_PREFIX}\";SMEMLINT_CLANG_MAJOR=\"${LLVM_VERSION_MAJOR}\"")

# The engines.
smemlint_layer(facts DEPENDS ir)
smemlint_layer(exec DEPENDS ir)
smemlint_layer(detect DEPENDS exec facts)
smemlint_layer(symbolic DEPENDS ir)
smemlint_layer(launch DEPENDS exec symbolic)
smemlint_layer(explore DEPENDS detect launch)
smemlint_layer(prove DEPENDS explore)
target_link_libraries(smemlint_symbolic PRIVATE ${Z3_LIBRARY})
target_include_directories(smemlint_symbolic SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
# They spend their time in small functions that call each other across files.
set_target_properties(smemlint_ir smemlint_exec smemlint_detect smemlint_launch smemlint_explore smemlint_symbolic
                      smemlint_prove PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)

# From facts to the result of one file.
smemlint_layer(rules FOLDER rules DEPENDS facts model)
smemlint_layer(show DEPENDS facts model)
smemlint_layer(cache DEPENDS model)
smemlint_layer(analysis DEPENDS cache prove rewrite rules show)

# From a command line to a report. None of these knows the engines: src/main.cpp hands them the analysis.
smemlint_layer(project DEPENDS model)
smemlint_layer(driver DEPENDS project)
smemlint_layer(triage DEPENDS model)
smemlint_layer(fix DEPENDS model)
smemlint_layer(report DEPENDS triage)
smemlint_layer(lsp DEPENDS driver report)
smemlint_layer(cli DEPENDS fix lsp)
target_link_libraries(smemlint_cli PRIVATE CLI11::CLI11)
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
