#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// fence.proxy.async orders no threads, so only the observers care.
class ProxyFences final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const Instr&) override { state.emit(&Observer::onProxyFence, llvm::ArrayRef(state.running())); }
};

}  // namespace

std::unique_ptr<Mechanism> makeProxyFences(State& state) { return std::make_unique<ProxyFences>(state); }

}  // namespace smemlint::exec
