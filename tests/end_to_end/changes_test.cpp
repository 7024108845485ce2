#include <fmt/format.h>

#include <filesystem>

#include "harness/catch.h"
#include "harness/repository.h"

namespace smemlint::test {
namespace {

constexpr const char* kKernels = R"(#include "tuning.h"
__global__ void sized(float* v) { __shared__ float s[128]; s[threadIdx.x] = v[0]; v[threadIdx.x] = s[threadIdx.x]; }
__global__ void apart(float* v) { __shared__ float s[64]; s[threadIdx.x] = v[0]; v[threadIdx.x] = s[63 - threadIdx.x]; }
void runApart(float* v) { apart<<<1, 64>>>(v); }
)";

const Strings kOverrun{"a.cu:2 shared-out-of-bounds"};

TEST_CASE_METHOD(Repository, "a header is blamed for what it does to its includers, and for nothing else") {
  const auto [header, launch] = GENERATE(table<std::string, std::string>({
      {"constexpr int kThreads = 256;", "void run(float* v) { sized<<<1, kThreads>>>(v); }"},
      {"#define HALF 128", "#define ALL (2 * HALF)\nvoid run(float* v) { sized<<<1, ALL>>>(v); }"},
      {"",
       "#ifdef SMALL\nconstexpr int n = 128;\n#else\nconstexpr int n = 256;\n#endif\nvoid run(float* v) { "
       "sized<<<1, n>>>(v); }"},
      {"inline void choose(int& n) { n = 256; }",
       "void run(float* v) { int n = 1; choose(n); sized<<<1, n>>>(v); }"},
      {"struct Pair { char a, b; };",
       "using T = Pair;\nvoid run(float* v) { sized<<<1, 128 * sizeof(T)>>>(v); }"},
      {"constexpr int kBase = 255;",
       "enum { kLast = kBase, kCount };\nvoid run(float* v) { sized<<<1, kCount>>>(v); }"},
      {"enum { kN = 256 };",
       "template <int N> void go(float* v) { sized<<<1, N>>>(v); }\nvoid run(float* v) { go<kN>(v); }"},
  }));
  write("tuning.h", "#define SMALL");
  write("a.cu", kKernels + launch);
  commit();
  write("tuning.h", header);
  CAPTURE(header, launch);
  CHECK(findings({"tuning.h"}) == kOverrun);
  CHECK(findings({"tuning.h", "a.cu"}).size() == 2);
}

TEST_CASE_METHOD(Repository, "with no change to go by, a header answers for all that its includers show") {
  write("tuning.h", "constexpr int kThreads = 256;");
  write("a.cu", kKernels + std::string("void run(float* v) { sized<<<1, kThreads>>>(v); }"));
  write("b.cu", "#if 0\n#include \"tuning.h\"\n#endif\n" + readSource("testdata/cli/race.cu"));
  commit();
  CHECK(findings({"tuning.h"}) == Strings{kOverrun[0], "a.cu:3 shared-race"});
  write("tuning.h", "constexpr int kThreads = 256;  // Tuned.");
  const Outcome outcome = smemlint({"tuning.h"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("3 older than the change") && !contains("proved"));
}

TEST_CASE_METHOD(Repository, "a change fails for the kernels that it makes skipped, and for no others") {
  write("t.h", "#define N 64");
  write("a.cu", R"(#include "t.h"
__global__ void old(float* v) { __shared__ float s[M]; s[0] = v[0]; }
__global__ void k(float* v) { __shared__ float s[N]; s[threadIdx.x] = v[0]; })");
  commit();
  write("t.h", "#define N 128");
  const Outcome harmless = smemlint({"--changed"});
  CHECK(harmless.status == 0);
  CHECK_THAT(harmless.err, contains("skipped: 'old'"));
  write("t.h", "");
  CHECK(smemlint({"--changed"}).status == 2);
}

TEST_CASE_METHOD(Repository, "a device template that no includer uses is still checked") {
  write("h.cuh", R"(template <class T> __device__ T mirror(T x) {
  __shared__ T s[64];
  s[threadIdx.x] = x;
  return s[63 - threadIdx.x];
})");
  write("a.cu", "#include \"h.cuh\"\n__global__ void k() {}");
  CHECK_THAT(smemlint({"--format=json", "h.cuh"}).out, contains("mirror<") && contains("shared-race"));
}

TEST_CASE_METHOD(Repository, "an entry that leaves the baseline is a change") {
  write("a.cu", readSource("testdata/cli/race.cu"));
  write("other/.smemlint.yaml", "version: 1");
  write("other/b.cu", readSource("testdata/cli/race.cu"));
  write(".smemlint.yaml", "version: 1\nbaseline: known.json");
  CHECK(smemlint({"--write-baseline=known.json", "a.cu"}).status == 0);
  commit();
  write("known.json", R"({"version": 1, "accepted": []})");
  for (const char* mode : {"--changed", "--hook"}) {
    const Strings found = findings({mode});
    REQUIRE(found.size() == 1);
    CHECK(found[0].starts_with("a.cu"));
  }
}

TEST_CASE_METHOD(Repository, "a hook leaves alone what pre-commit has not named, and what is not tracked") {
  write("named.cu", "");
  commit();
  write("left_out.cu", readSource("testdata/cli/race.cu"));
  git({"add", "."});
  write("untracked.cu", readSource("testdata/cli/race.cu"));
  CHECK(smemlint({"--hook"}).status == 0);
  CHECK(smemlint({"--hook", "named.cu"}).status == 0);
  CHECK(smemlint({"--hook", "left_out.cu"}).status == 1);
}

TEST_CASE_METHOD(Repository, "a new source counts although the database lacks it") {
  write("a.cu", "");
  write("compile_commands.json", R"([{"directory": "$ROOT", "file": "a.cu", "command": "nvcc"}])");
  commit();
  write("new.cu", readSource("testdata/cli/race.cu"));
  CHECK(findings({"-p", ".", "--changed"}).size() == 1);
}

TEST_CASE_METHOD(Repository, "the database of another checkout lends its flags, and not its headers") {
  for (const std::string tree : {"one", "two"}) {
    write(tree + "/a.cu", kKernels + std::string("void run(float* v) { sized<<<1, kThreads>>>(v); }"));
    write(tree + "/inc/tuning.h",
          tree == "one" ? "constexpr int kThreads = N;" : "constexpr int kThreads = 2 * N;");
    write(tree + "/build/includes.rsp", "-I$ROOT/one/inc");
    write(
        tree + "/build/compile_commands.json",
        R"([{"directory": "$ROOT/one/build", "file": "../a.cu", "command": "nvcc -DN=128 @includes.rsp"}])");
    git({"-C", tree, "init"});
  }
  CHECK(findings({"one"}) == Strings{"one/a.cu:3 shared-race"});
  for (const Strings& arguments : {Strings{"two"}, Strings{"-p", "one/build", "two"}}) {
    CHECK(findings(arguments).at(0) == "two/" + kOverrun[0]);
    CHECK_THAT(smemlint(arguments).err, contains("compile_commands.json: notice: it was written for"));
  }
}

TEST_CASE_METHOD(Repository, "a search checks or names every file with a kernel") {
  const std::string race = readSource("testdata/cli/race.cu");
  for (const char* name : {"a.hpp", "b.cpp", "c.cc", "venv/lib/d.cuh"}) write(name, race);
  write("venv/pyvenv.cfg", "");
  write("e.py", "import cupy\nSOURCE = r'''\n" + race + "'''\n");
  write("shim.h", "#ifndef __global__\n#define __global__\n#endif\nbroken");
  write("compile_commands.json", R"([{"directory": "$ROOT", "file": "c.cc", "command": "nvcc -x cu"}])");
  Strings files;
  for (const std::string& finding : findings({"."})) files.push_back(finding.substr(0, finding.find(':')));
  CHECK(files == Strings{"a.hpp", "c.cc", "e.py"});
  CHECK_THAT(smemlint({"."}).err, contains("b.cpp: notice: it may hold kernels") && !contains("shim.h"));
}

TEST_CASE_METHOD(Repository, "a search leaves out reproducers") {
  const std::string launch = "void run(float* v) { sized<<<1, 256>>>(v); }";
  write("tuning.h", "");
  write("a.cu", kKernels + launch);
  CHECK_THAT(smemlint({"--reproduce=out", "a.cu"}).err, contains("wrote 2 reproducers"));
  write("a.cu", "__global__ void sized(float*) {}");
  CHECK(smemlint({"."}).err.starts_with("1 kernel in 1 file"));
}

TEST_CASE_METHOD(Repository, "a header is checked through every includer, wherever it lies") {
  write(
      "include/k.hpp",
      R"(template <int N> __global__ void k(float* v) { __shared__ float s[N]; s[threadIdx.x] = v[0]; v[1] = s[threadIdx.x]; }
template <class T> __global__ void unused(T* v) { __shared__ T s[1]; v[0] = s[0] = 1; })");
  write("src/a.cu", "#include <k.hpp>\nvoid run(float* v) { k<64><<<1, 64>>>(v); }");
  write("src/none.cu", "#include <k.hpp>");
  write("tests/z.cu", "#include <k.hpp>\nvoid run(float* v) { k<32><<<1, 64>>>(v); }");
  CHECK(findings({"-Iinclude", "include/k.hpp", "src/a.cu"}) ==
        Strings{"include/k.hpp:1 shared-out-of-bounds"});
  Strings kernels;
  for (const Json& kernel :
       Json::parse(smemlint({"--format=json", "-Iinclude", "include/k.hpp"}).out)["kernels"].items())
    kernels.push_back(kernel["name"].text());
  CHECK(kernels == Strings{"k<32>", "k<64>", "unused<float>"});
}

TEST_CASE_METHOD(Repository,
                 "a run on changes checks what differs from a revision, and what that does to others") {
  write("include/tuning.h", "constexpr int kThreads = 128;");
  write("a.cu", kKernels + std::string("void run(float* v) { sized<<<1, kThreads>>>(v); }"));
  write(".smemlint.yaml", "version: 1\nflags: -Iinclude");
  CHECK(findings({"--changed"}) == Strings{"a.cu:3 shared-race"});
  commit();
  write("notes.txt", "");
  CHECK(smemlint({"--changed"}).status == 0);

  write("include/tuning.h", "constexpr int kThreads = 256;");
  CHECK(findings({"--changed"}) == kOverrun);
  CHECK(findings({"--changed", "a.cu"}) == kOverrun);
  commit();
  CHECK(findings({"--changed"}).empty());
  CHECK(findings({"--changed=HEAD^"}) == kOverrun);

  write("new/ü b.cu", readSource("testdata/cli/race.cu"));
  CHECK(findings({"--changed"}).size() == 1);
  CHECK(smemlint({"--changed", "include"}).status == 0);
  std::filesystem::remove(path("include/tuning.h"));
  CHECK_THAT(smemlint({"--changed"}).err, contains("going on without 'tuning.h'"));
  CHECK_THAT(smemlint({"--changed=--output=x"}).err, contains("cannot tell what differs"));
  CHECK_THAT(smemlint({"--changed="}).err, contains("revision of --changed is empty"));
  CHECK_THAT(smemlint({"--changed", ""}).err, contains("a path is empty"));
  CHECK(Workspace().smemlint({"--changed"}).status == 2);
}

TEST_CASE_METHOD(Repository, "a change is followed into every kind of includer") {
  const std::string launch = "void run(float* v) { sized<<<1, kThreads>>>(v); }";
  std::string header = "tuning.h";
  std::string specialisation;
  Strings expected = kOverrun;
  SECTION("a header that nothing includes") {
    write("a.cuh", kKernels + launch);
    expected = {"a.cuh:2 shared-out-of-bounds"};
  }
  SECTION("a source that the database does not list yet") {
    write("a.cu", kKernels + launch);
    write("b.cu", "#include \"tuning.h\"");
    write("compile_commands.json", R"([{"directory": "$ROOT", "file": "b.cu", "command": "nvcc"}])");
  }
  SECTION("one whose template the header no longer specialises") {
    write("a.cu", "template <class> struct Size { static const int n = 256; };\n" +
                      (kKernels + std::string("void run(float* v) { sized<<<1, Size<int>::n>>>(v); }")));
    specialisation = "template <> struct Size<int> { static const int n = 128; };";
    expected = {"a.cu:3 shared-out-of-bounds"};
  }
  SECTION("one outside the header's submodule") {
    write("a.cu", kKernels + launch);
    write(".smemlint.yaml", "version: 1\nflags: -Ilib");
    write(header = "lib/tuning.h", "");
    git({"-C", "lib", "init"});
  }
  write(header, "constexpr int kThreads = 128;" + specialisation);
  if (header != "tuning.h") commit("lib");
  commit();
  write(header, "constexpr int kThreads = 256;");
  CHECK(findings({"--changed"}) == expected);
  CHECK(findings({header}) == expected);
}

TEST_CASE_METHOD(Repository, "a search obeys .gitignore and --exclude, unless a path is named") {
  const std::string race = readSource("testdata/cli/race.cu");
  write(".gitignore", "build\n*.gen.cu\n!kept.gen.cu\n");
  write("build/_deps/vendor.cu", race);
  const Outcome nothing = smemlint({"."});
  CHECK(nothing.status == 0);
  CHECK_THAT(nothing.err, contains("Git ignores every CUDA file"));
  for (const char* name : {"src/a.gen.cu", "src/kept.gen.cu", "src/old/b.cu"}) write(name, race);
  CHECK(findings({"."}).size() == 2);
  CHECK(findings({"--exclude=old", "src"}).size() == 1);
  CHECK(findings({"--exclude", path("src/old"), "src"}).size() == 1);
  CHECK(findings({"build/_deps", "src/a.gen.cu"}).size() == 2);
}

TEST_CASE_METHOD(Repository, "a database of C++ files lends its folders and macros") {
  write("generated/tuning.h", "constexpr int kThreads = COUNT;");
  write("a.cu", kKernels + std::string("void run(float* v) { sized<<<1, kThreads>>>(v); }"));
  write("build/compile_commands.json",
        R"([{"directory": "$ROOT", "file": "host.cpp", "command": "c++ -Igenerated -DCOUNT=256"}])");
  for (const Strings& arguments : {Strings{"-p", "build"}, Strings{"a.cu"}, Strings{"generated/tuning.h"}})
    CHECK(findings(arguments).at(0) == kOverrun[0]);
}

TEST_CASE_METHOD(Repository, "standard input is read as if it lay at a path") {
  const std::string race = readSource("testdata/cli/race.cu");
  write("text", race);
  write("src/k.cu", "saved");
  const auto piped = [&](const Strings& arguments) {
    return smemlint(arguments, {"sh", "-c", R"("$@" <text)", "sh"});
  };
  CHECK_THAT(piped({"-"}).out, contains("<stdin>:"));
  CHECK_THAT(piped({"--stdin-filename=src/k.cu", "-"}).out,
             contains("src/k.cu:") && contains("__syncthreads"));
  const Outcome fixed = piped({"--fix", "--stdin-filename=src/k.cu"});
  CHECK(fixed.status == 0);
  CHECK(read("src/k.cu") == "saved");
  CHECK(smemlint({"--fix", "text"}).status == 0);
  CHECK(fixed.out == read("text"));
  CHECK(piped({"-", "src"}).status == 2);
}

}  // namespace
}  // namespace smemlint::test
