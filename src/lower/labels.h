#pragma once

#include <clang/AST/Expr.h>

#include <string>

namespace smemlint::lower {

/// What the user would call the value of an expression within `statement`: a variable, a member, an element
/// or a method's result such as `x.size(1)`; else the variable that it goes into; else nothing. Macros are
/// looked through.
std::string labelOf(const clang::Expr& expression, const clang::Stmt* statement,
                    const clang::ASTContext& ast);

}  // namespace smemlint::lower
