#include "harness/catch.h"
#include "harness/reports.h"
#include "harness/repository.h"

namespace smemlint::test {
namespace {

/// A kernel that overruns its array if TILE is below 256.
constexpr const char* kSized = R"(
__global__ void k(float* g) {
  __shared__ float s[TILE];
  s[threadIdx.x] = g[threadIdx.x];
  __syncthreads();
  g[threadIdx.x] = s[0];
}
void run(float* g) { k<<<1, 256>>>(g); }
)";

struct Checkout : Repository {
  void writeSized(std::string_view name, const std::string& head = "") const { write(name, head + kSized); }
  [[nodiscard]] int status(const Strings& arguments) const { return smemlint(arguments).status; }
};

TEST_CASE_METHOD(Checkout, "a header is found by the ending of its path, and the nearest wins") {
  write("left/include/lib/tile.h", "#define TILE 256\n");
  write("right/include/lib/tile.h", "#define TILE 128\n");
  for (const char* file : {"left/src/a.cu", "right/src/a.cu"}) writeSized(file, "#include <lib/tile.h>");
  CHECK(findings({"."}) == Strings{"right/src/a.cu:4 shared-out-of-bounds"});
  CHECK(findings({"right/src/a.cu"}) == findings({"."}));
  CHECK(findings({"right/src/a.cu", "-Ileft/include"}).empty());
  CHECK(status({"--no-infer", "left"}) == 2);

  const Outcome outcome = smemlint({"--format=json", "left"});
  CHECK_THAT(outcome.err, contains("worked out from the repository: -Ileft/include;"));
  CHECK_THAT(accountOf(kernelNamed(Json::parse(outcome.out), "k")), contains("-Ileft/include"));
}

TEST_CASE_METHOD(Checkout, "a tie between two headers is named, unless the build decides it") {
  write("one/tile.h", "#define TILE 256\n");
  write("two/tile.h", "#define TILE 128\n");
  writeSized("src/a.cu", "#include \"tile.h\"");
  CHECK_THAT(smemlint({"."}).err,
             contains("'tile.h' is taken to be one/tile.h, though two/tile.h is as near"));
  write("CMakeLists.txt", "include_directories(two)\n");
  CHECK(status({"."}) == 1);
  CHECK_THAT(smemlint({"."}).err, !contains("as near"));
}

TEST_CASE_METHOD(Checkout,
                 "a folder that is guessed hides no system header, and its kernels are the user's") {
  write("compat/stdlib.h", "#error not this one\n");
  writeSized("compat/kernel.h", "#include <stdlib.h>\n#define TILE 128");
  write("src/a.cu", "#include <kernel.h>\n");
  CHECK(findings({"src"}) == Strings{"compat/kernel.h:5 shared-out-of-bounds"});
  CHECK_THAT(smemlint({"src"}).err, !contains("not this one"));
}

TEST_CASE_METHOD(Checkout, "the user's flags and a database win over the build files") {
  writeSized("a.cu");
  write("CMakeLists.txt", "add_library(a a.cu)\ntarget_compile_definitions(a PRIVATE TILE=128)\n");
  CHECK(status({"a.cu"}) == 1);
  CHECK(status({"a.cu", "-DOTHER"}) == 1);
  CHECK(status({"a.cu", "-DTILE=256"}) == 0);
  write(".smemlint.yaml", "version: 1\ninfer: false\n");
  CHECK(status({"a.cu"}) == 2);
  write(".smemlint.yaml", "version: 1\nflags: -DTILE=256\n");
  CHECK(status({"a.cu"}) == 0);
  write("compile_commands.json",
        R"([{"directory": "$ROOT", "file": "a.cu", "command": "nvcc -DTILE=512 -c a.cu"}])");
  CHECK(status({"--no-config", "a.cu"}) == 0);
}

TEST_CASE_METHOD(Checkout, "a file is checked for each target that gives it other macros") {
  writeSized("a.cu");
  write("Makefile",
        "big: a.cu\n\tnvcc -DTILE=256 -DBIG $<\nsmall: a.cu\n\tnvcc -DTILE=128 $<\nagain: a.cu\n\tnvcc "
        "-DTILE=128 -DUNUSED $<\n");
  const Outcome outcome = smemlint({"--dump-command", "a.cu"});
  CHECK_THAT(outcome.out, contains("in the build with -DTILE=128"));
  CHECK(llvm::StringRef(outcome.out).count("--cuda-gpu-arch") == 2);
}

TEST_CASE_METHOD(Checkout, "a generated header is made from its template") {
  write("cmake/settings.in",
        "#cmakedefine WIDE\n#define NAME \"@UNSET@\"\n#define OTHER @UNSET@\n#ifdef WIDE\n#define TILE "
        "256\n#else\n#define TILE @SIZE@\n#endif\n");
  writeSized("a.cu", "#include <mill/config.h>");
  const std::string rest =
      "set(SIZE 128)\nconfigure_file(cmake/settings.in ${CMAKE_BINARY_DIR}/mill/config.h)\n";
  write("CMakeLists.txt", rest);
  CHECK(status({"a.cu"}) == 1);
  write("CMakeLists.txt", "option(WIDE \"\" ON)\n" + rest);
  CHECK(status({"a.cu"}) == 0);
}

TEST_CASE_METHOD(Checkout, "a changed build file counts for the files whose flags it changes") {
  writeSized("a.cu");
  writeSized("old.cu", "#undef TILE\n#define TILE 64");
  const auto build = [&](const std::string& size) {
    write("CMakeLists.txt",
          "add_library(old old.cu)\nadd_library(a a.cu)\ntarget_compile_definitions(a PRIVATE TILE=" + size +
              ")\n");
  };
  build("256");
  commit();
  build("128");
  CHECK(findings({"--changed"}) == Strings{"a.cu:4 shared-out-of-bounds"});
}

TEST_CASE_METHOD(Checkout, "C++20 is tried if the code needs it and nothing names a standard") {
  writeSized("a.cu",
             "template <class T> concept Small = sizeof(T) < 8;\ntemplate <Small T> constexpr int kTile = "
             "128;\n#define TILE kTile<int>");
  CHECK(status({"a.cu"}) == 1);
  CHECK(status({"a.cu", "--std=c++17"}) == 2);
}

TEST_CASE_METHOD(Checkout, "the option --init writes what holds for all files, and changes no result") {
  write("odd: #name/common.h", "\n");
  write("left/include/tile.h", "#define TILE 256\n");
  write("right/include/tile.h", "#define TILE 128\n");
  for (const char* file : {"left/a.cu", "right/a.cu"})
    writeSized(file, "#include <common.h>\n#include <tile.h>");
  write("CMakeLists.txt", "add_definitions(-DNAME=\"a b\")\n");
  const Strings before = findings({"."});
  REQUIRE(status({"--init"}) == 0);
  const std::string written = read(".smemlint.yaml");
  CHECK_THAT(written, contains("  - \"-Iodd: #name\"\n"));
  CHECK_THAT(written, contains("#   -Ileft/include, for left/a.cu\n"));
  CHECK(findings({"."}) == before);
  CHECK(status({"--init"}) == 2);
  CHECK(read(".smemlint.yaml") == written);
}

TEST_CASE_METHOD(Checkout, "PyTorch's headers are taken from the active environment") {
  const std::string torch = "env/lib/python3.12/site-packages/torch/include/";
  write("env/pyvenv.cfg", "");
  write(torch + "ATen/Functions.h", "#define TILE 128\n");
  writeSized("a.cu", "#include <ATen/Functions.h>");
  CHECK(smemlint({"a.cu"}, {"VIRTUAL_ENV=" + path("env")}).status == 1);
  CHECK(smemlint({"a.cu"}, {"VIRTUAL_ENV=" + path("none")}).status == 2);
}

TEST_CASE("an error in host code fails no file that has no kernel") {
  const Workspace workspace;
  workspace.write("a.cu",
                  "#include <absent.h>\n__device__ int twice(int x) { return 2 * x; }\nstruct Op : "
                  "absent::Base {};\nvoid run(absent_t handle) { absentCall(handle); }\n");
  CHECK(workspace.smemlint({"a.cu"}).status == 0);
}

TEST_CASE_METHOD(Checkout,
                 "a source that two targets build for different architectures is checked for both") {
  writeSized("a.cu", "#define TILE (__CUDA_ARCH__ < 800 ? 128 : 256)");
  write("Makefile", "new: a.cu\n\tnvcc -arch=sm_90 $<\nold: a.cu\n\tnvcc -arch=sm_75 $<\n");
  CHECK(status({"a.cu"}) == 1);
}

TEST_CASE("a skip names its first cause and its cure") {
  const auto reasonOf = [](const std::string& source) {
    return reportOnSource(source)["kernels"][0]["reason"].text();
  };
  CHECK(reasonOf(kSized).starts_with("if the build defines TILE, give it with -D"));
  CHECK(reasonOf(R"(#include <omp_tools.h>
#include <glm/glm.hpp>
using Point = glm::vec2;
template <int N> __global__ void k() { __shared__ Point s[N]; s[threadIdx.x] = {}; }
void run() { k<8><<<1, 8>>>(); }
)")
            .starts_with("the header 'glm/glm.hpp' is missing"));
  CHECK_THAT(reasonOf("template <class T> __global__ void k() { __shared__ typename T::Item s[8]; }"),
             contains("name an instantiation in the configuration"));
}

}  // namespace
}  // namespace smemlint::test
