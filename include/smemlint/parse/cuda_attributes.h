#pragma once

namespace clang {
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace smemlint::parse {

bool isKernel(const clang::FunctionDecl& function);
bool runsOnHost(const clang::FunctionDecl& function);
bool isShared(const clang::VarDecl& variable);

}  // namespace smemlint::parse
