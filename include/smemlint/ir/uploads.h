#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {

/// The memory that a kernel reads and never writes, and that host code may have filled.
struct WantedData {
  /// What the loads that `isWanted` accepts read.
  static WantedData of(const Program& kernel, const PointsTo& pointsTo,
                       llvm::function_ref<bool(const Instr&)> isWanted);

  std::set<std::string> symbols;
  std::set<std::uint32_t> buffers;  ///< By index into Program::params.
};

/// Follows the pointers of host code from register to register. Points-to analysis cannot tell one allocation
/// from another.
class BufferUses {
 public:
  BufferUses(const Program& host, const PointsTo& pointsTo,
             llvm::ArrayRef<llvm::SmallVector<Pc, 1>> definitions);

  /// The `uploads` into the buffer that a launch is given as `pointer`, and the stores that fill their
  /// sources. Empty if anything else that `reaches` the launch may write there.
  [[nodiscard]] std::vector<Pc> fillersOf(Value pointer, Pc launch, llvm::ArrayRef<Pc> uploads,
                                          const std::vector<bool>& reaches) const;

 private:
  [[nodiscard]] Value baseOf(Value pointer) const;
  [[nodiscard]] std::vector<Pc> writersThrough(Value base, const std::vector<bool>& reaches) const;

  const Program& host_;
  const PointsTo& pointsTo_;
  llvm::ArrayRef<llvm::SmallVector<Pc, 1>> definitions_;
  /// The pointer in each local variable that only ever gets one, as from cudaMalloc, by its address.
  std::map<Value, Value> heldAt_;
};

}  // namespace smemlint::ir
