#include <fmt/ranges.h>

#include "fixes.h"

namespace smemlint::rewrite {
namespace {

struct Subarray {
  const VarDecl* variable;
  const DeclStmt* statement;  ///< Null at file scope.
  QualType element;
  std::int64_t offset;
  std::int64_t alignment;
};

/// Makes overlapping `extern __shared__` arrays consecutive, by turning all but the first into pointers.
class BufferSplitter {
 public:
  BufferSplitter(EditBuilder& writer, const repair::SplitDynamicBuffer& repair)
      : writer_(writer), syntax_(writer.syntax) {
    for (const auto& [declaration, offset] : repair.parts) {
      const VarDecl& variable = syntax_.variableAt(declaration);
      const ArrayType* array = syntax_.ast.getAsArrayType(variable.getType());
      require(!isa<ParmVarDecl>(variable) && (array != nullptr || syntax_.isNeverChanged(variable)));
      const QualType element =
          array != nullptr ? array->getElementType() : variable.getType()->getPointeeType();
      require(!element.isNull() && !element->isIncompleteType() && !element->isArrayType());
      parts_.push_back({&variable, syntax_.declarationOf(variable), element, offset,
                        syntax_.ast.getTypeAlignInChars(element).getQuantity()});
    }
    require(parts_.size() >= 2);
    // On ties, arrays in device functions go last, because the kernel cannot name them.
    std::ranges::stable_sort(parts_, {}, [&](const Subarray& part) {
      return std::tuple(part.offset, -part.alignment,
                        part.statement != nullptr && &syntax_.functionOf(*part.statement) != &syntax_.kernel);
    });
  }

  void declareParts() {
    for (const FunctionDecl* function : syntax_.deviceFunctions) {
      declareLocalParts(*function);
      shadowFileScopeParts(*function);
    }
    for (const Subarray& part : llvm::drop_begin(parts_)) {
      if (part.statement == nullptr && isUsedOnlyHere(*part.variable))
        writer_.removeDeclaration(*part.variable);
    }
  }

  void resizeLaunches() {
    bool found = false;
    for (const FunctionDecl* caller : syntax_.graph.callers(&syntax_.kernel)) {
      for (const CUDAKernelCallExpr* launch : nodesIn<CUDAKernelCallExpr>(caller->getBody())) {
        if (calleeOf(*launch) != &syntax_.kernel) continue;
        const CallExpr& configuration = *launch->getConfig();
        require(configuration.getNumArgs() > 2 && !isa<CXXDefaultArgExpr>(configuration.getArg(2)));
        writer_.replaceTokens(configuration.getArg(2)->getSourceRange(),
                              bytesBefore(parts_.size(), {&syntax_.kernel, launch}));
        found = true;
      }
    }
    require(found);
  }

 private:
  [[nodiscard]] std::string typeOf(const Subarray& part) const {
    return syntax_.typeName(syntax_.ast.getPointerType(part.element));
  }

  /// Source text for the element count of array `index`, rounded up so that the next array is aligned.
  [[nodiscard]] std::string length(std::size_t index, ExpressionScope site, bool asFactor) const {
    const Subarray& part = parts_[index];
    const std::int64_t needed = index + 1 < parts_.size() ? parts_[index + 1].alignment : 1;
    if (needed <= part.alignment) return extentOf(*part.variable, writer_, site, asFactor);
    return fmt::format("({0} + {1}) / {2} * {2}", extentOf(*part.variable, writer_, site, false),
                       needed / part.alignment - 1, needed / part.alignment);
  }

  [[nodiscard]] std::string bytesBefore(std::size_t end, ExpressionScope site) const {
    require(parts_.front().offset == 0);
    std::vector<std::string> terms;
    for (std::size_t index = 0; index < end; ++index)
      terms.push_back(
          fmt::format("{} * sizeof({})", length(index, site, true), syntax_.typeName(parts_[index].element)));
    return fmt::format("{}", fmt::join(terms, " + "));
  }

  Lines declaration(std::size_t index, const FunctionDecl& function, bool seesPrevious) {
    const Subarray& part = parts_[index];
    const std::string name = part.variable->getNameAsString();
    if (index == 0 && part.statement->isSingleDecl()) return {writer_.text(*part.statement)};
    if (index == 0) {
      require(part.variable->hasExternalStorage() && !part.variable->hasAttr<AlignedAttr>());
      return {fmt::format("extern __shared__ {} {}[];", syntax_.typeName(part.element), name)};
    }
    Lines lines;
    std::string start;
    if (seesPrevious) {
      start = parts_[index - 1].variable->getNameAsString() + " + " + length(index - 1, {&function}, false);
    } else {
      const std::string buffer = writer_.freshName("dynamicBytes", function);
      lines = {fmt::format("extern __shared__ __align__(16) unsigned char {}[];", buffer)};
      start = buffer + " + " + bytesBefore(index, {&function});
    }
    const bool converts = !seesPrevious || typeOf(part) != typeOf(parts_[index - 1]);
    lines.push_back(
        fmt::format("{} {} = {};", typeOf(part), name,
                    converts ? fmt::format("reinterpret_cast<{}>({})", typeOf(part), start) : start));
    return lines;
  }

  /// Redeclares a function's arrays as pointers, each after the array that precedes it in memory and that it
  /// names.
  void declareLocalParts(const FunctionDecl& function) {
    const SourceManager& sources = syntax_.ast.getSourceManager();
    llvm::MapVector<const DeclStmt*, Lines> rewritten;
    const DeclStmt* previous = nullptr;
    for (const auto [index, part] : llvm::enumerate(parts_)) {
      if (part.statement == nullptr || &syntax_.functionOf(*part.statement) != &function) {
        previous = nullptr;
        continue;
      }
      for (const Decl* declared : part.statement->decls())
        require(llvm::is_contained(
            llvm::map_range(parts_, [](const Subarray& other) -> const Decl* { return other.variable; }),
            declared));
      const bool seesPrevious = previous != nullptr || (index == 1 && parts_[0].statement == nullptr);
      if (previous == nullptr ||
          sources.isBeforeInTranslationUnit(previous->getBeginLoc(), part.statement->getBeginLoc()))
        previous = part.statement;
      rewritten.try_emplace(part.statement);
      llvm::append_range(rewritten[previous], declaration(index, function, seesPrevious));
    }
    for (const auto& [statement, lines] : rewritten) {
      if (lines != Lines{writer_.text(*statement)}) writer_.replace(*statement, lines);
    }
  }

  void shadowFileScopeParts(const FunctionDecl& function) {
    bool seesPrevious = parts_.front().statement == nullptr;
    for (std::size_t index = 1; index < parts_.size(); ++index) {
      const bool used =
          parts_[index].statement == nullptr && mentions(function.getBody(), *parts_[index].variable);
      if (used)
        writer_.insertBefore(*expect<CompoundStmt>(function.getBody()).body_front(),
                             declaration(index, function, seesPrevious));
      seesPrevious = used;
    }
  }

  [[nodiscard]] bool isUsedOnlyHere(const VarDecl& variable) const {
    const bool sharesStatement =
        llvm::any_of(variable.getLexicalDeclContext()->noload_decls(), [&](const Decl* other) {
          return other != &variable && other->getBeginLoc() == variable.getBeginLoc();
        });
    return !sharesStatement && syntax_.ast.getSourceManager().isInMainFile(variable.getLocation()) &&
           llvm::all_of(syntax_.graph.functions(), [&](const FunctionDecl* function) {
             return syntax_.deviceFunctions.contains(function) || !mentions(function->getBody(), variable);
           });
  }

  EditBuilder& writer_;
  const KernelAstIndex& syntax_;
  std::vector<Subarray> parts_;
};

}  // namespace

Fix carve(EditBuilder& writer, const repair::SplitDynamicBuffer& repair, bool resizeLaunches) {
  BufferSplitter carver(writer, repair);
  carver.declareParts();
  if (resizeLaunches) carver.resizeLaunches();
  return writer.finish(resizeLaunches ? "lay the arrays end to end, and launch with room for all"
                                      : "lay the arrays end to end; every launch must give room for all");
}

}  // namespace smemlint::rewrite
