#pragma once

#include "footprints.h"
#include "smemlint/symbolic/slice.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::prove {

/// An obligation that could not be discharged.
struct Failure {
  Pc first = ir::kNoPc;
  Pc second = ir::kNoPc;         ///< None for a meeting.
  std::vector<Term> conditions;  ///< Under which it is broken; empty if the solver could not tell.
};

/// Discharges obligations: by footprints where they suffice, and else by asking the solver for two threads
/// that break them.
class Checker {
 public:
  Checker(const Slice& slice, const Obligations& obligations, Terms& terms, PerThreadValues& lanes,
          Solver& solver, Budget& budget);

  std::optional<Failure> firstFailure();

 private:
  std::optional<Failure> check(const Phase& phase);
  Pairs suspects(const Phase& phase);
  /// Whether this thread and the other are in the same aligned run of so many lanes.
  Term inOneTeam(unsigned lanes);
  std::vector<Term> clash(const Access& mine, Access theirs);
  std::optional<Failure> refute(Failure failure, std::size_t assumptions);

  const Slice& slice_;
  const Obligations& obligations_;
  Terms& terms_;
  PerThreadValues& lanes_;
  Solver& solver_;
  Budget& budget_;
  Substitution otherThread_;
  std::set<std::pair<std::size_t, std::vector<Access>>> checked_;
  std::set<std::vector<Term>> refuted_;
};

}  // namespace smemlint::prove
