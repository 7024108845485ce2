#include "views.h"

namespace smemlint::explore {

using Kind = facts::Hazard::Kind;
using Action = facts::Event::Action;

ViewTracker::ViewTracker(const Plan& plan, Run& run) : plan_(plan), run_(run), viewAt_(plan.code.size()) {
  for (Pc pc = 0; pc < plan.code.size(); ++pc) {
    if (!plan.objects[pc].empty())
      grainShift_ = std::min(grainShift_, std::countr_zero(sizeOf(plan.code[pc].type)));
  }
}

ViewTracker::Id ViewTracker::name(std::uint32_t view, Id parent, std::int64_t offset) {
  if (instances_.size() > UINT16_MAX) return parent;
  const auto [entry, added] = ids_.try_emplace(view, instances_.size());
  const Id id = entry->second;
  if (added) instances_.push_back({view, parent, parent == 0 ? id : instances_[parent].root, offset});
  instances_[id].moves |= instances_[id].offset != offset;
  return id;
}

bool ViewTracker::sameName(Id a, Id b) const {
  const ir::View& first = plan_.program.views[instances_[a].view];
  const ir::View& second = plan_.program.views[instances_[b].view];
  return first.name == second.name && first.elementType == second.elementType;
}

/// Whether two views were each obtained as if it were an array of its own.
bool ViewTracker::separateArrays(Id a, Id b) const {
  const Id first = instances_[a].root;
  const Id second = instances_[b].root;
  const auto isExtern = [&](Id id) { return plan_.program.views[instances_[id].view].isExtern; };
  const auto isWrapped = [&](Id id) { return plan_.program.views[instances_[id].view].wrapped; };
  if (first == second || !isExtern(first) || !isExtern(second)) return false;
  return !sameName(first, second) || (isWrapped(first) && isWrapped(second) && !sameName(a, b));
}

bool ViewTracker::mayCollide(Id a, Id b) const {
  return a != 0 && b != 0 && a != b && (instances_[a].offset != instances_[b].offset || separateArrays(a, b));
}

bool ViewTracker::descends(Id child, Id ancestor) const {
  while (child > ancestor) child = instances_[child].parent;
  return child == ancestor;
}

void ViewTracker::access(const Access& access, Id view) {
  viewAt_[access.pc] = view;
  Instance& instance = instances_[view];
  const std::int64_t end = access.offset + access.bytes;
  instance.low = std::min(instance.low, access.offset);
  instance.high = std::max(instance.high, end);
  const std::size_t first = access.offset >> grainShift_;
  const std::size_t count = ((access.bytes - 1) >> grainShift_) + 1;
  if (first + count > bytes_.size()) bytes_.resize(first + count);

  const Write now{access.pc, view, access.thread};
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t offset = access.offset + static_cast<std::int64_t>(i << grainShift_);
    Byte& byte = bytes_[first + i];
    const Id writer = byte.latest.view;
    if (access.action == Action::Read || access.action == Action::Atomic) {
      if (view != 0 && byte.lost.view == view)
        report(Kind::Overwritten, byte.lost, byte.overwriter, access, offset).hazard.cause =
            plan_.code[access.pc].site;
      else if (writer != view && writer != 0 && view != 0 && separateArrays(writer, view))
        report(Kind::CrossRead, byte.latest, now, access, offset).hazard.second.action = Action::Read;
      byte.readThrough = view;
      instance.read = instances_[writer].read = true;
    }
    if (access.action == Action::Read) continue;
    if (byte.lost.view == view || view == 0) byte.lost = {};
    if (byte.readThrough != view && mayCollide(writer, view)) {
      if (!instances_[writer].read && separateArrays(writer, view))
        report(Kind::Overwritten, byte.latest, now, access, offset);
      byte.lost = byte.latest;
      byte.overwriter = now;
    }
    byte.latest = now;
    byte.readThrough = 0;
  }
}

Observation& ViewTracker::report(Kind kind, Write first, Write second, const Access& access,
                                 std::int64_t offset) {
  const auto [observation, added] = run_.observe(kind, first.pc, second.pc);
  if (added) {
    observation.hazard.first = {
        .action = Action::Write, .thread = first.thread, .object = access.object, .offset = offset};
    observation.hazard.second = {
        .action = Action::Write, .thread = second.thread, .object = access.object, .offset = offset};
  }
  return observation;
}

/// Code fills or flushes a whole buffer through one pointer and works on its parts through others.
bool ViewTracker::isDeliberate(const Observation& overwrite) const {
  const Id a = viewAt_[overwrite.first];
  const Id b = viewAt_[overwrite.second];
  if (a == 0 || b == 0 || instances_[a].moves || instances_[b].moves) return true;
  if (separateArrays(a, b)) return false;
  const auto covers = [&](Id whole, Id part) {
    return instances_[whole].low <= instances_[part].low && instances_[part].high <= instances_[whole].high;
  };
  const ir::Instr& write = plan_.code[overwrite.first];
  const bool clears =
      write.op == ir::Op::Store && write.args.size() == 2 && plan_.values[write.args[1]].constant;
  return (covers(a, b) && (clears || descends(b, a))) || (covers(b, a) && descends(a, b));
}

void ViewTracker::describe(facts::Event& event, Pc pc) const {
  if (pc == ir::kNoPc || !plan_.program.shared[event.object].dynamic) return;
  Id id = viewAt_[pc];
  while (id != 0 && instances_[id].moves) id = instances_[id].parent;
  if (id == 0) return;
  event.view = instances_[id].view;
  event.viewOffset = instances_[id].offset;
}

void ViewTracker::finish() {
  run_.observations.remove_if([&](const auto& entry) {
    return entry.second.hazard.kind == Kind::Overwritten && isDeliberate(entry.second);
  });
  for (auto& [key, observation] : run_.observations) {
    if (observation.hazard.first.action == Action::Control) continue;
    describe(observation.hazard.first, observation.first);
    describe(observation.hazard.second, observation.second);
    if (observation.hazard.kind != Kind::CrossRead) continue;
    // One function that sees both names may well take them for two arrays.
    const ir::View& written =
        plan_.program.views[instances_[instances_[viewAt_[observation.first]].root].view];
    const ir::View& read = plan_.program.views[instances_[instances_[viewAt_[observation.second]].root].view];
    if (!written.fileScope && !read.fileScope && written.frame != read.frame) observation.taint |= kGuess;
  }
}

}  // namespace smemlint::explore
