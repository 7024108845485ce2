#include "smemlint/project/compiler_flags.h"

#include <llvm/Support/Regex.h>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/workspace.h"

namespace smemlint::project {
namespace {

using test::Strings;

CompilerFlags translate(std::string_view command, const std::string& directory = "/b") {
  return translateFlags(splitCommand(command), directory);
}

TEST_CASE("flags that shape the parse are translated, and the rest are dropped") {
  const auto [command, expected] = GENERATE(table<std::string, Strings>({
      {"-Ia -I /c -I=d --include-path e", Strings{"-I/b/a", "-I/c", "-I/b/d", "-I/b/e"}},
      {"-isystem=/s -isystem/t", Strings{"-isystem", "/s", "-isystem", "/t"}},
      {"-DA=1 -D B --define-macro=C -UD", Strings{"-DA=1", "-DB", "-DC", "-UD"}},
      {"ccache nvcc -DA=1,B=2 -Ia,c", Strings{"-DA=1", "-DB=2", "-I/b/a", "-I/b/c"}},
      {"ccache clang++-22 -DA=int,B -Ia,c", Strings{"-DA=int,B", "-I/b/a,c"}},
      {"--cuda-gpu-arch=sm_80 -DA=int,B", Strings{"-DA=int,B"}},
      {R"(nvcc -DA=x\\,y -DB=1,2 '-DC=f(a,b)' '-DD="a,b"')",
       Strings{"-DA=x,y", "-DB=1,2", "-DC=f(a,b)", R"(-DD="a,b")"}},
      {"--std c++14 -std=gnu++20 -std=c11", Strings{"-std=c++14", "-std=gnu++20"}},
      {"--pre-include cstdint -include-pch p.pch", Strings{"-include", "cstdint"}},
      {"-Xcompiler=-fPIC,-DH=1 -Xcompiler '-Wall -Ih'", Strings{"-DH=1", "-I/b/h"}},
      {R"('-Xcompiler="-DQ -O2"')", Strings{"-DQ"}},
      {R"(-Xcompiler '"-fPIC","-DFAST"' -UFAST)", Strings{"-DFAST", "-UFAST"}},
      {"-UFAST -Wp,-DFAST,-Iw", Strings{"-DFAST", "-I/b/w", "-UFAST"}},
      {"clang++ -Xpreprocessor -DA -Xclang -include -Xclang cstdint", Strings{"-DA", "-include", "cstdint"}},
      {"-Xcompiler -funsigned-char --ftemplate-depth 2000",
       Strings{"-funsigned-char", "-ftemplate-depth=2000"}},
      {"-dlto", Strings{"-fgpu-rdc", "-D__CUDACC_RDC__"}},
      {"-rdc=true -dc", Strings{"-fgpu-rdc", "-D__CUDACC_RDC__"}},
      {"-rdc true --relocatable-device-code=false", Strings{}},
      {"-G -DA", Strings{"-D__CUDACC_DEBUG__", "-DA"}},
      {"--expt-relaxed-constexpr -extended-lambda",
       Strings{"-D__CUDACC_RELAXED_CONSTEXPR__", "-D__CUDACC_EXTENDED_LAMBDA__"}},
      {"--default-stream per-thread", Strings{"-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"}},
      {"-Xptxas -DNO -Xlinker -Ino -o -Dno -lineinfo --use_fast_math -ccbin g++ -c a.cu", Strings{}},
      {"-Xclang -load -Xclang p.so -fplugin=p.so -fpass-plugin=p.so --config=c -MF d", Strings{}},
      {"-D= -I", Strings{}},
  }));
  INFO(command);
  CHECK(translate(command).flags == expected);
}

TEST_CASE("the newest architecture of a build is analysed") {
  CHECK(translate("-c a.cu").arch.empty());
  CHECK(translate("-arch=native").arch.empty());
  CHECK(translate("-arch compute_61 -code sm_70").arch == "sm_61");
  CHECK(translate("-gencode arch=compute_75,code=sm_86").arch == "sm_75");
  CHECK(translate("-gencode=code=sm_86,arch=compute_80").arch == "sm_80");
  CHECK(translate("--generate-code=arch=compute_100f,code=[sm_100f] -gencode arch=compute_52,code=sm_52")
            .arch == "sm_100f");
  CHECK(translate("--offload-arch=sm_90a,sm_90,sm_70").arch == "sm_90a");
}

TEST_CASE("the other architectures of a build are kept") {
  const auto others = [](std::string_view command) { return translate(command).toolchain.otherArchs; };
  CHECK(others("-arch=sm_80 -code=sm_80,sm_86").empty());
  CHECK(others("-arch=sm_70 -arch=sm_80").empty());
  CHECK(others("-gencode arch=compute_90,code=sm_90 -gencode arch=compute_75,code=lto_75 -arch=lto_80") ==
        Strings{"sm_75", "sm_80"});
  CHECK(others("--offload-arch=sm_70,sm_80,sm_90 --no-offload-arch=sm_70") == Strings{"sm_80"});
  CHECK(others("-arch=all-major") == Strings{"sm_75", "sm_80", "sm_100", "sm_110", "sm_120"});
}

TEST_CASE("the limits are those of the GPU that the code is compiled on for") {
  CHECK(translate("-arch=sm_80").gpu.empty());
  CHECK(translate("-code=sm_70 -arch compute_61").gpu == "sm_70");
  CHECK(translate("-gencode arch=compute_75,code=[compute_75,sm_90,sm_80]").gpu == "sm_90");
  CHECK(translate("-gencode arch=compute_70,code=sm_75 -gencode arch=compute_80,code=sm_80").gpu.empty());
}

TEST_CASE("an nvcc brings its toolkit, also as conda lays it out") {
  const test::Workspace workspace;
  workspace.write("targets/x86_64-linux/include/cuda_runtime.h", "");
  CHECK(translate(workspace.path("bin/nvcc") + " -c a.cu").cudaPath == workspace.root());
}

TEST_CASE("response files are read from the command's directory") {
  const test::Workspace workspace;
  workspace.write("CMakeFiles/includes.rsp", "\xEF\xBB\xBF-I\"with space\"\r\n@more.rsp\r\n");
  workspace.write("more.rsp", "-DMORE");
  workspace.write("loop.rsp", "@loop.rsp");
  CHECK(translate("nvcc --options-file CMakeFiles/includes.rsp", workspace.root()).flags ==
        Strings{"-I" + workspace.path("with space"), "-DMORE"});
  CHECK_THROWS_WITH(translate("@loop.rsp", workspace.root()), contains("includes itself"));
  CHECK_THROWS_WITH(translate("-optf gone.rsp", workspace.root()), contains("gone.rsp"));
}

TEST_CASE("the toolkit of the build's nvcc is used if it is here") {
  const test::Workspace workspace;
  const std::string command = workspace.path("cuda/bin/nvcc") + " -c a.cu";
  CHECK(translate(command).cudaPath.empty());
  workspace.write("cuda/include/cuda_runtime.h", "");
  CHECK(translate(command).cudaPath == workspace.path("cuda"));
  CHECK(translate("clang++ --cuda-path=/opt/cuda").cudaPath == "/opt/cuda");
}

TEST_CASE("no command line gets a flag past the allow-list") {
  const llvm::Regex allowed("^(-[DU].+|-I/.*|-std=.+|-fgpu-rdc)$");
  test::Random random;
  for (int round = 0; round < test::Random::kRounds * 10; ++round) {
    const std::string command =
        random.sequence({" ",          " ",       " ",    "-D",    "-I",         "-isystem", "-include",
                         "-Xcompiler", "-Xclang", "-std", "-arch", "-fplugin=p", "-load",    "=",
                         ",",          "\"",      "'",    "\\",    "(",          "c++",      "x"},
                        14);
    INFO(command);
    const Strings flags = translate(command).flags;
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (flags[i] == "-isystem" || flags[i] == "-include") {
        REQUIRE(++i < flags.size());
        REQUIRE_FALSE(flags[i].starts_with('-'));
      } else {
        REQUIRE(allowed.match(flags[i]));
      }
    }
  }
}

}  // namespace
}  // namespace smemlint::project
