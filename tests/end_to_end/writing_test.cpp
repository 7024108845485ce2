#include <filesystem>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

class Racy : public Workspace {
 public:
  /// Runs a line of shell in which `"$@"` is smemlint.
  [[nodiscard]] Outcome inShell(const std::string& line) const {
    return smemlint({}, {"sh", "-c", line, "sh"});
  }

  const std::string race = readSource("testdata/cli/race.cu");
};

TEST_CASE_METHOD(Racy, "a percent sign in a path is a character like any other") {
  write("a%2Fb/k.cu", race);
  CHECK(smemlint({"--cache-dir=a%2Fb/cache", "--write-baseline=a%2Fb/known.json", "a%2Fb"}).status == 0);
  CHECK_THAT(read("a%2Fb/known.json"), contains("shared-race"));
  CHECK_FALSE(fs::is_empty(path("a%2Fb/cache")));
  CHECK(smemlint({"--fix", "a%2Fb"}).status == 0);
  CHECK_THAT(read("a%2Fb/k.cu"), contains("__syncthreads"));
}

TEST_CASE_METHOD(Racy, "no file is fixed if one cannot be") {
  write("a.cu", race);
  write("b.cu", race);
  fs::permissions(path("b.cu"), fs::perms::owner_read);
  CHECK(smemlint({"--fix", "."}).status == 2);
  CHECK(read("a.cu") == race);
  for (const fs::directory_entry& entry : fs::directory_iterator(root()))
    CHECK_FALSE(entry.path().filename().string().starts_with(".smemlint"));
}

TEST_CASE_METHOD(Racy, "a file that is saved after its analysis is not fixed") {
  write("a.cu", race);
  write("b.cu", "#include \"gate.h\"\n");
  // Opening the pipe waits until the second file is parsed.
  const Outcome outcome = inShell(
      R"(mkfifo gate.h; "$@" -j1 --fix a.cu b.cu & exec 3>gate.h; rm gate.h; touch gate.h; sed -i '1i // new' a.cu;)"
      R"( exec 3>&-; wait $!)");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("a.cu: it changed while it was analysed"));
  CHECK(read("a.cu") == "// new\n" + race);
}

TEST_CASE_METHOD(Racy, "a new line ends as its neighbours do") {
  std::string mixed = "// licence\n";
  for (const char c : race) mixed += c == '\n' ? "\r\n" : std::string(1, c);
  write("a.cu", mixed);
  CHECK(smemlint({"--fix", "a.cu"}).status == 0);
  CHECK_THAT(read("a.cu"), contains("__syncthreads();\r\n"));
}

TEST_CASE_METHOD(Racy, "a patch spells awkward names as Git does") {
  write("a b.cu", race);
  write("c\"d.cu", race);
  const std::string patch = smemlint({"--diff", "."}).out;
  CHECK_THAT(patch, contains("--- a/a b.cu\t\n+++ b/a b.cu\t\n"));
  CHECK_THAT(patch, contains(R"(--- "a/c\"d.cu")"));
}

TEST_CASE_METHOD(Racy, "each file passes the baseline of the whole run") {
  write("k.cuh", R"(template <int N> __global__ void mirror(float* data) {
  __shared__ float tile[N];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[N - 1 - threadIdx.x];
})");
  write("warp.cu", "#include \"k.cuh\"\nvoid run(float* data) { mirror<32><<<1, 32>>>(data); }");
  write("block.cu", "#include \"k.cuh\"\nvoid run(float* data) { mirror<64><<<1, 64>>>(data); }");
  CHECK(smemlint({"--write-baseline=known.json", "."}).status == 0);
  CHECK(llvm::StringRef(read("known.json")).count("\"rule\"") == 1);
  CHECK(smemlint({"--baseline=known.json", "warp.cu"}).status == 0);
  CHECK(smemlint({"warp.cu"}).status == 1);
}

TEST_CASE("a baseline keeps the entries that another build may need") {
  const Workspace workspace;
  const std::string kernel =
      "__global__ void k(int* v) {\n__shared__ int s[64];\ns[threadIdx.x] = 1;\n#if __CUDA_ARCH__ < 900\n*v "
      "= s[63 - threadIdx.x];\n#endif\n}\nvoid run(int* v) { k<<<1, 64>>>(v); }\n";
  workspace.write("a.cu", kernel);
  REQUIRE(workspace.smemlint({"--write-baseline=b.json", "--arch=sm_80", "."}).status == 0);
  REQUIRE(workspace.smemlint({"--write-baseline=b.json", "."}).status == 0);
  CHECK_THAT(workspace.read("b.json"), contains("shared-race"));

  workspace.write("a.cu", "__global__ void k(int* v) { __syncthreads(); }\n");
  REQUIRE(workspace.smemlint({"--write-baseline=b.json", "."}).status == 0);
  CHECK_THAT(workspace.read("b.json"), !contains("shared-race"));
}

TEST_CASE_METHOD(Racy, "a report overwrites no input") {
  write("a.cu", "#include \"k.h\"\n");
  write("k.h", race);
  write("known.json", R"({"version": 1, "accepted": []})");
  const std::string input = GENERATE("k.h", "known.json");
  const std::string before = read(input);
  CHECK(smemlint({"--baseline=known.json", "-o", "./" + input, "a.cu"}).status == 2);
  CHECK(read(input) == before);
}

TEST_CASE_METHOD(Racy, "what a killed run has left in the cache is removed in time") {
  write("a.cu", race);
  const Strings old{"cache/.smemlint-Ab12Cd", "cache/preambles/.smemlint-Ab12Cd",
                    "cache/.smemlint-notes.txt"};
  for (const std::string& name : old) {
    write(name, "half");
    fs::last_write_time(path(name), fs::file_time_type::clock::now() - std::chrono::hours(48));
  }
  write("cache/.smemlint-Young1", "half");
  CHECK(smemlint({"--cache-dir=cache", "a.cu"}).status == 1);
  CHECK_FALSE(fs::exists(path(old[0])));
  CHECK_FALSE(fs::exists(path(old[1])));
  CHECK(fs::exists(path(old[2])));
  CHECK(fs::exists(path("cache/.smemlint-Young1")));
}

TEST_CASE_METHOD(Racy, "a standard stream that fails costs neither the report nor the status") {
  write("a.cu", race);
  std::ignore =
      inShell(R"(mkfifo pipe; exec 4<>pipe 5>pipe 4<&-; "$@" --format=sarif -o out.sarif a.cu >&5)");
  CHECK_THAT(read("out.sarif"), contains("shared-race"));
  CHECK(inShell(R"("$@" --disable=all a.cu 2>/dev/full)").status == 0);
}

}  // namespace
}  // namespace smemlint::test
