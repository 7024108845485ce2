#pragma once

#include <fmt/format.h>
#include <llvm/Support/raw_ostream.h>

#include "smemlint/report/formats.h"

/// The parts of the HTML report.
namespace smemlint::report::html {

/// Safe between tags and within the quotes of an attribute.
std::string escaped(std::string_view text);

/// Writes markup. Only the format string can hold any: each argument is escaped, or is a number.
class Markup {
 public:
  explicit Markup(llvm::raw_ostream& out) : out_(out) {}

  template <typename... Arguments>
  void add(const char* format, const Arguments&... arguments) {
    out_ << fmt::format(fmt::runtime(format), inert(arguments)...);
  }

 private:
  template <typename T>
  static auto inert(const T& value) {
    if constexpr (std::is_arithmetic_v<T>)
      return value;
    else
      return escaped(value);
  }

  llvm::raw_ostream& out_;
};

/// `src/a.cu:12`
std::string placeName(const Location& where, const Context& context);

void addPicture(Markup& page, const Picture& picture, const Location& finding);
void addFinding(Markup& page, const Finding& finding, const Context& context, bool open);
void addKernel(Markup& page, const KernelResult& kernel, const Context& context, bool open);

}  // namespace smemlint::report::html
