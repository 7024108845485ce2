#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "engines.h"
#include "harness/catch.h"
#include "harness/random.h"

/// Random host code whose guards relate two inputs. Trying every pair of inputs lists the launches that it
/// allows.
namespace smemlint::test {
namespace {

constexpr int kMostA = 40;
constexpr int kMostB = 600;

/// An expression over the inputs `a` and `b`.
struct Formula {
  std::string text;
  std::function<int(int, int)> valueAt;
};

struct Launch {
  int grid = 1;
  int block = 1;
  int bytes = 0;
  int n = 0;

  auto operator<=>(const Launch&) const = default;
};

struct Kernel {
  std::string body;
  std::function<bool(const Launch&)> isFaulty;
};

class Generator {
 public:
  explicit Generator(Random& random) : random_(random) {}

  Formula size() {
    const int k = oneOf({2, 3, 4, 8});
    switch (random_.below(8)) {
      case 0: return {"a", [](int a, int) { return a; }};
      case 1: return {fmt::format("a * {}", k), [k](int a, int) { return a * k; }};
      case 2: return {fmt::format("b / {} + 1", k), [k](int, int b) { return b / k + 1; }};
      case 3: return {"a + b", [](int a, int b) { return a + b; }};
      case 4: return {"(b < 200 ? b : 200)", [](int, int b) { return std::min(b, 200); }};
      case 5: return {"b / a", [](int a, int b) { return b / a; }};
      default: return {"b", [](int, int b) { return b; }};
    }
  }

  /// What must hold for the launch to be made.
  Formula guard() {
    const int k = oneOf({2, 3, 4, 8, 16});
    const int limit = oneOf({8, 24, 33, 64, 100, 129, 300});
    switch (random_.below(8)) {
      case 0: return {fmt::format("b == {} * a", k), [k](int a, int b) { return b == k * a; }};
      case 1: return {fmt::format("b % {} == 0", k), [k](int, int b) { return b % k == 0; }};
      case 2: return {fmt::format("b <= {} * a", k), [k](int a, int b) { return b <= k * a; }};
      case 3: return {"b % a == 0", [](int a, int b) { return b % a == 0; }};
      case 4: return {fmt::format("a + b < {}", limit), [limit](int a, int b) { return a + b < limit; }};
      case 5:
        return {fmt::format("(a < {} || b < {})", k, limit),
                [=](int a, int b) { return a < k || b < limit; }};
      case 6: return {fmt::format("b > {}", limit), [limit](int, int b) { return b > limit; }};
      default: return {fmt::format("a <= {}", k), [k](int a, int) { return a <= k; }};
    }
  }

  Formula block() {
    switch (random_.below(5)) {
      case 0: return {"(b + 31) / 32 * 32", [](int, int b) { return (b + 31) / 32 * 32; }};
      case 1: return {"a > 8 ? 256 : 64", [](int a, int) { return a > 8 ? 256 : 64; }};
      case 2: return {"32 * ((a + 3) / 4)", [](int a, int) { return 32 * ((a + 3) / 4); }};
      default: return {"128", [](int, int) { return 128; }};
    }
  }

  Kernel kernel() {
    const int limit = oneOf({16, 32, 64, 96, 128, 256, 512});
    const int rest = oneOf({0, 5, 12});
    const std::string array = fmt::format("__shared__ int s[{}];", limit);
    const std::string fill = "for (int i = threadIdx.x; i < n; i += blockDim.x) s[i] = g[i];";
    const auto exchange = [](const std::string& synchronises) {
      return fmt::format(
          "__shared__ int s[1024]; s[threadIdx.x] = g[threadIdx.x]; if ({}) __syncthreads();"
          "g[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];",
          synchronises);
    };
    switch (random_.below(6)) {
      case 0: return {array + fill, [limit](const Launch& launch) { return launch.n > limit; }};
      case 1:
        return {array + "s[threadIdx.x] = g[n];",
                [limit](const Launch& launch) { return launch.block > limit; }};
      case 2:
        return {array + "if (threadIdx.x == 0) s[blockIdx.x] = g[n];",
                [limit](const Launch& launch) { return launch.grid > limit; }};
      case 3:
        return {"extern __shared__ int s[];" + fill,
                [](const Launch& launch) { return 4 * launch.n > launch.bytes; }};
      case 4:
        return {exchange(fmt::format("n < {}", limit)),
                [limit](const Launch& launch) { return launch.n >= limit; }};
      default:
        return {exchange(fmt::format("n % 13 != {}", rest)),
                [rest](const Launch& launch) { return launch.n % 13 == rest; }};
    }
  }

 private:
  int oneOf(std::initializer_list<int> choices) { return choices.begin()[random_.below(choices.size())]; }

  Random& random_;
};

struct Sample {
  std::string source;
  Kernel kernel;
  std::set<Launch> allowed;

  [[nodiscard]] bool isFaulty() const { return std::ranges::any_of(allowed, kernel.isFaulty); }
};

Sample randomSample(Random& random, const std::string& name) {
  Generator generate(random);
  std::vector<Formula> guards;
  std::string tests;
  for (std::size_t left = 1 + random.below(3); left > 0; --left) {
    const std::string& holds = guards.emplace_back(generate.guard()).text;
    tests += random.below(2) == 0 ? fmt::format("  if (!({})) return;\n", holds)
                                  : fmt::format("  assert({});\n", holds);
  }
  const Formula grid = generate.size();
  const Formula block = generate.block();
  const Formula n = generate.size();
  const Formula words = random.below(2) == 0 ? n : generate.size();
  Sample sample{.kernel = generate.kernel()};
  sample.source = fmt::format(
      "__global__ void {0}(int* g, int n) {{ {1} }}\n"
      "void run_{0}(int* g, int a, int b) {{\n"
      "  if (a < 1 || a > {2} || b < 1 || b > {3}) return;\n{4}"
      "  {0}<<<{5}, {6}, ({7}) * sizeof(int)>>>(g, {8});\n}}\n",
      name, sample.kernel.body, kMostA, kMostB, tests, grid.text, block.text, words.text, n.text);
  for (int a = 1; a <= kMostA; ++a) {
    for (int b = 1; b <= kMostB; ++b) {
      if (grid.valueAt(a, b) > 0 &&
          std::ranges::all_of(guards, [&](const Formula& guard) { return guard.valueAt(a, b) != 0; }))
        sample.allowed.insert(
            {grid.valueAt(a, b), block.valueAt(a, b), 4 * words.valueAt(a, b), n.valueAt(a, b)});
    }
  }
  return sample;
}

/// Whether the host allows a faulty launch that agrees with a witness in all that the kernel reads. A witness
/// has only the blocks up to the faulty one.
bool isPossible(const Sample& sample, const FaultyLaunch& witness) {
  const auto reads = [&](const char* word) { return sample.kernel.body.find(word) != std::string::npos; };
  return std::ranges::any_of(sample.allowed, [&](const Launch& launch) {
    return sample.kernel.isFaulty(launch) && std::cmp_equal(launch.block, witness.block.x) &&
           (!reads("blockIdx") || std::cmp_greater_equal(launch.grid, witness.grid.x)) &&
           (!reads("extern") || std::cmp_equal(launch.bytes, witness.dynamicBytes)) &&
           (reads("g[n]") || launch.n == witness.arguments.at(1));
  });
}

TEST_CASE(
    "no witness needs a launch that random guards forbid, and no faulty launch that they allow is proved") {
  constexpr std::size_t kBatch = 100;
  Random random(setting("SMEMLINT_RANDOM_SEED", "1"));
  const std::size_t count = setting("SMEMLINT_RANDOM_KERNELS", "200");
  std::size_t faulty = 0;
  std::size_t reported = 0;
  std::size_t correct = 0;
  std::size_t proved = 0;
  for (std::size_t done = 0; done < count; done += kBatch) {
    std::string source = "#include <cassert>\n";
    std::vector<Sample> samples;
    std::vector<Question> questions;
    while (samples.size() < kBatch) {
      const std::string name = fmt::format("k{}", samples.size());
      Sample sample = randomSample(random, name);
      if (sample.allowed.empty()) continue;
      source += samples.emplace_back(std::move(sample)).source;
      questions.push_back({.kernel = name, .shape = {128}, .launched = true, .listsLaunches = true});
    }
    const std::vector<Answer> answers = analyse(source, questions);
    for (std::size_t i = 0; i < kBatch; ++i) {
      INFO(samples[i].source << answers[i].reason);
      const bool isFaulty = samples[i].isFaulty();
      const bool isReported = std::ranges::any_of(answers[i].faultyLaunches, &FaultyLaunch::isAlarm);
      CHECK_FALSE((isFaulty && answers[i].proved));
      for (const FaultyLaunch& witness : answers[i].faultyLaunches) CHECK(isPossible(samples[i], witness));
      ++(isFaulty ? faulty : correct);
      reported += isFaulty && isReported ? 1 : 0;
      proved += answers[i].proved ? 1 : 0;
    }
  }
  fmt::print("{} faulty, of which {} reported; {} correct, of which {} proved\n", faulty, reported, correct,
             proved);
  CHECK(reported * 100 >= faulty * 95);
  CHECK(proved * 100 >= correct * 80);
}

}  // namespace
}  // namespace smemlint::test
