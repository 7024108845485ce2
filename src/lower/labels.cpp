#include "labels.h"

#include <clang/AST/ExprCXX.h>
#include <fmt/ranges.h>

namespace smemlint::lower {
namespace {

using namespace clang;
using Text = std::optional<std::string>;

constexpr std::size_t kLongestLabel = 60;

/// Spells the expressions that name data, with plain arithmetic in their indices and arguments.
class PathSpeller {
 public:
  explicit PathSpeller(const ASTContext& ast) : ast_(ast) {}

  [[nodiscard]] Text path(const Expr& wrapped) const {
    const Expr& expression = bare(wrapped);
    if (const auto* reference = dyn_cast<DeclRefExpr>(&expression))
      return isa<FunctionDecl>(reference->getDecl()) ? Text() : nameOf(*reference->getDecl());
    if (const auto* member = dyn_cast<MemberExpr>(&expression)) return memberPath(*member);
    if (const auto* property = dyn_cast<MSPropertyRefExpr>(&expression))
      return join("{}.{}", path(*property->getBaseExpr()), nameOf(*property->getPropertyDecl()));
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression))
      return join("{}[{}]", path(*element->getBase()), operand(*element->getIdx()));
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&expression)) {
      if (call->getOperator() == OO_Subscript)
        return join("{}[{}]", path(*call->getArg(0)), operand(*call->getArg(1)));
      return call->getOperator() == OO_Arrow ? path(*call->getArg(0)) : Text();
    }
    if (const auto* call = dyn_cast<CXXMemberCallExpr>(&expression)) return methodCall(*call);
    if (const auto* call = dyn_cast<CallExpr>(&expression))
      return isCachedLoad(*call) ? pointee(*call->getArg(0)) : Text();
    const auto* unary = dyn_cast<UnaryOperator>(&expression);
    return unary != nullptr && unary->getOpcode() == UO_Deref ? pointee(*unary->getSubExpr()) : Text();
  }

  static const Expr& bare(const Expr& expression) {
    const Expr* inner = expression.IgnoreImplicit()->IgnoreParenCasts();
    const auto* builtin = dyn_cast<PseudoObjectExpr>(inner);
    if (const auto* shared = dyn_cast<OpaqueValueExpr>(inner);
        shared != nullptr && shared->getSourceExpr() != nullptr)
      inner = shared->getSourceExpr();
    return builtin != nullptr     ? *builtin->getSyntacticForm()
           : inner == &expression ? expression
                                  : bare(*inner);
  }

 private:
  static Text join(fmt::format_string<const std::string&, const std::string&> format, const Text& left,
                   const Text& right) {
    return left && right ? Text(fmt::format(format, *left, *right)) : Text();
  }

  static Text nameOf(const NamedDecl& declaration) {
    const IdentifierInfo* name = declaration.getIdentifier();
    return name != nullptr && !name->getName().starts_with("__") && !name->getName().starts_with("_M_")
               ? Text(name->getName())
               : Text();
  }

  /// `__ldg` and its kin.
  static bool isCachedLoad(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    return callee != nullptr && callee->getIdentifier() != nullptr && callee->getName().starts_with("__ld") &&
           call.getNumArgs() == 1;
  }

  [[nodiscard]] Text pointee(const Expr& pointer) const {
    if (const auto* sum = dyn_cast<BinaryOperator>(&bare(pointer));
        sum != nullptr && sum->getOpcode() == BO_Add)
      return join("{}[{}]", path(*sum->getLHS()), operand(*sum->getRHS()));
    const auto* address = dyn_cast<UnaryOperator>(&bare(pointer));
    return address != nullptr && address->getOpcode() == UO_AddrOf ? path(*address->getSubExpr())
                                                                   : join("{}{}", "*", path(pointer));
  }

  [[nodiscard]] Text memberPath(const MemberExpr& member) const {
    Text name = nameOf(*member.getMemberDecl());
    if (isa<CXXThisExpr>(bare(*member.getBase()))) return name;
    return member.isArrow() ? join("{}->{}", path(*member.getBase()), name)
                            : join("{}.{}", path(*member.getBase()), name);
  }

  [[nodiscard]] Text methodCall(const CXXMemberCallExpr& call) const {
    std::vector<std::string> arguments;
    for (const Expr* argument : call.arguments()) {
      if (isa<CXXDefaultArgExpr>(argument)) break;
      const Text text = operand(*argument);
      if (!text) return {};
      arguments.push_back(*text);
    }
    return join("{}({})", path(*call.getCallee()), fmt::to_string(fmt::join(arguments, ", ")));
  }

  [[nodiscard]] Text operand(const Expr& wrapped, bool isNested = false) const {
    const Expr& expression = bare(wrapped);
    if (!expression.isValueDependent() && expression.getType()->isIntegerType()) {
      if (const auto number = expression.getIntegerConstantExpr(ast_)) return toString(*number, 10);
    }
    const auto* binary = dyn_cast<BinaryOperator>(&expression);
    if (binary == nullptr) return path(expression);
    const bool isSum = binary->isAdditiveOp();
    const Text left = join("{} {}", operand(*binary->getLHS(), !isSum), binary->getOpcodeStr().str());
    const Text right = operand(*binary->getRHS(), binary->getOpcode() != BO_Add);
    return isNested ? join("({} {})", left, right) : join("{} {}", left, right);
  }

  const ASTContext& ast_;
};

/// The variable or member that a statement sets to just this expression.
Text targetOf(const Expr& expression, const Stmt* statement, const PathSpeller& speller) {
  const auto isWhole = [&](const Expr* value) {
    return value != nullptr && &PathSpeller::bare(*value) == &PathSpeller::bare(expression);
  };
  if (const auto* declarations = dyn_cast_or_null<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && isWhole(variable->getInit())) return variable->getNameAsString();
    }
  }
  const auto* whole = dyn_cast_or_null<Expr>(statement);
  const auto* assignment = whole != nullptr ? dyn_cast<BinaryOperator>(whole->IgnoreImplicit()) : nullptr;
  return assignment != nullptr && assignment->getOpcode() == BO_Assign && isWhole(assignment->getRHS())
             ? speller.path(*assignment->getLHS())
             : Text();
}

}  // namespace

std::string labelOf(const Expr& expression, const Stmt* statement, const ASTContext& ast) {
  const PathSpeller speller(ast);
  const Text own = speller.path(expression);
  return own && own->size() <= kLongestLabel ? *own : targetOf(expression, statement, speller).value_or("");
}

}  // namespace smemlint::lower
