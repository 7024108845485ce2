#pragma once

#include <string>

#include "smemlint/ir/instr.h"

namespace smemlint::symbolic {

struct ProofDeclined {
  std::string reason;
  ir::SiteId site = 0;
  bool failsPrecondition = false;
};

/// Counts steps rather than time, so that results repeat. A step takes some nanoseconds.
class ProofBudget {
 public:
  explicit ProofBudget(std::uint64_t limit) : limit_(limit) {}

  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] bool isSpent() const { return spent_ > limit_; }

  void spend(std::uint64_t steps) {
    spent_ += steps;
    if (isSpent()) throw ProofDeclined{"the prover ran out of steps"};
  }

 private:
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

}  // namespace smemlint::symbolic
