#include "skip_cause.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "smemlint/facts/wording.h"
#include "smemlint/support/torch_headers.h"

namespace smemlint::analysis {
namespace {

using llvm::StringRef;

/// The name that an error says is not declared; empty for any other error.
StringRef undeclaredName(StringRef error) {
  const bool isUndeclared =
      llvm::any_of(std::array{"unknown type name", "undeclared identifier", "no member named",
                              "no template named", "no type named", "incomplete type"},
                   [&](StringRef words) { return error.contains(words); });
  return isUndeclared ? error.split('\'').second.split('\'').first : "";
}

bool looksLikeMacro(StringRef name) { return name.size() > 1 && name == name.upper(); }

/// The missing header that is likeliest to declare the name that `error` lacks; null if none is missing.
const LocatedMessage* headerFor(StringRef error, const std::vector<LocatedMessage>& headers) {
  const std::string text = error.lower();
  const auto likelihood = [&](const LocatedMessage& header) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(header.message, words, "/_.-");
    const bool isNamed = llvm::any_of(words, [&](StringRef word) {
      return word.size() > 2 && !llvm::is_contained({"cuda", "cuh", "hpp"}, word) &&
             text.find('\'' + word.lower()) != std::string::npos;
    });
    return std::pair(isNamed, !isTorchHeader(header.message));
  };
  const auto best = std::ranges::max_element(headers, {}, likelihood);
  return best != headers.end() ? &*best : nullptr;
}

/// What lies behind the kernel's own error, and how to cure it; empty if that error is the first cause.
std::string causeOf(const KernelResult& kernel, StringRef own, const FileResult& result) {
  // A name that is not declared is a cause of its own. Other errors often follow from such a one.
  const auto first = llvm::find_if(result.compileErrors, [](const LocatedMessage& error) {
    return !undeclaredName(error.message).empty();
  });
  const bool isOwn = !undeclaredName(own).empty() || first == result.compileErrors.end();
  const StringRef error = isOwn ? own : first->message;
  const StringRef name = undeclaredName(error);
  if (name.empty()) return {};
  const std::string at =
      isOwn ? "" : fmt::format("{}: {}; ", facts::lineName(first->where, kernel.where), error.str());
  const LocatedMessage* header = headerFor(error, result.missingHeaders);
  if (header != nullptr && !isTorchHeader(header->message))
    return fmt::format("the header '{}' is missing; give its folder with -I", header->message);
  const bool isOfTorch = llvm::any_of(std::array{"'at", "'c10", "'torch", "'AT_", "'C10_", "'TORCH_", "'TH"},
                                      [&](StringRef start) { return error.contains(start); });
  if (looksLikeMacro(name) && !isOfTorch)
    return fmt::format("{}if the build defines {}, give it with -D", at, name.str());
  if (header != nullptr) return at + "PyTorch's headers are missing; activate an environment that has them";
  return isOwn ? "" : at + "that may be the first cause";
}

}  // namespace

void explainSkips(FileResult& result) {
  for (KernelResult& kernel : result.kernels) {
    const auto skip = llvm::find_if(
        kernel.ledger, [](const ir::LedgerEntry& entry) { return entry.kind == ir::LedgerKind::UnreadCode; });
    if (skip == kernel.ledger.end()) continue;
    const bool isOfError = StringRef(skip->message).contains("compile") ||
                           llvm::any_of(result.compileErrors, [&](const LocatedMessage& error) {
                             return error.message == skip->message;
                           });
    if (const std::string cause = isOfError ? causeOf(kernel, skip->message, result) : ""; !cause.empty())
      kernel.reason = fmt::format("{} ({})", cause, kernel.reason);
  }
}

}  // namespace smemlint::analysis
