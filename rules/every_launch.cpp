#include "every_launch.h"

#include <llvm/ADT/Sequence.h>

#include "smemlint/ir/contribution.h"
#include "smemlint/ir/dependence.h"

namespace smemlint::rules {
namespace {

using ir::Op;
using ir::Pc;
using ir::Uniformity;

bool hasWholeWarpRows(const KernelFacts& kernel) {
  return llvm::all_of(kernel.triedLaunches,
                      [](const LaunchDescription& launch) { return launch.block.x % kWarpSize == 0; });
}

}  // namespace

AllLaunchesProver::AllLaunchesProver(const KernelFacts& kernel)
    : kernel_(kernel),
      program_(kernel.program()),
      pointsTo_(program_),
      uniformity_(program_, pointsTo_, hasWholeWarpRows(kernel)),
      extents_(program_.statements.size()) {
  for (const auto [pc, instr] : llvm::enumerate(program_.code)) {
    for (std::uint32_t statement = kernel.site(instr.site).statement; statement != 0;
         statement = program_.statements[statement].parent)
      extents_[statement] = {std::min<Pc>(extents_[statement].first, pc), static_cast<Pc>(pc)};
  }
}

/// False for a device function or partly modelled code, whose behaviour is not fully known.
bool AllLaunchesProver::isWholeKernel() const {
  return !kernel_.kernel.deviceFunction && !kernel_.hasGaps() &&
         !kernel_.ledger.has(ir::LedgerKind::RoughModel);
}

std::vector<std::uint32_t> AllLaunchesProver::copiesOf(const Location& statement) const {
  std::vector<std::uint32_t> copies;
  for (const auto [index, copy] : llvm::enumerate(program_.statements)) {
    if (copy.where == statement) copies.push_back(index);
  }
  return copies;
}

std::vector<Pc> AllLaunchesProver::storesAt(const Location& where) const {
  std::vector<Pc> stores;
  for (const auto [pc, instr] : llvm::enumerate(program_.code)) {
    if (instr.op == Op::Store && kernel_.site(instr.site).where == where) stores.push_back(pc);
  }
  return stores;
}

/// The position after a statement and the scopes that it opens.
Pc AllLaunchesProver::behind(Extent extent) const {
  const ir::ScopeTree& structure = uniformity_.structure();
  Pc last = extent.last;
  for (Pc scope = opensScope(program_.code[last].op) ? last : structure.parent(last);
       scope != ir::kNoPc && scope >= extent.first; scope = structure.parent(scope))
    last = structure.end(scope);
  return last + 1;
}

std::set<std::uint32_t> AllLaunchesProver::splitStatements(bool warp) const {
  std::set<std::uint32_t> split = warp ? kernel_.splitWarpStatements : kernel_.splitStatements;
  const ir::Code& code = program_.code;
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    const unsigned sources = instr.op == Op::If ? uniformity_.of(instr.args[0]) : 0;
    // If only the thread index and constants decide a branch, simulation has already shown whether it
    // diverges.
    const bool open = (sources & Uniformity::kLaunch) != 0 || (!warp && !kernel_.shapesKnown);
    const bool asserts = sources != 0 && code[pc + 1].op == Op::Abort;
    if (open && !asserts && (sources & (warp ? Uniformity::kLane : Uniformity::kThread)) != 0)
      markSplit(program_, code, uniformity_.structure(), pc, split);
  }
  return split;
}

bool AllLaunchesProver::isConvergent(const repair::InsertBarrier::Point& point, bool warp) const {
  // Which lanes make up a warp depends on the block's shape.
  if (!isWholeKernel() || (warp && !kernel_.shapesKnown)) return false;
  const std::vector<std::uint32_t> copies = copiesOf(point.statement);
  return !copies.empty() && llvm::all_of(copies, [&](std::uint32_t copy) {
    const Extent extent = extents_[copy];
    return extent.first != ir::kNoPc && uniformity_.isConvergent(extent.first, warp) &&
           (point.side == repair::InsertBarrier::Point::Side::Before ||
            uniformity_.isConvergent(behind(extent), warp));
  });
}

bool AllLaunchesProver::staysWithinWarps(const Hazard& race) const {
  const auto isOneWarp = [](const LaunchDescription& launch) { return launch.block.volume() <= kWarpSize; };
  const auto someStayedOut = [&](ir::SiteId site) {
    std::uint32_t statement = kernel_.site(site).statement;
    while (statement != 0 && !kernel_.splitStatements.contains(statement))
      statement = program_.statements[statement].parent;
    return statement != 0;
  };
  // Under another launch, an access may get another address or be run by more threads.
  const auto launchMoves = [&](Pc pc) {
    const ir::Instr& instr = program_.code[pc];
    return isAccess(instr.op) && (instr.site == race.first.site || instr.site == race.second.site) &&
           ((uniformity_.of(instr.args[0]) & Uniformity::kLaunch) != 0 ||
            ((uniformity_.ofControl(pc) & Uniformity::kLaunch) != 0 && someStayedOut(instr.site)));
  };
  return kernel_.shapesKnown && (llvm::all_of(kernel_.triedLaunches, isOneWarp) ||
                                 llvm::none_of(llvm::seq<Pc>(program_.code.size()), launchMoves));
}

bool AllLaunchesProver::storesOnlyToShared(const Location& store) const {
  const std::vector<Pc> stores = storesAt(store);
  if (!isWholeKernel() || stores.empty()) return false;
  std::set<std::uint32_t> statements;
  for (const Pc pc : stores) {
    for (const unsigned target : pointsTo_.of(program_.code[pc].args[0])) {
      if (!pointsTo_.isShared(target)) return false;
    }
    if (!pointsTo_.touchesShared(program_.code[pc])) return false;
    statements.insert(kernel_.site(program_.code[pc].site).statement);
  }
  // Fail if an inlined copy has no store: it updates a local variable, which became a register.
  return copiesOf(program_.statements[*statements.begin()].where).size() == statements.size();
}

bool AllLaunchesProver::addsOwnContribution(const Location& store) const {
  return isWholeKernel() && kernel_.shapesKnown && !kernel_.triedLaunches.empty() &&
         llvm::all_of(storesAt(store), [&](Pc pc) {
           return llvm::all_of(kernel_.triedLaunches, [&](const LaunchDescription& launch) {
             return ir::addsOwnContribution(program_, pointsTo_, uniformity_, launch.block, pc);
           });
         });
}

bool AllLaunchesProver::isReadBeside(const Location& store) const {
  const ir::Code& code = program_.code;
  return llvm::any_of(storesAt(store), [&](Pc update) {
    const std::uint32_t statement = kernel_.site(code[update].site).statement;
    const auto readsIt = [&](const ir::Instr& instr) {
      return instr.op == Op::Load && kernel_.site(instr.site).statement != statement &&
             pointsTo_.of(instr.args[0]).intersects(pointsTo_.of(code[update].args[0]));
    };
    const auto isBarrier = [](const ir::Instr& instr) { return instr.op == Op::Barrier; };
    const auto here = code.begin() + update;
    const auto from = std::find_if(std::make_reverse_iterator(here), code.rend(), isBarrier).base();
    return std::any_of(from, std::find_if(here, code.end(), isBarrier), readsIt);
  });
}

bool AllLaunchesProver::storesConstant(ir::SiteId site) const {
  return llvm::all_of(program_.code, [&](const ir::Instr& instr) {
    return instr.site != site || instr.op != Op::Store || program_.constantOf(instr.args[1]);
  });
}

}  // namespace smemlint::rules
