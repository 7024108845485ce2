#include "footprints.h"

#include <bit>

namespace smemlint::prove {
namespace {

using Kind = Access::Kind;

struct ThreadSpan {
  std::uint16_t first = UINT16_MAX;
  std::uint16_t last = 0;

  void add(ThreadSpan other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
  /// True if the two intervals may hold threads from different groups of `group` threads.
  [[nodiscard]] bool rivals(ThreadSpan other, unsigned group) const {
    return first <= last && std::min(first, other.first) / group != std::max(last, other.last) / group;
  }
};

struct FootprintPart {
  Range offsets;
  ThreadSpan threads;
};

struct AccessFootprint {
  std::vector<FootprintPart> pieces;
  std::int64_t bytes = 0;
  std::uint64_t count = 0;
};

std::uint64_t countOf(Range offsets) { return offsets.steps() + 1; }

AccessFootprint footprintOf(const Access& access, std::int64_t capacity, unsigned threads,
                            PerThreadValues& lanes) {
  const std::int64_t base = addressOf(ir::Space::Shared, access.object);
  const ThreadMask& active = lanes.mayHold(access.guard);
  const PerThreadValues::PerThreadRanges addresses = lanes.column(access.address);
  AccessFootprint print{.bytes = access.bytes};
  print.pieces.reserve(active.count());
  for (unsigned rank = 0; rank < threads; ++rank) {
    Range range = addresses[rank];
    if (!active[rank] || !range.clip(base, base + capacity - 1)) continue;
    const auto thread = static_cast<std::uint16_t>(rank);
    const FootprintPart piece{{range.low - base, range.high - base, range.stride}, {thread, thread}};
    if (!print.pieces.empty() && print.pieces.back().offsets == piece.offsets) {
      print.pieces.back().threads.add(piece.threads);
    } else {
      print.pieces.push_back(piece);
      print.count += countOf(piece.offsets);
    }
  }
  if (print.count <= static_cast<std::uint64_t>(capacity) + threads) return print;
  FootprintPart hull = print.pieces.front();
  for (const FootprintPart& piece : print.pieces) {
    hull.offsets = join(hull.offsets, piece.offsets);
    hull.threads.add(piece.threads);
  }
  return {{hull}, print.bytes, countOf(hull.offsets)};
}

/// Which threads touch each cell of an object.
class ByteOwners {
 public:
  ByteOwners(llvm::ArrayRef<AccessFootprint> prints, ProofBudget& budget) : budget_(budget) {
    std::uint64_t bits = 16;
    std::int64_t end = 0;
    for (const AccessFootprint& print : prints) {
      for (const FootprintPart& piece : print.pieces) {
        bits |= piece.offsets.low | piece.offsets.stride | print.bytes;
        end = std::max(end, piece.offsets.high + print.bytes);
      }
    }
    shift_ = std::countr_zero(bits);
    cells_.resize(end >> shift_);
    budget.spend(cells_.size() / 8);
  }

  void mark(const AccessFootprint& print) {
    visit(print, [](ThreadSpan& cell, ThreadSpan threads) { cell.add(threads); });
  }
  void erase(const AccessFootprint& print) {
    visit(print, [](ThreadSpan& cell, ThreadSpan) { cell = {}; });
  }
  bool meets(const AccessFootprint& print, unsigned group) {
    bool met = false;
    visit(print,
          [&](const ThreadSpan& cell, ThreadSpan threads) { met = met || cell.rivals(threads, group); });
    return met;
  }

 private:
  template <typename Visit>
  void visit(const AccessFootprint& print, Visit visitCell) {
    const std::int64_t width = print.bytes >> shift_;
    budget_.spend(print.count * width);
    for (const auto& [offsets, threads] : print.pieces) {
      for (std::int64_t at = offsets.low; at <= offsets.high;
           at += std::max<std::int64_t>(offsets.stride, 1)) {
        for (std::int64_t i = 0; i < width; ++i) visitCell(cells_[(at >> shift_) + i], threads);
      }
    }
  }

  ProofBudget& budget_;
  unsigned shift_ = 0;
  std::vector<ThreadSpan> cells_;
};

/// Marks the accesses that may touch a byte that another thread writes.
std::vector<bool> findContested(llvm::ArrayRef<Access> accesses, llvm::ArrayRef<AccessFootprint> prints,
                                ByteOwners shadow) {
  std::vector<bool> contested(accesses.size());
  for (const Kind writers : {Kind::Write, Kind::Atomic}) {
    if (llvm::none_of(accesses, [&](const Access& access) { return access.kind == writers; })) continue;
    for (const auto [access, print] : llvm::zip(accesses, prints)) {
      if (access.kind == writers) shadow.mark(print);
    }
    for (const auto [i, access] : llvm::enumerate(accesses)) {
      if (!contested[i] && (writers == Kind::Write || access.kind != Kind::Atomic))
        contested[i] = shadow.meets(prints[i], 1);
    }
  }
  return contested;
}

/// True if two `__syncwarp` counts provably differ for any two threads.
bool differ(const Terms& terms, Term a, Term b) {
  const auto base = [&](Term term) {
    const Node& node = terms[term];
    return terms.constantOf(term)                                     ? kNoTerm
           : node.op == ir::Op::Add && terms.constantOf(node.args[1]) ? node.args[0]
                                                                      : term;
  };
  const Range x = terms[a].range;
  const Range y = terms[b].range;
  return x.high < y.low || y.high < x.low || (a != b && base(a) == base(b) && terms.isUniform(a));
}

}  // namespace

std::int64_t capacityOf(const ir::SharedObject& object) {
  return object.dynamic || object.size == 0 ? kMoreThanAnyGpuHas : static_cast<std::int64_t>(object.size);
}

Pairs overlaps(const BarrierInterval& phase, const ir::SharedObject& object, const Terms& terms,
               PerThreadValues& lanes, ProofBudget& budget) {
  const std::vector<Access>& accesses = phase.accesses;
  std::vector<AccessFootprint> prints;
  for (const Access& access : accesses) {
    budget.spend(4 * terms.threads());
    prints.push_back(footprintOf(access, capacityOf(object), terms.threads(), lanes));
  }
  ByteOwners shadow(prints, budget);
  const std::vector<bool> contested = findContested(accesses, prints, shadow);
  Pairs pairs;
  if (!llvm::is_contained(contested, true)) return pairs;
  for (const auto [i, writer] : llvm::enumerate(accesses)) {
    if (writer.kind == Kind::Read) continue;
    shadow.mark(prints[i]);
    for (const auto [j, other] : llvm::enumerate(accesses)) {
      const bool atomics = writer.kind == Kind::Atomic && other.kind == Kind::Atomic;
      if (!contested[j] || atomics || std::max(i, j) < phase.settled) continue;
      if (shadow.meets(prints[j], differ(terms, writer.warpSyncs, other.warpSyncs) ? kWarpSize : 1))
        pairs.insert(std::minmax(i, j));
    }
    shadow.erase(prints[i]);
  }
  return pairs;
}

}  // namespace smemlint::prove
