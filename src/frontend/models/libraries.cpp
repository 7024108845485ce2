#include <clang/AST/DeclTemplate.h>

#include "../lower/lowering.h"
#include "models.h"
#include "smemlint/ir/architecture.h"

/// CUB, wmma, and the parts of cooperative groups that do not come down to built-ins.
namespace smemlint::frontend {
namespace {

using namespace clang;
using ir::Op;
using ir::Value;
using Result = Model::Result;

enum class Collective : std::uint8_t { Block, Warp, Shuffles };

const TemplateArgumentList* templateArguments(QualType type) {
  const auto* instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type.getNonReferenceType()->getAsCXXRecordDecl());
  return instance != nullptr ? &instance->getTemplateArgs() : nullptr;
}

void touch(Lowering& lowering, ir::TouchKind kind, Value address, Value bytes, ir::SiteId site) {
  lowering.build.emit({.op = Op::Touch, .mode = ir::mode(kind), .site = site, .args = {address, bytes}});
}

/// Every thread claims the storage, all synchronise, and every thread reads it. The first word stands for
/// all.
void useStorage(Lowering& lowering, const Call& call, Value storage, std::uint64_t size, Collective scope) {
  ir::Builder& build = lowering.build;
  const ir::SiteId site = lowering.site(call.range, {.collective = true});
  if (scope == Collective::Warp &&
      call.callee->getQualifiedNameAsString().find("Block") != std::string::npos) {
    const Value warps = build.binary(
        Op::Div, build.binary(Op::Add, build.builtin(ir::Builtin::BlockSize), build.u32(kWarpSize - 1)),
        build.u32(kWarpSize));
    const Value share = build.binary(Op::Div, build.u32(static_cast<std::int64_t>(size)), warps);
    const Value warp = build.binary(Op::Div, build.builtin(ir::Builtin::ThreadRank), build.u32(kWarpSize));
    storage = build.binary(Op::Add, storage, build.binary(Op::Mul, share, warp));
  }
  touch(lowering, ir::TouchKind::Claim, storage, build.u32(1), site);
  if (scope == Collective::Block)
    build.emit({.op = Op::Barrier, .site = site});
  else
    build.emit({.op = Op::WarpSync,
                .site = site,
                .args = {build.warpVote(ir::Vote::None, build.u32(-1), build.boolean(true))}});
  touch(lowering, ir::TouchKind::Read, storage, build.u32(1), site);
}

/// What a collective yields is data: the same in all threads for an aggregate, and else each thread's own.
Value collectiveResults(Lowering& lowering, const Call& call, Collective scope) {
  ir::Builder& build = lowering.build;
  const Value unique = build.u32(lowering.site(call.range));
  const Value rank = build.builtin(ir::Builtin::ThreadRank);
  const Value group = scope == Collective::Block ? unique : build.binary(Op::Div, rank, build.u32(kWarpSize));
  for (const auto [parameter, argument] : llvm::zip(call.callee->parameters(), call.args)) {
    const StringRef name = parameter->getName();
    const QualType type = argument.type.getNonReferenceType();
    if (argument.type->isPointerType())
      lowering.opaque(ir::OpaqueKind::Pointers,
                      "CUB's access to the shared array that it is given is not modelled", call.range,
                      argument.value);
    if (!argument.type->isReferenceType()) continue;
    if (type.isConstQualified() || name.starts_with("input"))
      lowering.scalars(argument, call.range);
    else
      lowering.fillUnknown(argument.value, type, call.range, ir::UnknownKind::Data, name,
                           {unique, name.contains("aggregate") ? group : rank});
  }
  return lowering.unknownResult(call, ir::UnknownKind::Data, "a collective", {unique, rank});
}

Result collective(Lowering& lowering, const Call& call, const Model& model) {
  const CXXRecordDecl& owner = *cast<CXXMethodDecl>(call.callee)->getParent();
  const auto field = llvm::find_if(
      owner.fields(), [](const FieldDecl* member) { return member->getName() == "temp_storage"; });
  if (field == owner.field_end() || call.self == ir::kNoValue) return std::nullopt;
  const std::uint64_t size = lowering.file.types.size(field->getType().getNonReferenceType());
  auto scope = static_cast<Collective>(model.variant);
  // The direct loads and stores use no storage, and their code is plain.
  if (size <= 1 && scope != Collective::Shuffles) return std::nullopt;

  lowering.build.caveat(ir::LedgerKind::RoughModel,
                        "CUB's collective is held to its contract, and its own code is not examined",
                        lowering.site(call.range));
  const std::string algorithm = displayName(owner) + call.callee->getNameAsString();
  const bool byWarps =
      StringRef(algorithm).contains("WARP_TRANSPOSE") || StringRef(algorithm).contains("WarpStriped");
  if (byWarps && !StringRef(algorithm).contains("TIMESLICED")) scope = Collective::Warp;
  if (scope != Collective::Shuffles) {
    const Value member = lowering.build.offset(call.self, lowering.file.types.offset(**field));
    useStorage(lowering, call, lowering.load(member, field->getType(), call.range), size, scope);
  }
  return collectiveResults(lowering, call, scope);
}

/// load_matrix_sync and store_matrix_sync. Which lane moves which element is unspecified, so the lanes are
/// scrambled: code that relies on an obvious order then races.
Result matrixAccess(Lowering& lowering, const Call& call, const Model& model) {
  lowering.build.caveat(ir::LedgerKind::Premise, "which lane moves which element of a matrix is guessed",
                        lowering.site(call.range));
  constexpr std::int64_t kScramble = 21;
  ir::Builder& build = lowering.build;
  const auto kind = static_cast<ir::TouchKind>(model.variant);
  const Call::Argument& fragment = call.args[kind == ir::TouchKind::Read ? 0 : 1];
  const Call::Argument& pointer = call.args[kind == ir::TouchKind::Read ? 1 : 0];
  const TemplateArgumentList* shape = templateArguments(fragment.type);
  if (shape == nullptr || pointer.type->isVoidPointerType()) return std::nullopt;
  const auto named = [&](unsigned i) { return shape->get(i).getAsType().getAsString(); };
  const auto extent = [&](unsigned i) { return build.u32(shape->get(i).getAsIntegral().getExtValue()); };
  const Value rows = extent(named(0).ends_with("matrix_b") ? 3 : 1);
  const Value columns = extent(named(0).ends_with("matrix_a") ? 3 : 2);
  const Value byColumn =
      call.args.size() > 3 ? call.args[3].value : build.boolean(named(5).ends_with("col_major"));

  const Value line = build.select(build.convert(ir::Type::Bool, byColumn), rows, columns);
  const Value perLane = build.binary(Op::Div, build.binary(Op::Mul, rows, columns), build.u32(kWarpSize));
  const Value first =
      build.binary(Op::Mul, build.binary(Op::Xor, build.lane(), build.u32(kScramble)), perLane);
  const Value element =
      build.binary(Op::Add, build.binary(Op::Mul, build.binary(Op::Div, first, line), call.args[2].value),
                   build.binary(Op::Rem, first, line));
  const Value size =
      build.u32(static_cast<std::int64_t>(lowering.file.types.size(pointer.type->getPointeeType())));
  touch(lowering, kind, build.binary(Op::Add, pointer.value, build.binary(Op::Mul, element, size)),
        build.binary(Op::Mul, perLane, size), lowering.site(call.range));
  if (kind == ir::TouchKind::Read)
    lowering.fillUnknown(fragment.value, fragment.type.getNonReferenceType(), call.range,
                         ir::UnknownKind::Data, "a fragment", first);
  return ir::kNoValue;
}

Result matrixProduct(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.fillUnknown(call.args[0].value, call.args[0].type.getNonReferenceType(), call.range,
                       ir::UnknownKind::Data, "a fragment", lowering.build.builtin(ir::Builtin::ThreadRank));
  return ir::kNoValue;
}

/// A tile of several warps synchronises like a named barrier of its own.
Result syncWarps(Lowering& lowering, const Call& call, const Model& /*model*/) {
  constexpr std::int64_t kFirstFreeId = 16;
  ir::Builder& build = lowering.build;
  const Value threads = build.binary(Op::Mul, call.args[2].value, build.u32(kWarpSize));
  const Value tile = build.binary(Op::Div, build.builtin(ir::Builtin::ThreadRank), threads);
  const Value id = build.binary(Op::Add, build.binary(Op::Mul, threads, build.u32(kFirstFreeId)), tile);
  build.emit({.op = Op::NamedBarrier,
              .site = lowering.site(call.range),
              .args = {id, threads, build.boolean(true)}});
  return ir::kNoValue;
}

/// Collectives over a tile of several warps go through scratch memory of the library's own.
Result tileCollective(Lowering& lowering, const Call& call, const Model& model) {
  const TemplateArgumentList* tile = templateArguments(call.args[0].type);
  if (tile == nullptr || tile->get(0).getKind() != TemplateArgument::Integral) return std::nullopt;
  const std::int64_t size = tile->get(0).getAsIntegral().getExtValue();
  if (size <= kWarpSize) return std::nullopt;
  ir::Builder& build = lowering.build;
  const Value rank = build.builtin(ir::Builtin::ThreadRank);
  build.caveat(ir::LedgerKind::RoughModel, "the scratch memory of this collective is not followed",
               lowering.site(call.range));
  return lowering.unknownResult(call, ir::UnknownKind::Data, "a collective",
                                {build.u32(lowering.site(call.range)),
                                 model.variant != 0 ? build.binary(Op::Div, rank, build.u32(size)) : rank});
}

Result unmodelledSync(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.opaque(ir::OpaqueKind::Control, "this operation on a tile of several warps is not modelled",
                  call.range);
  return lowering.build.u32(0);
}

Result isTrue(Lowering& lowering, const Call& /*call*/, const Model& /*model*/) {
  return lowering.build.boolean(true);
}

}  // namespace

void addLibraryModels(ModelTable& table) {
  const auto addCub = [&](std::initializer_list<const char*> classes, Collective scope, unsigned traits) {
    for (const std::string name : classes)
      table["cub::" + name + "::*"] = {collective, ir::mode(scope), traits};
  };
  addCub({"BlockReduce", "BlockScan", "BlockLoad", "BlockStore", "BlockExchange", "BlockRadixSort",
          "BlockRadixRank", "BlockMergeSortStrategy", "BlockDiscontinuity", "BlockAdjacentDifference",
          "BlockShuffle", "BlockHistogram"},
         Collective::Block, CallGraph::kBarrier);
  addCub({"WarpLoad", "WarpStore"}, Collective::Warp, 0);
  addCub({"WarpReduce", "WarpScan"}, Collective::Shuffles, 0);

  table["nvcuda::wmma::load_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Read)};
  table["nvcuda::wmma::store_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Write)};
  table["nvcuda::wmma::mma_sync"] = {matrixProduct};

  const std::string groups = "cooperative_groups::";
  table[groups + "details::sync_warps"] = {syncWarps, 0, CallGraph::kBarrier};
  for (const char* name : {"last_releases", "arrive", "wait", "wait_for_specific_warp"})
    table[groups + "details::sync_warps_" + name] = {unmodelledSync};
  table[groups + "reduce"] = {tileCollective, 1};
  table[groups + "inclusive_scan"] = table[groups + "exclusive_scan"] = {tileCollective, 0};
  table[groups + "grid_group::is_valid"] = {isTrue};
}

}  // namespace smemlint::frontend
