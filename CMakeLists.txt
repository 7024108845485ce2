cmake_minimum_required(VERSION 3.25)
project(smemlint VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Clang REQUIRED CONFIG)
find_package(fmt REQUIRED)

add_library(smemlint_base INTERFACE)
target_include_directories(smemlint_base INTERFACE include)
target_include_directories(smemlint_base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(smemlint_base INTERFACE -Wall -Wextra -Wno-missing-field-initializers -Werror)
target_link_libraries(smemlint_base INTERFACE fmt::fmt LLVMSupport)

# One static library for each folder. DEPENDS lists the only layers that it may use.
function(smemlint_layer name folder)
  cmake_parse_arguments(LAYER "" "" "DEPENDS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(smemlint_${name} STATIC ${sources})
  target_link_libraries(smemlint_${name} PUBLIC smemlint_base ${LAYER_DEPENDS})
endfunction()
