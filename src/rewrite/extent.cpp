#include <fmt/ranges.h>

#include "fixes.h"

namespace smemlint::rewrite {
namespace {

/// A polynomial over source names, which are assumed positive.
class Polynomial {
 public:
  Polynomial(std::int64_t constant) { add({}, constant); }  // NOLINT(*-explicit-*): numbers are polynomials.
  explicit Polynomial(std::string name) { add({std::move(name)}, 1); }

  Polynomial operator+(Polynomial sum) const {
    for (const auto& [names, factor] : terms_) sum.add(names, factor);
    return sum;
  }
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial& other) const {
    Polynomial product = 0;
    for (const auto& [names, factor] : terms_) {
      for (const auto& [otherNames, otherFactor] : other.terms_) {
        Names all = names;
        all.insert(otherNames.begin(), otherNames.end());
        product.add(all, factor * otherFactor);
      }
    }
    return product;
  }
  bool operator==(const Polynomial&) const = default;

  [[nodiscard]] bool isAtLeast(const Polynomial& other) const {
    std::int64_t least = 0;
    for (const auto& [names, factor] : (*this - other).terms_) {
      if (factor < 0 && !names.empty()) return false;
      least += factor;
    }
    return least >= 0;
  }

  [[nodiscard]] std::string text(bool asFactor) const {
    std::string text;
    for (const auto& [names, factor] : llvm::reverse(terms_)) {
      std::vector<std::string> factors(names.begin(), names.end());
      if (std::abs(factor) != 1 || names.empty())
        factors.insert(factors.begin(), std::to_string(std::abs(factor)));
      text += fmt::format("{}{}", factor < 0 ? " - " : text.empty() ? "" : " + ", fmt::join(factors, " * "));
    }
    return text.empty() ? "0" : asFactor && terms_.size() > 1 ? "(" + text + ")" : text;
  }

 private:
  using Names = std::multiset<std::string>;

  void add(const Names& names, std::int64_t factor) {
    terms_[names] += factor;
    if (terms_[names] == 0) terms_.erase(names);
  }

  std::map<Names, std::int64_t> terms_;
};

struct Range {
  Polynomial low;
  Polynomial high;
};

Range exactly(const Polynomial& value) { return {value, value}; }

/// Interval analysis of array indices, with polynomial bounds.
class IndexBounds {
 public:
  IndexBounds(const EditBuilder& writer, ExpressionScope site, bool heedsGuards)
      : writer_(writer), syntax_(writer.syntax), site_(site), heedsGuards_(heedsGuards) {}

  /// The largest stored index plus one. Nothing if no index has a bound, or the bounds are incomparable.
  std::optional<Polynomial> extent(const VarDecl& array) {
    std::vector<Polynomial> counts;
    gather(array, counts);
    const auto largest = llvm::find_if(counts, [&](const Polynomial& count) {
      return llvm::all_of(counts, [&](const Polynomial& other) { return count.isAtLeast(other); });
    });
    return largest != counts.end() ? std::optional(*largest) : std::nullopt;
  }

 private:
  void gather(const VarDecl& array, std::vector<Polynomial>& counts) {
    if (!followed_.insert(&array).second) return;
    for (const FunctionDecl* function : syntax_.deviceFunctions) {
      for (const DeclRefExpr* use : nodesIn<DeclRefExpr>(function->getBody())) {
        if (use->getDecl() != &array) continue;
        const Stmt* user = syntax_.user(*use);
        if (const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(user);
            element != nullptr && isStored(*element)) {
          if (const std::optional<Range> index = tryRange(*element->getIdx()))
            counts.push_back(index->high + 1);
        } else if (const auto* call = dyn_cast_or_null<CallExpr>(user);
                   call != nullptr && !isa<CXXOperatorCallExpr>(call) && calleeOf(*call) != nullptr) {
          for (const auto [argument, parameter] :
               llvm::zip(call->arguments(), calleeOf(*call)->parameters())) {
            if (argument->IgnoreParenImpCasts() == use) gather(*parameter, counts);
          }
        }
      }
    }
  }

  [[nodiscard]] bool isStored(const Expr& element) const {
    const Stmt* user = syntax_.user(element);
    if (const auto* member = dyn_cast_or_null<MemberExpr>(user)) return isStored(*member);
    return user != nullptr && targetOf(*user) != nullptr &&
           targetOf(*user)->IgnoreParenImpCasts() == &element;
  }

  std::optional<Range> tryRange(const Expr& expression) {
    try {
      return range(expression);
    } catch (const EditNotPossible&) {
      return std::nullopt;
    }
  }

  Range range(const Expr& written) {
    const Expr& expression = *written.IgnoreImpCasts();
    if (const auto* argument = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression);
        argument != nullptr && site_.launch == nullptr)
      return exactly(Polynomial(argument->getParameter()->getNameAsString()));
    if (const auto* literal = dyn_cast<IntegerLiteral>(&expression)) {
      // Keep a macro's name, so that the fix follows changes to its value.
      const bool named = syntax_.ast.getSourceManager().isMacroBodyExpansion(literal->getLocation());
      return exactly(named ? Polynomial(writer_.text(*literal)) : literal->getValue().getSExtValue());
    }
    if (const auto* paren = dyn_cast<ParenExpr>(&expression)) return range(*paren->getSubExpr());
    if (const auto* converted = dyn_cast<ExplicitCastExpr>(&expression))
      return range(*converted->getSubExpr());
    if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) return arithmetic(*binary);
    std::optional<Range> own =
        isa<PseudoObjectExpr>(expression) ? builtIn(expression) : variable(expect<DeclRefExpr>(&expression));
    if (own && own->low == own->high) return *own;
    if (const std::optional<Polynomial> limit = limitOf(expression, heedsGuards_ && own)) return {0, *limit};
    require(own.has_value());
    return *own;
  }

  Range arithmetic(const BinaryOperator& binary) {
    const Range right = range(*binary.getRHS());
    if (binary.getOpcode() == BO_Rem) return {0, right.high - 1};
    if (binary.getOpcode() == BO_And) return {0, right.high};
    const Range left = range(*binary.getLHS());
    switch (binary.getOpcode()) {
      case BO_Add: return {left.low + right.low, left.high + right.high};
      case BO_Sub: return {left.low - right.high, left.high - right.low};
      case BO_Mul: return {left.low * right.low, left.high * right.high};
      case BO_Div:
      case BO_Shr: {
        require(right.low == right.high);
        const Polynomial quotient(fmt::format("({} {} {})", left.high.text(true), binary.getOpcodeStr().str(),
                                              isa<BinaryOperator>(binary.getRHS()->IgnoreParenImpCasts()) ||
                                                      variableNamed(binary.getRHS()) != nullptr
                                                  ? "(" + right.low.text(false) + ")"
                                                  : right.low.text(true)));
        return {left.low == left.high ? quotient : 0, quotient};
      }
      default: throw EditNotPossible{};
    }
  }

  std::optional<Range> builtIn(const Expr& expression) {
    const auto& property = expect<MSPropertyRefExpr>(cast<PseudoObjectExpr>(expression).getSyntacticForm());
    const auto* base = dyn_cast<OpaqueValueExpr>(property.getBaseExpr());
    const StringRef name =
        expect<VarDecl>(variableNamed(base != nullptr ? base->getSourceExpr() : property.getBaseExpr()))
            .getName();
    const std::string axis = property.getPropertyDecl()->getNameAsString();
    Polynomial size("blockDim." + axis);
    if (site_.launch != nullptr) {
      const Expr& block = *site_.launch->getConfig()->getArg(1)->IgnoreUnlessSpelledInSource();
      size = !block.getType()->isIntegerType() ? Polynomial(hostText(block) + "." + axis)
             : axis == "x"                     ? Polynomial(hostText(block))
                                               : 1;
    }
    if (name == "threadIdx") return Range{0, size - 1};
    return name == "blockDim" ? std::optional(exactly(size)) : std::nullopt;
  }

  std::optional<Range> variable(const DeclRefExpr& use) {
    const auto* declared = dyn_cast<VarDecl>(use.getDecl());
    if (declared == nullptr || !declared->isLocalVarDeclOrParm()) {
      require(use.isEvaluatable(syntax_.ast));
      return exactly(Polynomial(writer_.text(use)));
    }
    if (!syntax_.isNeverChanged(*declared)) return std::nullopt;
    const auto* parameter = dyn_cast<ParmVarDecl>(declared);
    if (parameter == nullptr) return declared->hasInit() ? tryRange(*declared->getInit()) : std::nullopt;
    require(parameter->getDeclContext() == site_.function);
    return exactly(Polynomial(site_.launch != nullptr
                                  ? hostText(*site_.launch->getArg(parameter->getFunctionScopeIndex()))
                                  : parameter->getNameAsString()));
  }

  /// The upper bound from the innermost enclosing `for` (or `if`) that tests `expression < limit`.
  std::optional<Polynomial> limitOf(const Expr& expression, bool fromBranches) {
    for (const Stmt* at = syntax_.parent(expression); at != nullptr; at = syntax_.parent(*at)) {
      const Expr* condition = nullptr;
      if (const auto* loop = dyn_cast<ForStmt>(at);
          loop != nullptr && syntax_.contains(*loop->getBody(), expression))
        condition = loop->getCond();
      else if (const auto* branch = dyn_cast<IfStmt>(at);
               branch != nullptr && fromBranches && syntax_.contains(*branch->getThen(), expression))
        condition = branch->getCond();
      const BinaryOperator* test = asUpperBound(condition);
      if (test == nullptr || writer_.text(*test->getLHS()) != writer_.text(expression)) continue;
      if (const std::optional<Range> limit = tryRange(*test->getRHS()))
        return limit->high - (test->getOpcode() == BO_LT ? 1 : 0);
    }
    return std::nullopt;
  }

  /// A launch argument's text. The fix evaluates it twice, so it must have no side effects.
  [[nodiscard]] std::string hostText(const Expr& argument) const {
    const Expr& written = *argument.IgnoreUnlessSpelledInSource();
    require(!written.HasSideEffects(syntax_.ast, /*IncludePossibleEffects=*/false));
    return writer_.operand(written, BO_PtrMemI);
  }

  const EditBuilder& writer_;
  const KernelAstIndex& syntax_;
  ExpressionScope site_;
  bool heedsGuards_;
  std::set<const VarDecl*> followed_;
};

}  // namespace

std::string extentOf(const VarDecl& array, const EditBuilder& writer, ExpressionScope site, bool asFactor) {
  for (const bool heedsGuards : {true, false}) {
    if (const auto extent = IndexBounds(writer, site, heedsGuards).extent(array))
      return extent->text(asFactor);
  }
  throw EditNotPossible{};
}

}  // namespace smemlint::rewrite
