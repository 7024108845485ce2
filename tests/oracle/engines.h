#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/ir/dim3.h"

/// The only way from the tests of random kernels into the product.
namespace smemlint::test {

/// Whose faults are asked for. Those of barriers and masks go with shared memory.
enum class Memory : std::uint8_t { Shared, Global };

struct Question {
  std::string kernel;
  Dim3 shape;             ///< For the prover alone.
  bool launched = false;  ///< By host code. If not, the whole product is told the shape too.
  Memory memory = Memory::Shared;
  bool listsLaunches = false;
};

/// A race, or a fault at a barrier.
struct Witness {
  Dim3 shape;
  Dim3 blockIndex;
  std::map<std::string, std::int64_t> values;  ///< Those that it states.
};

/// The launch of a race or an overrun.
struct FaultyLaunch {
  Dim3 grid;
  Dim3 block;
  std::uint64_t dynamicBytes = 0;
  std::vector<std::int64_t> arguments;
  bool isAlarm = false;
};

struct Answer {
  bool proverHolds = false;                  ///< For any arguments, with no help from the scenarios.
  bool proved = false;                       ///< The final verdict.
  std::string reason;                        ///< For that verdict.
  std::optional<Witness> witness;            ///< The first.
  std::vector<FaultyLaunch> faultyLaunches;  ///< On request.
};

/// The number in an environment variable.
std::size_t setting(const char* variable, const char* otherwise);

/// One answer for each question. Fails the test if the source does not compile or lacks one of the kernels.
std::vector<Answer> analyse(const std::string& source, const std::vector<Question>& questions);

}  // namespace smemlint::test
