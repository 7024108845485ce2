/// A machine that follows the PTX ISA step by step, with no clocks. A race is a state in which two clashing
/// accesses can both go next, or one can while the other is under way.

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "pipeline.h"

namespace smemlint::test::pipelines {
namespace {

using enum Step::Kind;

struct Mbarrier {
  bool initialized = false;
  bool seen = true;  ///< A wait has seen the last phase end.
  std::int8_t phase = 0;
  std::int8_t pending = 0;
  std::int8_t slots = 0;  ///< Expected, less those that have come.

  auto operator<=>(const Mbarrier&) const = default;
};

struct NamedBarrier {
  std::int8_t round = 0;
  std::int8_t count = 0;
  std::uint8_t arrived = 0;  ///< One bit for each warp.
  std::uint8_t waiting = 0;

  auto operator<=>(const NamedBarrier&) const = default;
};

/// A warp and a position in its steps.
using Place = std::pair<std::int8_t, std::int8_t>;

struct State {
  std::array<std::int8_t, 4> positions{};
  std::array<Mbarrier, 2 * static_cast<std::size_t>(kBarriers)> mbarriers{};
  std::array<NamedBarrier, kBarriers> named{};
  std::vector<Place> copies;  ///< Under way, in ascending order.

  auto operator<=>(const State&) const = default;
};

struct Fault {
  std::string what;
};

bool touchesSlot(const Step& step) { return step.kind <= Store; }
bool changesSlot(const Step& step) { return step.kind == Write || step.kind == Load; }
bool usesMbarrier(const Step& step) {
  return step.kind == Load || step.kind == Arrive || step.kind == Expect || step.kind == Wait;
}

bool clash(const Step& a, const Step& b) {
  return touchesSlot(a) && touchesSlot(b) && a.block == b.block && a.slot == b.slot &&
         (changesSlot(a) || changesSlot(b));
}

class Explorer {
 public:
  explicit Explorer(const Pipeline& pipeline) : pipeline_(pipeline) {
    for (int warp = 0; warp < std::ssize(pipeline.warps); ++warp) {
      std::vector<Step>& steps = warps_.emplace_back(1, Step{.kind = Start});
      if (warp % pipeline.warpsPerBlock == 0) steps.push_back({.kind = Initialize, .block = blockOf(warp)});
      if (pipeline.meetsAtStart) steps.push_back({.kind = Meet});
      steps.insert(steps.end(), pipeline.warps[warp].begin(), pipeline.warps[warp].end());
      if (pipeline.meetsAtEnd) steps.push_back({.kind = Meet});
    }
  }

  /// Throws a Fault.
  void run() {
    for (visit({}); !open_.empty();) {
      const State state = std::move(open_.back());
      open_.pop_back();
      check(state);
      bool moves = meet(state) || !state.copies.empty();
      for (const Place copy : state.copies) finishCopy(state, copy);
      for (int warp = 0; warp < warpCount(); ++warp) moves |= advance(state, warp);
      if (!moves && !allWarps([&](int warp) { return next(state, warp) == nullptr; }))
        throw Fault{"a deadlock"};
    }
  }

 private:
  [[nodiscard]] int warpCount() const { return static_cast<int>(warps_.size()); }
  [[nodiscard]] int blockOf(int warp) const { return warp / pipeline_.warpsPerBlock; }
  [[nodiscard]] const Step& at(Place place) const { return warps_[place.first][place.second]; }

  [[nodiscard]] const Step* next(const State& state, int warp) const {
    return state.positions.at(warp) < std::ssize(warps_[warp]) ? &warps_[warp][state.positions.at(warp)]
                                                               : nullptr;
  }

  template <typename Test>
  [[nodiscard]] bool allWarps(Test test) const {
    for (int warp = 0; warp < warpCount(); ++warp) {
      if (!test(warp)) return false;
    }
    return true;
  }

  static Mbarrier& mbarrierOf(State& state, const Step& step) {
    return state.mbarriers.at(step.block * kBarriers + step.barrier);
  }

  void visit(const State& state) {
    if (visited_.insert(state).second) open_.push_back(state);
  }

  void checkOwner(const State& state, const Step& step, int user) const {
    if (step.block == blockOf(user) || (!touchesSlot(step) && !usesMbarrier(step))) return;
    const auto isElsewhere = [&](int warp) { return blockOf(warp) != step.block; };
    if (allWarps([&](int warp) { return isElsewhere(warp) || state.positions.at(warp) == 0; }) ||
        allWarps([&](int warp) { return isElsewhere(warp) || next(state, warp) == nullptr; }))
      throw Fault{"a use of a block that is not running"};
  }

  void check(const State& state) const {
    for (const Place copy : state.copies) checkOwner(state, at(copy), copy.first);
    for (int warp = 0; warp < warpCount(); ++warp) {
      const Step* step = next(state, warp);
      if (step == nullptr) continue;
      checkOwner(state, *step, warp);
      const auto isApart = [&](int other) {
        return other == warp || next(state, other) == nullptr || !clash(*step, *next(state, other));
      };
      if (!allWarps(isApart) ||
          std::ranges::any_of(state.copies, [&](Place copy) { return clash(*step, at(copy)); }))
        throw Fault{"a race"};
    }
  }

  bool meet(State state) {
    if (!allWarps([&](int warp) { return next(state, warp) != nullptr && next(state, warp)->kind == Meet; }))
      return false;
    for (int warp = 0; warp < warpCount(); ++warp) ++state.positions.at(warp);
    visit(state);
    return true;
  }

  void endPhase(State& state, const Step& step) const {
    Mbarrier& barrier = mbarrierOf(state, step);
    if (barrier.pending != 0 || barrier.slots != 0) return;
    barrier = {true, false, static_cast<std::int8_t>(barrier.phase + 1),
               static_cast<std::int8_t>(pipeline_.arrivals.at(step.barrier))};
  }

  void finishCopy(State state, Place copy) {
    std::erase(state.copies, copy);
    if (at(copy).kind == Load) {
      --mbarrierOf(state, at(copy)).slots;
      endPhase(state, at(copy));
    }
    visit(state);
  }

  void arrive(State& state, const Step& step) const {
    Mbarrier& barrier = mbarrierOf(state, step);
    if (barrier.pending == 0 || !barrier.seen)
      throw Fault{"an arrival before the last phase was seen to end"};
    if (step.kind == Expect) barrier.slots = static_cast<std::int8_t>(barrier.slots + step.number);
    --barrier.pending;
    endPhase(state, step);
  }

  /// Returns false if the warp is waiting there.
  bool join(State& state, int warp, const Step& step) {
    NamedBarrier& barrier = state.named.at(step.barrier);
    const auto bit = static_cast<std::uint8_t>(1U << warp);
    if ((barrier.waiting & bit) != 0) return false;
    if ((barrier.arrived & bit) != 0 || (barrier.arrived != 0 && barrier.count != step.number) ||
        rounds_.try_emplace({warp, state.positions.at(warp)}, barrier.round).first->second != barrier.round)
      throw Fault{"rounds of a named barrier that mix"};
    barrier.count = static_cast<std::int8_t>(step.number);
    barrier.arrived |= bit;
    step.kind == NamedSync ? void(barrier.waiting |= bit) : void(++state.positions.at(warp));
    if (std::popcount(barrier.arrived) < barrier.count) return true;
    if (barrier.waiting == 0) throw Fault{"a round in which nobody waits"};
    for (int other = 0; other < warpCount(); ++other) {
      if ((barrier.waiting >> other & 1) != 0) ++state.positions.at(other);
    }
    barrier = {.round = static_cast<std::int8_t>(barrier.round + 1)};
    return true;
  }

  /// Returns whether the warp can take a step.
  bool advance(State state, int warp) {
    const Step* step = next(state, warp);
    if (step == nullptr || step->kind == Meet) return false;
    if (step->kind == NamedSync || step->kind == NamedArrive)
      return join(state, warp, *step) && (visit(state), true);
    Mbarrier& barrier = mbarrierOf(state, *step);
    if (usesMbarrier(*step) && !barrier.initialized) throw Fault{"an mbarrier that is not initialised"};
    const Place place(warp, state.positions.at(warp));
    switch (step->kind) {
      case Load:
      case Store: state.copies.insert(std::ranges::lower_bound(state.copies, place), place); break;
      case AwaitStores:
        if (std::ranges::any_of(state.copies,
                                [&](Place copy) { return copy.first == warp && at(copy).kind == Store; }))
          return false;
        break;
      case Arrive:
      case Expect: arrive(state, *step); break;
      case Wait:
        if (barrier.phase % 2 == step->number) return false;
        barrier.seen = true;
        break;
      case Initialize:
        for (int index = 0; index < kBarriers; ++index)
          state.mbarriers.at(step->block * kBarriers + index) = {
              .initialized = true, .pending = static_cast<std::int8_t>(pipeline_.arrivals.at(index))};
        break;
      default: break;
    }
    ++state.positions.at(warp);
    visit(state);
    return true;
  }

  const Pipeline& pipeline_;
  std::vector<std::vector<Step>> warps_;
  std::set<State> visited_;
  std::vector<State> open_;
  std::map<Place, int> rounds_;  ///< That each step at a named barrier has taken part in.
};

}  // namespace

std::optional<std::string> findFault(const Pipeline& pipeline) {
  try {
    Explorer(pipeline).run();
    return std::nullopt;
  } catch (const Fault& fault) {
    return fault.what;
  }
}

}  // namespace smemlint::test::pipelines
