#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "comparison.h"

/// Random kernels of warp collectives, and an oracle for them that shares no code with the product.
namespace smemlint::test {
namespace {

constexpr unsigned kLanes = 32;
constexpr unsigned kMaxIterations = 8;

/// What the expressions of a kernel can name.
struct Place {
  int t = 0;
  int n = 0;
  int i = 0;
  std::uint64_t data = 0;  ///< One bit for each element of `x`.

  [[nodiscard]] int x(int index) const { return static_cast<int>(data >> index & 1); }
};

struct Expression {
  std::string_view text;
  std::int64_t (*value)(Place);
};

// The text and the meaning come from one spelling.
#define EXPRESSION(code)                                                         \
  Expression {                                                                   \
    #code, [](Place place) -> std::int64_t {                                     \
      [[maybe_unused]] const auto [t, n, i, data] = place;                       \
      [[maybe_unused]] const auto x = [&](int index) { return place.x(index); }; \
      return code;                                                               \
    }                                                                            \
  }

const std::array kConditions{EXPRESSION(t < 32),        EXPRESSION(t / 32 == 1),
                             EXPRESSION(n > 40),        EXPRESSION(t / 32 < n),
                             EXPRESSION(x(t / 32) > 0), EXPRESSION(x(0) > 0),
                             EXPRESSION(i % 2 == 0),    EXPRESSION(t / 32 * 32 + i < n),
                             EXPRESSION(t % 32 < 16),   EXPRESSION(t / 16 < n),
                             EXPRESSION(x(t / 16) > 0), EXPRESSION(t < n),
                             EXPRESSION(t % 2 == 0),    EXPRESSION(x(t) > 0),
                             EXPRESSION(t % 32 < 8),    EXPRESSION(t >= 40)};
const std::array kBounds{EXPRESSION(2),          EXPRESSION(n / 32),
                         EXPRESSION(t / 32 + 1), EXPRESSION((n - t / 32) / 16),
                         EXPRESSION(t / 16),     EXPRESSION((n - t + 31) / 32),
                         EXPRESSION(1 + x(t))};
const std::array kMasks{EXPRESSION(0xffffffffU),
                        EXPRESSION(0xffffU << (t & 16)),
                        EXPRESSION(0xffU << (t & 24)),
                        EXPRESSION(0xffffU),
                        EXPRESSION(0x55555555U << (t & 1)),
                        EXPRESSION(0xffU),
                        EXPRESSION(0xffffffffU << (t & 16))};

struct Statement {
  enum class Kind : std::uint8_t {
    SyncWarp,
    Ballot,
    Any,
    Reduce,
    Down,
    Xor,
    Broadcast,
    Barrier,
    Return,
    If,
    Loop
  };

  Kind kind = Kind::SyncWarp;
  const Expression* expression = nullptr;  ///< A mask, a condition or a bound.
  unsigned distance = 0;
  unsigned width = kLanes;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};
using Kind = Statement::Kind;
using Statements = std::vector<Statement>;

struct Kernel {
  std::string name;
  unsigned threads = 0;
  Statements body;
};

/// The earlier choices are the likelier, and the less likely to make a fault.
template <typename Choices>
auto* favourEarly(Random& random, const Choices& choices) {
  return &choices.at(random.below(1 + random.below(choices.size())));
}

Statements randomStatements(Random& random, unsigned depth, std::size_t usualMask) {
  Statements statements(1 + random.below(depth == 0 ? 4 : 2));
  for (Statement& statement : statements) {
    const std::size_t choice = random.below(depth < 2 ? 14 : 8);
    if (choice < 7) {
      const std::size_t mask = random.below(8) == 0 ? random.below(kMasks.size()) : usualMask;
      const unsigned width = random.below(8) == 0 ? kLanes : kLanes >> std::min<std::size_t>(mask, 2);
      statement = {static_cast<Kind>(choice), &kMasks.at(mask), 1U << random.below(5), width};
    } else if (choice == 7) {
      statement.kind = depth == 0 ? Kind::Barrier : Kind::Return;
    } else if (choice < 12) {
      statement = {.kind = Kind::If,
                   .expression = favourEarly(random, kConditions),
                   .body = randomStatements(random, depth + 1, usualMask)};
      if (random.below(4) == 0) statement.otherwise = randomStatements(random, depth + 1, usualMask);
    } else {
      statement = {.kind = Kind::Loop,
                   .expression = favourEarly(random, kBounds),
                   .body = randomStatements(random, depth + 1, usualMask)};
    }
  }
  if (depth == 0 && random.below(2) == 0) statements.push_back({Kind::Barrier});
  return statements;
}

/// Each value is stored, so that none from an absent lane is discarded.
std::string print(const Statements& statements) {
  std::string text;
  for (const Statement& s : statements) {
    const std::string_view e = s.expression != nullptr ? s.expression->text : "";
    const auto shuffle = [&](std::string_view name) {
      return fmt::format("out[t] = __shfl{}_sync({}, t, {}, {});\n", name, e, s.distance, s.width);
    };
    switch (s.kind) {
      case Kind::SyncWarp: text += fmt::format("__syncwarp({});\n", e); break;
      case Kind::Ballot: text += fmt::format("out[t] = __ballot_sync({}, x(t));\n", e); break;
      case Kind::Any: text += fmt::format("__any_sync({}, x(t));\n", e); break;
      case Kind::Reduce: text += fmt::format("out[t] = __reduce_add_sync({}, t);\n", e); break;
      case Kind::Down: text += shuffle("_down"); break;
      case Kind::Xor: text += shuffle("_xor"); break;
      case Kind::Broadcast: text += shuffle(""); break;
      case Kind::Barrier: text += "__syncthreads();\n"; break;
      case Kind::Return: text += "return;\n"; break;
      case Kind::If:
        text += fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", e, print(s.body), print(s.otherwise));
        break;
      case Kind::Loop:
        text += fmt::format("for (int i = 0; i < {}; ++i) {{\n{}}}\n", e, print(s.body));
        break;
    }
  }
  return text;
}

std::string print(const Kernel& kernel) {
  return fmt::format(
      "__global__ void {0}(const bool* data, int* out, int n) {{\nconst int t = threadIdx.x, i = 0;\n"
      "const auto x = [=](int index) -> int {{ return data[index]; }};\n{1}}}\n"
      "void run_{0}(const bool* data, int* out, int n) {{ {0}<<<1, {2}>>>(data, out, n); }}\n",
      kernel.name, print(kernel.body), kernel.threads);
}

/// A wait of one thread.
struct Call {
  Kind kind = Kind::Barrier;
  std::uint32_t mask = 0;
  unsigned source = 0;
};

unsigned sourceOf(const Statement& call, unsigned lane) {
  const unsigned start = lane - lane % call.width;
  const unsigned wanted = call.kind == Kind::Down        ? lane + call.distance
                          : call.kind == Kind::Xor       ? lane ^ call.distance
                          : call.kind == Kind::Broadcast ? start + call.distance % call.width
                                                         : lane;
  return wanted < start + call.width ? wanted : lane;
}

/// No branch depends on a collective, so each thread's calls are known by themselves. Returns false at a
/// return.
bool addCalls(const Statements& statements, Place place, std::vector<Call>& calls) {
  for (const Statement& s : statements) {
    if (s.kind == Kind::Return) return false;
    if (s.kind == Kind::If) {
      if (!addCalls(s.expression->value(place) != 0 ? s.body : s.otherwise, place, calls)) return false;
    } else if (s.kind == Kind::Loop) {
      for (Place turn{place.t, place.n, 0, place.data}; turn.i < s.expression->value(turn); ++turn.i) {
        if (!addCalls(s.body, turn, calls)) return false;
      }
    } else {
      calls.push_back(
          {s.kind,
           s.kind == Kind::Barrier ? UINT32_MAX : static_cast<std::uint32_t>(s.expression->value(place)),
           sourceOf(s, place.t % kLanes)});
    }
  }
  return true;
}

/// Only the lanes of one warp can hold each other up for good, since every barrier is on every path to the
/// end.
bool misbehaves(std::vector<std::vector<Call>> lanes) {
  for (std::vector<Call>& calls : lanes) std::ranges::reverse(calls);
  const auto tryToPass = [&](const Call call) -> std::optional<bool> {
    std::uint32_t team = 0;
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      if (lanes[lane].empty() || (call.mask >> lane & 1) == 0) continue;
      if (lanes[lane].back().kind != call.kind || lanes[lane].back().mask != call.mask) return std::nullopt;
      team |= 1U << lane;
    }
    bool readsAbsent = false;
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      if ((team >> lane & 1) == 0) continue;
      readsAbsent |= (team >> lanes[lane].back().source & 1) == 0;
      lanes[lane].pop_back();
    }
    return readsAbsent;
  };
  for (bool moved = true; std::exchange(moved, false);) {
    for (unsigned lane = 0; lane < lanes.size() && !moved; ++lane) {
      if (lanes[lane].empty()) continue;
      if ((lanes[lane].back().mask >> lane & 1) == 0) return true;
      const std::optional<bool> faulty = tryToPass(lanes[lane].back());
      if (faulty == true) return true;
      moved = faulty.has_value();
    }
  }
  return !std::ranges::all_of(lanes, &std::vector<Call>::empty);
}

bool misbehaves(const Kernel& kernel, int n) {
  constexpr std::array<std::uint64_t, 10> kData{
      0, UINT64_MAX, 1, 2, 5, 10, 6, 9, 0x9e3779b97f4a7c15, ~0x9e3779b97f4a7c15};
  for (const std::uint64_t data : kData) {
    for (unsigned first = 0; first < kernel.threads; first += kLanes) {
      std::vector<std::vector<Call>> lanes(std::min(kLanes, kernel.threads - first));
      for (unsigned lane = 0; lane < lanes.size(); ++lane)
        addCalls(kernel.body, {static_cast<int>(first + lane), n, 0, data}, lanes[lane]);
      if (misbehaves(std::move(lanes))) return true;
    }
  }
  return false;
}

bool misbehaves(const Kernel& kernel, const std::optional<Witness>& witness) {
  std::vector<int> arguments{0, 1, 2, 3, 20, 33, 41, 64, 70, 100, kLanes * kMaxIterations};
  if (witness && witness->values.contains("n"))
    arguments.push_back(static_cast<int>(witness->values.at("n")));
  return std::ranges::any_of(arguments, [&](int n) { return misbehaves(kernel, n); });
}

TEST_CASE("no random kernel with a wrong mask is proved, and no other has a witness") {
  const auto generate = [](Random& random, std::string name) {
    const std::array sizes{64U, 32U, 48U, 40U};
    return Kernel{std::move(name), *favourEarly(random, sizes),
                  randomStatements(random, 0, random.below(1 + random.below(3)))};
  };
  const Tally tally = compareWithOracle<Kernel>(
      generate, print,
      [](const Kernel& kernel, const Answer& answer) { return misbehaves(kernel, answer.witness); });
  CHECK(tally.witnessed > tally.faulty * 3 / 4);
  CHECK(tally.proved > (tally.kernels - tally.faulty) / 2);
}

}  // namespace
}  // namespace smemlint::test
