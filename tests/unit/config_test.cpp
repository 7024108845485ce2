#include "smemlint/cli/config.h"

#include "harness/catch.h"
#include "harness/fake_analysis.h"
#include "harness/random.h"
#include "smemlint/support/error.h"

namespace smemlint::cli {
namespace {

using test::Strings;

Config parse(const std::string& yaml) { return parseConfig(yaml, "/p/.smemlint.yaml", test::fakeRules()); }

TEST_CASE("every setting of a configuration is read") {
  const Config config = parse(R"(# A comment.
version: 1
enable: performance
disable:
  - barrier
severity:
  race: note
exclude:
flags: [-Iinclude, "-DNAME=a b", -arch=sm_80]
block-dim: 32,8
kernels:
  ns::transpose:
    block-dim: [4, 4, 2]
)");
  CHECK(config.rules.enable == Strings{"performance"});
  CHECK(config.rules.disable == Strings{"barrier"});
  CHECK(config.severities.at("race") == Severity::Note);
  CHECK(config.flags.flags == Strings{"-I/p/include", "-DNAME=a b"});
  CHECK(config.flags.arch == "sm_80");
  CHECK((config.blockDim == Dim3{32, 8, 1}));
  CHECK((config.kernels.at("ns::transpose").launch.block == Dim3{4, 4, 2}));
}

TEST_CASE("a mistake in a configuration is placed and explained") {
  const auto [yaml, message] = GENERATE(table<std::string, std::string>({
      {"", "add 'version: 1'"},
      {"version: 2", "1:10: the file has format version 2"},
      {"version: 1\nexlude: [a]", "/p/.smemlint.yaml:2:1: unknown key 'exlude'; did you mean 'exclude'?"},
      {"version: 1\nkernels: {k: {x: 1}}", "unknown key 'x'. The keys here are block-dim, grid-dim,"},
      {"version: 1\nstrict: very", "2:9: 'very' is neither true nor false"},
      {"version: 1\narch: 80", "'80' is not an architecture"},
      {"version: 1\nenable: [rase, slow]", "2:10: unknown rule 'rase'; did you mean 'race'?"},
      {"version: 1\nseverity: {race: fatal}", "2:18: 'fatal' is not a severity"},
      {"version: 1\nseverity: [race]", "expected entries"},
      {"version: 1\nenable: slow\nenable: race", "3:1: the key 'enable' appears twice"},
      {"version: 1\nexclude: ['[a']", "invalid glob"},
      {"version: 1\nexclude:\n  - *.cu", "needs quotes"},
      {"version: 1\nblock-dim: {x: 1}", "expected a single value"},
      {"version: 1\nkernels: {k: {blockdim: 1}}", "did you mean 'block-dim'?"},
      {"version: 1\nkernels: {k: {cluster-dim: [4, 8]}}", "more than 16 blocks"},
      {"version: 1\nkernels: {k: {arguments: {n: 1.5}}}", "'1.5' is not a whole number"},
      {"version: 1\nkernels:\n  k<1>; int x<2>:", "is no kernel"},
      {"version: 1\nenable: [race", "invalid YAML"},
      {"version: 1\n---\nenable: slow", "more than one YAML document"},
  }));
  CHECK_THROWS_WITH(parse(yaml), contains(message));
}

TEST_CASE("paths are excluded by name at any depth, or by their path from the configuration") {
  const Config config = parse("version: 1\nexclude: [vendor/, '*.gen.{cu,cuh}', src/old, ./top.cu, p]");
  for (const char* file :
       {"/p/vendor/a.cu", "/p/x/vendor/y/a.cu", "/p/x/a.gen.cuh", "/p/src/old/a.cu", "/p/top.cu"}) {
    CHECK(matchesAny(config.exclude, file, config.directory));
  }
  for (const char* file : {"/p/vendors/a.cu", "/p/x/src/old/a.cu", "/p/src/older.cu", "/p/x/top.cu"}) {
    CHECK_FALSE(matchesAny(config.exclude, file, config.directory));
  }
}

TEST_CASE("any text is a configuration, or is refused with the file's name") {
  test::Random random;
  for (int round = 0; round < test::Random::kRounds * 10; ++round) {
    const std::string yaml =
        "version: 1\n" +
        random.sequence({"enable: ", "kernels: ", "flags: ", "severity:", "race", "\n",  "\n  ", "- ",
                         "[",        "]",         "{",       "}",         ", ",   ": ",  "? ",   "'",
                         "\"",       "\\q",       "|",       "&a ",       "*a",   "!t ", "\t",   "\xE9"},
                        8);
    INFO(yaml);
    try {
      parse(yaml);
    } catch (const InputError& error) {
      REQUIRE(std::string_view(error.what()).starts_with("/p/.smemlint.yaml:"));
    }
  }
}

}  // namespace
}  // namespace smemlint::cli
