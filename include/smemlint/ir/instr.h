#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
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

/// An index into Program::sites; 0 is nowhere.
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
  Function,  ///< Equal operands give equal results, in any order.
  Ordered,   ///< Equal operands give equal results.
  Data,      ///< Like a buffer's contents: equal operands give equal results, all else may differ.
  Input,     ///< Host code: a value that the user or a library supplies, by its operands.
  Choice,    ///< Host code: an Input that is an enumerator or a status, so ordinarily 0.
  Lost,  ///< From code that is not modelled: it may differ between threads, and no finding may rest on it.
};
/// Host code takes an enumerator that it cannot know for 0, and any other number for a size.
enum class LoadKind : std::uint8_t { Plain, Enumerator };

enum class ClobberKind : std::uint8_t {
  AnyCode,
  LookupTable,  ///< A container, which only keeps the pointer for the program to look up.
};

enum class UploadKind : std::uint8_t {
  Copy,
  Exposure,  ///< The host has the address of the variable, and may write it unseen from now on.
};

/// How a launch writes its dynamic bytes.
enum class SizeSpelling : std::uint8_t { Own, SameAsBlock };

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
  Claim,    ///< A collective starts to use its storage. It counts as a write, but only against what came
            ///< before.
  Release,  ///< It is done. That counts as a read, but only against what comes after.
  Locate,   ///< An mbarrier lies here. It needs room, but races with nothing.
  Vacate,   ///< It does so no longer.
};
/// A kind of asynchronous operation. The mode of the instructions that start, group and await them.
enum class Transfer : std::uint8_t {
  Copy,
  Store,  ///< st.async and red.async.
  BulkLoad,
  TensorLoad,
  BulkStore,
  TensorStore,
  Wgmma,
  TensorCore
};

/// A tensor copy is a bulk copy whose size comes from a map.
constexpr Transfer withoutTensor(Transfer transfer) {
  return transfer == Transfer::TensorLoad    ? Transfer::BulkLoad
         : transfer == Transfer::TensorStore ? Transfer::BulkStore
                                             : transfer;
}

/// Why lanes wait for each other at a Converge that no exchange follows.
enum class Gathering : std::uint8_t {
  Election,   ///< The lanes of its mask, at any such instruction.
  Barrier,    ///< An aligned one: all lanes that have not exited, at this very instruction.
  WholeWarp,  ///< All 32 lanes, at this very instruction.
};

enum class FenceKind : std::uint8_t {
  Full,
  OwnBlock,  ///< It releases no access to the memory of another block.
};

enum class NamedBarrierKind : std::uint8_t {
  Counted,
  WholeBlock,  ///< The source gives no count.
  OfTile,      ///< It stands for what a library does, and its id is none of the GPU's.
};

/// The halves of a barrier of the grid that one call does.
enum class GridStep : std::uint8_t { ArriveAndWait, Arrive, Wait };

enum class Vote : std::uint8_t { None, Count, All, Any };
enum class ShuffleKind : std::uint8_t { Index, Up, Down, Xor };

/// The lane that a shuffle reads. One whose source would lie outside its segment of the warp reads itself.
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
  External,  ///< Likewise, but defined elsewhere, so that it might also synchronise.
  Memory,    ///< May touch shared memory, but does not synchronise.
  Anything,  ///< May touch shared memory and synchronise.
  Control,   ///< May also jump: nothing after it is known.
};

constexpr bool needsPointer(OpaqueKind kind) {
  return kind == OpaqueKind::Pointers || kind == OpaqueKind::External;
}

/// What a thread does at an instruction, as a report tells it.
enum class Action : std::uint8_t { Read, Write, Atomic, Copy, AsyncRead, Signal, Control };

/// The upper half of a tensor map's first word, which no sample value has. The lower half is the size of its
/// box.
inline constexpr std::int64_t kTensorMapMark = 0x544d4150;

/// The size of a Clobber that reaches to the end of its object.
inline constexpr std::int64_t kWholeObject = INT32_MAX;

enum LaunchOperand : std::uint8_t {
  kKernel,
  kGrid,
  kBlock = 4,
  kDynamicBytes = 7,
  kCluster,
  kAllConsumed = 11,  ///< Whether a model has consumed every attribute of the launch.
  kFirstArgument
};

/// What an instruction does to the order of the thread's other accesses. Usually, barriers and fences order
/// them and atomics do not.
enum class Ordering : std::uint8_t { Usual, Relaxed, Acquire, Release, Both };

/// The threads for which an atomic, a fence or an arrival counts.
enum class Reach : std::uint8_t { Device, Cluster, Block };

struct Instr {
  Op op = Op::Copy;
  Type type = Type::I32;
  std::uint8_t mode = 0;
  Ordering ordering : 4 = Ordering::Usual;
  Reach reach : 4 = Reach::Device;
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

/// Whether it stands for a call to a function that is defined elsewhere.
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

/// For an exchange: whether all lanes of its mask take part, unless they have exited.
inline bool hasConverged(const Instr& instr) { return instr.index == 1; }

/// Whether it only brings threads together for an instruction that they must run as one.
inline bool gathers(const Instr& instr) {
  return instr.op == Op::WholeWarpgroup || (instr.op == Op::Converge && instr.as<Op>() == Op::Converge);
}

inline bool gathers(const Instr& instr, Gathering why) {
  return instr.op == Op::Converge && gathers(instr) && instr.index == mode(why);
}

inline bool isAsyncRead(const Instr& instr) {
  return instr.op == Op::AsyncRead || instr.op == Op::MatrixRead;
}
inline bool isAsync(const Instr& instr) { return instr.op == Op::AsyncCopy || isAsyncRead(instr); }

/// Whether an access takes another path to shared memory than those of threads do.
inline bool usesAsyncProxy(const Instr& instr) {
  return isAsync(instr) && instr.as<Transfer>() != Transfer::Copy && instr.as<Transfer>() != Transfer::Store;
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

/// Whether it stands for what a library's contract allows, and for no real access.
inline bool isContract(const Instr& instr) {
  return instr.op == Op::Touch && instr.as<TouchKind>() != TouchKind::Read &&
         instr.as<TouchKind>() != TouchKind::Write;
}

/// Whether it says where an mbarrier lies, or no longer does.
inline bool placesMbarrier(const Instr& instr) {
  return instr.op == Op::Touch &&
         (instr.as<TouchKind>() == TouchKind::Locate || instr.as<TouchKind>() == TouchKind::Vacate);
}

/// Whether an access gives its bytes a value that does not depend on their old one.
inline bool overwrites(const Instr& instr) {
  return instr.op == Op::Atomic
             ? instr.as<AtomicKind>() == AtomicKind::Store || instr.as<AtomicKind>() == AtomicKind::Exchange
             : writes(instr);
}

/// Whether a store or an atomic still has the operands that slicing may drop.
inline bool carriesValue(const Instr& instr) { return has(instr.op, kScalar) && instr.args.size() > 1; }

inline Action actionOf(const Instr& access) {
  if (access.op == Op::Atomic) return Action::Atomic;
  if (access.op == Op::AsyncCopy) return Action::Copy;
  return writes(access) ? Action::Write : Action::Read;
}

using Code = std::vector<Instr>;

}  // namespace smemlint::ir
