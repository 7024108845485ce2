#pragma once

#include <cstdint>

namespace smemlint::ir {

/// How threads broke the rules of a barrier other than __syncthreads().
struct BarrierFault {
  enum class Kind : std::uint8_t {
    // Waits that never end.
    MissingBytes,
    MissingArrivals,
    MissingPeers,  ///< At the barrier of the cluster.
    MissingBlock,  ///< At the barrier of the grid.
    UnsetFlag,
    MissingThreads,
    // Misuse.
    Uninitialized,
    Unpublished,      ///< Its initialisation may not have happened yet.
    EarlyArrival,     ///< The phase before may not have ended yet.
    RunsAhead,        ///< Likewise, and the thread has arrived at this barrier before.
    LateExpectation,  ///< The phase may end before it comes to expect the bytes.
    InUse,            ///< It is initialised or invalidated while another thread may use it.
    Overwritten,      ///< By an ordinary access or a copy, and used afterwards.
    WaitOnPeer,
    BadOperand,     ///< The id or the count of a named barrier.
    MixedRounds,    ///< Threads may join a round of a named barrier that is meant for others. No count is 0.
    MixedVotes,     ///< Of the threads of one round, only some vote.
    NobodyWaits,    ///< In a whole round of one.
    SecondArrival,  ///< At the barrier of the cluster, with no wait between.
  };

  [[nodiscard]] bool hangs() const {
    using enum Kind;
    return kind == MissingBytes || kind == MissingArrivals || kind == MissingPeers || kind == MissingBlock ||
           kind == UnsetFlag || kind == MissingThreads;
  }

  Kind kind = Kind::MissingBytes;
  std::int64_t number = 0;  ///< The phase of an mbarrier, the id of a named barrier, or a block of the run.
  std::int64_t wanted = 0;
  std::int64_t given = 0;
};

}  // namespace smemlint::ir
