#include "smemlint/project/build_files.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

/// The settings of `src/a.cu` under these build files, with " | " between two builds.
std::string settingsUnder(const Texts& files) {
  Texts placed;
  for (const auto& [name, text] : files) placed["/project/" + name] = text;
  Strings builds;
  for (const project::BuildSettings& build :
       project::BuildFiles("/project", placed).settingsFor("/project/src/a.cu")) {
    Strings words;
    llvm::append_range(words, llvm::make_second_range(build.macros));
    if (!build.standard.empty()) words.push_back(build.standard);
    llvm::append_range(words, build.archs);
    builds.push_back(fmt::format("{}", fmt::join(words, " ")));
  }
  return fmt::format("{}", fmt::join(builds, " | "));
}

TEST_CASE("CMakeLists.txt gives a file its macros, standard and architectures") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"add_definitions(-DA=1 -DB) # add_definitions(-DC)", "-DA=1 -DB"},
      {"set(N 8)\nADD_COMPILE_DEFINITIONS(A=${N} B=${UNSET})", "-DA=8"},
      {"set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS} -DA=2 -std=c++20\")", "-DA=2 -std=c++20"},
      {"set(CMAKE_CUDA_STANDARD 14)\nadd_definitions(-DA)", "-DA"},
      {"if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 35 80-real 90a)\nendif()",
       "sm_80 sm_90a"},
      {"option(FAST \"\" ON)\noption(SLOW \"\")\nif(SLOW)\nadd_definitions(-DA)\nelseif(FAST AND NOT "
       "WIN32)\nadd_definitions(-DB)\nelse()\nadd_definitions(-DC)\nendif()",
       "-DB"},
      {"option(USE_CUDA \"\" OFF)\noption(USE_GPU \"\" "
       "OFF)\nif(USE_CUDA)\nadd_definitions(-DA)\nendif()\nif(USE_GPU)\nadd_definitions(-DB)\nendif()",
       "-DA"},
      {"add_definitions(-DC)\nif(FOUND_VERSION GREATER "
       "2)\nadd_definitions(-DA)\nelse()\nadd_definitions(-DB)\nendif()",
       "-DC"},
      {"add_library(a src/a.cu)\nadd_library(b src/b.cu)\ntarget_compile_definitions(a PRIVATE "
       "A)\ntarget_compile_definitions(b PRIVATE B)",
       "-DA"},
      {"foreach(n 1 2)\nadd_executable(a${n} src/a.cu)\ntarget_compile_definitions(a${n} PRIVATE "
       "N=${n})\nendforeach()",
       "-DN=1 | -DN=2"},
      {"add_library(core INTERFACE)\ntarget_compile_definitions(core INTERFACE A)\nfile(GLOB all "
       "src/*.cu)\nadd_library(a ${all})\ntarget_link_libraries(a core)",
       "-DA"},
      {"function(tool name)\nadd_executable(${name} ${ARGN})\ntarget_compile_options(${name} PRIVATE "
       "$<$<COMPILE_LANGUAGE:CUDA>:-DA> $<$<CONFIG:Debug>:-DB>)\nendfunction()\ntool(a src/a.cu)",
       "-DA"},
      {"if(BUILD_TESTS)\nadd_executable(a src/a.cu)\ntarget_compile_definitions(a PRIVATE A)\nendif()",
       "-DA"},
      {"add_library(a src/a.cu)\nset_source_files_properties(src/a.cu PROPERTIES COMPILE_DEFINITIONS "
       "\"A=1;B\")\nset_target_properties(a PROPERTIES CUDA_ARCHITECTURES 86)",
       "-DA=1 -DB sm_86"},
      {"function(tool)\ncmake_parse_arguments(T \"\" \"NAME\" \"DEFS\" ${ARGN})\nadd_library(${T_NAME} "
       "src/a.cu)\ntarget_compile_definitions(${T_NAME} PRIVATE ${T_DEFS})\nendfunction()\nmath(EXPR n \"2 * "
       "4\")\ntool(NAME a DEFS A B=${n})",
       "-DA -DB=8"},
      {"add_definitions(-DA -DB)\nremove_definitions(-DB)\nset(CMAKE_BUILD_TYPE Release)\nstring(REPLACE 1 2 "
       "CMAKE_CUDA_FLAGS_RELEASE -DC=1)",
       "-DA -DC=2 -DNDEBUG"},
      {"add_definitions(-DA -DUSE_ROCM)\n#[[ add_definitions(-DB)\n]]", "-DA"},
  }));
  INFO(text);
  CHECK(settingsUnder({{"CMakeLists.txt", text}}) == expected);
}

TEST_CASE("a folder's CMakeLists.txt inherits from those above, whether or not they add it") {
  const std::string adds = GENERATE("", "add_subdirectory(src)");
  CHECK(settingsUnder({{"CMakeLists.txt", "include(cmake/size.cmake)\nadd_definitions(-DA)\n" + adds},
                       {"cmake/size.cmake", "set(N 4)"},
                       {"src/CMakeLists.txt",
                        "add_library(a a.cu)\ntarget_compile_definitions(a PUBLIC N=${N})"}}) == "-DA -DN=4");
}

TEST_CASE("setup.py gives a file its macros, standard and architectures") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"CUDAExtension('m', ['src/a.cu'], extra_compile_args={'cxx': ['-DB'], 'nvcc': ['-DA=1', "
       "'-std=c++20']})",
       "-DA=1 -std=c++20"},
      {"macros = [('A', None)]\nmacros += [('B', '2')]\nsetup(ext_modules=[CUDAExtension('m', "
       "glob('src/*.cu'), define_macros=macros)])",
       "-DA -DB=2"},
      {"n = 8\nflags = [f'-DA={n}', '-DB=' + str(n), f'-DC={compute()}']\nmods.append(CUDAExtension('m', "
       "sources, extra_compile_args=flags))",
       "-DA=8 -DB=8"},
      {"CUDAExtension('a', ['src/a.cu'], extra_compile_args=['-DA'])\nCUDAExtension('b', ['src/b.cu'], "
       "extra_compile_args=['-DB'])",
       "-DA"},
      {"flags = []\nif sys.platform == 'win32':\n  flags += ['-DA']\nelse:\n  flags.append('-DB')\nif "
       "os.getenv('DEBUG', '0') == '1':\n  flags.append('-DC')\nCUDAExtension('m', ['src/a.cu'], "
       "extra_compile_args=flags)",
       "-DB"},
      {"def flags():\n  f = ['-DA']\n  if torch.cuda.is_available() and CUDA_HOME is not None:\n    f += "
       "['-DB']\n  return f\nCUDAExtension('m', ['src/a.cu'], extra_compile_args=flags())",
       "-DA -DB"},
      {"f = ['-gencode', 'arch=compute_80,code=sm_80']\nif version >= 12:\n  f += ['-gencode', "
       "'arch=compute_90,code=sm_90', '-DA']\nCUDAExtension('m', ['src/a.cu'], extra_compile_args=f)",
       "sm_80 sm_90"},
      {"m = [('A', os.getenv('A', '7'))]\nCUDAExtension('m', [os.path.join(root, 'src', 'a.cu')], "
       "define_macros=m)",
       "-DA=7"},
      {"f = '-DA -DB'.split() + ['-DC={}'.format(2)]\nf.remove('-DB')\nfast = bool(int(os.getenv('FAST', "
       "0)))\nCUDAExtension('m', ['src/a.cu'], f + (['-DD'] if fast else ['-DE']))",
       "-DA -DC=2 -DE"},
      {"os.environ['TORCH_CUDA_ARCH_LIST'] = '8.0;9.0+PTX'\nCUDAExtension('m', ['src/a.cu'])  # '-DA'",
       "sm_80 sm_90"},
  }));
  INFO(text);
  CHECK(settingsUnder({{"setup.py", text}}) == expected);
}

TEST_CASE("a Makefile gives a file its macros, standard and architectures") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"N ?= 4\nNVCCFLAGS = -DA=$(N) \\\n  -arch=sm_80 # -DB\nN = 8", "-DA=8 sm_80"},
      {"F := -DA\nCFLAGS = -DB\n%.o: src/%.cu\n\t$(NVCC) $(F) -c $<\n%.o: %.c\n\tcc $(CFLAGS) -c $<", "-DA"},
      {"GPU = H100\nifeq ($(GPU),A100)\nCUFLAGS = -DA\nelse ifeq ($(GPU),H100)\nCUFLAGS = -DB\nelse\nCUFLAGS "
       "= -DC\nendif\nifdef DEBUG\nCUFLAGS += -DD\nendif",
       "-DB"},
      {"a: F += -DA\na: src/a.cu\n\tnvcc $(F) -DB=$(shell date) $<\nb: src/b.cu\n\tnvcc -DC $<", "-DA"},
      {"src/a.o: F += -DA\n.cu.o:\n\tnvcc $(filter-out -DC,$(F) -DB -DC) -c $<", "-DA -DB"},
      {"A = src/a.cu\n$(A:.cu=.o): %.o: %.cu\n\tnvcc -DA $<\nb.o: %.o: %.cu\n\tnvcc -DB $<", "-DA"},
      {"define rule\n$(1): src/$(1).cu\n\tnvcc -DN=$(2) $$<\nendef\n$(eval $(call rule,a,1))\n$(eval $(call "
       "rule,b,2))",
       "-DN=1"},
      {"SMS = 80 90\nNVCC_FLAGS = $(foreach s,$(SMS),-gencode arch=compute_$(s),code=sm_$(s))",
       "sm_80 sm_90"},
  }));
  INFO(text);
  CHECK(settingsUnder({{"Makefile", text}}) == expected);
}

TEST_CASE("a build file with CRLF and a byte order mark reads the same") {
  const auto [name, text] = GENERATE(table<std::string, std::string>({
      {"CMakeLists.txt", "add_definitions(\r\n  -DA=1\r\n)\r\n"},
      {"setup.py", "flags = \\\r\n  ['-DA=1']\r\nCUDAExtension('m', ['src/a.cu'], flags)\r\n"},
      {"Makefile", "NVCCFLAGS = \\\r\n  -DA=1\r\n"},
  }));
  CHECK(settingsUnder({{name, "\xEF\xBB\xBF" + text}}) == "-DA=1");
}

TEST_CASE("no text in a build file keeps the settings before it from being read") {
  Random random;
  for (int round = 0; round < Random::kRounds; ++round) {
    const std::string noise = random.sequence({"(",
                                               ")",
                                               "[",
                                               "]",
                                               "{",
                                               "}",
                                               "${",
                                               "$(",
                                               "$<",
                                               ">",
                                               "\"",
                                               "'",
                                               "\\",
                                               "#",
                                               "\n",
                                               "\n\t",
                                               " ",
                                               ",",
                                               ":",
                                               "=",
                                               "+",
                                               ";",
                                               "x",
                                               "f'",
                                               "if",
                                               "else",
                                               "not",
                                               "def ",
                                               "return",
                                               "\nif(",
                                               "\nforeach(",
                                               "\nmacro(x)x()",
                                               "\nendmacro()x()",
                                               "\nset(",
                                               "\ninclude(CMakeLists.txt)",
                                               "\nset_property(",
                                               "\ninclude Makefile",
                                               "\nx = $(x)$(x)",
                                               "\nifeq ",
                                               "\nendif",
                                               "Extension("},
                                              30);
    INFO(noise);
    CHECK(settingsUnder({{"CMakeLists.txt", "add_library(a src/a.cu)\nadd_definitions(-DA)\n" + noise}})
              .starts_with("-DA"));
    CHECK(settingsUnder({{"setup.py", "CUDAExtension('m', ['src/a.cu'], ['-DA'])\n" + noise}}) == "-DA");
    CHECK(settingsUnder({{"Makefile", "a: src/a.cu\n\tnvcc -DA\nb:\n" + noise}}).starts_with("-DA"));
  }
}

}  // namespace
}  // namespace smemlint::test
