#include "every_launch.h"
#include "races.h"

namespace smemlint::rules {
namespace {

using Point = repair::InsertBarrier::Point;
using Side = Point::Side;

/// A position for a barrier, relative to a statement.
struct BarrierPosition {
  std::uint32_t statement;
  Side side;
};

/// False if no barrier can help: a racy read-modify-write, or a store that races with itself.
bool needsBarrier(const KernelFacts& kernel, const RaceCause& cause) {
  return !cause.races.front()->update && llvm::any_of(cause.races, [&](const Hazard* race) {
    return race->first.site != race->second.site || kernel.site(race->first.site).collective;
  });
}

/// Proposes several barrier placements for a race; reanalysing the edited code shows which work.
class BarrierPlanner {
 public:
  enum class ConvergenceEvidence : std::uint8_t { AllLaunchesProver, Runs };

  BarrierPlanner(const KernelFacts& kernel, const AllLaunchesProver& every, const RaceCause& cause,
                 ConvergenceEvidence basis)
      : kernel_(kernel),
        statements_(kernel.program().statements),
        every_(every),
        cause_(cause),
        basis_(basis),
        warp_(cause.kind == RaceCause::Kind::Warp),
        split_(basis == ConvergenceEvidence::AllLaunchesProver ? every.splitStatements(warp_)
               : warp_                                         ? kernel.splitWarpStatements
                                                               : kernel.splitStatements) {}

  std::vector<Repair> plan() {
    const Hazard& leader = *cause_.races.front();
    if (warp_) borrowBlockBarrier(leader);
    if (const auto spot = between(leader)) {
      if (const std::optional<BarrierPosition> outer = inOuterLoop(leader)) offer({*outer});
      if (const std::optional<BarrierPosition> rare = underItsTest(*spot)) offer({*rare});
      offer({*spot});
      if (const std::optional<BarrierPosition> inner = inCallee(leader)) offer({*inner});
      offer(cover({}));
    }
    offerSplits();
    return std::move(repairs_);
  }

 private:
  [[nodiscard]] std::uint32_t at(const Event& event) const { return kernel_.statementOf(event); }
  [[nodiscard]] std::uint32_t parent(std::uint32_t statement) const { return statements_[statement].parent; }

  [[nodiscard]] std::uint32_t enclosing(std::uint32_t a, std::uint32_t b) const {
    return kernel_.program().commonStatement(a, b);
  }

  /// The outermost divergent statement around `statement`, or 0.
  [[nodiscard]] std::uint32_t branchAround(std::uint32_t statement) const {
    std::uint32_t branch = 0;
    while (statement != 0) {
      statement = parent(statement);
      if (split_.contains(statement)) branch = statement;
    }
    return branch;
  }

  /// The statement that stands directly in the body of `outer` and holds `inner`.
  [[nodiscard]] std::uint32_t childOf(std::uint32_t outer, std::uint32_t inner) const {
    std::uint32_t child = inner;
    for (; inner != outer && inner != 0; inner = parent(inner)) {
      if (!statements_[inner].block) child = inner;
    }
    return child;
  }

  /// The innermost convergent loop that holds both accesses, or 0.
  [[nodiscard]] std::uint32_t loopAround(const Hazard& race) const {
    std::uint32_t loop = enclosing(at(race.first), at(race.second));
    while (loop != 0 && (!statements_[loop].loop || split_.contains(loop) || branchAround(loop) != 0))
      loop = parent(loop);
    return loop;
  }

  [[nodiscard]] std::optional<BarrierPosition> endOfRound(const Hazard& race) const {
    const std::uint32_t loop = loopAround(race);
    if (loop == 0) return std::nullopt;
    return BarrierPosition{childOf(loop, at(race.first)), Side::After};
  }

  [[nodiscard]] std::optional<BarrierPosition> between(const Hazard& race) const {
    const std::uint32_t first = at(race.first);
    const std::uint32_t second = at(race.second);
    if (first >= second) return endOfRound(race);
    const std::uint32_t common = enclosing(first, second);
    // Two calls in one expression can only be separated inside the second.
    return statements_[common].block ? BarrierPosition{childOf(common, second), Side::Before}
                                     : inCallee(race);
  }

  /// If the witness's accesses lie in two iterations of an outer loop, a position in that loop's own body,
  /// where a barrier runs less often than beside the accesses.
  [[nodiscard]] std::optional<BarrierPosition> inOuterLoop(const Hazard& race) const {
    const std::uint32_t outer = kernel_.site(loopBetween(kernel_, race)).statement;
    const std::uint32_t inner = loopAround(race);
    if (outer == 0 || outer == inner || enclosing(outer, inner) != outer) return std::nullopt;
    return BarrierPosition{childOf(outer, inner), Side::After};
  }

  /// Within a loop, moves a position before a branch into that branch, if the threads take it together. The
  /// barrier then runs only in the iterations that make the later access.
  [[nodiscard]] std::optional<BarrierPosition> underItsTest(BarrierPosition spot) const {
    const Hazard& race = *cause_.races.front();
    const ir::Statement& branch = statements_[spot.statement];
    const std::uint32_t inner = childOf(spot.statement, at(race.second));
    const bool isInBranch = spot.side == Side::Before && inner != spot.statement && !branch.loop &&
                            statements_[inner].frame == branch.frame && statements_[inner].insertable;
    if (!isInBranch || loopAround(race) == 0 || split_.contains(spot.statement)) return std::nullopt;
    return BarrierPosition{inner, Side::Before};
  }

  /// A position inside the function that makes the later access, which serves all its calls.
  [[nodiscard]] std::optional<BarrierPosition> inCallee(const Hazard& race) const {
    if (kernel_.frameOf(race.second.site) == 0) return std::nullopt;
    const std::uint32_t common = enclosing(at(race.first), at(race.second));
    std::optional<BarrierPosition> spot;
    for (std::uint32_t inner = at(race.second); inner != common; inner = parent(inner)) {
      if (statements_[inner].frame > kernel_.frameOf(race.second.site)) continue;
      if (statements_[inner].insertable && branchAround(inner) == 0 && (!spot || statements_[inner].loop))
        spot = {inner, Side::Before};
    }
    return spot;
  }

  /// Whether `spot` comes before `statement` in the source.
  [[nodiscard]] bool precedes(BarrierPosition spot, std::uint32_t statement) const {
    return spot.statement <= statement &&
           (spot.side == Side::Before || enclosing(spot.statement, statement) != spot.statement);
  }

  [[nodiscard]] bool separates(BarrierPosition spot, const Hazard& race) const {
    const bool afterFirst = !precedes(spot, at(race.first));
    const bool beforeSecond = precedes(spot, at(race.second));
    if (at(race.first) < at(race.second)) return afterFirst && beforeSecond;
    const std::uint32_t loop = loopAround(race);
    return (afterFirst || beforeSecond) && loop != spot.statement && enclosing(loop, spot.statement) == loop;
  }

  /// Adds positions greedily, each as late as possible, until all races are separated.
  [[nodiscard]] std::vector<BarrierPosition> cover(std::vector<BarrierPosition> spots) const {
    Hazards races = cause_.races;
    std::ranges::stable_partition(races,
                                  [&](const Hazard* race) { return at(race->first) < at(race->second); });
    const bool splits = !spots.empty();
    for (const Hazard* race : races) {
      if (splits && withinOneStatement(kernel_, *race)) continue;
      if (llvm::any_of(spots, [&](BarrierPosition spot) { return separates(spot, *race); })) continue;
      if (const auto spot = between(*race)) spots.push_back(*spot);
    }
    return spots;
  }

  /// Offers to split statements that race with themselves between their read and write.
  void offerSplits() {
    std::vector<BarrierPosition> inside;
    std::vector<BarrierPosition> around;
    for (const Hazard* race : cause_.races) {
      if (!withinOneStatement(kernel_, *race) || race->first.action == race->second.action) continue;
      const std::uint32_t statement = at(race->first);
      const std::uint32_t branch = branchAround(statement);
      inside.push_back({statement, Side::Within});
      around.insert(around.end(), {inside.back(), {warp_ || branch == 0 ? statement : branch, Side::After}});
    }
    if (inside.empty()) return;
    if (inside.size() == 1 || !warp_) offer(inside);
    offer(cover(around));
  }

  /// If a barrier that fixes a block-level race also fixes this warp race, offers it instead of __syncwarp().
  void borrowBlockBarrier(const Hazard& race) {
    for (const RaceCause& other : raceCauses(kernel_, RaceCause::Kind::Block)) {
      BarrierPlanner block(kernel_, every_, other, basis_);
      const auto spot = block.between(*other.races.front());
      if (!spot || !needsBarrier(kernel_, other) || !separates(*spot, race)) continue;
      block.offer({*spot});
      repairs_ = std::move(block.repairs_);
      return;
    }
  }

  /// False for a write-write race, where a barrier only picks the winner, unless the first write clears the
  /// array.
  [[nodiscard]] bool keepsComputation() const {
    const Hazard& race = *cause_.races.front();
    return race.first.action != Action::Write || race.second.action != Action::Write ||
           kernel_.site(race.second.site).collective || every_.storesConstant(race.first.site) ||
           llvm::any_of(cause_.races, [&](const Hazard* other) {
             return other->first.action == Action::Read && other->second.site == race.second.site;
           });
  }

  /// Whether a race is between a read and the store of a racy read-modify-write, which may include that read.
  [[nodiscard]] bool partsReadFromUpdate() const {
    return llvm::any_of(cause_.races, [&](const Hazard* race) {
      const bool readsFirst = race->first.action == Action::Read;
      return (readsFirst || race->second.action == Action::Read) &&
             llvm::any_of(kernel_.hazards, [&](const Hazard& other) {
               return other.update && other.second.site == (readsFirst ? race->second : race->first).site;
             });
    });
  }

  void offer(const std::vector<BarrierPosition>& spots) {
    repair::InsertBarrier repair{.warp = warp_};
    for (const auto& [statement, side] : spots) {
      const std::uint32_t branch = branchAround(statement);
      const Point point{statements_[statement].where, side,
                        branch != 0 ? statements_[branch].where : Location{}};
      if (!llvm::is_contained(repair.points, point)) repair.points.push_back(point);
    }
    const auto staysWithinWarps = [&](const Hazard* race) { return every_.staysWithinWarps(*race); };
    const auto isConvergent = [&](const Point& point) { return every_.isConvergent(point, warp_); };
    repair.suitsEveryLaunch = llvm::all_of(repair.points, isConvergent) && keepsComputation() &&
                              !partsReadFromUpdate() &&
                              (!warp_ || llvm::all_of(cause_.races, staysWithinWarps));
    const auto isSame = [&](const Repair& known) { return std::get<repair::InsertBarrier>(known) == repair; };
    if (!spots.empty() && llvm::none_of(repairs_, isSame)) repairs_.emplace_back(std::move(repair));
  }

  const KernelFacts& kernel_;
  const std::vector<ir::Statement>& statements_;
  const AllLaunchesProver& every_;
  const RaceCause& cause_;
  ConvergenceEvidence basis_;
  bool warp_;
  std::set<std::uint32_t> split_;
  std::vector<Repair> repairs_;
};

}  // namespace

std::vector<Repair> raceRepairs(const KernelFacts& kernel, const RaceCause& cause) {
  const Hazard& leader = *cause.races.front();
  if (leader.pending || leader.isGuessed()) return {};
  const AllLaunchesProver every(kernel);
  if (leader.update) {
    repair::MakeAtomic atomic;
    for (const Hazard* race : cause.races) {
      const Location& store = kernel.site(race->second.site).where;
      if (race->update && !llvm::is_contained(atomic.stores, store)) atomic.stores.push_back(store);
    }
    atomic.onlyShared = llvm::all_of(atomic.stores, [&](const Location& store) {
      return every.storesOnlyToShared(store) && !every.isReadBeside(store);
    });
    atomic.ownContribution =
        llvm::all_of(atomic.stores, [&](const Location& store) { return every.addsOwnContribution(store); });
    return {std::move(atomic)};
  }
  if (!needsBarrier(kernel, cause)) return {};
  std::vector<Repair> repairs =
      BarrierPlanner(kernel, every, cause, BarrierPlanner::ConvergenceEvidence::AllLaunchesProver).plan();
  for (Repair& repair :
       BarrierPlanner(kernel, every, cause, BarrierPlanner::ConvergenceEvidence::Runs).plan()) {
    const auto hasItsPoints = [&](const Repair& known) {
      return std::get<repair::InsertBarrier>(known).points == std::get<repair::InsertBarrier>(repair).points;
    };
    if (llvm::none_of(repairs, hasItsPoints)) repairs.push_back(std::move(repair));
  }
  return repairs;
}

}  // namespace smemlint::rules
