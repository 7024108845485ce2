#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <vector>

namespace smemlint::ir {

enum class Type : std::uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, Ptr, F32, F64 };

constexpr unsigned sizeOf(Type type) {
  switch (type) {
    case Type::Bool:
    case Type::I8:
    case Type::U8: return 1;
    case Type::I16:
    case Type::U16: return 2;
    case Type::I32:
    case Type::U32:
    case Type::F32: return 4;
    default: return 8;
  }
}
constexpr bool isFloat(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool isSigned(Type type) {
  return type == Type::I8 || type == Type::I16 || type == Type::I32 || type == Type::I64;
}
constexpr Type unsignedOfSize(std::uint64_t bytes) {
  return bytes == 1 ? Type::U8 : bytes == 2 ? Type::U16 : bytes == 4 ? Type::U32 : Type::U64;
}

/// A register or a constant: an index into Program::values. A register may be assigned many times.
using Value = std::uint32_t;
inline constexpr Value kNoValue = 0;

/// An index into Program::sites; 0 is nowhere.
using SiteId = std::uint32_t;

/// Operands are listed after each name. Control flow nests as in WebAssembly.
enum class Op : std::uint8_t {
  // Functions of their operands. `type` is the operands' type, but the result's for Convert and Bitcast.
  Copy,
  Convert,
  Bitcast,
  Add,
  Sub,
  Distance,  ///< Sub of two pointers: the result points nowhere.
  Mul,
  MulHigh,
  Div,
  Rem,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  Min,
  Max,
  Eq,
  Ne,
  Lt,
  Le,
  Select,  ///< condition, then, else
  Math,    ///< One or two operands; mode is a MathFunction.

  // Values that come from elsewhere.
  Builtin,  ///< mode is a Builtin; index is the axis.
  Param,    ///< index into Program::params
  Unknown,  ///< Any operands; mode is an UnknownKind; index into Program::strings names it.
  Doubt,    ///< Its operand, which lost code may have changed.
  View,     ///< Its operand, a pointer, under the name Program::views[index].

  // Memory. Where one source access is split into scalars, index is the offset of the part.
  Load,    ///< address; mode is 1 for an enumerator.
  Store,   ///< address, value; slicing drops a value that nothing needs.
  Atomic,  ///< address, operand, replacement; mode is an AtomicKind.
  Touch,   ///< address, bytes: an access by a library, with no value; mode is a TouchKind.

  // Asynchronous copies into shared memory.
  AsyncCopy,    ///< address, bytes, and for a bulk copy its mbarrier; mode is 1 if it may write more.
  AsyncCommit,  ///< Closes the thread's group of copies.
  AsyncWait,    ///< groups that may stay pending
  AsyncArrive,  ///< mbarrier that now tracks the thread's copies, arrivals that this counts as

  // Synchronisation.
  Barrier,         ///< Optionally a predicate; mode is a Vote.
  NamedBarrier,    ///< id, threads, whether to wait
  WarpSync,        ///< mask
  MbarrierInit,    ///< address, arrivals per phase
  MbarrierArrive,  ///< address, arrivals, whether to leave for good; yields the phase's parity
  MbarrierWait,    ///< address, parity

  // Exchanges within a warp, which order no memory.
  Shuffle,     ///< value, lane or distance, width; mode is a ShuffleKind.
  Ballot,      ///< mask, predicate
  Match,       ///< mask, value
  WarpReduce,  ///< mask, value; mode is the Op that combines.

  // Control. index names the scope, on its opener, its Else and End, and on each Break out of it.
  Block,
  Loop,  ///< Repeats until a Break leaves it.
  If,    ///< condition
  Else,
  End,
  Break,
  Exit,   ///< A `return` from the kernel, other than at its very end.
  Abort,  ///< A failed precondition: no run that counts gets here.

  Opaque,  ///< Unmodelled code and the pointers it gets; mode is an OpaqueKind, index names it in strings.

  // Host code.
  Launch,  ///< kernel, grid x y z, block x y z, dynamic bytes, then each Param; index is the size's site.
  OptIn,   ///< kernel, bytes: raises the limit on dynamic shared memory.
};

constexpr bool isArithmetic(Op op) { return op <= Op::Math; }
constexpr bool isComparison(Op op) { return op >= Op::Eq && op <= Op::Le; }
constexpr bool isAccess(Op op) { return op >= Op::Load && op <= Op::AsyncCopy; }
constexpr bool isSync(Op op) { return op >= Op::AsyncCommit && op <= Op::MbarrierWait; }
constexpr bool isWarpExchange(Op op) { return op >= Op::Shuffle && op <= Op::WarpReduce; }
constexpr bool opensScope(Op op) { return op >= Op::Block && op <= Op::If; }

enum class MathFunction : std::uint8_t {
  Abs,
  PopCount,
  LeadingZeros,
  FirstSet,
  Reverse,
  Floor,
  Ceil,
  Round,
  Sqrt,
  Exp,
  Exp2,
  Log,
  Log2,
  Pow
};
enum class Builtin : std::uint8_t {
  ThreadIdx,
  BlockIdx,
  BlockDim,
  GridDim,
  ThreadRank,
  BlockSize,
  DynamicBytes
};
enum class UnknownKind : std::uint8_t {
  Function,  ///< Equal operands give equal results, in any order.
  Ordered,   ///< Equal operands give equal results.
  Data,      ///< Like a buffer's contents: equal operands give equal results, all else may differ.
  Input,     ///< Host code: a value that the user or a library supplies, by its operands.
  Choice,    ///< Host code: an Input that is an enumerator or a status, so ordinarily 0.
  Lost,      ///< Code that could not be read; nothing may rest on it.
};
enum class AtomicKind : std::uint8_t {
  Load,
  Store,
  Exchange,
  Add,
  Sub,
  Min,
  Max,
  And,
  Or,
  Xor,
  Inc,
  Dec,
  Cas
};
enum class TouchKind : std::uint8_t {
  Read,
  Write,
  Claim  ///< A collective takes its storage: the threads that write it agree among themselves.
};
enum class Vote : std::uint8_t { None, Count, All, Any };
enum class ShuffleKind : std::uint8_t { Index, Up, Down, Xor };
enum class OpaqueKind : std::uint8_t {
  Pointers,  ///< Matters only if an operand points to shared memory.
  External,  ///< Likewise, but defined elsewhere, so that it might also synchronise.
  Memory,    ///< May touch shared memory, but does not synchronise.
  Anything,  ///< May touch shared memory and synchronise.
  Control,   ///< May also jump: nothing after it is known.
};

enum LaunchOperand : std::uint8_t { kKernel, kGrid, kBlock = 4, kDynamicBytes = 7, kFirstArgument };

struct Instr {
  Op op = Op::Copy;
  Type type = Type::I32;
  std::uint8_t mode = 0;
  Value result = kNoValue;
  std::uint32_t index = 0;
  SiteId site = 0;
  llvm::SmallVector<Value, 4> args;

  template <typename Mode>
  [[nodiscard]] Mode as() const {
    return static_cast<Mode>(mode);
  }
};

template <typename Mode>
constexpr std::uint8_t mode(Mode value) {
  return static_cast<std::uint8_t>(value);
}

inline bool writes(const Instr& instr) {
  switch (instr.op) {
    case Op::Store:
    case Op::AsyncCopy: return true;
    case Op::Atomic: return instr.as<AtomicKind>() != AtomicKind::Load;
    case Op::Touch: return instr.as<TouchKind>() != TouchKind::Read;
    default: return false;
  }
}

using Code = std::vector<Instr>;

}  // namespace smemlint::ir
