#pragma once

#include <llvm/Support/JSON.h>

#include <map>

#include "smemlint/lsp/server.h"

namespace smemlint::lsp {

/// The URIs under which the client knows its open files.
using Uris = std::map<std::string, std::string>;

/// All that the editor is shown of one file, ready to be sent. It travels between processes as JSON.
struct View {
  /// What a hover over a name shows.
  struct Hint {
    std::string name;
    int line = -1;  ///< Of its declaration, from 0; -1 in another file.
    std::string markdown;
  };

  std::vector<llvm::json::Value> diagnostics;
  std::vector<llvm::json::Value> actions;
  std::vector<Hint> hints;
  std::vector<std::string> reads;
};

View viewOf(const std::string& file, const Checked& checked, Sources& sources, const Uris& uris);
View viewOfFailure(std::string_view cause);

llvm::json::Value toJSON(const View& view);
bool fromJSON(const llvm::json::Value& value, View& view, llvm::json::Path where);

}  // namespace smemlint::lsp
