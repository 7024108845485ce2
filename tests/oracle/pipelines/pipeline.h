#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/random.h"

/// Small random pipelines, and an oracle for them that shares no code with the product.
namespace smemlint::test::pipelines {

inline constexpr int kSlots = 3;
inline constexpr int kBarriers = 4;

/// What one lane does for its warp. The whole warp goes to a named barrier.
struct Step {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    Load,   ///< A bulk copy of one slot that signals the barrier.
    Store,  ///< A bulk copy out of the slot.
    AwaitStores,
    Arrive,
    Expect,     ///< Arrives, and expects `number` slots.
    Wait,       ///< `number` is the parity.
    NamedSync,  ///< `number` is the count of warps.
    NamedArrive,
    Initialize,  ///< All the block's mbarriers.
    Meet,        ///< All blocks.
    Start,
  };

  Kind kind = Kind::Read;
  int slot = 0;
  int barrier = 0;
  int number = 0;
  int block = 0;  ///< Whose memory.
};

struct Pipeline {
  std::string name;
  int blocks = 1;
  int warpsPerBlock = 2;
  std::array<int, kBarriers> arrivals{};
  bool meetsAtStart = true;  ///< After the first warp of each block has initialised its mbarriers.
  bool meetsAtEnd = false;
  std::vector<std::vector<Step>> warps;
};

/// A correct ring of stages, with up to two random changes.
Pipeline randomPipeline(Random& random, std::string name);

/// What the kernels call.
extern const std::string_view kHelpers;

/// The kernel and its launch.
std::string print(const Pipeline& pipeline);

/// Tries every schedule of the warps and the copies. Returns what goes wrong in one of them.
std::optional<std::string> findFault(const Pipeline& pipeline);

}  // namespace smemlint::test::pipelines
