#include "observers.h"

namespace smemlint::detect {
namespace {

/// Records which shared objects are used, and whose live ranges overlap.
class LifetimeTracker final : public Detector {
 public:
  LifetimeTracker(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen), objects_(plan.program.shared.size()) {}

  void onShared(const RunState&, const SharedAccessBatch& step) override {
    ++now_;
    const bool reads = !overwrites(plan.code[step.pc]) || plan.code[step.pc].result != ir::kNoValue;
    for (const Access& access : step.accesses) {
      Object& object = objects_[access.object];
      if (std::exchange(object.usedAt, now_) == 0) seen.reachedObjects.insert(access.object);
      if (objects_.size() == 1) return;
      const auto end = static_cast<std::size_t>(access.offset + access.bytes + 3) / 4;
      if (end > object.writtenAt.size()) object.writtenAt.resize(end * 2);
      const auto first = object.writtenAt.begin() + access.offset / 4;
      if (reads && *first != 0) object.oldestRead = std::min(object.oldestRead, *first);
      if (access.action != Action::Read) std::fill(first, object.writtenAt.begin() + end, now_);
    }
    for (const std::uint32_t index : plan.objects[step.pc]) noteOverlaps(index);
  }

 private:
  struct Object {
    std::vector<std::uint32_t> writtenAt;  ///< When each word was last written.
    std::uint32_t usedAt = 0;
    std::uint32_t oldestRead = UINT32_MAX;  ///< When the oldest value that this step reads was written.
  };

  void noteOverlaps(std::uint32_t index) {
    const std::uint32_t since = std::exchange(objects_[index].oldestRead, UINT32_MAX);
    for (std::uint32_t other = 0; other < objects_.size(); ++other) {
      if (other != index && objects_[other].usedAt >= since)
        seen.liveTogether.insert(std::minmax(index, other));
    }
  }

  std::vector<Object> objects_;
  std::uint32_t now_ = 0;
};

}  // namespace

std::unique_ptr<Detector> watchLifetimes(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<LifetimeTracker>(plan, seen);
}

}  // namespace smemlint::detect
