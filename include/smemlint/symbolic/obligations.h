#pragma once

#include <set>
#include <vector>

#include "smemlint/ir/structure.h"
#include "smemlint/symbolic/terms.h"

/// What the tracer leaves to be shown.
namespace smemlint::symbolic {

struct Access {
  enum class Kind : std::uint8_t { Read, Write, Atomic };

  ir::Pc pc = 0;
  Kind kind = Kind::Read;
  std::uint32_t object = 0;
  std::uint32_t bytes = 0;
  Term guard = kTrue;  ///< The thread makes the access, and has passed no barrier since.
  Term address = kNoTerm;
  Term value = kNoTerm;      ///< What it stores, if that is known.
  Term warpSyncs = kNoTerm;  ///< PerThreadValues of a warp are ordered where their counts differ.

  void substitute(Substitution& substitution) {
    for (Term* term : {&guard, &address, &value, &warpSyncs}) *term = substitution(*term);
  }
  auto operator<=>(const Access&) const = default;
};

/// Accesses that no barrier separates, so that no two threads may clash in them.
struct Phase {
  std::vector<Access> accesses;
  std::size_t settled = 0;      ///< Pairs among this many, from the front, are covered by other phases.
  std::size_t assumptions = 0;  ///< How many of them, from the front, may be used.
};

/// A place that all threads must reach or none: it may not be that one arrives while another is absent.
struct ConvergenceObligation {
  ir::Pc pc = 0;
  Term arrives = kTrue;
  Term absent = kFalse;
  std::size_t assumptions = 0;
  unsigned team = 0;  ///< If not 0, it is only about threads in the same aligned run of so many lanes.
};

struct Obligations {
  std::vector<Phase> phases;
  std::vector<ConvergenceObligation> convergence;
  std::vector<Term> assumptions;  ///< The preconditions, which hold for every thread.
  std::set<ir::Pc> passReturned;  ///< The barriers that go ahead without threads that have returned.
  std::set<ir::Pc> uniformLoads;  ///< Of global memory, which are taken to give all threads one value.
  bool couldPeel = false;         ///< A loop was summarised that Scaling::Peel would have run.
};

}  // namespace smemlint::symbolic
