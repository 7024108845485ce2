#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "flatten.h"

namespace smemlint::test {

struct InputTable {
  std::uint32_t threads = kThreads;
  std::uint32_t argument = 0;
  std::uint32_t block = 0;
  std::uint32_t seed = 0;  ///< Of the data, of what shared memory holds at first, and of the schedule.
};

/// The array, then the counter.
using SharedMemory = std::array<std::uint8_t, (kWords + 1) * kWordBytes>;

/// What memory holds before anything is stored.
std::uint32_t noise(std::uint32_t place, std::uint32_t seed);

/// Runs code for one thread, and knows nothing of any other.
class Thread {
 public:
  Thread(const Code& code, const InputTable& inputs, unsigned rank);

  /// Runs up to and including the next step that accesses shared memory, synchronises, launches, repeats a
  /// loop or ends the thread.
  const Step& advance(SharedMemory& shared);

  [[nodiscard]] std::uint32_t operator[](Slot slot) const { return slots_[slot]; }
  /// Where the destructors that are running were called, outermost first.
  [[nodiscard]] const std::vector<Pc>& callers() const { return callers_; }
  /// Of the latest step, or of the end of the scope that led to it.
  [[nodiscard]] Pc position() const { return callers_.empty() ? next_ - 1 : callers_.front(); }

 private:
  void access(const Step& step, std::uint8_t* memory);

  const Code& code_;
  std::uint32_t seed_;
  std::vector<std::uint32_t> slots_;
  std::vector<Pc> callers_;
  Pc next_ = 0;
};

}  // namespace smemlint::test
