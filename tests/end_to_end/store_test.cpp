#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/repository.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSized = R"(#include <size.h>
#if __has_include("more.h")
#define N 64
#endif
__global__ void k(int* v) { __shared__ int s[N]; s[threadIdx.x] = v[0]; v[threadIdx.x] = s[threadIdx.x]; }
void run(int* v) { k<<<1, THREADS>>>(v); }
)";

class Stored : public Repository {
 public:
  Stored() {
    write("a.cu", kSized);
    write("second/size.h", "#ifndef THREADS\n#define THREADS 128\n#endif\n#define N 128\n");
    write(".smemlint.yaml", "version: 1\nflags: -Ifirst -Isecond");
  }

  [[nodiscard]] std::string report(const Workspace& tree, Strings arguments = {}) const {
    arguments.insert(arguments.begin(), {"--format=json", "--usage", "--cache-dir", cache_.root(), "a.cu"});
    return tree.smemlint(arguments).out;
  }

  /// Tells whether an entry was written anew.
  [[nodiscard]] std::map<fs::path, fs::file_time_type> entries() const {
    std::map<fs::path, fs::file_time_type> found;
    for (const fs::path& file : fs::directory_iterator(cache_.path("results")))
      found[file] = fs::last_write_time(file);
    return found;
  }

 private:
  Workspace cache_;
};

TEST_CASE_METHOD(Stored, "a stored result is never stale") {
  const std::string before = report(*this);
  Strings arguments;
  SECTION("a header that changes, and keeps its size and its time stamp") {
    const auto stamp = fs::last_write_time(path("second/size.h"));
    write("second/size.h", "#ifndef THREADS\n#define THREADS 256\n#endif\n#define N 128\n");
    fs::last_write_time(path("second/size.h"), stamp);
  }
  SECTION("a new header that hides an old one") {
    write("first/size.h", "#define THREADS 256\n#define N 128\n");
  }
  SECTION("a header that was looked for in vain") { write("more.h", ""); }
  SECTION("a flag") { arguments = {"-DTHREADS=256"}; }
  SECTION("the configuration") { write(".smemlint.yaml", "version: 1\nflags: -Isecond -DTHREADS=256"); }
  const std::string after = report(*this, arguments);
  CHECK_THAT(before, !contains("shared-out-of-bounds"));
  CHECK_THAT(after, contains("shared-out-of-bounds"));
  arguments.emplace_back("--no-cache");
  CHECK(after == report(*this, arguments));
}

TEST_CASE_METHOD(Stored, "a stored result serves another checkout, whatever its time stamps") {
  const std::string expected = report(*this, {"-DTHREADS=256"});
  const auto written = entries();
  const Stored other;
  CHECK(report(other, {"-DTHREADS=256"}) == expected);
  CHECK(entries() == written);
}

TEST_CASE_METHOD(Stored, "a file that names its own tree is not served from a copy of that tree") {
  write("a.cu", "#include \"$ROOT/more.h\"\n" + std::string(kSized));
  write("more.h", "");
  const Stored copy;
  copy.write("a.cu", read("a.cu"));
  copy.write("more.h", "");
  CHECK_THAT(report(*this), contains("shared-out-of-bounds"));
  write("more.h", "#define THREADS 32\n");
  CHECK_THAT(report(copy), !contains("shared-out-of-bounds"));
}

TEST_CASE_METHOD(Stored, "a stored result follows the include folders of the environment") {
  write("third/size.h", "#define THREADS 256\n#define N 128\n");
  const auto status = [&](const char* variable) {
    return smemlint({"--no-config", "a.cu"}, {variable}).status;
  };
  CHECK(status("CPATH=second") == 0);
  CHECK(status("CPATH=third") == 1);
}

TEST_CASE_METHOD(Stored, "a damaged result is found anew") {
  const std::string expected = report(*this);
  for (const auto& [file, time] : entries()) fs::resize_file(file, fs::file_size(file) / 2);
  CHECK(report(*this) == expected);
}

TEST_CASE_METHOD(Stored, "a kernel is not analysed again because a line number in dead code has changed") {
  const std::string source =
      std::string(kSized) + "void check(int line) {}\nvoid outer(int* v) { check(__LINE__); run(v); }\n";
  write("a.cu", source);
  CHECK_THAT(report(*this), contains("proved"));
  const auto before = entries();
  write("a.cu", "// Moved.\n" + source);
  CHECK_THAT(report(*this), contains("proved"));
  CHECK(std::ranges::includes(entries(), before));
}

TEST_CASE_METHOD(Stored, "the kernels that an edit leaves alone give what a fresh analysis gives") {
  Strings lines = splitLines(R"(constexpr int kSize = 64;
__device__ void elsewhere(int);
__global__ void proved(int* v) {
  __shared__ int s[kSize];
  s[threadIdx.x] = v[0]; elsewhere(1);
  __syncthreads();
  v[threadIdx.x] = s[63 - threadIdx.x];
}
__global__ void racy(int* v) {
  extern __shared__ int d[];
  d[threadIdx.x] = v[0];
  v[threadIdx.x] = d[threadIdx.x ^ 32];
}
void runProved(int* v, int n) {
  proved<<<1, n>>>(v);
  proved<<<1, 64>>>(v);
}
void runRacy(int* v) { racy<<<1, 64, 256>>>(v); })");
  Random random;
  for (int round = 0; round < 12; ++round) {
    const auto line = lines.begin() + static_cast<std::ptrdiff_t>(random.below(lines.size()));
    if (const std::size_t number = line->find("64"); number != std::string::npos)
      line->replace(number, 2, random.below(2) == 0 ? "32" : "128");
    else
      lines.insert(line, "// moved");
    write("a.cu", llvm::join(lines, "\n"));
    CAPTURE(read("a.cu"));
    REQUIRE(report(*this) == report(*this, {"--no-cache"}));
  }
}

}  // namespace
}  // namespace smemlint::test
