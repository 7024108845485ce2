#pragma once

#include <llvm/ADT/STLExtras.h>

#include <deque>

#include "smemlint/exec/order.h"

namespace smemlint::exec {

/// The counters of one mbarrier (PTX ISA 9.7.13.15). A copy's bytes are credited when it starts, since only a
/// wait can observe its end.
class Mbarrier {
 public:
  static constexpr std::int64_t kUnknownBytes = -1;

  explicit Mbarrier(std::int64_t arrivals) : expected_(arrivals), missing_(arrivals) {}

  void expect(std::int64_t bytes) { bytes_ += bytes; }
  void arrive(std::int64_t count, bool leaves) {
    missing_ -= count;
    expected_ -= leaves ? count : 0;
  }
  /// Counts a copy's bytes as delivered, and returns the copy's number, from 1.
  std::uint32_t credit(std::int64_t bytes) {
    credits_.push_back(bytes);
    brought_ += bytes;
    return settled_ + credits_.size();
  }

  /// Ends the phase if it is complete. `trusting` assumes that copies of unknown size bring the missing
  /// bytes.
  bool endPhase(bool trusting) {
    if (missing_ != 0) return false;
    const bool open = bytes_ != 0 && llvm::is_contained(credits_, kUnknownBytes);
    if (open ? !trusting : bytes_ != 0 && brought_ < bytes_) return false;
    // A copy with more bytes than expected stays pending after the phase.
    while (!credits_.empty() && (open || (credits_.front() != kUnknownBytes && credits_.front() <= bytes_))) {
      bytes_ -= credits_.front();
      brought_ -= credits_.front();
      credits_.pop_front();
      ++settled_;
    }
    bytes_ = 0;
    missing_ = expected_;
    ++phase_;
    return true;
  }

  [[nodiscard]] std::int64_t phase() const { return phase_; }
  [[nodiscard]] std::int64_t missingArrivals() const { return missing_; }
  [[nodiscard]] std::int64_t expectedArrivals() const { return expected_; }
  [[nodiscard]] std::int64_t expectedBytes() const { return bytes_; }
  [[nodiscard]] std::int64_t broughtBytes() const { return brought_; }
  /// The number of copies whose bytes belong to completed phases.
  [[nodiscard]] std::uint32_t settled() const { return settled_; }

 private:
  std::int64_t expected_;
  std::int64_t missing_;
  std::int64_t bytes_ = 0;
  std::int64_t phase_ = 0;
  std::deque<std::int64_t> credits_;
  std::int64_t brought_ = 0;  ///< The sum of `credits_`.
  std::uint32_t settled_ = 0;
};

}  // namespace smemlint::exec
