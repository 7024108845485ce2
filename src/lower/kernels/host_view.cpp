#include "host_view.h"

#include "smemlint/lower/call_graph.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::lower {

using namespace clang;

HostView::HostView(const Parsed& parsed)
    : parsed_(parsed), variation_(parsed.context.getSourceManager(), parsed.traces.deviceOnly) {
  for (const SourceRange text : parsed_.traces.skipped) {
    if (llvm::none_of(parsed_.traces.deviceOnly, [&](SourceRange group) { return overlap(group, text); }))
      continue;
    StringRef before;
    forEachToken(parsed_.context, text.getBegin(), [&](StringRef token, SourceLocation where) {
      if (where >= text.getEnd()) return false;
      if (std::exchange(before, token) != "void") hostOnlyUses_.try_emplace(token, where);
      return true;
    });
  }
}

SourceLocation HostView::difference(const FunctionDecl& function) {
  if (parsed_.traces.deviceOnly.empty()) return {};
  if (function.getIdentifier() != nullptr && hostOnlyUses_.contains(function.getName()))
    return hostOnlyUses_.lookup(function.getName());
  return runsOnHost(function) && variation_.affects(function) ? function.getLocation() : SourceLocation();
}

}  // namespace smemlint::lower
