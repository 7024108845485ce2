#include "smemlint/ptx/cluster.h"

#include "../lowering.h"
#include "models.h"

namespace smemlint::lower {

namespace {

using Result = CallHandler::Result;

constexpr llvm::StringLiteral kRegisterPrefix = "__nvvm_read_ptx_sreg_";
constexpr unsigned kNoAxis = 3;

/// Lowers a built-in that reads a cluster register. `call.variant` is the axis (x, y or z).
Result readRegister(const HandledCall& call) {
  const StringRef name = call.callee->getName().drop_front(kRegisterPrefix.size());
  return ptx::cluster::specialRegister(call.build, call.variant == kNoAxis ? name : name.drop_back(2),
                                       call.variant);
}

Result arrive(const HandledCall& call) {
  call.build.emit(
      {.op = Op::ClusterArrive, .ordering = static_cast<ir::Ordering>(call.variant), .site = call.site()});
  return kNoValue;
}

Result wait(const HandledCall& call) {
  call.build.emit({.op = Op::ClusterWait, .site = call.site()});
  return kNoValue;
}

Result mapToBlock(const HandledCall& call) {
  return ptx::cluster::peer(call.build, call.args[0].value, call.args[1].value);
}

Result queryBlock(const HandledCall& call) { return ptx::cluster::owner(call.build, call.args[0].value); }

}  // namespace

void addClusterModels(ModelTable& table) {
  for (const char* name : {"cluster_ctarank", "cluster_nctarank"})
    table[kRegisterPrefix.str() + name] = {readRegister, kNoAxis};
  for (const char* name : {"cluster_ctaid", "cluster_nctaid", "clusterid", "nclusterid"}) {
    for (unsigned axis = 0; axis < kNoAxis; ++axis)
      table[fmt::format("{}{}_{}", kRegisterPrefix.data(), name, "xyz"[axis])] = {readRegister, axis};
  }
  table["__nvvm_barrier_cluster_arrive"] = {arrive, ir::mode(ir::Ordering::Usual), CallGraph::kBarrier};
  table["__nvvm_barrier_cluster_arrive_relaxed"] = {arrive, ir::mode(ir::Ordering::Relaxed),
                                                    CallGraph::kBarrier};
  table["__nvvm_barrier_cluster_wait"] = {wait, 0, CallGraph::kBarrier};
  table["__nvvm_mapa"] = table["__nvvm_mapa_shared_cluster"] = {mapToBlock};
  table["__nvvm_getctarank"] = table["__nvvm_getctarank_shared_cluster"] = {queryBlock};
}

}  // namespace smemlint::lower
