#include <llvm/ADT/STLExtras.h>

#include "deferred_accesses.h"

namespace smemlint::detect {
namespace {

using exec::Order;
using ir::Action;

/// Keeps every access that a later one could race with, so that it misses no race. The usual detector keeps a
/// few, which is enough for a witness and costs far less.
class AllRaces final : public Detector {
 public:
  AllRaces(const ExecutionPlan& plan, Observations& seen) : Detector(plan, seen), deferred_(plan) {}

  void onShared(const RunState& runState, const SharedStep& step) override {
    const ir::Instr& instr = plan.code[step.pc];
    if (isContract(instr) && !isMbarrier(instr)) return;
    alike_.assign(step.alike.size(), step.accesses.front());
    for (auto [access, thread] : llvm::zip(alike_, step.alike)) access.thread = thread;
    const llvm::ArrayRef<Access> accesses = alike_.empty() ? step.accesses : llvm::ArrayRef(alike_);
    const auto enter = [&](const Access& access, Order::Time time) { follow(runState, access, time); };
    if (deferred_.defer(runState, accesses, enter)) return;
    for (const Access& access : accesses) enter(access, runState.order.now());
  }

  void onCompleted(const RunState& runState, const Access& access, Order::Moment when) override {
    deferred_.complete(runState, access,
                       [&](const Access& plain, Order::Time time) { follow(runState, plain, time); });
    forEachWord(runState, access, when, [&](Word& word, const Record& done) {
      --word.pending(done.action);
      add(word, done);
    });
  }

 private:
  struct Record {
    Order::Moment when;
    Pc pc;
    ir::Value constant;  ///< What a store writes, if it is one.
    Action action;
    std::uint8_t mask;
  };

  struct Word {
    std::uint32_t epoch = 0;
    std::uint32_t pendingReads = 0;
    std::uint32_t pendingCopies = 0;
    bool holdsMbarrier = false;
    std::vector<Record> reads;
    std::vector<Record> atomics;
    std::vector<Record> writes;

    std::uint32_t& pending(Action action) { return action == Action::Read ? pendingReads : pendingCopies; }
  };

  static bool isMbarrier(const ir::Instr& instr) {
    return instr.op == ir::Op::Touch && instr.as<ir::TouchKind>() >= ir::TouchKind::Locate;
  }

  void follow(const RunState& runState, const Access& access, Order::Time time) {
    const ir::Instr& instr = plan.code[access.pc];
    forEachWord(runState, access, {access.thread, time}, [&](Word& word, Record now) {
      if (isMbarrier(instr)) now.action = Action::Write;
      if (word.holdsMbarrier && !isMbarrier(instr)) return clash(now.pc, now.pc);
      word.holdsMbarrier = isMbarrier(instr) && instr.as<ir::TouchKind>() == ir::TouchKind::Locate;
      check(runState.order, word, now);
      if (access.checksOnly) return;
      if (now.action == Action::Write || now.action == Action::Copy) dropCovered(runState.order, word, now);
      if (isAsync(instr))
        ++word.pending(now.action);
      else
        add(word, now);
    });
  }

  void forEachWord(const RunState& runState, const Access& access, Order::Moment when, auto visit) {
    words_.resize(runState.copies());
    std::vector<Word>& words = words_[runState.copyOf(access)];
    const std::int64_t end = access.offset + access.bytes;
    if (std::ssize(words) * 4 < end) words.resize((end + 3) / 4);
    const ir::Instr& instr = plan.code[access.pc];
    const bool constant = instr.op == ir::Op::Store && carriesValue(instr) &&
                          plan.values[instr.args[1]].constant && access.bytes <= 4;
    for (std::int64_t from = access.offset; from < end && !clashed_; from = (from | 3) + 1) {
      Word& word = words[from / 4];
      if (std::exchange(word.epoch, runState.order.epoch()) != runState.order.epoch()) {
        for (std::vector<Record>* records : {&word.reads, &word.atomics, &word.writes}) records->clear();
      }
      const std::int64_t count = std::min(end, (from | 3) + 1) - from;
      visit(word, {when, access.pc, constant ? instr.args[1] : ir::kNoValue, access.action,
                   static_cast<std::uint8_t>(((1U << count) - 1) << (from & 3))});
    }
  }

  static bool storeAlike(const Record& a, const Record& b) {
    return a.constant != ir::kNoValue && a.constant == b.constant && a.mask == b.mask;
  }

  /// Stores of one constant do not race, and a thread that has seen one of them reads that constant.
  void check(const Order& order, const Word& word, const Record& now) {
    const auto isPast = [&](const Record& record) { return order.ordered(record.when, now.when.agent); };
    const auto races = [&](const Record& record) { return (record.mask & now.mask) != 0 && !isPast(record); };
    if (word.pendingCopies != 0 || (word.pendingReads != 0 && now.action != Action::Read))
      clash(now.pc, now.pc);
    for (const Record& write : llvm::make_filter_range(word.writes, races)) {
      const auto standsIn = [&](const Record& other) { return storeAlike(other, write) && isPast(other); };
      if (now.action == Action::Read ? llvm::none_of(word.writes, standsIn) : !storeAlike(write, now))
        clash(write.pc, now.pc);
    }
    for (const auto& [records, action] :
         {std::pair{&word.reads, Action::Read}, {&word.atomics, Action::Atomic}}) {
      if (now.action == action) continue;
      for (const Record& record : llvm::make_filter_range(*records, races)) clash(record.pc, now.pc);
    }
  }

  /// What races with an access before a write also races with the write.
  static void dropCovered(const Order& order, Word& word, const Record& write) {
    for (std::vector<Record>* records : {&word.reads, &word.atomics, &word.writes}) {
      std::erase_if(*records, [&](const Record& record) {
        return write.constant == ir::kNoValue && (record.mask & ~write.mask) == 0 &&
               order.ordered(record.when, write.when.agent);
      });
    }
  }

  /// Of an agent's like accesses, the latest stands for all. They are thinned out when the room is used up.
  static void add(Word& word, const Record& record) {
    constexpr std::size_t kFew = 16;
    std::vector<Record>& records = record.action == Action::Read     ? word.reads
                                   : record.action == Action::Atomic ? word.atomics
                                                                     : word.writes;
    if (records.size() == records.capacity() && records.size() >= kFew) {
      const auto kind = [](const Record& each) {
        return std::tuple(each.when.agent, each.mask, each.constant);
      };
      std::ranges::sort(records, std::greater(),
                        [&](const Record& each) { return std::pair(kind(each), each.when.time); });
      records.erase(std::ranges::unique(records, {}, kind).begin(), records.end());
      records.reserve(2 * records.size());
    }
    records.push_back(record);
  }

  void clash(Pc earlier, Pc later) {
    if (!std::exchange(clashed_, true)) seen.unordered = {earlier, later};
  }

  DeferredAccesses deferred_;
  std::vector<Access> alike_;
  std::vector<std::vector<Word>> words_;
  bool clashed_ = false;
};

}  // namespace

std::unique_ptr<Detector> watchAllRaces(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<AllRaces>(plan, seen);
}

}  // namespace smemlint::detect
