#include "deferred_accesses.h"

namespace smemlint::detect {
namespace {

using enum ir::TouchKind;

constexpr std::size_t kMaxEntries = 1U << 20U;

bool touches(const Instr& instr, ir::TouchKind kind) {
  return instr.op == Op::Touch && instr.as<ir::TouchKind>() == kind;
}

bool isPlain(const Instr& instr) {
  return instr.op == Op::Load || instr.op == Op::Store || touches(instr, Read) || touches(instr, Write) ||
         touches(instr, Release);
}

}  // namespace

DeferredAccesses::DeferredAccesses(const ExecutionPlan& plan) : plan_(plan) {
  // Keep word granularity with asynchronous copies, where finer marks only cost time.
  if (llvm::any_of(plan.code, ir::isAsync)) return;
  for (const auto [instr, objects] : llvm::zip(plan.code, plan.objects)) {
    if (instr.op == Op::Store && !objects.empty())
      grainShift_ = std::min(grainShift_, std::countr_zero(sizeOf(instr.type)));
  }
}

bool DeferredAccesses::defer(const RunState& state, llvm::ArrayRef<Access> accesses, Enter enter) {
  follow(state);
  const Access& first = accesses.front();
  const Instr& instr = plan_.code[first.pc];
  const auto isLikeFirst = [&](const Access& access) {
    return access.object == first.object && access.bytes == first.bytes;
  };
  const bool isOfOneKind = has(instr.op, ir::kScalar) && plan_.objects[first.pc].size() == 1;
  const bool mayWait = isPlain(instr) && (isOfOneKind || llvm::all_of(accesses, isLikeFirst));
  const bool hasRoom = places_.size() + values_.size() + steps_.size() < kMaxEntries;
  if (!mayWait || !hasRoom || writes(instr)) endQuiet(state);
  if (!mayWait) {
    const bool lasts = isAsync(instr) || touches(instr, Locate);
    for (const Access& access : accesses)
      markUnusual(state, access, lasts && !access.checksOnly ? 1 : 0, enter);
    return false;
  }
  const bool isClear =
      isQuiet_ || (writes(instr) ? markPlain<true>(state, accesses) : markPlain<false>(state, accesses));
  if ((isClear || touches(instr, Release)) && hasRoom) {
    keep(accesses, state.order.now());
    return true;
  }
  flush(enter);
  return false;
}

void DeferredAccesses::complete(const RunState& state, const Access& access, Enter enter) {
  follow(state);
  markUnusual(state, access, -1, enter);
}

void DeferredAccesses::follow(const RunState& state) {
  if (std::exchange(epoch_, state.order.epoch()) == epoch_) return;
  marks_.resize(state.copies());
  beginRound();
  firstRound_ = round_;
  isQuiet_ = pending_ == 0;
}

void DeferredAccesses::endQuiet(const RunState& state) {
  if (std::exchange(isQuiet_, false))
    forEachWaiting([&](const Access& read, HappensBefore::Time) { markPlain<false>(state, read); });
}

inline llvm::MutableArrayRef<DeferredAccesses::WordUsage> DeferredAccesses::marksOf(const RunState& state,
                                                                                    const Access& access) {
  std::vector<WordUsage>& marks = marks_[state.copyOf(access)];
  const std::size_t first = access.offset >> grainShift_;
  const std::size_t end = ((access.offset + access.bytes - 1) >> grainShift_) + 1;
  if (end > marks.size()) marks.resize(end + end / 2);
  return {&marks[first], end - first};
}

/// Marks the accessed words. Returns true if no access conflicts with another of this epoch.
template <bool kWrites>
bool DeferredAccesses::markPlain(const RunState& state, llvm::ArrayRef<Access> accesses) {
  const std::uint32_t round = round_;
  const std::uint32_t firstRound = firstRound_;
  bool clashes = false;
  for (const Access& access : accesses) {
    for (WordUsage& mark : marksOf(state, access)) {
      const bool isUsed = mark.round >= firstRound;
      const bool isShared = isUsed && mark.owner != access.thread;
      const bool written = kWrites || (isUsed && mark.written);
      clashes |= (isShared && written) || mark.pending != 0;
      mark = {round, isShared ? kSeveral : access.thread, written, true, mark.pending};
    }
  }
  return !clashes;
}

/// Marks the words of an access that cannot be deferred, so that later accesses to them are checked too.
void DeferredAccesses::markUnusual(const RunState& state, const Access& access, int pending, Enter enter) {
  pending_ += pending;
  const bool leavesRecord = !touches(plan_.code[access.pc], Claim);
  for (WordUsage& mark : marksOf(state, access)) {
    if (mark.waits && mark.round == round_) flush(enter);
    if (leavesRecord) mark = {round_, kSeveral, true, false, mark.pending + pending};
  }
}

void DeferredAccesses::keep(llvm::ArrayRef<Access> accesses, HappensBefore::Time time) {
  const std::size_t begin = places_.size();
  places_.resize_for_overwrite(begin + accesses.size());
  std::ranges::transform(accesses, &places_[begin], [](const Access& access) {
    return AccessLocation{static_cast<std::uint32_t>(access.offset), access.thread, access.block};
  });
  if (accesses.front().hasValue)
    llvm::append_range(values_, llvm::map_range(accesses, std::mem_fn(&Access::value)));
  // Reuse the previous instruction's address list if it is equal, as in `s[i] += x`.
  const llvm::ArrayRef<AccessLocation> all(places_);
  if (!steps_.empty() && all.drop_front(begin) == all.take_front(begin).drop_front(steps_.back().begin))
    places_.truncate(begin);
  steps_.push_back({accesses.front(), time, places_.size() - accesses.size(), places_.size()});
}

void DeferredAccesses::forEachWaiting(Enter enter) {
  auto value = values_.begin();
  for (auto [access, time, begin, end] : steps_) {
    for (std::size_t next = begin; next < end; ++next) {
      access.offset = places_[next].offset;
      access.thread = places_[next].thread;
      access.block = places_[next].block;
      if (access.hasValue) access.value = *value++;
      enter(access, time);
    }
  }
}

void DeferredAccesses::flush(Enter enter) {
  forEachWaiting(enter);
  beginRound();
}

void DeferredAccesses::beginRound() {
  ++round_;
  steps_.clear();
  places_.clear();
  values_.clear();
}

}  // namespace smemlint::detect
