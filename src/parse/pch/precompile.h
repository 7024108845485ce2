#pragma once

#include "../file_system.h"
#include "smemlint/support/file_dependencies.h"
#include "smemlint/support/records.h"

namespace smemlint::parse {

/// What precompiled headers depend on, to decide whether they can replace their source.
struct PchDependencies {
  using Include = std::pair<std::uint64_t, std::uint64_t>;

  std::vector<FileDependencies::RecordedAnswer> dependencies;
  /// Sorted hashes of the headers' identifiers, and of "name(" for each name called, tested or defined.
  std::vector<std::uint64_t> words;
  std::vector<std::string> lookedFor;  ///< Included names, which another include folder could shadow.
  std::vector<std::uint64_t> headers;  ///< The hashOfHeader of each header read.
  std::vector<Include> includes;       ///< Sorted (includer, included) pairs.

  [[nodiscard]] bool mentions(llvm::StringRef word) const;
};

std::uint64_t hashOfHeader(clang::FileEntryRef header);

struct BuiltPch {
  PchDependencies validity;
  std::string bytes;  ///< The PCH. Empty if the headers have errors or include a user header.
};

/// Builds a cache entry: the PCH `bytes` (first, to stay aligned), the metadata `notes`, and the PCH's size.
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

/// Precompiles the prelude or, if `generated` already has it, the libraries on top of it.
BuiltPch precompile(ParseOptions options, std::vector<std::string> settings, const PchFiles& generated);

}  // namespace smemlint::parse
