#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <vector>

#include "smemlint/ir/architecture.h"
#include "smemlint/ir/traits.h"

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

/// An index into Program::sites; 0 means no source location.
using SiteId = std::uint32_t;

enum class MathFunction : std::uint8_t {
  Abs,
  PopCount,
  LeadingZeros,
  FirstSet,
  Reverse,
  Floor,
  Ceil,
  Round,
  RoundToEven,
  Truncate,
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
enum class ClusterQuery : std::uint8_t { Extent, Position, Rank };

enum class UnknownKind : std::uint8_t {
  Function,  ///< An unknown function of its operands, whose order does not matter.
  Ordered,   ///< An unknown function of its operands, whose order matters.
  Data,      ///< Like a buffer's contents: arbitrary, but equal for equal operands.
  Clock,     ///< Like Data, but in a run it grows with the steps, so that no time-out strikes early.
  Input,     ///< Host code: a value from the user or a library, identified by its operands.
  Query,     ///< Host code: an Input that is the same whenever its operands are, as from a const method.
  Choice,    ///< Host code: an unknown enumerator or status code, which is usually 0.
  Lost,      ///< From unmodelled code: may differ between threads, so no finding may rely on it.
};
/// Picks the stand-in when host code loads an unknown value: 0 for an enumerator, else a plausible size.
enum class LoadKind : std::uint8_t { Plain, Enumerator };

enum class ClobberKind : std::uint8_t {
  AnyCode,
  LookupTable,  ///< The pointer goes to a container, which stores it but never writes through it.
  // These two have a null address.
  UnseenCode,  ///< The user's code runs out of sight, and may write whatever it can reach.
  UnseenTest,  ///< Code out of sight may reject a number, as a validator or a lookup does.
};

enum class UploadKind : std::uint8_t {
  Copy,
  ToBuffer,  ///< The target is allocated memory, and no variable.
  Exposure,  ///< The host takes the variable's address, and may write it at any later time.
};

/// Whether a launch names one variable as both its block size and its dynamic shared size.
enum class DynamicSizeSpelling : std::uint8_t { Own, SameAsBlock };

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
  Claim,    ///< A library collective takes its scratch memory; races as a write with earlier accesses.
  Release,  ///< A library collective is done with its scratch memory; races as a read with later accesses.
  Locate,   ///< An mbarrier is initialised here. Bounds-checked, but never races.
  Vacate,   ///< The mbarrier here is invalidated.
};
/// A kind of asynchronous operation; the mode of the instructions that start, commit and await it.
enum class AsyncKind : std::uint8_t {
  Copy,
  Store,  ///< st.async and red.async.
  BulkLoad,
  TensorLoad,
  BulkStore,
  TensorStore,
  Wgmma,
  TensorCore
};

/// Maps a tensor copy to the matching bulk copy; they differ only in where the size comes from.
constexpr AsyncKind withoutTensor(AsyncKind transfer) {
  return transfer == AsyncKind::TensorLoad    ? AsyncKind::BulkLoad
         : transfer == AsyncKind::TensorStore ? AsyncKind::BulkStore
                                              : transfer;
}

/// Which lanes an Op::Converge waits for, when it is not part of a shuffle or vote.
enum class ConvergeKind : std::uint8_t {
  Election,   ///< elect.sync: the lanes of the mask, at any elect.sync.
  Barrier,    ///< An aligned barrier: all lanes that have not exited, at the same instruction.
  WholeWarp,  ///< All 32 lanes, at the same instruction.
};

enum class FenceKind : std::uint8_t {
  Full,
  OwnBlock,  ///< Does not release accesses to another block's shared memory.
};

enum class NamedBarrierKind : std::uint8_t {
  Counted,
  WholeBlock,  ///< The source gives no thread count.
  OfTile,      ///< Models a library's tile barrier; the id is not a hardware barrier id.
};

/// Which halves of a grid barrier one call performs.
enum class GridBarrierPhase : std::uint8_t { ArriveAndWait, Arrive, Wait };

enum class Vote : std::uint8_t { None, Count, All, Any };
enum class ShuffleKind : std::uint8_t { Index, Up, Down, Xor };

/// The lane that a shuffle reads. A lane reads itself if the source is outside its segment.
constexpr unsigned sourceLane(ShuffleKind kind, unsigned lane, std::int64_t operand, std::int64_t segment) {
  const auto width = static_cast<unsigned>(std::clamp<std::int64_t>(segment, 1, kWarpSize));
  const auto distance = static_cast<unsigned>(operand) % kWarpSize;
  const unsigned first = lane / width * width;
  const unsigned source = kind == ShuffleKind::Index  ? first + distance % width
                          : kind == ShuffleKind::Down ? lane + distance
                          : kind == ShuffleKind::Xor  ? lane ^ distance
                          : lane >= first + distance  ? lane - distance
                                                      : lane;
  return source < std::min<unsigned>(first + width, kWarpSize) ? source : lane;
}

enum class OpaqueKind : std::uint8_t {
  Pointers,  ///< Matters only if an operand points to shared memory.
  External,  ///< Like Pointers, but a function defined elsewhere, which might also synchronise.
  Memory,    ///< May touch shared memory, but does not synchronise.
  Anything,  ///< May touch shared memory and synchronise.
  Control,   ///< May also jump, so all later code is unknown.
};

constexpr bool needsPointer(OpaqueKind kind) {
  return kind == OpaqueKind::Pointers || kind == OpaqueKind::External;
}

/// What a thread does at an instruction, as a report tells it.
enum class Action : std::uint8_t { Read, Write, Atomic, Copy, AsyncRead, Signal, Control };

/// Tags a modelled CUtensorMap: its first 64 bits hold this tag above the size of the tile it copies.
inline constexpr std::int64_t kTensorMapMark = 0x544d4150;

/// As the byte count of an Op::Clobber (a write by unknown code): up to the end of the object.
inline constexpr std::int64_t kWholeObject = INT32_MAX;

enum LaunchOperand : std::uint8_t {
  kKernel,
  kGrid,
  kBlock = 4,
  kDynamicBytes = 7,
  kCluster,
  kAllConsumed = 11,  ///< Whether every attribute of the launch is modelled.
  kFirstArgument
};

/// An instruction's memory order. With Usual, barriers and fences order accesses and atomics do not.
enum class Ordering : std::uint8_t { Usual, Relaxed, Acquire, Release, Both };

/// The scope of an atomic, a fence or an arrival.
enum class MemoryScope : std::uint8_t { Device, Cluster, Block };

struct Instr {
  Op op = Op::Copy;
  Type type = Type::I32;
  std::uint8_t mode = 0;
  Ordering ordering : 4 = Ordering::Usual;
  MemoryScope reach : 4 = MemoryScope::Device;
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

/// Whether `instr` is a call to a function defined elsewhere.
inline bool isExternal(const Instr& instr) {
  return instr.op == Op::Opaque && instr.as<OpaqueKind>() == OpaqueKind::External;
}

inline bool acquires(const Instr& instr) {
  return instr.ordering == Ordering::Usual
             ? isSync(instr.op)
             : instr.ordering == Ordering::Acquire || instr.ordering == Ordering::Both;
}

inline bool releases(const Instr& instr) {
  return instr.ordering == Ordering::Usual
             ? isSync(instr.op)
             : instr.ordering == Ordering::Release || instr.ordering == Ordering::Both;
}

/// Whether a shuffle or vote is a `_sync` form, in which all live lanes of the mask take part.
inline bool hasConverged(const Instr& instr) { return instr.index == 1; }

/// Whether `instr` only converges a warp or warpgroup, with no shuffle or vote following.
inline bool gathers(const Instr& instr) {
  return instr.op == Op::WholeWarpgroup || (instr.op == Op::Converge && instr.as<Op>() == Op::Converge);
}

inline bool gathers(const Instr& instr, ConvergeKind why) {
  return instr.op == Op::Converge && gathers(instr) && instr.index == mode(why);
}

inline bool isAsyncRead(const Instr& instr) {
  return instr.op == Op::AsyncRead || instr.op == Op::MatrixRead;
}
inline bool isAsync(const Instr& instr) { return instr.op == Op::AsyncCopy || isAsyncRead(instr); }

/// Whether an access reaches shared memory through PTX's async proxy.
inline bool usesAsyncProxy(const Instr& instr) {
  return isAsync(instr) && instr.as<AsyncKind>() != AsyncKind::Copy &&
         instr.as<AsyncKind>() != AsyncKind::Store;
}

inline bool writes(const Instr& instr) {
  switch (instr.op) {
    case Op::Store:
    case Op::AsyncCopy: return true;
    case Op::Atomic: return instr.as<AtomicKind>() != AtomicKind::Load;
    case Op::Touch:
      return instr.as<TouchKind>() == TouchKind::Write || instr.as<TouchKind>() == TouchKind::Claim;
    default: return false;
  }
}

/// Whether `instr` marks a use of storage by a collective or an mbarrier, not a real access.
inline bool isContract(const Instr& instr) {
  return instr.op == Op::Touch && instr.as<TouchKind>() != TouchKind::Read &&
         instr.as<TouchKind>() != TouchKind::Write;
}

/// Whether `instr` marks the start or the end of an mbarrier's lifetime.
inline bool placesMbarrier(const Instr& instr) {
  return instr.op == Op::Touch &&
         (instr.as<TouchKind>() == TouchKind::Locate || instr.as<TouchKind>() == TouchKind::Vacate);
}

/// Whether an access writes a value that does not depend on the old one.
inline bool overwrites(const Instr& instr) {
  return instr.op == Op::Atomic
             ? instr.as<AtomicKind>() == AtomicKind::Store || instr.as<AtomicKind>() == AtomicKind::Exchange
             : writes(instr);
}

/// Whether a store or an atomic still has its value operand, which slicing drops if unneeded.
inline bool carriesValue(const Instr& instr) { return has(instr.op, kScalar) && instr.args.size() > 1; }

inline Action actionOf(const Instr& access) {
  if (access.op == Op::Atomic) return Action::Atomic;
  if (access.op == Op::AsyncCopy) return Action::Copy;
  return writes(access) ? Action::Write : Action::Read;
}

using Code = std::vector<Instr>;

}  // namespace smemlint::ir
