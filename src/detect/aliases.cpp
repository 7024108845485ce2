#include "observers.h"

namespace smemlint::detect {
namespace {

using Id = DynamicBufferViews::Id;

/// Finds overlaps between views, the pointer variables that divide up dynamic shared memory.
class AliasDetector final : public Detector {
 public:
  AliasDetector(const ExecutionPlan& plan, Observations& seen) : Detector(plan, seen) {
    std::set<std::uint32_t> views;
    for (const auto [instr, objects] : llvm::zip(plan.code, plan.objects)) {
      if (!objects.empty()) grainShift_ = std::min(grainShift_, std::countr_zero(sizeOf(instr.type)));
      if (instr.op == Op::View && !plan.program.views[instr.index].label) views.insert(instr.index);
    }
    if (views.size() > 1) dynamic_ = plan.program.dynamicObject();
  }

  void onShared(const RunState& state, const SharedAccessBatch& step) override {
    if (!dynamic_ || !llvm::is_contained(plan.objects[step.pc], *dynamic_) || isContract(plan.code[step.pc]))
      return;
    const DynamicBufferViews& views = state.run.views;
    uses_.resize(views.size());
    const std::uint32_t dynamic = *dynamic_;
    Extent use = uses_[step.view];
    Id harmless = kNoId;
    for (const Access& access : step.accesses) {
      if (access.object != dynamic || access.block != 0) continue;
      use.low = std::min(use.low, access.offset);
      use.high = std::max(use.high, access.offset + access.bytes);
      const std::size_t first = access.offset >> grainShift_;
      const std::size_t end = first + ((access.bytes - 1) >> grainShift_) + 1;
      if (end > names_.size()) {
        names_.resize(end + end / 2);
        writes_.resize(names_.size());
      }
      for (std::size_t index = first; index < end; ++index) {
        RecentPointers& names = names_[index];
        const bool isPlainRead = access.action == Action::Read && names.latest == harmless &&
                                 (names.lost != step.view || step.view == 0);
        if (isPlainRead)
          names.readThrough = step.view;
        else
          follow(views, access, {step.pc, step.view, access.thread}, index, harmless);
      }
    }
    uses_[step.view] = {use.low, use.high, uses_[step.view].read};
  }

  /// Drops an overwrite if one pointer just fills or copies out a whole buffer that the other is part of.
  bool confirm(const RunState& state, const Scenario&, Observation& overwrite) override {
    if (overwrite.hazard.kind != Kind::Overwritten) return true;
    const DynamicBufferViews& views = state.run.views;
    const Id a = views.at(overwrite.first);
    const Id b = views.at(overwrite.second);
    if (a == 0 || b == 0 || views[a].moves || views[b].moves) return false;
    if (separateArrays(views, a, b)) return true;
    const auto covers = [&](Id whole, Id part) {
      return uses_[whole].low <= uses_[part].low && uses_[part].high <= uses_[whole].high;
    };
    const Instr& write = plan.code[overwrite.first];
    const bool clears = write.op == Op::Store && carriesValue(write) && plan.values[write.args[1]].constant;
    return !(covers(a, b) && (clears || views.descends(b, a))) && !(covers(b, a) && views.descends(a, b));
  }

 private:
  /// The byte range accessed through one pointer variable.
  struct Extent {
    std::int64_t low = INT64_MAX;
    std::int64_t high = 0;
    bool read = false;
  };

  struct Write {
    Pc pc = 0;
    Id view = 0;
    Thread thread = 0;
  };

  struct RecentWrites {
    Write latest;
    Write lost;  ///< A write that was overwritten, unread, through another pointer variable.
    Write overwriter;
  };

  /// The pointer variables through which a byte was last written, overwritten unread, and read.
  struct RecentPointers {
    Id latest = 0;
    Id lost = 0;
    Id readThrough = 0;
  };

  static constexpr Id kNoId = UINT16_MAX;

  [[nodiscard]] const ir::View& declaration(const DynamicBufferViews& views, Id id) const {
    return plan.program.views[views[id].view];
  }

  [[nodiscard]] bool sameName(const DynamicBufferViews& views, Id a, Id b) const {
    const ir::View& first = declaration(views, a);
    const ir::View& second = declaration(views, b);
    const auto& frames = plan.program.frames;
    return first.name == second.name && first.elementType == second.elementType &&
           (!first.member || frames[first.frame].call == frames[second.frame].call);
  }

  /// True if two pointers come from separate `extern __shared__` declarations, which all alias.
  [[nodiscard]] bool separateArrays(const DynamicBufferViews& views, Id a, Id b) const {
    const Id first = views[a].root;
    const Id second = views[b].root;
    if (first == second || !declaration(views, first).isExtern || !declaration(views, second).isExtern)
      return false;
    const bool wrapped = declaration(views, first).wrapped && declaration(views, second).wrapped;
    return !sameName(views, first, second) || (wrapped && !sameName(views, a, b));
  }

  [[nodiscard]] bool mayCollide(const DynamicBufferViews& views, Id a, Id b) const {
    return a != 0 && b != 0 && a != b && (views[a].offset != views[b].offset || separateArrays(views, a, b));
  }

  /// Checks one byte's access. After a valid read, `harmless` is the pointer variable that wrote it.
  void follow(const DynamicBufferViews& views, const Access& access, Write now, std::size_t index,
              Id& harmless) {
    const std::int64_t offset =
        access.offset + (static_cast<std::int64_t>(index - (access.offset >> grainShift_)) << grainShift_);
    if ((access.action == Action::Read || access.action == Action::Atomic) && read(views, index, now, offset))
      harmless = names_[index].latest;
    if (access.action != Action::Read) write(views, index, now, offset);
  }

  /// Checks a read, and returns true if it reported nothing.
  bool read(const DynamicBufferViews& views, std::size_t index, Write now, std::int64_t offset) {
    RecentPointers& names = names_[index];
    const RecentWrites& writes = writes_[index];
    const bool isLost = now.view != 0 && names.lost == now.view;
    const bool crosses = names.latest != now.view && names.latest != 0 && now.view != 0 &&
                         separateArrays(views, names.latest, now.view);
    if (isLost)
      report(Kind::Overwritten, writes.lost, writes.overwriter, offset).cause = plan.code[now.pc].site;
    else if (crosses)
      report(Kind::CrossRead, writes.latest, now, offset).second.action = Action::Read;
    names.readThrough = now.view;
    uses_[now.view].read = uses_[names.latest].read = true;
    return !isLost && !crosses;
  }

  void write(const DynamicBufferViews& views, std::size_t index, Write now, std::int64_t offset) {
    RecentPointers& names = names_[index];
    RecentWrites& writes = writes_[index];
    if (names.lost == now.view || now.view == 0) names.lost = 0;
    if (names.readThrough != now.view && mayCollide(views, names.latest, now.view)) {
      if (!uses_[names.latest].read && separateArrays(views, names.latest, now.view))
        report(Kind::Overwritten, writes.latest, now, offset);
      names.lost = names.latest;
      writes.lost = writes.latest;
      writes.overwriter = now;
    }
    names = {now.view, names.lost, 0};
    writes.latest = now;
  }

  facts::Hazard& report(Kind kind, Write first, Write second, std::int64_t offset) {
    const auto [observation, added] = seen.observe(kind, first.pc, second.pc);
    facts::Hazard& hazard = observation.hazard;
    if (added) {
      hazard.first = hazard.second = {.action = Action::Write, .object = *dynamic_, .offset = offset};
      hazard.first.thread = first.thread;
      hazard.second.thread = second.thread;
    }
    return hazard;
  }

  std::optional<std::uint32_t> dynamic_;  ///< The dynamic shared object, if several pointers divide it.
  int grainShift_ = 2;  ///< Log2 of the tracking granularity: the narrowest access, at most 4 bytes.
  std::vector<Extent> uses_;
  std::vector<RecentPointers> names_;
  std::vector<RecentWrites> writes_;
};

}  // namespace

std::unique_ptr<Detector> watchAliases(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<AliasDetector>(plan, seen);
}

}  // namespace smemlint::detect
