#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace llvm {
class CallBase;
class Constant;
class DataLayout;
class Function;
class Instruction;
class MemTransferInst;
class Value;
}  // namespace llvm

namespace smemlint::audit {

bool isSharedVariable(const llvm::Value* value);
/// The intrinsic by which Clang says of which class a pointer to a virtual table is.
bool isClassTest(const llvm::Function& function);

/// Where the pointers of one function may point, whatever the order of its instructions. Integers keep their
/// targets, since PTX takes shared addresses as integers.
class Pointees {
 public:
  explicit Pointees(llvm::Function& function);

  [[nodiscard]] bool mayBeShared(llvm::Value& value) const;
  [[nodiscard]] bool isOnlyShared(llvm::Value& value) const;
  [[nodiscard]] std::vector<llvm::Function*> functions(llvm::Value& value) const;

 private:
  /// Nothing for anywhere in the object.
  using Offset = std::optional<std::int64_t>;
  /// An object is a variable, a function, or the argument or call that a pointer came from. Null stands for
  /// all that a pointer from outside leads to.
  using Targets = llvm::SmallMapVector<llvm::Value*, Offset, 2>;

  [[nodiscard]] Targets of(llvm::Value& value) const;
  [[nodiscard]] Targets derive(llvm::Value& value) const;
  [[nodiscard]] Targets resultOf(llvm::CallBase& call) const;
  [[nodiscard]] Targets load(llvm::Value& address, const llvm::Value& result) const;
  void initialize(llvm::Value& variable, std::int64_t offset, llvm::Constant& value);
  void propagate(llvm::Instruction& instruction);
  void store(llvm::Value& address, llvm::Value& value);
  void copy(llvm::MemTransferInst& transfer);
  void addVirtualTables(llvm::CallBase& test);
  static bool merge(Targets& into, const Targets& from);
  static Targets moved(Targets targets, Offset distance);

  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, Targets> values_;
  std::map<const llvm::Value*, std::map<Offset, Targets>> contents_;
  bool changed_ = false;
};

}  // namespace smemlint::audit
