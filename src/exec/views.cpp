#include "smemlint/exec/views.h"

namespace smemlint::exec {

Views::Id Views::name(std::uint32_t view, Id parent, std::int64_t offset, bool label) {
  if (instances_.size() > UINT16_MAX) return parent;
  const auto [entry, added] = ids_.try_emplace(view, instances_.size());
  const Id id = entry->second;
  if (added)
    instances_.push_back({view, parent, parent == 0 ? id : instances_[parent].root, offset, false, label});
  instances_[id].moves |= instances_[id].offset != offset;
  return id;
}

Views::Id Views::withoutLabels(Id id) const {
  while (instances_[id].label) id = instances_[id].parent;
  return id;
}

Views::Id Views::partAt(ir::Pc pc) const {
  Id id = at(pc);
  while (id != 0 && instances_[id].moves) id = withoutLabels(instances_[id].parent);
  return id;
}

bool Views::descends(Id child, Id ancestor) const {
  while (child > ancestor) child = instances_[child].parent;
  return child == ancestor;
}

}  // namespace smemlint::exec
