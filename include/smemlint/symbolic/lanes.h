#pragma once

#include <bitset>
#include <unordered_map>

#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

using ThreadMask = std::bitset<kMaxBlockSize>;

/// Evaluates terms for each thread: exactly if they depend only on the thread's rank, else as ranges.
class PerThreadValues {
 public:
  /// A term's range in each thread.
  struct PerThreadRanges {
    const std::int64_t* exact = nullptr;
    const Range* ranges = nullptr;
    Range common;

    [[nodiscard]] bool isCommon() const { return exact == nullptr && ranges == nullptr; }
    Range operator[](unsigned thread) const {
      return exact != nullptr ? Range::point(exact[thread]) : ranges != nullptr ? ranges[thread] : common;
    }
  };

  PerThreadValues(const Terms& terms, ProofBudget& budget);

  PerThreadRanges column(Term term);
  bool agree(Term a, Term b);
  const ThreadMask& mayHold(Term condition);

 private:
  struct PossibleOutcomes {
    ThreadMask holds;
    ThreadMask fails;
  };

  const PossibleOutcomes& outcomes(Term condition);
  PossibleOutcomes compare(Term test);
  std::vector<std::int64_t> evaluate(const Node& node);
  std::vector<Range> estimate(const Node& node);

  const Terms& terms_;
  ProofBudget& budget_;
  unsigned threads_;
  ThreadMask all_;
  std::unordered_map<Term, std::vector<std::int64_t>> exact_;
  std::unordered_map<Term, std::vector<Range>> ranges_;
  std::unordered_map<Term, PossibleOutcomes> outcomes_;
};

}  // namespace smemlint::symbolic
