#include "block.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>
#include <utility>

#include "harness/random.h"

namespace smemlint::test {
namespace {

using Op = Step::Op;

constexpr unsigned kLanes = 32;

/// Short of a race, only the results of atomics depend on the order, so threads take turns only at those.
enum class Order : std::uint8_t { Ascending, Descending, InTurn, Shuffled, Count };

struct Lane {
  Thread thread;
  unsigned rank;
  const Step* stoppedAt = nullptr;
  unsigned warpSyncs = 0;
  bool excused = false;  ///< It returned before the latest barrier.

  [[nodiscard]] bool isAt(Op op) const { return stoppedAt != nullptr && stoppedAt->op == op; }
  [[nodiscard]] bool isAtWarpSync() const { return isAt(Op::WarpSync); }
  [[nodiscard]] bool isDone() const { return isAt(Op::Exit) || isAt(Op::End); }
};

/// Runs each thread up to its next synchronisation, and compares every access with all since the last
/// barrier.
class Block {
 public:
  Block(const Code& kernel, const InputTable& inputs)
      : code_(kernel),
        order_(static_cast<Order>(inputs.seed % static_cast<unsigned>(Order::Count))),
        random_(inputs.seed) {
    lanes_.reserve(inputs.threads);
    for (unsigned rank = 0; rank < inputs.threads; ++rank) lanes_.push_back({{kernel, inputs, rank}, rank});
    for (unsigned byte = 0; byte < memory_.size(); byte += kWordBytes) {
      const std::uint32_t word = noise(byte, inputs.seed);
      std::memcpy(&memory_.at(byte), &word, kWordBytes);
    }
  }

  Behaviour run() {
    for (;;) {
      runUntilAllStop();
      if (raced_) return Behaviour::Faulty;
      if (releaseWarps()) continue;
      if (std::ranges::any_of(lanes_, &Lane::isAtWarpSync)) return Behaviour::Faulty;
      const auto waiter = std::ranges::find_if_not(lanes_, &Lane::isDone);
      if (waiter == lanes_.end()) return lenient_ ? Behaviour::Unspecified : Behaviour::Correct;
      if (!std::ranges::all_of(lanes_, [&](const Lane& lane) { return meets(lane, *waiter); }))
        return Behaviour::Faulty;
      for (Lane& lane : lanes_) {
        lane.excused = lane.isDone();
        if (!lane.isDone()) lane.stoppedAt = nullptr;
      }
      for (History& word : history_) word.reads.clear(), word.writes.clear();
    }
  }

 private:
  /// An access, with its bytes in their places within the word.
  struct Touch {
    Op op;
    unsigned rank;
    unsigned warpSyncs;
    std::uint32_t mask;
    std::uint32_t stored;

    bool operator==(const Touch&) const = default;
  };
  struct History {
    std::vector<Touch> reads;
    std::vector<Touch> writes;
  };

  void runUntilAllStop() {
    std::deque<Lane*> ready;
    for (Lane& lane : lanes_) {
      if (lane.stoppedAt == nullptr) ready.push_back(&lane);
    }
    if (order_ == Order::Descending) std::ranges::reverse(ready);
    for (; !ready.empty() && !raced_; ready.pop_front()) {
      if (order_ == Order::Shuffled) std::swap(ready.front(), ready[random_.below(ready.size())]);
      Lane& lane = *ready.front();
      takeTurn(lane);
      if (lane.stoppedAt == nullptr) ready.push_back(&lane);
    }
  }

  void takeTurn(Lane& lane) {
    while (lane.stoppedAt == nullptr) {
      const Step& step = lane.thread.advance(memory_);
      if (step.op == Op::Load || step.op == Op::Store || step.op == Op::Atomic)
        record(lane, step);
      else if (step.op != Op::Repeat)
        lane.stoppedAt = &step;
      if (step.op == Op::Atomic && order_ >= Order::InTurn) return;
    }
  }

  bool releaseWarps() {
    bool released = false;
    for (std::size_t first = 0; first < lanes_.size(); first += kLanes) {
      const std::span warp(&lanes_[first], std::min<std::size_t>(kLanes, lanes_.size() - first));
      if (std::ranges::any_of(warp, [](const Lane& lane) { return lane.isAt(Op::Barrier); })) continue;
      for (Lane& lane : warp) {
        if (!lane.isAtWarpSync()) continue;
        lane.stoppedAt = nullptr;
        ++lane.warpSyncs;
        released = true;
      }
    }
    return released;
  }

  /// Whether a thread has arrived at the barrier at which another waits, or counts as if it had.
  bool meets(const Lane& lane, const Lane& waiter) {
    if (!lane.isAt(Op::Exit)) {
      lenient_ |= lane.thread.callers() != waiter.thread.callers();
      return lane.stoppedAt == waiter.stoppedAt;
    }
    if (lane.excused) return true;
    const Pc exit = lane.thread.position();
    const Pc barrier = waiter.thread.position();
    const auto holdsBoth = [&](Code::Range loop) { return loop.contains(exit) && loop.contains(barrier); };
    const auto separates = [&](const Code::Branch& branch) {
      return branch.taken.contains(std::min(exit, barrier)) &&
             branch.otherwise.contains(std::max(exit, barrier));
    };
    const bool beside =
        std::ranges::any_of(code_.loops, holdsBoth) || std::ranges::any_of(code_.branches, separates);
    lenient_ |= beside;
    // Otherwise it went past the barrier, and only then returned.
    return beside || exit < barrier;
  }

  void record(const Lane& lane, const Step& step) {
    const std::uint32_t offset = lane.thread[step.a] - kSharedAddress;
    const unsigned shift = offset % kWordBytes * 8;
    Touch mine{step.op, lane.rank, lane.warpSyncs, UINT32_MAX >> (32 - 8 * step.bytes) << shift,
               step.op == Op::Store ? lane.thread[step.b] << shift : 0};
    History& word = history_.at(offset / kWordBytes);
    // A thread that reads back its own store gets that value, unless another store differs from it.
    for (const Touch& other : step.op == Op::Load ? std::span(word.writes) : std::span<Touch>()) {
      if (other.op == Op::Store && other.rank == mine.rank && other.warpSyncs == mine.warpSyncs)
        mine.mask &= ~other.mask;
    }
    std::vector<Touch>& alike = step.op == Op::Load ? word.reads : word.writes;
    if (std::find(alike.rbegin(), alike.rend(), mine) != alike.rend()) return;
    for (const Touch& other : word.writes) compare(other, mine);
    if (step.op != Op::Load) {
      for (const Touch& other : word.reads) compare(other, mine);
    }
    alike.push_back(mine);
  }

  void compare(const Touch& earlier, const Touch& later) {
    const std::uint32_t clash = earlier.op != later.op ? UINT32_MAX : earlier.stored ^ later.stored;
    if (earlier.rank == later.rank || (earlier.mask & later.mask & clash) == 0) return;
    raced_ |= earlier.rank / kLanes != later.rank / kLanes || earlier.warpSyncs == later.warpSyncs;
    // The earlier thread exited instead of coming to the __syncwarp in between.
    lenient_ |= lanes_[earlier.rank].warpSyncs == earlier.warpSyncs;
  }

  const Code& code_;
  Order order_;
  Random random_;
  std::vector<Lane> lanes_;
  SharedMemory memory_{};
  std::array<History, kWords + 1> history_;
  bool raced_ = false;
  bool lenient_ = false;
};

}  // namespace

Behaviour runBlock(const Code& kernel, const InputTable& inputs) { return Block(kernel, inputs).run(); }

}  // namespace smemlint::test
