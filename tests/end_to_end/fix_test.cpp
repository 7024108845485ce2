#include <filesystem>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

/// A kernel that lacks one barrier, with `gap` where it belongs.
std::string mirror(const std::string& gap = "") {
  return "__global__ void mirror(float* data) {\n"
         "  __shared__ float tile[64];\n"
         "  tile[threadIdx.x] = data[threadIdx.x];\n" +
         gap +
         "  data[threadIdx.x] = tile[63 - threadIdx.x];\n"
         "}\n";
}

constexpr const char* kBarrier = "  __syncthreads();\n";

TEST_CASE("each program under tests/fixes is repaired as shown, and then left alone") {
  const Strings programs = listSources("tests/fixes", {".cu"});
  REQUIRE(!programs.empty());
  for (const std::string& program : programs) {
    INFO(program);
    const Workspace workspace;
    workspace.write("a.cu", readSource(program));
    const int status = workspace.smemlint({"--fix", "--unsafe-fixes", "a.cu"}).status;
    const std::string expected = program + ".fixed";
    // A program with no repaired twin must be refused.
    if (!fs::exists(fs::path(SMEMLINT_SOURCE_DIR) / expected)) {
      CHECK(status == 1);
      CHECK(workspace.read("a.cu") == readSource(program));
      continue;
    }
    CHECK(workspace.read("a.cu") == readSource(expected));
    const Outcome again = workspace.smemlint({"--diff", "--unsafe-fixes", "--strict", "a.cu"});
    CHECK(again.status == 0);
    CHECK(again.out.empty());
  }
}

TEST_CASE("a safe fix is made only where it suits every launch and every build") {
  const Strings programs = listSources("tests/unsafe_fixes", {".cu"});
  REQUIRE(!programs.empty());
  for (const std::string& program : programs) {
    INFO(program);
    const Workspace workspace;
    workspace.write("a.cu", readSource(program));
    CHECK(workspace.smemlint({"--fix", "a.cu"}).status == 1);
    CHECK(workspace.read("a.cu") == readSource(program));
  }
}

TEST_CASE("a fix that is proved is made unasked") {
  const Strings programs = listSources("tests/safe_fixes", {".cu"});
  REQUIRE(!programs.empty());
  for (const std::string& program : programs) {
    INFO(program);
    const Workspace workspace;
    workspace.write("a.cu", readSource(program));
    CHECK(workspace.smemlint({"--fix", "a.cu"}).status == 0);
    CHECK(workspace.read("a.cu") != readSource(program));
  }
}

TEST_CASE("a fix keeps line ends, tabs, the encoding and the permissions") {
  const std::string head =
      "\xEF\xBB\xBF__global__ void mirror(float* data) {  // caf\xE9\r\n"
      "\t__shared__ float tile[64];\r\n"
      "\ttile[threadIdx.x] = data[threadIdx.x];\r\n";
  const std::string tail = "\t// Read it back.\r\n\tdata[threadIdx.x] = tile[63 - threadIdx.x];\r\n}";
  const Workspace workspace;
  workspace.write("a.cu", head + tail);
  const fs::perms permissions = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(workspace.path("a.cu"), permissions);

  const Outcome outcome = workspace.smemlint({"--fix", "a.cu"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("made 1 fix in 1 file"));
  CHECK(workspace.read("a.cu") == head + "\t__syncthreads();\r\n" + tail);
  CHECK(fs::status(workspace.path("a.cu")).permissions() == permissions);
  CHECK(std::distance(fs::directory_iterator(workspace.root()), {}) == 1);
}

TEST_CASE("a fix that cannot be written in full leaves the file wholly old") {
  const std::string source = mirror() + std::string(20'000, '\n');
  const Workspace workspace;
  workspace.write("a.cu", source);
  // A limit on the size of files fails a write as a full disk does, or kills the writer.
  const std::string signal = GENERATE("trap '' XFSZ", "true");
  const Outcome outcome =
      workspace.smemlint({"--fix", "--no-cache", "a.cu"},
                         {"sh", "-c", signal + "; ulimit -c 0; ulimit -f 16; exec \"$@\"", "sh"});
  CHECK(outcome.status != 0);
  CHECK(workspace.read("a.cu") == source);
  if (signal != "true") {
    CHECK_THAT(outcome.err, contains("cannot write"));
    CHECK(std::distance(fs::directory_iterator(workspace.root()), {}) == 1);
  }
}

TEST_CASE("a header that several files include is fixed once, also through a link") {
  const Workspace workspace;
  workspace.write("real/mirror.cuh", mirror());
  fs::create_directory_symlink("real", workspace.path("link"));
  workspace.write("a.cu", "#include \"real/mirror.cuh\"\n");
  workspace.write("b.cu", "#include \"link/mirror.cuh\"\n");
  CHECK(workspace.smemlint({"--fix", "a.cu", "b.cu", "link/mirror.cuh"}).status == 0);
  CHECK(workspace.read("real/mirror.cuh") == mirror(kBarrier));
}

TEST_CASE("an edit to a header must suit every file that includes it, whatever rules are on") {
  const std::string header =
      "__device__ float swap(float value, int partner) {\n"
      "  __shared__ float slot[64];\n"
      "  slot[threadIdx.x] = value;\n"
      "  return slot[partner];\n"
      "}\n";
  const Workspace workspace;
  workspace.write("swap.cuh", header);
  workspace.write(
      "a.cu",
      "#include \"swap.cuh\"\n"
      "__global__ void all(float* x) { x[threadIdx.x] = swap(1.0f * threadIdx.x, 63 - threadIdx.x); }\n");
  workspace.write(
      "b.cu",
      "#include \"swap.cuh\"\n"
      "__global__ void some(float* x) { if (threadIdx.x < 8) x[threadIdx.x] = swap(1, threadIdx.x); }\n");
  CHECK(workspace
            .smemlint(
                {"--fix", "--unsafe-fixes", "--block-dim=64", "--disable=divergent-barrier", "a.cu", "b.cu"})
            .status == 1);
  CHECK(workspace.read("swap.cuh") == header);
  // Files outside the run may call the function too.
  CHECK(workspace.smemlint({"--fix", "--block-dim=64", "a.cu"}).status == 1);
  CHECK(workspace.smemlint({"--fix", "--unsafe-fixes", "--block-dim=64", "a.cu"}).status == 0);
}

TEST_CASE("the option --diff prints a patch and writes nothing") {
  const Workspace workspace;
  workspace.write("a.cu", mirror());
  const Outcome outcome = workspace.smemlint({"--diff", "a.cu"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("--- a/a.cu\n+++ b/a.cu\n@@ -1,5 +1,6 @@\n"));
  CHECK_THAT(outcome.out, contains(std::string("\n+") + kBarrier));
  CHECK(workspace.read("a.cu") == mirror());
}

TEST_CASE("an unsafe fix is shown, but not made unasked") {
  const std::string program = readSource("tests/fixes/branch.cu");
  const Workspace workspace;
  workspace.write("a.cu", program);
  const Outcome outcome = workspace.smemlint({"--fix", "a.cu"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("fix (review it)"));
  CHECK(workspace.read("a.cu") == program);
  CHECK(workspace.smemlint({"--unsafe-fixes", "a.cu"}).status == 2);
}

TEST_CASE("suppressed findings and read-only files stay as they are") {
  const Workspace workspace;
  workspace.write("quiet.cu", mirror("  // NOLINTNEXTLINE(shared-race)\n"));
  CHECK(workspace.smemlint({"--fix", "quiet.cu"}).status == 0);
  CHECK(workspace.read("quiet.cu") == mirror("  // NOLINTNEXTLINE(shared-race)\n"));

  workspace.write("locked.cu", mirror());
  fs::permissions(workspace.path("locked.cu"), fs::perms::owner_read);
  const Outcome outcome = workspace.smemlint({"--fix", "locked.cu"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("read-only"));
  CHECK(workspace.read("locked.cu") == mirror());
}

}  // namespace
}  // namespace smemlint::test
