#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/random.h"

/// Random kernels in a small language of their own, which is both printed as CUDA and run by the oracle. The
/// oracle shares no code with the frontend, the explorer or the prover.
namespace smemlint::test {

inline constexpr unsigned kThreads = 64;
inline constexpr unsigned kWords = 256;
inline constexpr unsigned kVariables = 6;

/// Values are `unsigned`.
struct Expression {
  enum class Kind : std::uint8_t { Number, Thread, Argument, Block, Variable, Data, Binary };

  Kind kind = Kind::Number;
  std::uint32_t number = 0;  ///< Or which variable.
  /// As in C, with '=' for ==, 'r' for >> and 'l' for <<. 'D', 'M', 'R' and 'L' are /, %, >> and < on `int`.
  char operation = 0;
  std::vector<Expression> operands;
};

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,
    Load,
    Store,
    Atomic,
    Barrier,
    WarpSync,
    If,
    For,
    Call,  ///< Of a lambda with the body.
    Break,
    Continue,
    Return
  };

  Kind kind = Kind::Barrier;
  unsigned variable = 0;
  unsigned bytes = 4;                   ///< Of the type through which an access sees the array.
  std::vector<Expression> expressions;  ///< Value; index and value; condition; or start, condition and next.
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

using Body = std::vector<Statement>;

Body randomKernel(Random& random);
/// The kernel, on one line.
std::string print(const Body& kernel, const std::string& name);

struct Inputs {
  std::uint32_t argument = 0;
  std::uint32_t block = 0;
  std::uint32_t seed = 0;  ///< Of the data, and of what shared memory holds at first.
};

enum class Behaviour : std::uint8_t {
  Correct,
  Faulty,  ///< Two threads race, or part at a barrier.
  /// A warp is split between a __syncwarp and a barrier. Or all is well only if a lane that has exited counts
  /// as
  /// arrived at a __syncwarp, or a thread that returns from beside a barrier as arrived there.
  Unspecified,
};

/// Runs every thread of one block.
Behaviour run(const Body& kernel, Inputs inputs);

}  // namespace smemlint::test
