#include <filesystem>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

/// Enough text to be worth precompiling.
const std::string kBulk = "/*" + std::string(300'000, ' ') + "*/\n";

constexpr const char* kKernels = R"(#include "absent.h"
#include "size.h"
#ifdef __CUDA_ARCH__
#define THREADS 32
#else
#define THREADS 64
#endif
namespace own {
__shared__ int table[kSize];
template <int N> __global__ void mirror(int* v) {
  __shared__ int s[N];
  s[threadIdx.x] = v[0];
  v[threadIdx.x] = s[N - 1 - threadIdx.x];
}
}
__global__ void plain(int* v) { own::table[threadIdx.x] = v[0]; v[threadIdx.x] = own::table[threadIdx.x]; }
)";

constexpr const char* kFile = R"(// A licence.
#include <not/installed.h>  // A remark.
#include "kernels.cuh"
__global__ void first(int* v) { __shared__ int s[kSize]; s[threadIdx.x] = 1; v[0] = own::table[0] + s[0]; }
void run(int* v) { own::mirror<kSize><<<1, THREADS>>>(v); plain<<<1, THREADS>>>(v); }
)";

class Preambles : public Workspace {
 public:
  Preambles() {
    write("src/a.cu", kFile);
    write("src/kernels.cuh", kBulk + kKernels);
    write("second/size.h", "constexpr int kSize = 64;\n");
  }

  [[nodiscard]] std::string report(Strings arguments = {"src/a.cu"}, const Strings& launcher = {}) const {
    std::error_code ignored;
    fs::remove_all(path("cache/results"), ignored);
    arguments.insert(arguments.begin(),
                     {"--format=json", "--usage", "--cache-dir=cache", "-Ifirst", "-Isecond"});
    return smemlint(arguments, launcher).out;
  }

  /// The first run meets the headers, the second precompiles them, and the third loads them.
  void checkAgreement() const {
    const std::string expected = report({"--no-cache", "src/a.cu"});
    for (int run = 0; run < 3; ++run) CHECK(report() == expected);
  }

  [[nodiscard]] std::map<fs::path, fs::file_time_type> precompiled() const {
    std::map<fs::path, fs::file_time_type> found;
    for (const fs::path& file : fs::directory_iterator(path("cache/preambles"))) {
      if (read(file.string()).starts_with("CPCH")) found[file] = fs::last_write_time(file);
    }
    return found;
  }
};

TEST_CASE_METHOD(Preambles, "a project's headers are precompiled once they have been met twice") {
  write("src/kernels.cuh",
        kBulk + "__global__ void k(int* v) { __shared__ int s[1]; s[0] = 1; *v = s[0]; }\n");
  write("src/a.cu", "#include \"kernels.cuh\"\n");
  const std::string expected = report();
  CHECK(precompiled().empty());
  CHECK(report() == expected);
  const auto made = precompiled();
  CHECK(made.size() == 1);

  write("src/a.cu", "/* Moved. */\n\n#include \"kernels.cuh\"\nvoid run() { k<<<1, 1>>>(nullptr); }\n");
  CHECK(report() == report({"--no-cache", "src/a.cu"}));
  write("src/b.cu",
        "#include \"kernels.cuh\"\n#include \"size.h\"\nvoid run() { k<<<1, kSize>>>(nullptr); }\n");
  CHECK(report({"src/b.cu"}) == report({"--no-cache", "src/b.cu"}));
  CHECK(precompiled() == made);
}

TEST_CASE_METHOD(Preambles, "precompiled headers of the project give what their text gives") {
  checkAgreement();
  // For the device and the host, each also with the fixes that are rechecked.
  CHECK(precompiled().size() == 4);
  CHECK_THAT(report(), contains("shared-race") && contains("absent.h") && contains("not/installed.h"));
}

TEST_CASE_METHOD(Preambles, "precompiled headers of the project are never stale") {
  write("src/kernels.cuh", kBulk + "#include \"absent.h\"\n#include \"size.h\"\n");
  write("src/a.cu",
        "#include \"kernels.cuh\"\n__global__ void plain(int* v) { __shared__ int s[kSize]; s[0] = 1; *v = "
        "s[0]; }");
  checkAgreement();
  const std::string before = report();
  SECTION("a header changes, and keeps its size and its time stamp") {
    const auto stamp = fs::last_write_time(path("second/size.h"));
    write("second/size.h", "constexpr int kSize = 96;\n");
    fs::last_write_time(path("second/size.h"), stamp);
  }
  SECTION("a new header hides an old one") { write("first/size.h", "constexpr int kSize = 96;\n"); }
  SECTION("a missing header appears") { write("src/absent.h", "#define plain renamed\n"); }
  checkAgreement();
  CHECK(report() != before);
}

TEST_CASE_METHOD(Preambles, "an unsaved header counts, even one that only the system's macros lead to") {
  write("src/kernels.cuh", kBulk + "#include <limits.h>\n#ifdef INT_MAX\n#include \"size.h\"\n#endif\n");
  write("src/a.cu",
        "#include \"kernels.cuh\"\n#if 0\n#include \"size.h\"\n#endif\n__global__ void k(int* v) { "
        "__shared__ int s[kSize]; s[0] = 1; *v = s[0]; }");
  checkAgreement();
  write("unsaved", "constexpr int kSize = 7;\n");
  const Strings unsaved{"/bin/sh", "-c", R"(exec "$@" < unsaved)", "sh"};
  CHECK(report({"--stdin-filename=second/size.h", "src/a.cu"}, unsaved) != report());
  CHECK(report({"--stdin-filename=second/size.h", "src/a.cu"}, unsaved) ==
        report({"--no-cache", "--stdin-filename=second/size.h", "src/a.cu"}, unsaved));
}

TEST_CASE_METHOD(Preambles, "a header's instantiations keep their order") {
  write("src/kernels.cuh", kBulk + R"(
template <int N> __global__ void k(int* v) { __shared__ int s[N]; s[threadIdx.x] = 1; *v = s[0]; }
template <int N> struct Launcher { static void run(int* v) { k<N><<<1, 2 * N>>>(v); } };
inline void ofHeader(int* v) { k<32><<<1, 64>>>(v); k<16><<<1, 64>>>(v); Launcher<128>::run(v); Launcher<64>::run(v); }
)");
  write("src/a.cu",
        "#include \"kernels.cuh\"\nvoid run(int* v) { k<8><<<1, 64>>>(v); k<16><<<1, 64>>>(v); "
        "Launcher<64>::run(v); }");
  checkAgreement();
  CHECK_FALSE(precompiled().empty());
}

TEST_CASE_METHOD(Preambles, "headers that leave a pragma open are not precompiled") {
  const auto [header, rest] = GENERATE(table<std::string, std::string>(
      {{"#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\n", "#pragma pop_macro(\"N\")\n"},
       {"#define N 1\n#define PUSH _Pragma(\"push_macro(\\\"N\\\")\")\nPUSH\n#undef N\n#define N 2\n",
        "#pragma pop_macro(\"N\")\n"},
       {"#define N 1\n#pragma GCC visibility push(default)\n", "#pragma GCC visibility pop\n"},
       {"constexpr int N = sizeof(__BASE_FILE__);\n", ""}}));
  CAPTURE(header);
  write("src/kernels.cuh", kBulk + header);
  write("src/a.cu", "#include \"kernels.cuh\"\n" + rest +
                        "__global__ void k(int* v) { __shared__ int s[N]; s[0] = 1; *v = s[0]; }");
  checkAgreement();
  CHECK(precompiled().empty());
}

TEST_CASE_METHOD(Preambles, "an error in the project's headers is reported on every run") {
  const std::string error =
      GENERATE("__device__ int broken() { return undeclared; }\n",
               "inline __host__ __device__ void later(int n) { int sized[n]; sized[0] = 1; }\n");
  write("src/kernels.cuh", kBulk + error + "__device__ int broken(); __host__ __device__ void later(int);\n");
  write("src/a.cu",
        "#include \"kernels.cuh\"\n__global__ void k(int n) { __shared__ int s[1]; s[0] = broken(); "
        "later(n); }");
  CHECK_FALSE(Json::parse(report())["compile_errors"].items().empty());
  checkAgreement();
}

}  // namespace
}  // namespace smemlint::test
