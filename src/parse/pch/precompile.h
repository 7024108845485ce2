#pragma once

#include <clang/Basic/FileEntry.h>

#include <string>
#include <vector>

#include "../file_system.h"
#include "smemlint/model/parse_options.h"
#include "smemlint/support/file_dependencies.h"
#include "smemlint/support/records.h"

namespace smemlint::parse {

/// What decides whether precompiled headers may stand for their text.
struct PchValidity {
  using Include = std::pair<std::uint64_t, std::uint64_t>;

  std::vector<FileDependencies::Fact> dependencies;
  /// The sorted hashes of the macros that could matter: all their identifiers, and with a "(" those that they
  /// call, test or define.
  std::vector<std::uint64_t> words;
  std::vector<std::string>
      lookedFor;  ///< The names in their #include lines, which an include folder could hide.
  std::vector<std::uint64_t> headers;  ///< By hashOfHeader: those that were read.
  std::vector<Include> includes;       ///< Which includes which; sorted.

  [[nodiscard]] bool mentions(llvm::StringRef word) const;
};

std::uint64_t hashOfHeader(clang::FileEntryRef header);

struct Precompiled {
  PchValidity terms;
  std::string bytes;  ///< Empty if the headers have errors, or are not all the system's.
};

/// For the cache. Clang's bytes come first, where they are aligned; then the notes on them; then the size of
/// the first.
std::string pack(const std::string& bytes, const auto& notes) {
  return bytes + records::bytesOf(notes, static_cast<std::uint64_t>(bytes.size()));
}

template <typename Notes>
std::pair<std::string_view, std::optional<Notes>> unpack(std::string_view entry) {
  if (entry.size() < sizeof(std::uint64_t)) return {};
  const std::size_t end = entry.size() - sizeof(std::uint64_t);
  const std::uint64_t size = *records::fromBytes<std::uint64_t>(entry.substr(end));
  return {entry.substr(0, size), records::fromBytes<Notes>(entry.substr(size, end - size))};
}

/// Precompiles the prelude; or, if `generated` has that, its opening on top of it.
Precompiled precompile(ParseOptions options, std::vector<std::string> settings, const PchFiles& generated);

}  // namespace smemlint::parse
