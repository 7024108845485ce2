#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// fence.proxy.async orders no threads, so only the observers care.
class ProxyFences final : public SyncMechanism {
 public:
  using SyncMechanism::SyncMechanism;

  void arrive(const Instr&) override { state.emit(&Observer::onProxyFence, llvm::ArrayRef(state.running())); }
};

}  // namespace

std::unique_ptr<SyncMechanism> makeProxyFences(State& state) { return std::make_unique<ProxyFences>(state); }

}  // namespace smemlint::exec
