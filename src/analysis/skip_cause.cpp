#include "skip_cause.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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

/// Whether an error quotes a name that starts like a part of the header's path.
bool pointsTo(StringRef error, StringRef header) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(header, words, "/_.-");
  if (isTorchHeader(header)) words = {"at'", "at::", "AT_", "c10", "torch", "THC"};
  return llvm::any_of(words, [&](StringRef word) {
    return word.size() > 2 && !llvm::is_contained({"cuda", "cuh", "hpp"}, word) &&
           error.contains_insensitive('\'' + word.str());
  });
}

std::string cureFor(const LocatedMessage& header) {
  return isTorchHeader(header.message)
             ? "PyTorch's headers are missing; activate an environment that has them"
             : fmt::format("the header '{}' is missing; give its folder with -I", header.message);
}

/// What lies behind the kernel's own error, and how to cure it; empty if that error is the first cause.
std::string causeOf(const KernelResult& kernel, StringRef own, const FileResult& result) {
  const std::vector<LocatedMessage>& headers = result.missingHeaders;
  const auto headerFor = [&](StringRef error) {
    return llvm::find_if(headers,
                         [&](const LocatedMessage& header) { return pointsTo(error, header.message); });
  };
  if (const auto header = headerFor(own); header != headers.end()) return cureFor(*header);

  // Errors mostly follow from a name that is not declared.
  const auto first = llvm::find_if(result.compileErrors, [](const LocatedMessage& error) {
    return !undeclaredName(error.message).empty();
  });
  const bool isOwn = looksLikeMacro(undeclaredName(own)) || first == result.compileErrors.end() ||
                     own.contains(first->message);
  const StringRef error = isOwn ? own : first->message;
  const StringRef name = undeclaredName(error);
  if (name.empty()) return {};
  if (const auto header = headerFor(error); header != headers.end()) return cureFor(*header);
  const auto other = std::ranges::min_element(
      headers, {}, [](const LocatedMessage& header) { return isTorchHeader(header.message); });
  const std::string at =
      isOwn ? "" : fmt::format("{}: {}; ", facts::lineName(first->where, kernel.where), error.str());
  if (looksLikeMacro(name))
    return fmt::format("{}if the build defines {}, give it with -D{}", at, name.str(),
                       other != headers.end() ? "; otherwise " + cureFor(*other) : "");
  if (other != headers.end()) return cureFor(*other);
  return isOwn || !undeclaredName(own).empty() ? "" : at + "that may be the first cause";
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
