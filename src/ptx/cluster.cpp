#include "smemlint/ptx/cluster.h"

namespace smemlint::ptx::cluster {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

Value query(ir::Builder& build, ir::ClusterQuery what, unsigned axis) {
  return build.compute({.op = Op::Cluster, .type = Type::U32, .mode = ir::mode(what), .index = axis});
}

Value extent(ir::Builder& build, unsigned axis) { return query(build, ir::ClusterQuery::Extent, axis); }

Value size(ir::Builder& build) {
  return build.binary(Op::Mul, build.binary(Op::Mul, extent(build, 0), extent(build, 1)), extent(build, 2));
}

}  // namespace

Value ownRank(ir::Builder& build) { return query(build, ir::ClusterQuery::Rank, 0); }

Value specialRegister(ir::Builder& build, llvm::StringRef name, unsigned axis) {
  if (name == "cluster_ctarank") return ownRank(build);
  if (name == "cluster_nctarank") return size(build);
  if (name == "cluster_ctaid") return query(build, ir::ClusterQuery::Position, axis);
  if (name == "cluster_nctaid") return extent(build, axis);
  if (name != "clusterid" && name != "nclusterid") return ir::kNoValue;
  return build.binary(Op::Div,
                      build.builtin(name == "clusterid" ? ir::Builtin::BlockIdx : ir::Builtin::GridDim, axis),
                      extent(build, axis));
}

Value peer(ir::Builder& build, Value address, Value rank) {
  return build.compute({.op = Op::Peer, .type = build.typeOf(address), .args = {address, rank}});
}

Value owner(ir::Builder& build, Value address) {
  return build.compute({.op = Op::Owner, .type = Type::U32, .args = {address}});
}

Value isInOwnBlock(ir::Builder& build, Value address) {
  const Value shared = build.isIn(ir::StateSpace::Shared, address);
  const Value remote = build.compute({.op = Op::IsRemote, .type = Type::Bool, .args = {address}});
  return build.binary(Op::And, shared, build.negate(remote));
}

void forEachBlock(ir::Builder& build, Value mask, llvm::function_ref<void(Value)> body) {
  const Value left = build.program().newRegister(Type::U32);
  build.assign(left, mask);
  const ir::Scope loop = build.open(Op::Loop);
  build.when(build.negate(left), 0, [&] { build.leave(loop); });
  const Value next = build.compute(
      {.op = Op::Math, .type = Type::U32, .mode = ir::mode(ir::MathFunction::FirstSet), .args = {left}});
  body(build.binaryImm(Op::Sub, next, 1));
  build.assign(left, build.binary(Op::And, left, build.binaryImm(Op::Sub, left, 1)));
  build.close(loop);
}

}  // namespace smemlint::ptx::cluster
