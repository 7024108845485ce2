#pragma once

#include <fmt/format.h>

#include "smemlint/report/formats.h"

namespace smemlint::report::html {

/// Escapes text for an HTML element or a quoted attribute.
std::string escaped(std::string_view text);

/// Writes HTML, escaping every argument but the format string.
class HtmlWriter {
 public:
  explicit HtmlWriter(llvm::raw_ostream& out) : out_(out) {}

  template <typename... Arguments>
  void add(const char* format, const Arguments&... arguments) {
    out_ << fmt::format(fmt::runtime(format), sanitized(arguments)...);
  }

 private:
  template <typename T>
  static auto sanitized(const T& value) {
    if constexpr (std::is_arithmetic_v<T>)
      return value;
    else
      return escaped(value);
  }

  llvm::raw_ostream& out_;
};

/// Returns "file:line".
std::string placeName(const Location& where, const ReportContext& context);

/// Shows the source around each remark, file by file.
void addExcerpts(HtmlWriter& page, const std::vector<LocatedMessage>& remarks, const ReportContext& context);
void addPicture(HtmlWriter& page, const HazardDiagram& picture, const Location& finding);
void addFinding(HtmlWriter& page, const Finding& finding, const ReportContext& context, std::size_t number,
                bool open);
void addKernel(HtmlWriter& page, const KernelResult& kernel, const ReportContext& context, bool open);

}  // namespace smemlint::report::html
