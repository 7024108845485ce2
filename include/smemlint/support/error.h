#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace smemlint {

/// An error in the user's input. The message is shown verbatim.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace smemlint
