#pragma once

#include <functional>

#include "smemlint/detect/detect.h"
#include "smemlint/ir/builder.h"

namespace smemlint::test {

/// A kernel written straight in IR, with one shared array of 128 words, for tests of the engine's parts.
class SmallKernel {
 public:
  using Kind = facts::Hazard::Kind;
  static constexpr std::int64_t kWords = 128;

  SmallKernel();

  ir::Value number(std::int64_t value) { return build.u32(value); }
  ir::Value apply(ir::Op op, ir::Value left, std::int64_t right) {
    return build.binary(op, left, number(right));
  }
  ir::Value element(ir::Value index);
  ir::Value load(ir::Value index);
  void store(ir::Value index, ir::Value value);
  void emit(ir::Op op, std::initializer_list<ir::Value> args = {});
  /// Runs `body` in the threads from `first` up to `end`.
  void inThreads(std::int64_t first, std::int64_t end, const std::function<void()>& body);

  /// Runs all of its code, with every detector.
  [[nodiscard]] detect::ObservedRun watch(std::uint32_t threads) const;
  exec::Run run(std::uint32_t threads, exec::Observer& observer) const;
  [[nodiscard]] std::vector<Kind> hazards(std::uint32_t threads) const;

  ir::Program program;
  ir::Builder build{program};
  ir::Value rank;
};

}  // namespace smemlint::test
