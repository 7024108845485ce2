#include "every_launch.h"
#include "races.h"

namespace smemlint::rules {
namespace {

using Point = repair::Synchronize::Point;
using Side = Point::Side;

/// A place for a barrier, by the number of a statement.
struct Spot {
  std::uint32_t statement;
  Side side;
};

/// Where one store hits an element twice the index is wrong, and a barrier would only pick the winner.
bool needsBarrier(const KernelFacts& kernel, const RaceCause& cause) {
  return !cause.races.front()->update && llvm::any_of(cause.races, [&](const Hazard* race) {
    return race->first.site != race->second.site || kernel.site(race->first.site).collective;
  });
}

/// Chooses where threads should meet. A race may recur between other iterations than its witness's, so it
/// offers several choices and leaves it to the recheck to tell which is enough.
class Planner {
 public:
  enum class Basis : std::uint8_t { EveryLaunch, Runs };

  Planner(const KernelFacts& kernel, const EveryLaunch& every, const RaceCause& cause, Basis basis)
      : kernel_(kernel),
        statements_(kernel.program().statements),
        every_(every),
        cause_(cause),
        basis_(basis),
        warp_(cause.kind == RaceCause::Kind::Warp),
        split_(basis == Basis::EveryLaunch ? every.splitStatements(warp_)
               : warp_                     ? kernel.splitWarpStatements
                                           : kernel.splitStatements) {}

  std::vector<Repair> plan() {
    const Hazard& leader = *cause_.races.front();
    if (warp_) borrowBlockBarrier(leader);
    if (const std::optional<Spot> spot = between(leader)) {
      offer({*spot});
      if (const std::optional<Spot> inner = inCallee(leader)) offer({*inner});
      offer(cover({}));
    }
    offerSplits();
    return std::move(repairs_);
  }

 private:
  [[nodiscard]] std::uint32_t at(const Event& event) const { return kernel_.site(event.site).statement; }
  [[nodiscard]] std::uint32_t parent(std::uint32_t statement) const { return statements_[statement].parent; }

  /// The outermost statement around this one that parts the threads, or 0.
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

  /// The innermost loop that holds both accesses and that the threads go round together, or 0.
  [[nodiscard]] std::uint32_t loopAround(const Hazard& race) const {
    std::uint32_t loop = kernel_.program().commonStatement(at(race.first), at(race.second));
    while (loop != 0 && (!statements_[loop].loop || split_.contains(loop) || branchAround(loop) != 0))
      loop = parent(loop);
    return loop;
  }

  [[nodiscard]] std::optional<Spot> endOfRound(const Hazard& race) const {
    const std::uint32_t loop = loopAround(race);
    if (loop == 0) return std::nullopt;
    return Spot{childOf(loop, at(race.first)), Side::After};
  }

  [[nodiscard]] std::optional<Spot> between(const Hazard& race) const {
    const std::uint32_t first = at(race.first);
    const std::uint32_t second = at(race.second);
    if (first >= second) return endOfRound(race);
    const std::uint32_t common = kernel_.program().commonStatement(first, second);
    // Two calls in one expression can be parted only from within the second.
    return statements_[common].block ? Spot{childOf(common, second), Side::Before} : inCallee(race);
  }

  /// One barrier in a function serves all its calls.
  [[nodiscard]] std::optional<Spot> inCallee(const Hazard& race) const {
    if (kernel_.frameOf(race.second.site) == 0) return std::nullopt;
    const std::uint32_t common = kernel_.program().commonStatement(at(race.first), at(race.second));
    std::optional<Spot> spot;
    for (std::uint32_t inner = at(race.second); inner != common; inner = parent(inner)) {
      if (statements_[inner].frame > kernel_.frameOf(race.second.site)) continue;
      if (statements_[inner].insertable && branchAround(inner) == 0 && (!spot || statements_[inner].loop))
        spot = {inner, Side::Before};
    }
    return spot;
  }

  /// Whether the spot lies ahead of the statement in the text.
  [[nodiscard]] bool precedes(Spot spot, std::uint32_t statement) const {
    return spot.statement <= statement &&
           (spot.side == Side::Before ||
            kernel_.program().commonStatement(spot.statement, statement) != spot.statement);
  }

  [[nodiscard]] bool separates(Spot spot, const Hazard& race) const {
    const bool afterFirst = !precedes(spot, at(race.first));
    const bool beforeSecond = precedes(spot, at(race.second));
    if (at(race.first) < at(race.second)) return afterFirst && beforeSecond;
    const std::uint32_t loop = loopAround(race);
    return (afterFirst || beforeSecond) && loop != spot.statement &&
           kernel_.program().commonStatement(loop, spot.statement) == loop;
  }

  /// The races come in the order of their later access, so each barrier goes as late as it can.
  [[nodiscard]] std::vector<Spot> cover(std::vector<Spot> spots) const {
    std::vector<const Hazard*> races = cause_.races;
    std::ranges::stable_partition(races,
                                  [&](const Hazard* race) { return at(race->first) < at(race->second); });
    const bool splits = !spots.empty();
    for (const Hazard* race : races) {
      if (splits && withinOneStatement(kernel_, *race)) continue;
      if (llvm::any_of(spots, [&](Spot spot) { return separates(spot, *race); })) continue;
      if (const std::optional<Spot> spot = between(*race)) spots.push_back(*spot);
    }
    return spots;
  }

  /// For statements that read what another thread writes in the same statement.
  void offerSplits() {
    std::vector<Spot> inside;
    std::vector<Spot> around;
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

  /// A block barrier that another race needs anyway makes __syncwarp() needless.
  void borrowBlockBarrier(const Hazard& race) {
    for (const RaceCause& other : raceCauses(kernel_, RaceCause::Kind::Block)) {
      Planner block(kernel_, every_, other, basis_);
      const std::optional<Spot> spot = block.between(*other.races.front());
      if (!spot || !needsBarrier(kernel_, other) || !separates(*spot, race)) continue;
      block.offer({*spot});
      repairs_ = std::move(block.repairs_);
      return;
    }
  }

  /// Between two writes a barrier only picks the winner, unless the first one clears the array.
  [[nodiscard]] bool keepsComputation() const {
    const Hazard& race = *cause_.races.front();
    return race.first.action != Event::Action::Write || race.second.action != Event::Action::Write ||
           kernel_.site(race.second.site).collective || every_.storesConstant(race.first.site) ||
           llvm::any_of(cause_.races, [&](const Hazard* other) {
             return other->first.action == Event::Action::Read && other->second.site == race.second.site;
           });
  }

  /// A read beside an update that itself races may be a part of that update.
  [[nodiscard]] bool partsReadFromUpdate() const {
    return llvm::any_of(cause_.races, [&](const Hazard* race) {
      const bool readsFirst = race->first.action == Event::Action::Read;
      return (readsFirst || race->second.action == Event::Action::Read) &&
             llvm::any_of(kernel_.hazards, [&](const Hazard& other) {
               return other.update && other.second.site == (readsFirst ? race->second : race->first).site;
             });
    });
  }

  void offer(const std::vector<Spot>& spots) {
    repair::Synchronize repair{.warp = warp_};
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
    const auto isSame = [&](const Repair& known) { return std::get<repair::Synchronize>(known) == repair; };
    if (!spots.empty() && llvm::none_of(repairs_, isSame)) repairs_.emplace_back(std::move(repair));
  }

  const KernelFacts& kernel_;
  const std::vector<ir::Statement>& statements_;
  const EveryLaunch& every_;
  const RaceCause& cause_;
  Basis basis_;
  bool warp_;
  std::set<std::uint32_t> split_;
  std::vector<Repair> repairs_;
};

}  // namespace

std::vector<Repair> raceRepairs(const KernelFacts& kernel, const RaceCause& cause) {
  const Hazard& leader = *cause.races.front();
  if (leader.pending || leader.certainty() == facts::Certainty::Guessed) return {};
  const EveryLaunch every(kernel);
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
  std::vector<Repair> repairs = Planner(kernel, every, cause, Planner::Basis::EveryLaunch).plan();
  for (Repair& repair : Planner(kernel, every, cause, Planner::Basis::Runs).plan()) {
    const auto hasItsPoints = [&](const Repair& known) {
      return std::get<repair::Synchronize>(known).points == std::get<repair::Synchronize>(repair).points;
    };
    if (llvm::none_of(repairs, hasItsPoints)) repairs.push_back(std::move(repair));
  }
  return repairs;
}

}  // namespace smemlint::rules
