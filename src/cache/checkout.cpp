#include "smemlint/cache/checkout.h"

#include "smemlint/support/files.h"

namespace smemlint::cache {
namespace {

/// Replaces the repository's root path in cached text. It cannot clash, since no path holds a NUL.
constexpr std::string_view kMark{"\0root\0", 6};

}  // namespace

RepositoryRoot::RepositoryRoot(const ParseOptions& options)
    : root_(rootOf(options.file, options.directory)) {}

std::string RepositoryRoot::withoutRoot(std::string_view text) const {
  std::string result;
  for (std::size_t at = 0; !root_.empty() && (at = text.find(root_)) != std::string_view::npos;) {
    result += text.substr(0, at);
    text.remove_prefix(at + root_.size());
    result += text.empty() || text.front() == '/' ? kMark : root_;
  }
  return result += text;
}

void RepositoryRoot::restoreRoot(std::string& text) const {
  for (std::size_t at = 0; (at = text.find(kMark, at)) != std::string::npos; at += root_.size())
    text.replace(at, kMark.size(), root_);
}

}  // namespace smemlint::cache
