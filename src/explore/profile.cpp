#include "profile.h"

#include <llvm/ADT/DenseSet.h>

#include "judge.h"

namespace smemlint::explore {
namespace {

using ir::Op;

constexpr std::size_t kMaxSamples = 48;
constexpr std::uint32_t kMaxWidth = 16;

/// An aggregate is split into scalars in the IR, but the GPU moves as much at once as its alignment allows.
std::int32_t widthOf(const ir::Instr& instr, const ir::Site& site) {
  const std::uint32_t scalar = sizeOf(instr.type);
  return static_cast<std::int32_t>(std::clamp(std::min(site.align, site.bytes), scalar, kMaxWidth));
}

bool isPlain(const ir::Instr& instr) { return instr.op == Op::Load || instr.op == Op::Store; }

class Profiler : public Observer {
 public:
  explicit Profiler(const Plan& plan) : plan_(plan), samples_(plan.code.size()) {}

  void start(const Trial& trial) {
    trial_ = &trial;
    firstAccess_ = profile_.accesses.size();
    profile_.runs.push_back(
        {.setting = settingOf(trial.source, trial.launch),
         .sizeKnown = trial.launch.dynamicBytes && trial.launch.dynamicBytes->taint == 0});
  }

  void access(Pc pc, llvm::ArrayRef<Thread> threads, ByThread address, ByThread second) override {
    const ir::Instr& instr = plan_.code[pc];
    const Taint taint = trial_->run.coverage[pc].taint;
    if (plan_.objects[pc].empty()) return;
    // With other inputs, an index may lead to another thread's element.
    if (!isPlain(instr) || (taint & ~kShape) != 0) common_.insert_range(plan_.objects[pc]);
    if ((taint & (kThreadData | kGuess)) != 0) return;

    llvm::SmallMapVector<std::pair<unsigned, std::uint32_t>, facts::WarpRequest, 8> requests;
    for (const Thread thread : threads) {
      const ir::Address target = ir::decode(address(thread));
      if (!isInside(pc, target)) continue;
      if (plan_.program.shared[target.object].dynamic)
        noteExtent(pc, target.offset, instr.op <= Op::Atomic ? sizeOf(instr.type) : second(thread));
      else
        noteOwner(thread, target);
      const auto [entry, added] = requests.try_emplace({thread / kWarpSize, target.object});
      if (added) entry->second.offsets.fill(facts::kIdleLane);
      entry->second.offsets[thread % kWarpSize] = static_cast<std::int32_t>(target.offset);
    }
    if (!isPlain(instr)) return;
    for (const auto& [key, request] : requests) sample(pc, key.first, key.second, request);
  }

  void finish(const ViewTracker* views) override {
    if (views != nullptr) nameParts(*views);
    for (const auto& [object, owners] : std::exchange(owners_, {})) {
      if (owners.threadOf.size() > 1) profile_.privateObjects.insert(object);
    }
  }

  facts::Profile take() && {
    for (const std::uint32_t object : common_) profile_.privateObjects.erase(object);
    return std::move(profile_);
  }

 private:
  struct Samples {
    llvm::DenseSet<std::uint64_t> seen;
    unsigned worstDegree = 1;
  };

  struct Owners {
    llvm::DenseMap<std::int64_t, Thread> threadOf;
    llvm::DenseMap<unsigned, std::int64_t> elementOf;
  };

  [[nodiscard]] bool isInside(Pc pc, ir::Address target) const {
    if (target.space != ir::Space::Shared || !llvm::is_contained(plan_.objects[pc], target.object))
      return false;
    const ir::SharedObject& object = plan_.program.shared[target.object];
    return target.offset >= 0 && (object.dynamic || std::cmp_less(target.offset, object.size));
  }

  void noteExtent(Pc pc, std::uint64_t offset, std::uint64_t bytes) {
    facts::DynamicPart& extent = extents_.try_emplace(pc, facts::kNoView, offset, offset).first->second;
    extent.begin = std::min(extent.begin, offset);
    extent.end = std::max(extent.end, offset + bytes);
  }

  void noteOwner(Thread thread, ir::Address target) {
    if (common_.contains(target.object)) return;
    const std::uint64_t size = plan_.program.shared[target.object].layout.elementSize;
    const std::int64_t element = target.offset / std::max<std::int64_t>(size, 1);
    Owners& owners = owners_[target.object];
    if (owners.threadOf.try_emplace(element, thread).first->second != thread ||
        owners.elementOf.try_emplace(thread, element).first->second != element)
      common_.insert(target.object);
  }

  void sample(Pc pc, unsigned warp, std::uint32_t object, facts::WarpRequest request) {
    request.width = widthOf(plan_.code[pc], plan_.site(pc));
    request.isLoad = plan_.code[pc].op == Op::Load;
    std::uint64_t digest = object;
    for (std::int32_t& offset : request.offsets) {
      if (offset != facts::kIdleLane) offset -= offset % request.width;
      digest = mix(digest, offset);
    }
    Samples& samples = samples_[pc];
    // A DenseSet reserves the largest keys.
    if (!samples.seen.insert(digest / 2).second) return;
    const unsigned degree = conflictOf(request).degree;
    if (samples.seen.size() > kMaxSamples && degree <= samples.worstDegree) return;
    samples.worstDegree = std::max(samples.worstDegree, degree);
    const facts::Event firstLane{
        .site = plan_.code[pc].site,
        .action = request.isLoad ? facts::Event::Action::Read : facts::Event::Action::Write,
        .thread = warp * kWarpSize,
        .object = object};
    profile_.accesses.push_back({firstLane, request, profile_.runs.size() - 1});
    accessPcs_.push_back(pc);
  }

  /// Which pointers name a part of the buffer, and which merely move through it, is known only at the end.
  void nameParts(const ViewTracker& views) {
    for (std::size_t i = firstAccess_; i < profile_.accesses.size(); ++i)
      views.describe(profile_.accesses[i].firstLane, accessPcs_[i]);
    for (auto [pc, extent] : std::exchange(extents_, {})) {
      facts::Event event{.object = *plan_.program.dynamicObject()};
      views.describe(event, pc);
      extent.view = event.view;
      profile_.runs.back().parts.push_back(extent);
    }
  }

  const Plan& plan_;
  facts::Profile profile_;
  std::vector<Pc> accessPcs_;             ///< For each of the profile's accesses.
  std::vector<Samples> samples_;          ///< By instruction.
  llvm::DenseSet<std::uint32_t> common_;  ///< The objects that are not private.

  // Of the present run.
  const Trial* trial_ = nullptr;
  std::size_t firstAccess_ = 0;
  std::map<Pc, facts::DynamicPart> extents_;
  std::map<std::uint32_t, Owners> owners_;
};

}  // namespace

facts::Profile profile(const Plan& plan, Trials& trials) {
  Profiler profiler(plan);
  for (const Trial& trial : trials.all()) {
    profiler.start(trial);
    trials.watch(trial, profiler);
  }
  return std::move(profiler).take();
}

}  // namespace smemlint::explore
