#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::triage {

/// The clang-tidy-style NOLINT comments of one file.
class Suppressions {
 public:
  struct Range {
    std::uint32_t firstLine;
    std::uint32_t lastLine;
    std::vector<std::string> rules;  ///< Globs.
    std::uint32_t commentLine;
    std::uint32_t commentColumn;

    [[nodiscard]] bool names(std::string_view rule) const;
    [[nodiscard]] bool covers(std::uint32_t line, std::string_view rule) const {
      return firstLine <= line && line <= lastLine && names(rule);
    }
  };

  explicit Suppressions(std::span<const std::string> lines);

  [[nodiscard]] bool covers(std::uint32_t line, std::string_view rule) const;

  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  /// NOLINTBEGINs without a NOLINTEND; they suppress nothing.
  [[nodiscard]] const std::vector<Range>& unclosed() const { return open_; }

 private:
  void readComment(std::string_view comment, std::uint32_t line, std::uint32_t column);

  std::vector<Range> ranges_;
  std::vector<Range> open_;
};

}  // namespace smemlint::triage
