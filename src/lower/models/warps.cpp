#include "smemlint/ptx/warps.h"

#include "../lowering.h"
#include "models.h"

namespace smemlint::lower {
namespace {

using Result = CallHandler::Result;

/// A warp built-in's operands, mask first. Forms without `_sync` take the active lanes as their mask.
struct WarpOperands {
  explicit WarpOperands(const HandledCall& call) {
    if (call.callee->getName().ends_with("_sync"))
      site = call.site();
    else
      values.push_back(call.build.u32(-1));
    for (const Call::Argument& argument : call.args) values.push_back(argument.value);
  }

  SmallVector<Value, 4> values;
  ir::SiteId site = 0;
};

Result warpSync(const HandledCall& call) {
  call.build.emit({.op = Op::WarpSync, .site = call.site(), .args = {call.args[0].value}});
  return kNoValue;
}

Value exchange(const HandledCall& call, Op op) {
  const auto [values, site] = WarpOperands(call);
  return call.build.exchange({.op = op,
                              .type = call.build.typeOf(values[1]),
                              .mode = ir::mode(call.variant),
                              .site = site,
                              .args = values},
                             call.variant);
}

Result shuffle(const HandledCall& call) {
  if (!TypeLowering::isScalar(call.resultType)) return std::nullopt;
  return exchange(call, Op::Shuffle);
}

Result vote(const HandledCall& call) {
  auto [values, site] = WarpOperands(call);
  if (values.size() == 1) values.push_back(call.build.boolean(true));
  return call.asResult(call.build.warpVote(static_cast<ir::Vote>(call.variant), values[0], values[1], site));
}

Result voteAlike(const HandledCall& call) {
  ir::Builder& build = call.build;
  const auto [values, site] = WarpOperands(call);
  const Value votes = build.warpVote(ir::Vote::None, values[0], values[1], site);
  return call.asResult(build.binary(Op::Or, build.negate(votes), build.areAllLanes(votes, values[0])));
}

/// __match_any_sync, or __match_all_sync, which stores whether all lanes agree and returns 0 if not.
Result match(const HandledCall& call) {
  ir::Builder& build = call.build;
  const auto [values, site] = WarpOperands(call);
  const bool all = values.size() > 2;
  const Value alike = build.exchange(
      {.op = Op::Match, .type = Type::U32, .site = site, .args = {values[0], values[1]}}, all ? 1 : 0);
  if (!all) return alike;
  const Value agree = build.areAllLanes(alike, values[0]);
  call.memory.store(values[2], build.convert(Type::I32, agree), call.file.ast.IntTy, call.range);
  return build.select(agree, alike, build.u32(0));
}

Result reduce(const HandledCall& call) { return exchange(call, Op::WarpReduce); }

}  // namespace

void addWarpModels(ModelTable& table) {
  const auto addBoth = [&](const std::string& name, CallHandler model) {
    table[name] = table[name + "_sync"] = model;
  };
  table["__syncwarp"] = table["__nvvm_bar_warp_sync"] = {warpSync};
  addBoth("__shfl", {shuffle, ir::mode(ir::ShuffleKind::Index)});
  addBoth("__shfl_up", {shuffle, ir::mode(ir::ShuffleKind::Up)});
  addBoth("__shfl_down", {shuffle, ir::mode(ir::ShuffleKind::Down)});
  addBoth("__shfl_xor", {shuffle, ir::mode(ir::ShuffleKind::Xor)});
  addBoth("__ballot", {vote, ir::mode(ir::Vote::None)});
  addBoth("__all", {vote, ir::mode(ir::Vote::All)});
  addBoth("__any", {vote, ir::mode(ir::Vote::Any)});
  table["__activemask"] = {vote, ir::mode(ir::Vote::None)};
  table["__uni_sync"] = {voteAlike};
  table["__match_any_sync"] = table["__match_all_sync"] = {match};
  for (const auto& [name, op] : {std::pair{"add", Op::Add},
                                 {"min", Op::Min},
                                 {"max", Op::Max},
                                 {"and", Op::And},
                                 {"or", Op::Or},
                                 {"xor", Op::Xor}})
    table[fmt::format("__reduce_{}_sync", name)] = {reduce, ir::mode(op)};
}

}  // namespace smemlint::lower
