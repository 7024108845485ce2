#include "search.h"

#include <llvm/ADT/SetVector.h>

#include <cmath>

#include "smemlint/ir/evaluate.h"

namespace smemlint::explore {
namespace {

constexpr unsigned kMaxSteps = 32;
constexpr std::size_t kMaxInputsPerMiss = 10;
constexpr std::int64_t kMaxValue = 1 << 24;

using Input = Inputs::Input;

struct Point {
  Scenario scenario;
  std::vector<Miss> misses;
  std::vector<Input> inputs;

  /// Any miss outweighs all distances.
  [[nodiscard]] double cost() const {
    double total = 0;
    for (const Miss& miss : misses) total += 10'000 + std::log2(1 + miss.distance);
    return total;
  }
};

llvm::SmallVector<std::int64_t> candidates(const Input& input, const Miss& miss) {
  const std::int64_t now = input.value;
  if (input.type == ir::Type::Bool) return {1 - now};
  if (input.type == ir::Type::Ptr)
    return miss.bounds || now == 0 ? llvm::SmallVector<std::int64_t>{} : llvm::SmallVector<std::int64_t>{0};
  if (isFloat(input.type))
    return {ir::fromDouble(input.type, 0), ir::fromDouble(input.type, 1), ir::fromDouble(input.type, 1e4),
            ir::fromDouble(input.type, -1)};

  llvm::SmallSetVector<std::int64_t, 32> values;
  const auto add = [&](std::int64_t value) {
    if (value != now && value >= -1 && value <= kMaxValue) values.insert(value);
  };
  const auto small = [](std::int64_t value) { return -kMaxValue <= value && value <= kMaxValue; };
  for (const auto& [left, right] : miss.comparisons) {
    if (left == now || right == now) add(left == now ? right : left);
  }
  for (const std::int64_t factor : {2, 4, 16, 64}) {
    if (small(now)) add(std::max<std::int64_t>(now, 1) * factor);
    if (now >= factor) add(now / factor);
  }
  if (miss.bounds) return values.takeVector();
  for (const std::int64_t value : {1, 2, 0}) add(value);
  for (const auto& [left, right] : miss.comparisons) {
    if (!small(left) || !small(right) || !small(now)) continue;
    for (const std::int64_t value :
         {right, left, now + right - left, now + left - right, right + 1, right - 1})
      add(value);
  }
  return values.takeVector();
}

/// The best scenario that differs in one input of the miss; the first that has fewer misses will do.
std::optional<Point> step(const Point& from, const Miss& miss, const Inputs& inputs, Probe probe) {
  std::optional<Point> best;
  std::size_t tried = 0;
  for (const Input& input : from.inputs) {
    if ((input.bit & miss.taint) == 0 || ++tried > kMaxInputsPerMiss) continue;
    for (const std::int64_t value : candidates(input, miss)) {
      Point next{from.scenario};
      next.scenario.values[input.key] = value;
      auto misses = probe(next.scenario);
      if (!misses) return best;
      next.misses = std::move(*misses);
      if (next.cost() >= (best ? *best : from).cost()) continue;
      next.inputs = inputs.all();
      best = std::move(next);
      if (best->misses.size() < from.misses.size()) return best;
    }
  }
  return best;
}

}  // namespace

std::vector<Miss> search(Scenario& scenario, const Inputs& inputs, Probe probe) {
  auto first = probe(scenario);
  if (!first) return {{.distance = 1, .taint = kInputs}};
  Point settled{scenario, std::move(*first), inputs.all()};
  Point current = settled;
  std::size_t hopeless = 0;
  for (unsigned steps = 0; steps < kMaxSteps && hopeless < settled.misses.size(); ++steps) {
    if (auto next = step(current, current.misses[hopeless], inputs, probe)) {
      current = std::move(*next);
      if (current.misses.size() < settled.misses.size()) settled = current;
    } else {
      current = settled;
      ++hopeless;
    }
  }
  scenario = std::move(settled.scenario);
  return std::move(settled.misses);
}

}  // namespace smemlint::explore
