/// CUB's collectives are inlined. These handlers add their required block shape and storage reuse rule.

#include "../lowering.h"
#include "models.h"

namespace smemlint::lower {
namespace {

/// A collective's block shape, from template parameters named like BLOCK_DIM_X or BlockDimX.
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

/// Lowers a CUB collective. If it has a barrier, its temporary storage needs another before reuse, even if
/// the current CUB works without. The storage's first byte stands for all of it.
CallHandler::Result collective(const HandledCall& call) {
  const CXXRecordDecl& owner = *cast<CXXMethodDecl>(call.callee)->getParent();
  const auto field = llvm::find_if(
      owner.fields(), [](const FieldDecl* member) { return member->getName() == "temp_storage"; });
  if (field == owner.field_end() || call.self == kNoValue || call.state.origins.position.inCollective)
    return std::nullopt;
  ir::Builder& build = call.build;
  const Value storage = call.memory.load(build.offset(call.self, call.file.types.offset(**field)),
                                         field->getType(), call.range);
  const ir::SiteId site = call.site({.collective = true});
  const auto touch = [&](ir::TouchKind kind) {
    return ir::Instr{.op = Op::Touch, .mode = ir::mode(kind), .site = site, .args = {storage, build.u32(1)}};
  };

  ir::Code& code = build.program().code;
  const auto start = std::ssize(code);
  const Value result = call.calls.invokeCollective(call);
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
