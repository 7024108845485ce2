#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <vector>

#include "smemlint/ir/structure.h"

namespace smemlint::exec {

/// Tracks the pointer variables (views) that name parts of dynamic shared memory during a run.
class DynamicBufferViews {
 public:
  /// 0 means no view.
  using Id = std::uint16_t;

  struct BufferPointer {
    std::uint32_t view = 0;  ///< Index into Program::views.
    Id parent = 0;
    Id root = 0;
    std::int64_t offset = 0;
    bool moves = false;  ///< The pointer has held several offsets.
    bool label = false;
  };

  /// Records that a pointer variable, derived from `parent`, holds `offset`.
  Id name(std::uint32_t view, Id parent, std::int64_t offset, bool label = false) {
    if (instances_.size() > UINT16_MAX) return parent;
    const auto [entry, added] = ids_.try_emplace(view, instances_.size());
    const Id id = entry->second;
    if (added)
      instances_.push_back({view, parent, parent == 0 ? id : instances_[parent].root, offset, false, label});
    instances_[id].moves |= instances_[id].offset != offset;
    return id;
  }

  void noteAccess(ir::Pc pc, Id id) { accessed_[pc] = id; }

  const BufferPointer& operator[](Id id) const { return instances_[id]; }
  [[nodiscard]] std::size_t size() const { return instances_.size(); }
  /// The view through which an instruction last accessed dynamic shared memory.
  [[nodiscard]] Id labelledAt(ir::Pc pc) const { return accessed_.lookup(pc); }
  [[nodiscard]] Id withoutLabels(Id id) const {
    while (instances_[id].label) id = instances_[id].parent;
    return id;
  }

  [[nodiscard]] Id at(ir::Pc pc) const { return withoutLabels(labelledAt(pc)); }
  /// The pointer variable that `pc` accessed through or, if it moves, its nearest fixed ancestor.
  [[nodiscard]] Id partAt(ir::Pc pc) const {
    Id id = at(pc);
    while (id != 0 && instances_[id].moves) id = withoutLabels(instances_[id].parent);
    return id;
  }

  [[nodiscard]] bool descends(Id child, Id ancestor) const {
    while (child > ancestor) child = instances_[child].parent;
    return child == ancestor;
  }

 private:
  std::vector<BufferPointer> instances_{1};
  llvm::DenseMap<std::uint32_t, Id> ids_;
  llvm::DenseMap<ir::Pc, Id> accessed_;
};

}  // namespace smemlint::exec
