#include "smemlint/ptx/cluster.h"

#include <fmt/format.h>

#include "../lowering.h"
#include "models.h"

namespace smemlint::lower {

using ir::Op;

namespace {

using Result = Model::Result;

constexpr llvm::StringLiteral kRegisterPrefix = "__nvvm_read_ptx_sreg_";
constexpr unsigned kNoAxis = 3;

/// The variant is the axis that the built-in's name ends in.
Result readRegister(Lowering& lowering, const Call& call, const Model& model) {
  const llvm::StringRef name = call.callee->getName().drop_front(kRegisterPrefix.size());
  return ptx::cluster::specialRegister(lowering.build, model.variant == kNoAxis ? name : name.drop_back(2),
                                       model.variant);
}

Result arrive(Lowering& lowering, const Call& call, const Model& model) {
  lowering.build.emit({.op = Op::ClusterArrive,
                       .ordering = static_cast<ir::Ordering>(model.variant),
                       .site = lowering.site(call.range)});
  return ir::kNoValue;
}

Result wait(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.build.emit({.op = Op::ClusterWait, .site = lowering.site(call.range)});
  return ir::kNoValue;
}

Result mapToBlock(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return ptx::cluster::peer(lowering.build, call.args[0].value, call.args[1].value);
}

Result queryBlock(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return ptx::cluster::owner(lowering.build, call.args[0].value);
}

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
