#include "../lowering.h"
#include "models.h"

/// The parts of cooperative groups that do not come down to built-ins.
namespace smemlint::lower {
namespace {

using Result = CallHandler::Result;

/// Lowers the sync of a multi-warp thread_block_tile as a named barrier. Returns the tile's index.
Value syncTile(const HandledCall& call, Value threads) {
  constexpr std::int64_t kFirstFreeId = 16;
  ir::Builder& build = call.build;
  const Value tile = build.binary(Op::Div, build.builtin(ir::Builtin::ThreadRank), threads);
  const Value id = build.binary(Op::Add, build.binary(Op::Mul, threads, build.u32(kFirstFreeId)), tile);
  build.emit({.op = Op::NamedBarrier,
              .mode = ir::mode(ir::NamedBarrierKind::OfTile),
              .site = call.site(),
              .args = {id, threads, build.boolean(true)}});
  return tile;
}

Result syncWarps(const HandledCall& call) {
  syncTile(call, call.build.binary(Op::Mul, call.args[2].value, call.build.u32(kWarpSize)));
  return kNoValue;
}

enum class CollectiveResult : std::uint8_t { OwnValue, CommonValue };

/// Lowers a collective of a multi-warp thread_block_tile, omitting the library's scratch memory.
Result tileCollective(const HandledCall& call) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  const TemplateArgumentList* tile =
      templateArguments(method != nullptr ? method->getFunctionObjectParameterType() : call.args[0].type);
  if (tile == nullptr || tile->get(0).getKind() != TemplateArgument::Integral) return std::nullopt;
  const std::int64_t size = tile->get(0).getAsIntegral().getExtValue();
  if (size <= kWarpSize) return std::nullopt;
  ir::Builder& build = call.build;
  build.caveat(LedgerKind::RoughModel, "the scratch memory of this collective is not followed", call.site());
  for (const Call::Argument& operand : llvm::drop_begin(call.args, method != nullptr ? 0 : 1))
    call.memory.scalars(operand, call.range);
  const Value rank = syncTile(call, build.u32(size));
  const bool common = static_cast<CollectiveResult>(call.variant) == CollectiveResult::CommonValue;
  return call.memory.unknownResult(
      call, UnknownKind::Data, "a collective",
      {build.u32(call.site()), common ? rank : build.builtin(ir::Builtin::ThreadRank)});
}

Result unmodelledSync(const HandledCall& call) {
  call.memory.opaque(ir::OpaqueKind::Control, "this operation on a tile of several warps is not modelled",
                     call.range);
  return call.build.u32(0);
}

/// Lowers a grid barrier; `call.variant` says which phase. Both arrive and wait include a block barrier.
Result syncGrid(const HandledCall& call) {
  const ir::SiteId site = call.site();
  call.build.emit({.op = Op::Barrier, .site = site});
  call.build.emit({.op = Op::GridBarrier, .mode = ir::mode(call.variant), .site = site});
  return call.build.u32(0);
}

Result isTrue(const HandledCall& call) { return call.build.boolean(true); }

}  // namespace

void addLibraryModels(ModelTable& table) {
  const std::string groups = "cooperative_groups::";
  table[groups + "details::sync_warps"] = {syncWarps, 0, CallGraph::kBarrier};
  for (const char* name : {"last_releases", "arrive", "wait", "wait_for_specific_warp"})
    table[groups + "details::sync_warps_" + name] = {unmodelledSync};
  for (const char* name :
       {"reduce", "__static_size_multi_warp_tile_base::shfl", "__static_size_multi_warp_tile_base::any",
        "__static_size_multi_warp_tile_base::all"})
    table[groups + name] = {
        .lower = tileCollective, .variant = ir::mode(CollectiveResult::CommonValue), .usesBody = true};
  for (const char* name : {"inclusive_scan", "exclusive_scan"})
    table[groups + name] = {
        .lower = tileCollective, .variant = ir::mode(CollectiveResult::OwnValue), .usesBody = true};
  for (const auto& [name, step] : {std::pair("sync", ir::GridBarrierPhase::ArriveAndWait),
                                   {"barrier_arrive", ir::GridBarrierPhase::Arrive},
                                   {"barrier_wait", ir::GridBarrierPhase::Wait}})
    table[groups + "grid_group::" + name] = {syncGrid, ir::mode(step), CallGraph::kBarrier};
  table[groups + "grid_group::is_valid"] = {isTrue};
}

}  // namespace smemlint::lower
