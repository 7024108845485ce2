#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "smemlint/exec/taint.h"
#include "smemlint/ir/address.h"
#include "smemlint/ir/instr.h"
#include "smemlint/support/records.h"

namespace smemlint::exec {

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b = 0) {
  std::uint64_t x = (a ^ (a >> 31)) * 0x9e3779b97f4a7c15U + b + 0x632be59bd9b4e019U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

/// The address of a distinct buffer for each key.
constexpr std::int64_t unknownPointer(std::uint64_t key) {
  return addressOf(ir::Space::Unknown, mix(key) >> 41);
}

/// One choice of all inputs, data and scheduling that the source leaves open.
struct Scenario {
  enum class DataPattern : std::uint8_t {
    Tame,    ///< Integers are small and often zero, which meets most unstated preconditions on indices.
    Wild,    ///< Integers may also be negative or large.
    Flat,    ///< All elements of a type are equal.
    Patchy,  ///< Tame, but for stretches of zeros that are as long as a few warps.
    Spread,  ///< Integers are below the size of a warp, and spread evenly.
  };

  /// Whether threads delay setting a flag until no other thread can move, and which warp then goes first.
  enum class FlagSchedule : std::uint8_t { Prompt, LowestWarpFirst, HighestWarpFirst };

  /// How much of the grid runs. With more than one block, each call on the host yields a buffer of its own.
  enum class GridExtent : std::uint8_t { One, Sample, All };

  std::int64_t size = 256;  ///< The value of each integer input that is not in `values`.
  bool flags = true;
  bool ragged = false;  ///< `size` is no multiple of the usual block sizes.
  bool uneven = false;  ///< The inputs differ from each other, and blockIdx is 1.
  bool lastBlock = false;
  bool noArguments = false;  ///< `main` runs with no command-line arguments.
  bool shortensLoops = true;
  DataPattern data = DataPattern::Tame;
  FlagSchedule signals = FlagSchedule::Prompt;
  GridExtent blocks = GridExtent::One;
  std::optional<std::int64_t> fill;  ///< If set, the value of every integer in a buffer.
  std::uint64_t seed = 0;
  std::size_t launch = 0;  ///< Selects one launch if a host loop launches the kernel repeatedly.
  std::map<std::uint64_t, std::int64_t> values;

  auto operator<=>(const Scenario&) const = default;
};

/// The default value of an input. `seed` must not come from a name, so that renaming changes no report.
std::int64_t ordinaryValue(const Scenario& scenario, std::uint64_t seed, ir::Type type);

/// The inputs that the runs of one kernel have met, and the values that a scenario gives them.
class InputTable {
 public:
  struct Input {
    std::uint64_t key = 0;
    ir::Type type = ir::Type::I32;
    std::string name;
    Taint bit = 0;
    std::int64_t value = 0;  ///< The value in the latest run.
    std::string label;       ///< Its name in messages; empty if the user has none for it.
  };

  /// Pairs of an input's index and its value in one run.
  using Readings = std::vector<std::pair<std::size_t, std::int64_t>>;

  /// The constants that the kernel compares with; data sometimes takes values next to them.
  std::vector<double> comparedConstants;
  /// The inputs whose usual value is the size of a warp.
  std::set<std::string, std::less<>> warpSized;

  struct Names {
    llvm::StringRef name;
    llvm::StringRef label = name;
  };

  TaintedValue get(const Scenario& scenario, std::uint64_t key, ir::Type type, Names names,
                   std::optional<std::int64_t> usual = std::nullopt);
  static constexpr std::uint64_t blockKey(unsigned axis) { return mix(axis); }
  /// The key of a grid's extent, which is an input if no launch is in sight.
  static constexpr std::uint64_t gridKey(unsigned axis) { return mix(0x67726964, axis); }
  TaintedValue blockIndex(const Scenario& scenario, unsigned axis, TaintedValue blocks);
  /// Sample data for the buffer element that `key` identifies.
  [[nodiscard]] std::int64_t data(const Scenario& scenario, std::uint64_t key, ir::Type type) const;

  [[nodiscard]] const std::vector<Input>& all() const { return inputs_; }
  /// The taint bits that only inputs of this type have.
  [[nodiscard]] Taint taintOf(ir::Type type) const;
  /// Null if no run has met that input.
  [[nodiscard]] const Input* withKey(std::uint64_t key) const;

  Readings record(llvm::function_ref<void()> run);
  /// Restores the input values of a recorded run.
  void replay(const Readings& readings);

 private:
  template <typename Record>
  friend void records::forEachMember(Record&, auto&&);

  Input& find(std::uint64_t key, ir::Type type, llvm::StringRef name, Taint bit);

  std::vector<Input> inputs_;
  std::vector<bool> wasRead_;
  llvm::DenseMap<std::uint64_t, std::size_t> indices_;
  std::set<std::string> names_;
  unsigned bitsGiven_ = 0;
};

}  // namespace smemlint::exec
