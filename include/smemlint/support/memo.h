#pragma once

#include <any>
#include <map>

#include "smemlint/support/cache_entry.h"
#include "smemlint/support/records.h"

namespace smemlint {

/// Memoizes pure functions, keyed by the bytes of their arguments.
class Memo {
 public:
  template <auto kFunction>
  auto call(const auto&... arguments) {
    using Result = decltype(kFunction(arguments...));
    const std::string bytes = records::bytesOf(reinterpret_cast<std::uintptr_t>(kFunction), arguments...);
    const std::string key = digestOf(bytes);
    if (const auto known = results_.find(key); known != results_.end())
      return std::any_cast<Result>(known->second);
    Result result = kFunction(arguments...);
    size_ += bytes.size();
    if (size_ < kCapacity) results_.emplace(key, result);
    return result;
  }

  /// Returns how often this value has been passed to count().
  unsigned count(const auto& value) { return ++counts_[digestOf(records::bytesOf(value))]; }

 private:
  /// Results are kept until the arguments total this many bytes.
  static constexpr std::size_t kCapacity = std::size_t{64} << 20U;

  std::map<std::string, std::any> results_;
  std::map<std::string, unsigned> counts_;
  std::size_t size_ = 0;
};

}  // namespace smemlint
