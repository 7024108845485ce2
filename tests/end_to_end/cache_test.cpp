#include <filesystem>
#include <fstream>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

class Cached : public Workspace {
 public:
  Cached() { write("a.cu", readSource("testdata/cli/race.cu")); }

  [[nodiscard]] std::string report(Strings arguments = {}) const {
    // These tests are about the headers.
    std::error_code ignored;
    fs::remove_all(path("cache/results"), ignored);
    arguments.insert(arguments.begin(), {"--format=json", "--cache-dir=cache", "a.cu"});
    return smemlint(arguments).out;
  }

  [[nodiscard]] std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const fs::path& file : fs::directory_iterator(path("cache"))) {
      if (file.filename().string().starts_with("llvmcache-")) found.push_back(file);
    }
    return found;
  }
};

TEST_CASE("a report is the same with a cold cache, a warm one and none") {
  const std::string opening =
      GENERATE("", "// Groups.\n#include <stdio.h>\n#include <cooperative_groups.h>\n",
               "#include <cub/no_such_header.cuh>\n#include <cuda_fp16.h>\n");
  INFO(opening);
  const Cached project;
  project.write("a.cu", opening + project.read("a.cu"));
  const std::string expected = project.report({"--no-cache"});
  CHECK_THAT(expected, contains("shared-race"));
  CHECK_FALSE(fs::exists(project.path("cache")));

  CHECK(project.report() == expected);
  REQUIRE(project.entries().size() == (opening.empty() ? 1 : 2));
  const auto written = fs::last_write_time(project.entries().front());
  CHECK(project.report() == expected);
  CHECK(fs::last_write_time(project.entries().front()) == written);
}

TEST_CASE_METHOD(Cached, "a damaged entry of the cache is built again") {
  const std::string expected = report();
  const fs::path entry = entries().at(0);
  const auto size = fs::file_size(entry);
  fs::resize_file(entry, size / 2);
  CHECK(report() == expected);
  CHECK(fs::file_size(entry) == size);

  const std::string garbage(1000, 'x');
  std::fstream(entry, std::ios::in | std::ios::out).seekp(5000) << garbage;
  CHECK(report() == expected);
  CHECK(read(entry.string()).substr(5000, garbage.size()) != garbage);
}

TEST_CASE_METHOD(Cached, "the cache follows the flags, and the headers that it holds") {
  write("library/cub/lanes.cuh", "#pragma once\nconstexpr int kLanes = LANES;\n");
  write("a.cu",
        "#include <cub/lanes.cuh>\n__global__ void k(int* g) { __shared__ int s[kLanes]; s[0] = 1; g[0] = "
        "s[0]; }");
  const auto bytes = [&](const std::string& macro) {
    return Json::parse(report({"--", "-isystem", "library", macro}))["kernels"][0]["static_shared_bytes"]
        .number();
  };
  CHECK(bytes("-DLANES=8") == 32);
  CHECK(bytes("-DLANES=16") == 64);
  write("library/cub/lanes.cuh", "#pragma once\nconstexpr int kLanes = 10 * LANES;\n");
  CHECK(bytes("-DLANES=8") == 320);

  // The user's own headers are never cached, since their kernels are to be checked.
  write("library/cub/lanes.cuh", readSource("testdata/cli/race.cu") + "constexpr int kLanes = 1;\n");
  CHECK_THAT(report({"--", "-Ilibrary"}), contains("shared-race"));
  CHECK_THAT(report({"--", "-Ilibrary"}), contains("shared-race"));
}

TEST_CASE_METHOD(Cached, "a library is read ahead of the file only if that changes nothing") {
  write("library/cub/lanes.cuh", R"(#pragma once
#ifndef LANES
#define LANES 4
#endif
#ifndef SCALE
#define SCALE(n) n
#endif
#define HAS_LIBRARY
struct Padded { char a; int b; };
namespace lib { constexpr int size = 100; }
constexpr int kLanes = SCALE(LANES);
)");
  const std::string opening = GENERATE(
      "#include <cub/lanes.cuh>", "#define LANES 8\n#include <cub/lanes.cuh>",
      "#define SCALE(n) 3 * n\n#include <cub/lanes.cuh>",
      "#ifndef INT_MAX\n#include <cub/lanes.cuh>\n#endif\n#ifndef HAS_LIBRARY\nconstexpr int kLanes "
      "= 2;\n#endif",
      "#ifdef HAS_LIBRARY\n#define EARLY\n#endif\n#include <cub/lanes.cuh>\n#ifdef EARLY\n#define "
      "kLanes 1\n#endif",
      "#if __has_include(<time.h>)\n#define LANES 8\n#endif\n#include <cub/lanes.cuh>",
      "#include <settings.h>\n#include <cub/lanes.cuh>",
      "#if LANES\n#define EARLY\n#endif\n#include <cub/lanes.cuh>\n#ifdef EARLY\n#define kLanes 1\n#endif",
      "constexpr int EIO = 32, early = EIO;\n#include <iostream>\nconstexpr int kLanes = early;",
      "#pragma pack(push, 1)\n#include <cub/lanes.cuh>\n#pragma pack(pop)\n#define kLanes sizeof(Padded)",
      "namespace own {\n#include <cub/lanes.cuh>\n}\nconstexpr int kLanes = own::kLanes + 1;",
      "namespace lib {}\nusing namespace lib;\nconstexpr int size = 1, one = size;\n#include "
      "<cub/lanes.cuh>");
  write("library/settings.h", "#define LANES 16\n");
  CAPTURE(opening);
  write("a.cu", opening + "\n__global__ void k(int* g) { __shared__ int s[kLanes]; s[0] = 1; g[0] = s[0]; }");
  CHECK(report({"--", "-isystem", "library"}) == report({"--no-cache", "--", "-isystem", "library"}));
}

TEST_CASE_METHOD(Cached, "files share precompiled headers unless their flags bear on them") {
  write("other/unrelated.h", "");
  const std::string expected = report();
  CHECK(report({"-Iother", "-DUNRELATED"}) == expected);
  CHECK(entries().size() == 1);
  write("other/time.h", "#include_next <time.h>\n#define tile tile tile\n");
  CHECK(report({"-Iother"}) == report({"-Iother", "--no-cache"}));
  CHECK(report({"-Iother"}) != expected);
}

TEST_CASE_METHOD(Cached, "precompiled headers outlast the project that they were made for") {
  {
    const Cached gone;
    CHECK(gone.smemlint({"--cache-dir", path("cache"), "a.cu"}).status == 1);
  }
  const auto written = fs::last_write_time(entries().at(0));
  CHECK_THAT(report(), contains("shared-race"));
  CHECK(fs::last_write_time(entries().at(0)) == written);
}

TEST_CASE_METHOD(Cached, "a cache folder that cannot be written costs only time") {
  const std::string expected = report({"--no-cache"});
  write("cache", "not a folder");
  CHECK(report() == expected);
}

TEST_CASE_METHOD(Cached, "workers that start together share a cold cache") {
  for (const char* name : {"b.cu", "c.cu", "d.cu"}) write(name, read("a.cu"));
  CHECK(Json::parse(report({"-j4", "."}))["findings"].items().size() == 4);
  CHECK(entries().size() == 1);
}

}  // namespace
}  // namespace smemlint::test
