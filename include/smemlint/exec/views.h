#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <vector>

#include "smemlint/ir/structure.h"

namespace smemlint::exec {

/// The names that one run gives to parts of the dynamic buffer. Registers carry them along with an address.
class Views {
 public:
  /// 0 is none.
  using Id = std::uint16_t;

  struct Instance {
    std::uint32_t view = 0;  ///< Index into Program::views.
    Id parent = 0;
    Id root = 0;
    std::int64_t offset = 0;
    bool moves = false;  ///< It is a cursor, not a part of the buffer.
    bool label = false;
  };

  /// The view of a pointer variable that now holds `offset`, derived from `parent`.
  Id name(std::uint32_t view, Id parent, std::int64_t offset, bool label = false);
  void noteAccess(ir::Pc pc, Id id) { accessed_[pc] = id; }

  const Instance& operator[](Id id) const { return instances_[id]; }
  [[nodiscard]] std::size_t size() const { return instances_.size(); }
  /// The view through which an instruction last reached the buffer.
  [[nodiscard]] Id labelledAt(ir::Pc pc) const { return accessed_.lookup(pc); }
  [[nodiscard]] Id withoutLabels(Id id) const;
  [[nodiscard]] Id at(ir::Pc pc) const { return withoutLabels(labelledAt(pc)); }
  /// Likewise, but for a cursor the part of the buffer that it started from.
  [[nodiscard]] Id partAt(ir::Pc pc) const;
  [[nodiscard]] bool descends(Id child, Id ancestor) const;

 private:
  std::vector<Instance> instances_{1};
  llvm::DenseMap<std::uint32_t, Id> ids_;
  llvm::DenseMap<ir::Pc, Id> accessed_;
};

}  // namespace smemlint::exec
