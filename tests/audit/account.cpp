#include "account.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <set>

#include "smemlint/ir/points_to.h"

namespace smemlint::audit {
namespace {

using ir::Op;

/// As Item::path, for a site of the IR.
using Path = std::vector<const Location*>;

Path pathTo(const ir::Program& program, ir::SiteId id) {
  const ir::Site& site = program.sites[id];
  Path path{&site.where};
  for (std::uint32_t frame = site.frame; frame != 0; frame = program.frames[frame].parent)
    path.push_back(&program.frames[frame].call);
  std::ranges::reverse(path);
  return path;
}

auto start(const Location& text) { return std::pair(text.line, text.column); }
auto end(const Location& text) { return std::pair(text.endLine, text.endColumn); }
auto extent(const Location& text) {
  return std::pair(text.endLine - text.line, std::int64_t{text.endColumn} - text.column);
}

bool overlaps(const Location* ours, const Place& place) {
  return llvm::any_of(place.texts, [&](const Location& text) {
    return start(*ours) < end(text) && start(text) < end(*ours) && ours->file == text.file;
  });
}

bool startsWith(const Location* ours, const Place& place) {
  return llvm::any_of(place.texts, [&](const Location& text) {
    return start(*ours) == start(text) && ours->file == text.file;
  });
}

/// Whether the place is the item's own, or a call that leads to it. Overlapping is not enough here: a record
/// at `f(x)` does not excuse the store of `s[i] = f(x)`.
bool leadsTo(const Path& path, const Item& item) {
  const std::size_t depth = path.size() - 1;
  return depth < item.path.size() && startsWith(path[depth], item.path[depth]) &&
         llvm::equal(llvm::drop_end(path), std::span(item.path).first(depth), overlaps);
}

/// Whether the kernel owns up to not having the item.
bool isInLedger(const Item& item, const ir::Kernel& kernel) {
  const ir::Program& program = kernel.program;
  return kernel.ledger.has(ir::VerdictEffect::Skips) ||
         llvm::any_of(program.code, [&](const ir::Instr& instr) {
           return (instr.op == Op::Opaque || instr.op == Op::Caveat) &&
                  leadsTo(pathTo(program, instr.site), item);
         });
}

bool has(const ir::Instr& instr, const ir::Site& site, Effect effect) {
  if (effect == Effect::Sync) return ir::isSync(instr.op) && !gathers(instr, ir::ConvergeKind::Barrier);
  if (!ir::isAccess(instr.op)) return false;
  if (effect == Effect::Use) return true;
  if (effect == Effect::Atomic) return instr.op == Op::Atomic;
  // The IR takes a relaxed `ld` as atomic, and so the load that seeds a library's compare-and-swap loop.
  if (instr.op == Op::Atomic && effect == Effect::Read) return !ir::writes(instr) || site.library;
  return ir::writes(instr) == (effect == Effect::Write);
}

/// Pairs items with sites by augmenting paths. Texts nest, as in `s[s[i]]`, so an item may fit several.
class Matching {
 public:
  explicit Matching(const ir::Program& program) : program_(program), pointsTo_(program) {
    for (const ir::Instr& instr : program.code) {
      if (ir::isAccess(instr.op) || ir::isSync(instr.op))
        candidates_.push_back({&instr, pathTo(program, instr.site)});
    }
  }

  bool add(const Item& item) {
    for (const auto& [instr, path] : candidates_) {
      if (has(*instr, program_.sites[instr->site], item.effect) && llvm::equal(path, item.path, overlaps) &&
          (!item.onlyShared || pointsTo_.touchesShared(*instr)))
        fits_[&item].insert(instr->site);
    }
    std::set<ir::SiteId> tried;
    return seat(item, tried);
  }

 private:
  bool seat(const Item& item, std::set<ir::SiteId>& tried) {
    for (const ir::SiteId site : fits_[&item]) {
      if (!tried.insert(site).second) continue;
      const Item*& holder = holders_[{site, item.effect}];
      if (holder != nullptr && !seat(*holder, tried)) continue;
      holder = &item;
      return true;
    }
    return false;
  }

  const ir::Program& program_;
  ir::PointsTo pointsTo_;
  std::vector<std::pair<const ir::Instr*, Path>> candidates_;
  std::map<const Item*, std::set<ir::SiteId>> fits_;
  std::map<std::pair<ir::SiteId, Effect>, const Item*> holders_;
};

}  // namespace

std::vector<const Item*> unaccounted(std::span<const Item> items, const ir::Kernel& kernel) {
  // Of two items that want one site, the one with the vaguer place goes without.
  auto sorted = llvm::to_vector(llvm::make_pointer_range(items));
  std::ranges::stable_sort(sorted, {},
                           [](const Item* item) { return extent(item->path.back().texts.back()); });
  Matching matching(kernel.program);
  std::vector<const Item*> left;
  for (const Item* item : sorted) {
    if (!isInLedger(*item, kernel) && !matching.add(*item)) left.push_back(item);
  }
  return left;
}

}  // namespace smemlint::audit
