#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint {

/// The bytes of files, by canonical path.
using Texts = std::map<std::string, std::string>;

/// The unsaved text of a file, else what the disk has. Nothing if it cannot be read.
std::optional<std::string> currentText(const std::string& file, const Texts& unsaved);

/// The lines of source files, each file read once. An unreadable file has no lines.
class SourceTexts {
 public:
  SourceTexts() = default;
  explicit SourceTexts(const Texts& unsaved);

  void add(const std::string& file, std::string_view text);

  /// A file's lines, without line ends but with any BOM, which Clang's columns count.
  const std::vector<std::string>& lines(const std::string& file);

  /// Line `number`, from 1; empty outside the file.
  std::string_view line(const std::string& file, std::uint32_t number);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

/// Ends lines where Clang does: at LF, CRLF or a lone CR.
std::vector<std::string> splitLines(std::string_view text);

}  // namespace smemlint
