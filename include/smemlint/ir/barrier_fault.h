#pragma once

#include <cstdint>

namespace smemlint::ir {

/// How threads broke the rules of a barrier other than __syncthreads().
struct BarrierFault {
  enum class Kind : std::uint8_t {
    // Waits that never end; hangs() relies on these coming first.
    MissingBytes,
    MissingArrivals,
    MissingPeers,  ///< Some threads never reach the cluster barrier.
    MissingBlock,  ///< A block never reaches the grid barrier.
    UnsetFlag,
    MissingThreads,
    // Misuses of a barrier, as opposed to hangs.
    Uninitialized,
    Unpublished,      ///< The mbarrier may not be initialised yet.
    EarlyArrival,     ///< An arrival may precede the end of the mbarrier's previous phase.
    RunsAhead,        ///< A thread arrives again before the mbarrier's previous phase has ended.
    LateExpectation,  ///< The phase may end before its expect_tx runs.
    InUse,            ///< Initialised or invalidated while another thread may use the mbarrier.
    Overwritten,      ///< The mbarrier is used after a store or a copy overwrote it.
    WaitOnPeer,
    BadOperand,     ///< A named barrier has an invalid id or count.
    MixedRounds,    ///< Threads may join the wrong round of a named barrier, or give different counts.
    MixedVotes,     ///< Only some threads in a named barrier's round vote.
    NobodyWaits,    ///< No thread waits in a whole round of a named barrier.
    SecondArrival,  ///< Two arrivals at the cluster barrier with no wait between.
  };

  [[nodiscard]] bool hangs() const { return kind < Kind::Uninitialized; }

  Kind kind = Kind::MissingBytes;
  std::int64_t number = 0;  ///< The phase of an mbarrier, the id of a named barrier, or the missing block.
  std::int64_t wanted = 0;
  std::int64_t given = 0;
};

}  // namespace smemlint::ir
