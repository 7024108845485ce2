#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <vector>

namespace smemlint::exec {

using Thread = std::uint16_t;
using Threads = std::vector<Thread>;
using ThreadSpan = llvm::ArrayRef<Thread>;

/// Numbers the threads of a run from 0. A run has one thread, one block or several blocks.
struct ThreadLayout {
  std::size_t blockSize = 1;
  unsigned blocks = 1;
  Thread first = 0;  ///< The rank of thread 0 in its block.
  bool wholeBlock = false;

  /// The distance between blocks' thread numbers, padded so that each block starts a warpgroup.
  [[nodiscard]] std::size_t stride() const {
    constexpr std::size_t kGroup = 128;
    return blocks == 1 ? blockSize : (blockSize + kGroup - 1) / kGroup * kGroup;
  }
  /// The number of thread ids, padding included.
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
