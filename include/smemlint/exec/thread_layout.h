#pragma once

#include <cstdint>
#include <vector>

namespace smemlint::exec {

using Thread = std::uint16_t;
using Threads = std::vector<Thread>;

/// The threads that a run has: one, a block, or the blocks of a cluster. They are numbered from 0 within it.
struct ThreadLayout {
  std::size_t blockSize = 1;
  unsigned blocks = 1;
  Thread first = 0;  ///< The rank of thread 0 in its block.
  bool wholeBlock = false;

  /// Each block starts a warpgroup, so some numbers may be no thread's.
  [[nodiscard]] std::size_t stride() const {
    constexpr std::size_t kGroup = 128;
    return blocks == 1 ? blockSize : (blockSize + kGroup - 1) / kGroup * kGroup;
  }
  /// One more than the last number.
  [[nodiscard]] std::size_t count() const { return blocks * stride(); }
  [[nodiscard]] unsigned blockOf(Thread thread) const { return blocks == 1 ? 0 : thread / stride(); }
  [[nodiscard]] Thread rankOf(Thread thread) const {
    return first + (blocks == 1 ? thread : thread % stride());
  }

  [[nodiscard]] Threads threadsOf(unsigned block) const {
    Threads threads(blockSize);
    for (std::size_t rank = 0; rank < blockSize; ++rank) threads[rank] = block * stride() + rank;
    return threads;
  }
};

}  // namespace smemlint::exec
