#include "smemlint/ptx/warps.h"

#include <fmt/format.h>

#include "../lowering.h"
#include "models.h"

/// The built-ins by which the lanes of a warp work together.
namespace smemlint::lower {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Result = Model::Result;

/// The `_sync` forms take a mask first; the older ones mean the active threads, and have no site.
struct Operands {
  Operands(Lowering& lowering, const Call& call) {
    if (call.callee->getName().ends_with("_sync"))
      site = lowering.site(call.range);
    else
      values.push_back(lowering.build.u32(-1));
    for (const Call::Argument& argument : call.args) values.push_back(argument.value);
  }

  llvm::SmallVector<Value, 4> values;
  ir::SiteId site = 0;
};

Value resultOf(Lowering& lowering, const Call& call, Value value) {
  return lowering.build.convert(lowering.file.types.scalar(call.resultType), value);
}

Result warpSync(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.build.emit({.op = Op::WarpSync, .site = lowering.site(call.range), .args = {call.args[0].value}});
  return ir::kNoValue;
}

Result shuffle(Lowering& lowering, const Call& call, const Model& model) {
  if (!Types::isScalar(call.resultType)) return std::nullopt;
  const auto [values, site] = Operands(lowering, call);
  return lowering.build.exchange({.op = Op::Shuffle,
                                  .type = lowering.build.typeOf(values[1]),
                                  .mode = ir::mode(model.variant),
                                  .site = site,
                                  .args = values},
                                 model.variant);
}

Result vote(Lowering& lowering, const Call& call, const Model& model) {
  auto [values, site] = Operands(lowering, call);
  if (values.size() == 1) values.push_back(lowering.build.boolean(true));
  return resultOf(lowering, call,
                  lowering.build.warpVote(static_cast<ir::Vote>(model.variant), values[0], values[1], site));
}

Result voteAlike(Lowering& lowering, const Call& call, const Model& /*model*/) {
  ir::Builder& build = lowering.build;
  const auto [values, site] = Operands(lowering, call);
  const Value votes = build.warpVote(ir::Vote::None, values[0], values[1], site);
  return resultOf(lowering, call,
                  build.binary(Op::Or, build.negate(votes), build.areAllLanes(votes, values[0])));
}

/// With a third argument, it yields nothing unless all lanes agree, and stores there whether they do.
Result match(Lowering& lowering, const Call& call, const Model& /*model*/) {
  ir::Builder& build = lowering.build;
  const auto [values, site] = Operands(lowering, call);
  const bool all = values.size() > 2;
  const Value alike = build.exchange(
      {.op = Op::Match, .type = Type::U32, .site = site, .args = {values[0], values[1]}}, all ? 1 : 0);
  if (!all) return alike;
  const Value agree = build.areAllLanes(alike, values[0]);
  lowering.memory.store(values[2], build.convert(Type::I32, agree), lowering.file.ast.IntTy, call.range);
  return build.select(agree, alike, build.u32(0));
}

Result reduce(Lowering& lowering, const Call& call, const Model& model) {
  const auto [values, site] = Operands(lowering, call);
  return lowering.build.exchange({.op = Op::WarpReduce,
                                  .type = lowering.build.typeOf(values[1]),
                                  .mode = ir::mode(model.variant),
                                  .site = site,
                                  .args = values},
                                 model.variant);
}

}  // namespace

void addWarpModels(ModelTable& table) {
  const auto addBoth = [&](const std::string& name, Model model) {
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
