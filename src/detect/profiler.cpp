#include "smemlint/detect/profiler.h"

#include "observers.h"

namespace smemlint::detect {
namespace {

constexpr std::size_t kMaxSamples = 48;
constexpr std::uint32_t kMaxWidth = 16;

/// An aggregate is split into scalars in the IR, but the GPU moves as much at once as its alignment allows.
std::int32_t widthOf(const Instr& instr, const ir::Site& site) {
  const std::uint32_t scalar = sizeOf(instr.type);
  return static_cast<std::int32_t>(std::clamp(std::min(site.align, site.bytes), scalar, kMaxWidth));
}

bool isPlain(const Instr& instr) { return instr.op == Op::Load || instr.op == Op::Store; }

}  // namespace

void Profiler::start(facts::ProfiledRun run, const Run& earlier) {
  earlier_ = &earlier;
  firstAccess_ = profile_.accesses.size();
  profile_.runs.push_back(std::move(run));
}

void Profiler::onShared(const RunState& state, const SharedAccessBatch& step) {
  const Instr& instr = plan_.code[step.pc];
  const Taint taint = earlier_->coverage[step.pc].taint;
  // With other inputs, an index may lead to another thread's element.
  if (!isPlain(instr) || (taint & ~kShape) != 0) common_.insert_range(plan_.objects[step.pc]);
  if ((taint & (kThreadData | kGuess)) != 0) return;

  llvm::SmallMapVector<std::pair<unsigned, std::uint32_t>, facts::WarpRequest, 8> requests;
  const auto note = [&](Thread thread, const Access& access) {
    plan_.program.shared[access.object].dynamic ? noteExtent(access) : noteOwner(thread, access);
    const auto [entry, added] = requests.try_emplace({thread / kWarpSize, access.object});
    if (added) entry->second.offsets.fill(facts::kIdleLane);
    entry->second.offsets[thread % kWarpSize] = static_cast<std::int32_t>(access.offset);
  };
  for (const Thread thread : step.alike) note(thread, step.accesses.front());
  for (const Access& access : step.accesses) {
    if (access.block != state.blockOf(access.thread))
      common_.insert(access.object);
    else if (access.block == 0)
      note(access.thread, access);
  }
  if (!isPlain(instr)) return;
  for (const auto& [key, request] : requests) sample(step.pc, key.first, key.second, request);
}

/// Names each access after its pointer variable. Only now is it known which pointers never move.
void Profiler::onFinish(const RunState& state) {
  for (std::size_t i = firstAccess_; i < profile_.accesses.size(); ++i)
    nameView(state, accessPcs_[i], profile_.accesses[i].firstLane);
  for (auto [pc, extent] : std::exchange(extents_, {})) {
    facts::Event event{.object = *plan_.program.dynamicObject()};
    nameView(state, pc, event);
    extent.view = event.view;
    profile_.runs.back().parts.push_back(extent);
  }
  for (const auto& [object, owners] : std::exchange(owners_, {})) {
    if (owners.threadOf.size() > 1) profile_.privateObjects.insert(object);
  }
}

facts::AccessProfile Profiler::take() && {
  for (const std::uint32_t object : common_) profile_.privateObjects.erase(object);
  return std::move(profile_);
}

void Profiler::noteExtent(const Access& access) {
  const auto offset = static_cast<std::uint64_t>(access.offset);
  facts::DynamicBufferRange& extent =
      extents_.try_emplace(access.pc, facts::kNoView, offset, offset).first->second;
  extent.begin = std::min(extent.begin, offset);
  extent.end = std::max(extent.end, offset + access.bytes);
}

void Profiler::noteOwner(Thread thread, const Access& access) {
  if (common_.contains(access.object)) return;
  const std::uint64_t size = plan_.program.shared[access.object].layout.elementSize;
  const std::int64_t element = access.offset / std::max<std::int64_t>(size, 1);
  ElementOwners& owners = owners_[access.object];
  if (owners.threadOf.try_emplace(element, thread).first->second != thread ||
      owners.elementOf.try_emplace(thread, element).first->second != element)
    common_.insert(access.object);
}

void Profiler::sample(Pc pc, unsigned warp, std::uint32_t object, facts::WarpRequest request) {
  request.width = widthOf(plan_.code[pc], plan_.site(pc));
  request.isLoad = plan_.code[pc].op == Op::Load;
  std::uint64_t digest = object;
  for (std::int32_t& offset : request.offsets) {
    if (offset != facts::kIdleLane) offset -= offset % request.width;
    digest = mix(digest, offset);
  }
  BankConflictSamples& samples = samples_[pc];
  // A DenseSet reserves the largest keys.
  if (!samples.seen.insert(digest / 2).second) return;
  const unsigned degree = conflictOf(request).degree;
  if (samples.seen.size() > kMaxSamples && degree <= samples.worstDegree) return;
  samples.worstDegree = std::max(samples.worstDegree, degree);
  const facts::Event firstLane{.site = plan_.code[pc].site,
                               .action = actionOf(plan_.code[pc]),
                               .thread = warp * kWarpSize,
                               .object = object};
  profile_.accesses.push_back({firstLane, request, profile_.runs.size() - 1});
  accessPcs_.push_back(pc);
}

}  // namespace smemlint::detect
