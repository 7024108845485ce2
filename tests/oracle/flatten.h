#pragma once

#include <cstdint>
#include <vector>

#include "language.h"

namespace smemlint::test {

/// A word of a thread's own memory.
using Slot = std::uint32_t;
using Pc = std::uint32_t;

/// The slots that are filled when a thread starts.
enum : Slot { kThreadSlot, kBlockSizeSlot, kBlockSlot, kArgumentSlot, kInputSlots };

/// Lower addresses are those of slots.
inline constexpr std::uint32_t kSharedAddress = 1U << 31;

struct Step {
  enum class Op : std::uint8_t {
    Copy,    ///< result = a
    Binary,  ///< result = a `operation` b
    Data,    ///< result = data[a]
    Load,    ///< result = *a
    Store,   ///< *a = b
    Atomic,  ///< result = *a, and *a = *a `operation` b
    Barrier,
    WarpSync,
    Jump,
    JumpUnless,  ///< If a is zero.
    Repeat,      ///< The jump to a loop's next iteration.
    Destroy,     ///< Calls the code that destroys one object.
    Resume,      ///< Returns from there.
    Exit,        ///< A `return` from the kernel.
    End,         ///< Its closing brace.
    Launch,      ///< Of `result` blocks of a threads, with the argument b.
  };

  Op op = Op::End;
  Slot result = 0;
  Slot a = 0;
  Slot b = 0;
  Pc target = 0;
  char operation = 0;
  unsigned bytes = kWordBytes;
};

/// A function with every call inlined and all that C++ does implicitly spelled out.
struct Code {
  struct Range {
    Pc begin = 0;
    Pc end = 0;

    [[nodiscard]] bool contains(Pc pc) const { return begin <= pc && pc < end; }
  };
  struct Branch {
    Range taken;
    Range otherwise;
  };

  std::vector<Step> steps;
  std::vector<std::uint32_t> slots;  ///< What they hold at first.
  std::vector<Range> loops;
  std::vector<Branch> branches;
};

/// `entry` is the program's kernel or one of its launchers.
Code flatten(const Program& program, const Function& entry);

}  // namespace smemlint::test
