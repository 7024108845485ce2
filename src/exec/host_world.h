#pragma once

#include "variables.h"

namespace smemlint::exec {

/// InputTable that the table had no room for count as data. To a kernel they are inputs all the same, since
/// its threads all get one value.
Taint hostDataAsInput(Taint taint);

/// To host code, all that it does not compute itself is an input.
class HostWorld final : public World {
 public:
  /// Only the launches of the kernel with that Kernel::id count.
  HostWorld(State& state, std::uint32_t kernel) : state_(state), kernel_(kernel), variables_(state) {}

  void execute(const ir::Instr& instr) override;
  void access(const ir::Instr& instr) override;
  void taintTargets(Pc store, Taint taint) override { variables_.taintTargets(store, taint); }
  bool excuses(FailedPrecondition& /*failure*/) override { return false; }

 private:
  /// Bytes of a local variable that unknown code has overwritten.
  struct Clobbered {
    std::int64_t end;
    Pc by;
    std::uint64_t call;
  };

  [[nodiscard]] bool isFreshBuffer(const ir::Instr& instr) const;
  Word accessOutside(const ir::Instr& instr, const OuterAccess& access);
  [[nodiscard]] const Clobbered* clobberedAt(std::int64_t address) const;
  void upload(const ir::Instr& instr);
  std::optional<Word> readClobbered(const ir::Instr& load, std::int64_t address);
  void clobber(const ir::Instr& instr);
  void clobber(std::int64_t begin, std::int64_t end);
  void restore(std::int64_t begin, std::int64_t end);
  void recordLaunch(const ir::Instr& instr);

  State& state_;
  std::uint32_t kernel_;
  Variables variables_;
  std::uint64_t calls_ = 0;  ///< Numbers the calls of unknown code.
  Constants constants_;
  std::set<std::string> exposed_;                ///< The constant variables whose address the host has.
  std::map<std::int64_t, Word> stored_;          ///< The bytes outside local variables, by address.
  std::map<std::int64_t, Clobbered> clobbered_;  ///< By first address; they do not overlap.
};

}  // namespace smemlint::exec
