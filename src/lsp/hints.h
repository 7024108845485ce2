#pragma once

#include <llvm/Support/LSP/Protocol.h>

#include <span>

#include "view.h"

namespace smemlint::lsp {

/// One for each kernel and each of its shared variables.
std::vector<View::Hint> hintsFor(const std::string& file, std::span<const KernelResult> kernels);

/// The hover for the name at a position of a line; null if there is none.
llvm::json::Value hoverAt(std::span<const View::Hint> hints, std::string_view line,
                          llvm::lsp::Position position);

}  // namespace smemlint::lsp
