#include <fmt/format.h>

#include <set>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

constexpr int kKernels = 24;

/// What may change in a program without changing what is wrong with it.
struct Variant {
  std::string argument = "count";
  std::string array = "tile";
  int spareLoads = 0;
  int iterations = 8;
};

/// Steps on one line each, in which a variant fills the fields. Most orders of them have a bug.
std::string randomSteps(Random& random) {
  std::string steps;
  for (std::size_t left = 3 + random.below(4); left > 0; --left) {
    steps +=
        random.pick({"{array}[t] = sum;", "if (t < 200) {array}[t] = sum;", "__syncthreads();",
                     "__syncthreads();", "sum += {array}[(t + 64) % 256];", "sum += {array}[255 - t];",
                     "sum += {array}[t / {argument} * {argument}];", "if (t < {argument}) __syncthreads();",
                     "for (int i = 0; i < {iterations}; ++i) sum += table[i % 256] * table[(i + t) % 256];",
                     "for (int i = 0; i < {iterations}; ++i) sum += table[(i * 3 + t) % 256];"}) +
        "\n";
  }
  return steps;
}

/// Reads of unwritten words whose values go nowhere, each at a place of its own.
std::string spareLoads(int count) {
  std::string loads;
  for (int i = 0; i < count; ++i)
    loads += fmt::format("{{ const float v = spare[t + {}]; if (t > 999) sum += v; }} ", i);
  return loads;
}

std::string randomKernels(unsigned seed, const Variant& variant) {
  Random random(seed);
  std::string source;
  for (int kernel = 0; kernel < kKernels; ++kernel) {
    const std::string text =
        "__global__ void k{kernel}(float* out, int {argument}) {{\n"
        "__shared__ float {array}[256], table[256], spare[512];\n"
        "const int t = threadIdx.x;\n"
        "float sum = table[t] = out[t];\n"
        "__syncthreads();\n"
        "{spare}\n" +
        randomSteps(random) +
        "out[t] = sum;\n}}\n"
        "void run{kernel}(float* out, int {argument}) {{ " +
        random.pick({"", "if ({argument} == 8 || {argument} == 16)", "if ({argument} > 0)"}) +
        " k{kernel}<<<1, 256>>>(out, {argument}); }}\n";
    source += fmt::format(fmt::runtime(text), fmt::arg("kernel", kernel), fmt::arg("array", variant.array),
                          fmt::arg("argument", variant.argument), fmt::arg("iterations", variant.iterations),
                          fmt::arg("spare", spareLoads(variant.spareLoads)));
  }
  return source;
}

/// The errors and warnings without their wording, and the verdicts.
std::set<std::string> outcomeOf(const std::string& source) {
  const Json report = reportOnSource(source);
  std::set<std::string> outcome;
  for (const Json& finding : report["findings"].items()) {
    if (finding["severity"].text() != "note")
      outcome.insert(fmt::format("{}: {} {}", finding["line"].number(), finding["severity"].text(),
                                 finding["rule"].text()));
  }
  for (const Json& kernel : report["kernels"].items())
    outcome.insert(fmt::format("{} {}", kernel["name"].text(), kernel["verdict"].text()));
  return outcome;
}

void checkSurvives(unsigned seed, const Variant& variant) {
  const std::set<std::string> plain = outcomeOf(randomKernels(seed, {}));
  REQUIRE(plain.size() > kKernels * 3 / 2);
  const std::string changed = randomKernels(seed, variant);
  INFO(changed);
  CHECK(outcomeOf(changed) == plain);
}

TEST_CASE("a report survives renaming") {
  unsigned seed = 0;
  for (const char* name : {"warp_size", "logicalWarpSize", "block_size", "argc", "N"})
    checkSurvives(++seed, {.argument = name, .array = fmt::format("smem_{}", name)});
}

TEST_CASE("a report survives loads whose values go nowhere") {
  for (const int loads : {1, 5, 12}) checkSurvives(loads, {.spareLoads = loads});
}

TEST_CASE("a report survives a longer loop") {
  for (const int iterations : {300, 5000}) checkSurvives(iterations, {.iterations = iterations});
}

}  // namespace
}  // namespace smemlint::test
