#include "observers.h"

namespace smemlint::detect {
namespace {

using exec::Views;
using ir::Action;
using Id = Views::Id;

/// Follows which name each byte of the dynamic buffer was written through, to see names get in each other's
/// way.
class Aliases final : public Detector {
 public:
  Aliases(const Plan& plan, Observations& seen) : Detector(plan, seen) {
    for (Pc pc = 0; pc < plan.code.size(); ++pc) {
      if (!plan.objects[pc].empty())
        grainShift_ = std::min(grainShift_, std::countr_zero(sizeOf(plan.code[pc].type)));
    }
  }

  void onShared(const Scene& scene, const SharedStep& step) override {
    uses_.resize(scene.run.views.size());
    if (isContract(plan.code[step.pc])) return;
    if (llvm::none_of(plan.objects[step.pc],
                      [&](std::uint32_t object) { return plan.program.shared[object].dynamic; }))
      return;
    const bool loads = plan.code[step.pc].op == ir::Op::Load;
    std::int64_t previous = -1;
    for (const Access& access : step.accesses) {
      if (!plan.program.shared[access.object].dynamic || access.block != 0) continue;
      // To load the same bytes again changes nothing.
      if (!loads || std::exchange(previous, access.offset) != access.offset)
        follow(scene.run.views, access, step.view);
    }
  }

  /// Code fills or flushes a whole buffer through one pointer and works on its parts through others.
  bool confirm(const Scene& scene, const exec::Scenario& /*scenario*/, Observation& overwrite) override {
    if (overwrite.hazard.kind != Kind::Overwritten) return true;
    const Views& views = scene.run.views;
    const Id a = views.at(overwrite.first);
    const Id b = views.at(overwrite.second);
    if (a == 0 || b == 0 || views[a].moves || views[b].moves) return false;
    if (separateArrays(views, a, b)) return true;
    const auto covers = [&](Id whole, Id part) {
      return uses_[whole].low <= uses_[part].low && uses_[part].high <= uses_[whole].high;
    };
    const ir::Instr& write = plan.code[overwrite.first];
    const bool clears =
        write.op == ir::Op::Store && carriesValue(write) && plan.values[write.args[1]].constant;
    return !(covers(a, b) && (clears || views.descends(b, a))) && !(covers(b, a) && views.descends(a, b));
  }

 private:
  /// The bytes accessed through a view.
  struct Use {
    std::int64_t low = INT64_MAX;
    std::int64_t high = 0;
    bool read = false;
  };

  struct Write {
    Pc pc = 0;
    Id view = 0;
    Thread thread = 0;
  };

  struct Byte {
    Write latest;
    Write lost;  ///< What another view overwrote without having read it.
    Write overwriter;
    Id readThrough = 0;
  };

  [[nodiscard]] const ir::View& declaration(const Views& views, Id id) const {
    return plan.program.views[views[id].view];
  }

  [[nodiscard]] bool sameName(const Views& views, Id a, Id b) const {
    const ir::View& first = declaration(views, a);
    const ir::View& second = declaration(views, b);
    const auto& frames = plan.program.frames;
    return first.name == second.name && first.elementType == second.elementType &&
           (!first.member || frames[first.frame].call == frames[second.frame].call);
  }

  /// Whether two views were each obtained as if it were an array of its own.
  [[nodiscard]] bool separateArrays(const Views& views, Id a, Id b) const {
    const Id first = views[a].root;
    const Id second = views[b].root;
    if (first == second || !declaration(views, first).isExtern || !declaration(views, second).isExtern)
      return false;
    const bool wrapped = declaration(views, first).wrapped && declaration(views, second).wrapped;
    return !sameName(views, first, second) || (wrapped && !sameName(views, a, b));
  }

  [[nodiscard]] bool mayCollide(const Views& views, Id a, Id b) const {
    return a != 0 && b != 0 && a != b && (views[a].offset != views[b].offset || separateArrays(views, a, b));
  }

  void follow(const Views& views, const Access& access, Id view) {
    Use& use = uses_[view];
    use.low = std::min(use.low, access.offset);
    use.high = std::max(use.high, access.offset + access.bytes);
    const std::size_t first = access.offset >> grainShift_;
    const std::size_t count = ((access.bytes - 1) >> grainShift_) + 1;
    if (first + count > bytes_.size()) bytes_.resize(first + count);

    const Write now{access.pc, view, access.thread};
    for (std::size_t i = 0; i < count; ++i) {
      const facts::Event place{.action = Action::Write,
                               .object = access.object,
                               .offset = access.offset + static_cast<std::int64_t>(i << grainShift_)};
      if (access.action == Action::Read || access.action == Action::Atomic)
        read(views, bytes_[first + i], now, place);
      if (access.action != Action::Read) write(views, bytes_[first + i], now, place);
    }
  }

  void read(const Views& views, Byte& byte, Write now, const facts::Event& place) {
    const Id writer = byte.latest.view;
    if (now.view != 0 && byte.lost.view == now.view)
      report(Kind::Overwritten, byte.lost, byte.overwriter, place).cause = plan.code[now.pc].site;
    else if (writer != now.view && writer != 0 && now.view != 0 && separateArrays(views, writer, now.view))
      report(Kind::CrossRead, byte.latest, now, place).second.action = Action::Read;
    byte.readThrough = now.view;
    uses_[now.view].read = uses_[writer].read = true;
  }

  void write(const Views& views, Byte& byte, Write now, const facts::Event& place) {
    const Id writer = byte.latest.view;
    if (byte.lost.view == now.view || now.view == 0) byte.lost = {};
    if (byte.readThrough != now.view && mayCollide(views, writer, now.view)) {
      if (!uses_[writer].read && separateArrays(views, writer, now.view))
        report(Kind::Overwritten, byte.latest, now, place);
      byte.lost = byte.latest;
      byte.overwriter = now;
    }
    byte.latest = now;
    byte.readThrough = 0;
  }

  facts::Hazard& report(Kind kind, Write first, Write second, const facts::Event& place) {
    const auto [observation, added] = seen.observe(kind, first.pc, second.pc);
    facts::Hazard& hazard = observation.hazard;
    if (added) {
      hazard.first = hazard.second = place;
      hazard.first.thread = first.thread;
      hazard.second.thread = second.thread;
    }
    return hazard;
  }

  int grainShift_ = 2;  ///< No access is narrower than this power of two, so one byte in so many is followed.
  std::vector<Use> uses_;
  std::vector<Byte> bytes_;
};

}  // namespace

std::unique_ptr<Detector> watchAliases(const Plan& plan, Observations& seen) {
  return std::make_unique<Aliases>(plan, seen);
}

}  // namespace smemlint::detect
