#include "search.h"

#include <llvm/ADT/SetVector.h>

#include <cmath>

#include "smemlint/ir/architecture.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

constexpr std::int64_t kMaxValue = 1 << 24;
constexpr std::int64_t kMaxLargeValue = 1 << 29;

using Input = InputTable::Input;

struct InputCandidate {
  Scenario scenario;
  Failures failures;
  std::vector<Input> inputs;
  std::set<std::uint64_t> fixed;

  [[nodiscard]] double cost() const {
    double total = 0;
    for (const FailedPrecondition& failure : failures) total += 10'000 + std::log2(1 + failure.distance);
    return total;
  }
};

llvm::SmallVector<std::int64_t> candidates(const Input& input, const FailedPrecondition& failure) {
  const std::int64_t now = input.value;
  if (input.type == ir::Type::Bool) return {1 - now};
  if (input.type == ir::Type::Ptr && (failure.bounds || now == 0)) return {};
  if (input.type == ir::Type::Ptr) return {0};
  if (isFloat(input.type))
    return {ir::fromDouble(input.type, 0), ir::fromDouble(input.type, 1), ir::fromDouble(input.type, 1e4),
            ir::fromDouble(input.type, -1)};

  llvm::SmallSetVector<std::int64_t, 32> values;
  const auto add = [&](std::int64_t value) {
    if (value != now && value >= -1 && value <= kMaxValue) values.insert(value);
  };
  const auto small = [](std::int64_t value) { return -kMaxValue <= value && value <= kMaxValue; };
  for (const auto& [left, right] : failure.comparisons) {
    if (left == now || right == now) add(left == now ? right : left);
  }
  for (const std::int64_t factor : {2, 4, 16, 64}) {
    if (small(now)) add(std::max<std::int64_t>(now, 1) * factor);
    if (now >= factor) add(now / factor);
  }
  if (failure.bounds) return values.takeVector();
  if (small(now)) add(now * 4 + 1), add(now + 1);
  for (const std::int64_t value : {1, 2, 0}) add(value);
  for (const auto& [left, right] : failure.comparisons) {
    if (!small(left) || !small(right) || !small(now)) continue;
    for (const std::int64_t value :
         {right, left, now + right - left, now + left - right, right + 1, right - 1})
      add(value);
  }
  return values.takeVector();
}

/// Changes one input that `failure` depends on, and returns the best result. Tries increases first, which
/// keep more code busy, and stops once a failure disappears. As a last resort, trades `failure` for another
/// and freezes that input.
std::optional<InputCandidate> step(const InputCandidate& from, const FailedPrecondition& failure,
                                   const InputTable& inputs, Probe probe,
                                   llvm::ArrayRef<std::int64_t> thresholds) {
  std::vector<std::pair<const Input*, std::int64_t>> changes;
  std::size_t tried = 0;
  for (const Input& input : from.inputs) {
    if ((input.bit & failure.taint) == 0 || from.fixed.contains(input.key) ||
        ++tried > limits::kInputsPerPrecondition)
      continue;
    for (const std::int64_t value : candidates(input, failure)) changes.emplace_back(&input, value);
    const bool isSize = !isFloat(input.type) && input.type != ir::Type::Ptr && sizeOf(input.type) >= 4 &&
                        input.value > 0 && input.value < kMaxValue;
    for (const std::int64_t threshold : isSize ? thresholds : llvm::ArrayRef<std::int64_t>()) {
      for (const std::int64_t value : {2 * threshold, 2 * threshold * input.value}) {
        if (value <= kMaxLargeValue) changes.emplace_back(&input, value);
      }
    }
  }
  std::ranges::stable_partition(changes,
                                [](const auto& change) { return change.second > change.first->value; });

  std::optional<InputCandidate> best;
  std::optional<InputCandidate> trade;
  for (const auto& [input, value] : changes) {
    InputCandidate next{.scenario = from.scenario, .fixed = from.fixed};
    next.scenario.values[input->key] = value;
    auto failures = probe(next.scenario);
    if (!failures) break;
    next.failures = std::move(*failures);
    // Accept a change only if the overrun shrinks: a huge size stops the run early and only hides failures.
    const bool stillOverruns =
        failure.bounds && llvm::any_of(next.failures, [&](const FailedPrecondition& other) {
          return other.where == failure.where && other.distance >= failure.distance;
        });
    const bool better = !stillOverruns && next.cost() < (best ? *best : from).cost();
    const bool trades =
        !trade && failure.where != ir::kNoPc && next.failures.size() <= from.failures.size() + 1 &&
        !llvm::is_contained(llvm::map_range(next.failures, std::mem_fn(&FailedPrecondition::where)),
                            failure.where);
    if (!better && !trades) continue;
    next.inputs = inputs.all();
    if (!better) next.fixed.insert(input->key);
    (better ? best : trade) = std::move(next);
    if (best && best->failures.size() < from.failures.size()) break;
  }
  return best ? best : trade;
}

}  // namespace

void addUnreachedPenalty(Failures& failures) { failures.resize(failures.size() + 32, {.distance = 1}); }

std::vector<std::int64_t> thresholdsOf(const ExecutionPlan* host) {
  if (host == nullptr) return {};
  constexpr std::int64_t kSmallest = 64;
  constexpr std::size_t kMaxThresholds = 3;
  std::set<std::int64_t, std::greater<>> found;
  for (const ir::Instr& instr : host->code) {
    if ((instr.op != ir::Op::Min && instr.op != ir::Op::Lt && instr.op != ir::Op::Le) || isFloat(instr.type))
      continue;
    for (const ir::Value arg : instr.args) {
      const ir::ValueInfo& value = host->values[arg];
      const bool checksLaunch = value.type == ir::Type::U64 && value.bits == kMaxBlockSize;
      if (value.constant && value.bits >= kSmallest && value.bits < INT32_MAX && !checksLaunch)
        found.insert(value.bits);
    }
  }
  return {found.begin(),
          std::next(found.begin(), static_cast<std::ptrdiff_t>(std::min(found.size(), kMaxThresholds)))};
}

Failures search(Scenario& scenario, const InputTable& inputs, Probe probe,
                llvm::ArrayRef<std::int64_t> thresholds) {
  auto first = probe(scenario);
  if (!first) return {{.distance = 1, .taint = exec::kInputs}};
  InputCandidate settled{scenario, std::move(*first), inputs.all()};
  InputCandidate current = settled;
  std::size_t hopeless = 0;
  for (unsigned steps = 0; steps < limits::kSearchMoves && hopeless < settled.failures.size(); ++steps) {
    if (auto next = step(current, current.failures[std::min(hopeless, current.failures.size() - 1)], inputs,
                         probe, thresholds)) {
      current = std::move(*next);
      if (current.failures.size() < settled.failures.size()) settled = current;
    } else {
      current = settled;
      ++hopeless;
    }
  }
  scenario = std::move(settled.scenario);
  return std::move(settled.failures);
}

}  // namespace smemlint::explore
