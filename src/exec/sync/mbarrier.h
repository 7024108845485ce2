#pragma once

#include <deque>

#include "smemlint/exec/order.h"

namespace smemlint::exec {

/// The counters of one mbarrier (PTX ISA 9.7.13.15). A copy counts from its start, since none but a wait can
/// tell when it ends.
class Mbarrier {
 public:
  /// For a copy whose size is not known.
  static constexpr std::int64_t kUnknownBytes = -1;

  explicit Mbarrier(std::int64_t arrivals) : expected_(arrivals), missing_(arrivals) {}

  void expect(std::int64_t bytes) { bytes_ += bytes; }
  void arrive(std::int64_t count, bool leaves) {
    missing_ -= count;
    expected_ -= leaves ? count : 0;
  }
  /// Returns the number of the credit, counted from 1.
  std::uint32_t credit(std::int64_t bytes) {
    credits_.push_back(bytes);
    brought_ += bytes;
    return settled_ + credits_.size();
  }

  /// Ends the phase if it has all its arrivals and bytes. With `trusting`, copies of unknown size are taken
  /// to bring the rest.
  bool endPhase(bool trusting);

  [[nodiscard]] std::int64_t phase() const { return phase_; }
  [[nodiscard]] std::int64_t missingArrivals() const { return missing_; }
  [[nodiscard]] std::int64_t expectedArrivals() const { return expected_; }
  [[nodiscard]] std::int64_t expectedBytes() const { return bytes_; }
  [[nodiscard]] std::int64_t broughtBytes() const;
  /// The last credit that a phase has used.
  [[nodiscard]] std::uint32_t settled() const { return settled_; }

 private:
  std::int64_t expected_;
  std::int64_t missing_;
  std::int64_t bytes_ = 0;
  std::int64_t phase_ = 0;
  std::deque<std::int64_t> credits_;
  std::int64_t brought_ = 0;  ///< Their sum.
  std::uint32_t settled_ = 0;
};

}  // namespace smemlint::exec
