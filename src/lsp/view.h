#pragma once

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include <map>
#include <span>

#include "smemlint/lsp/server.h"

namespace smemlint::lsp {

/// The client's URI for each open file.
using Uris = std::map<std::string, std::string>;

/// What the editor shows for one file. Passed between processes as JSON.
struct DocumentReport {
  struct Hint {
    std::string name;
    int line = -1;  ///< The 0-based declaration line; -1 in another file.
    std::string markdown;
  };

  std::vector<llvm::json::Value> diagnostics;
  std::vector<llvm::json::Value> actions;
  std::vector<Hint> hints;
  std::vector<std::string> reads;
};

DocumentReport viewOf(const std::string& file, const CheckResult& checked, SourceTexts& sources,
                      const Uris& uris);
DocumentReport viewOfFailure(std::string_view cause);

llvm::json::Value toJSON(const DocumentReport& view);
bool fromJSON(const llvm::json::Value& value, DocumentReport& view, llvm::json::Path where);

/// Builds the hover text of each kernel and shared variable.
std::vector<DocumentReport::Hint> hintsFor(const std::string& file, std::span<const KernelResult> kernels);

/// The hover for the name at a position of a line; null if there is none.
llvm::json::Value hoverAt(std::span<const DocumentReport::Hint> hints, std::string_view line,
                          llvm::lsp::Position position);

}  // namespace smemlint::lsp
