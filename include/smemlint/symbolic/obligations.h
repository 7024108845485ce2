#pragma once

#include "smemlint/ir/structure.h"
#include "smemlint/symbolic/launch_case.h"

namespace smemlint::symbolic {

struct Access {
  enum class Kind : std::uint8_t { Read, Write, Atomic };

  ir::Pc pc = 0;
  Kind kind = Kind::Read;
  std::uint32_t object = 0;
  std::uint32_t bytes = 0;
  Term guard = kTrue;  ///< Holds if the thread makes the access and has passed no barrier since.
  Term address = kNoTerm;
  Term value = kNoTerm;      ///< The stored value, if known.
  Term warpSyncs = kNoTerm;  ///< `__syncwarp` count; a warp's accesses at different counts cannot race.

  void substitute(Substitution& substitution) {
    for (Term* term : {&guard, &address, &value, &warpSyncs}) *term = substitution(*term);
  }
  auto operator<=>(const Access&) const = default;
};

/// Accesses with no barrier between them, which must be shown not to race.
struct BarrierInterval {
  std::vector<Access> accesses;
  std::size_t settled = 0;      ///< This many leading accesses are already checked against each other.
  std::size_t assumptions = 0;  ///< How many of Obligations::assumptions hold at this point.
};

/// The proof goal that, if one thread reaches `pc`, all threads that it waits for do too.
struct ConvergenceObligation {
  ir::Pc pc = 0;
  Term arrives = kTrue;
  Term absent = kFalse;
  std::size_t assumptions = 0;
  unsigned team = 0;  ///< If not 0, only threads in one aligned group of this many lanes are compared.
};

/// A term whose value a scenario can choose, and an instruction that reads it.
struct InputTerm {
  ir::Pc pc = 0;
  Term term = kNoTerm;
};

struct Obligations {
  std::vector<BarrierInterval> phases;
  std::vector<ConvergenceObligation> convergence;
  std::vector<Access> inBounds;   ///< Each must lie in one of the objects that its instruction may access.
  std::vector<Term> assumptions;  ///< The preconditions, which hold for every thread.
  std::vector<LaunchTerms> launches;  ///< What host code launches.
  std::vector<InputTerm> inputs;
  /// The path conditions under which each access and synchronisation was first and last met.
  std::map<ir::Pc, std::array<Term, 2>> paths;
  std::set<ir::Pc> passReturned;  ///< The barriers that go ahead without threads that have returned.
  std::set<ir::Pc> uniformLoads;  ///< Global loads assumed to give all threads the same value.
  bool couldPeel = false;         ///< A loop was summarised that StrideHandling::Peel would unroll.
};

}  // namespace smemlint::symbolic
