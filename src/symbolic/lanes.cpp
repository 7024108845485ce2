#include "smemlint/symbolic/lanes.h"

#include <numeric>

#include "smemlint/ir/evaluate.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;

constexpr std::uint64_t kExactCost = 3;
constexpr std::uint64_t kRangeCost = 10;
/// Comparisons of wider ranges are not evaluated per thread, since they are seldom decided.
constexpr std::uint64_t kMaxComparedWidth = 1 << 20;

}  // namespace

PerThreadValues::PerThreadValues(const Terms& terms, ProofBudget& budget)
    : terms_(terms),
      budget_(budget),
      threads_(terms.threads()),
      all_(~ThreadMask() >> (kMaxBlockSize - threads_)) {
  std::vector<std::int64_t>& ranks = exact_[kRank];
  ranks.resize(threads_);
  std::iota(ranks.begin(), ranks.end(), 0);
  outcomes_[kFalse].fails = outcomes_[kTrue].holds = all_;
}

PerThreadValues::PerThreadRanges PerThreadValues::column(Term term) {
  if (term == kNoTerm) return {};
  const Node& node = terms_[term];
  if (node.dependence == kOnRank && isArithmetic(node.op)) {
    if (!exact_.contains(term)) exact_.emplace(term, evaluate(node));
    if (const auto& values = exact_.at(term); !values.empty()) return {.exact = values.data()};
  }
  if ((node.dependence & kOnRank) == 0 || node.kind != Node::Kind::Apply || !terms_.isInteger(node))
    return {.common = node.range};
  if (!ranges_.contains(term)) ranges_.emplace(term, estimate(node));
  return {.ranges = ranges_.at(term).data()};
}

/// The node's exact value in each thread; empty if an operand is not exact.
std::vector<std::int64_t> PerThreadValues::evaluate(const Node& node) {
  budget_.spend(kExactCost * threads_);
  const std::array operands{column(node.args[0]), column(node.args[1]), column(node.args[2])};
  for (const PerThreadRanges& operand : operands) {
    if (operand.ranges != nullptr || !operand.common.isPoint()) return {};
  }
  const auto& [a, b, c] = operands;
  const ir::Instr instr{
      .op = node.kind == Node::Kind::Choice ? Op::Select : node.op, .type = node.type, .mode = node.mode};
  const ir::Type from = terms_[node.args[0]].type;
  std::vector<std::int64_t> values(threads_);
  for (unsigned thread = 0; thread < threads_; ++thread)
    values[thread] = ir::evaluate(instr, from, a[thread].low, b[thread].low, c[thread].low);
  return values;
}

std::vector<Range> PerThreadValues::estimate(const Node& node) {
  budget_.spend(kRangeCost * threads_);
  std::vector<Range> ranges(threads_);
  const PerThreadRanges b = column(node.args[1]);
  if (node.op == Op::Select) {
    const PossibleOutcomes& condition = outcomes(node.args[0]);
    const PerThreadRanges c = column(node.args[2]);
    for (unsigned thread = 0; thread < threads_; ++thread)
      ranges[thread] = !condition.fails[thread]   ? b[thread]
                       : !condition.holds[thread] ? c[thread]
                                                  : join(b[thread], c[thread]);
    return ranges;
  }
  const PerThreadRanges a = column(node.args[0]);
  for (unsigned thread = 0; thread < threads_; ++thread)
    ranges[thread] = bound(node.op, node.type, a[thread], b[thread]).range;
  return ranges;
}

PerThreadValues::PossibleOutcomes PerThreadValues::compare(Term test) {
  const Node& node = terms_[test];
  const bool wide =
      std::max(terms_[node.args[0]].range.width(), terms_[node.args[1]].range.width()) > kMaxComparedWidth;
  if ((node.dependence & kOnRank) == 0 || (node.dependence != kOnRank && wide)) return {all_, all_};
  const PerThreadRanges results = column(test);
  PossibleOutcomes found;
  for (unsigned thread = 0; thread < threads_; ++thread) {
    found.holds[thread] = results[thread].high != 0;
    found.fails[thread] = results[thread].low == 0;
  }
  return found;
}

const PerThreadValues::PossibleOutcomes& PerThreadValues::outcomes(Term condition) {
  if (const auto known = outcomes_.find(condition); known != outcomes_.end()) return known->second;
  const Node& node = terms_[condition];
  if (node.kind != Node::Kind::Choice) return outcomes_.emplace(condition, compare(condition)).first->second;
  const PossibleOutcomes& test = outcomes(node.args[0]);
  const PossibleOutcomes& then = outcomes(node.args[1]);
  const PossibleOutcomes& otherwise = outcomes(node.args[2]);
  budget_.spend(sizeof(PossibleOutcomes) / 2);
  return outcomes_[condition] = {(test.holds & then.holds) | (test.fails & otherwise.holds),
                                 (test.holds & then.fails) | (test.fails & otherwise.fails)};
}

bool PerThreadValues::agree(Term a, Term b) {
  if (a == b || ((terms_[a].dependence | terms_[b].dependence) & ~kOnRank) != 0) return a == b;
  const PerThreadRanges left = column(a);
  const PerThreadRanges right = column(b);
  for (unsigned thread = 0; thread < threads_; ++thread) {
    if (!left[thread].isPoint() || left[thread] != right[thread]) return false;
  }
  return true;
}

const ThreadMask& PerThreadValues::mayHold(Term condition) {
  const bool open = condition != kFalse && (terms_[condition].dependence & kOnRank) == 0;
  return open ? all_ : outcomes(condition).holds;
}

}  // namespace smemlint::symbolic
