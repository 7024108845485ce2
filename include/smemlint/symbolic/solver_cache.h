#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace smemlint::symbolic {

enum class Satisfiability : std::uint8_t { Impossible, Possible, Undecided };

struct Answer {
  Satisfiability verdict = Satisfiability::Undecided;
  std::vector<std::int64_t> values;  ///< Of the wanted terms, if possible.
};

/// What the solver has said to the questions of earlier proofs. All that it was asked before steers its
/// search, so an answer is known by the digest of a proof's questions up to there.
struct SolverCache {
  using Digest = std::pair<std::uint64_t, std::uint64_t>;

  struct Reply {
    Answer answer;
    std::uint64_t steps = 0;
  };

  std::map<Digest, Reply> replies;
};

}  // namespace smemlint::symbolic
