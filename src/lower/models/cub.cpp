/// CUB is lowered from its source. This adds what the source does not show: the shape that a collective is
/// written for, and its contract.

#include <clang/AST/DeclTemplate.h>

#include "../lowering.h"
#include "models.h"

namespace smemlint::lower {
namespace {

using namespace clang;
using ir::Op;
using ir::Value;

/// Its template parameters are spelled BLOCK_DIM_X or BlockDimX, by version.
std::optional<Dim3> shapeOf(const CXXRecordDecl& collective) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&collective);
  if (instance == nullptr) return std::nullopt;
  Dim3 shape{.x = 0};
  for (const auto [parameter, argument] :
       llvm::zip(*instance->getSpecializedTemplate()->getTemplateParameters(),
                 instance->getTemplateArgs().asArray())) {
    std::string name = parameter->getName().lower();
    std::erase(name, '_');
    if (argument.getKind() != TemplateArgument::Integral || !name.starts_with("blockdim")) continue;
    (name.ends_with('x')   ? shape.x
     : name.ends_with('y') ? shape.y
                           : shape.z) = argument.getAsIntegral().getZExtValue();
  }
  return shape.x != 0 ? std::optional(shape) : std::nullopt;
}

/// A collective that synchronises the block needs another barrier before its storage is used again, even
/// where today's implementation gets by without. The first byte stands for the storage.
Model::Result collective(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const CXXRecordDecl& owner = *cast<CXXMethodDecl>(call.callee)->getParent();
  const auto field = llvm::find_if(
      owner.fields(), [](const FieldDecl* member) { return member->getName() == "temp_storage"; });
  if (field == owner.field_end() || call.self == ir::kNoValue || lowering.inCollective()) return std::nullopt;
  ir::Builder& build = lowering.build;
  const Value storage = lowering.memory.load(build.offset(call.self, lowering.file.types.offset(**field)),
                                             field->getType(), call.range);
  const ir::SiteId site = lowering.site(call.range, {.collective = true});
  const auto touch = [&](ir::TouchKind kind) {
    return ir::Instr{.op = Op::Touch, .mode = ir::mode(kind), .site = site, .args = {storage, build.u32(1)}};
  };

  ir::Code& code = build.program().code;
  const auto start = std::ssize(code);
  const Value result = lowering.calls.invokeCollective(call);
  if (const auto shape = shapeOf(owner)) build.program().statedShapes.insert(*shape);
  if (std::any_of(code.begin() + start, code.end(),
                  [](const ir::Instr& instr) { return instr.op == Op::Barrier; })) {
    code.insert(code.begin() + start, touch(ir::TouchKind::Claim));
    build.emit(touch(ir::TouchKind::Release));
  }
  return result;
}

}  // namespace

void addCubModels(ModelTable& table) {
  for (const std::string name :
       {"BlockAdjacentDifference", "BlockDiscontinuity", "BlockExchange", "BlockHistogram", "BlockLoad",
        "BlockMergeSortStrategy", "BlockRadixRank", "BlockRadixSort", "BlockReduce", "BlockScan",
        "BlockShuffle", "BlockStore", "WarpLoad", "WarpReduce", "WarpScan", "WarpStore"})
    table["cub::" + name + "::*"] = {.lower = collective, .usesBody = true};
}

}  // namespace smemlint::lower
