#pragma once

#include "smemlint/model/parse_options.h"
#include "smemlint/support/records.h"

namespace smemlint::cache {

/// A source tree. Cached data omits the root path, so all copies of the tree can share it.
class RepositoryRoot {
 public:
  explicit RepositoryRoot(const ParseOptions& options);

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string withoutRoot(std::string_view text) const;

  [[nodiscard]] std::string pack(const auto&... values) const {
    Writer writer(*this);
    (writer.write(values), ...);
    return std::move(writer.bytes);
  }

  template <typename T>
  [[nodiscard]] std::optional<T> unpack(std::string_view bytes) const {
    std::optional<T> value = records::fromBytes<T>(bytes);
    records::forEach<std::string>(value, [&](std::string& text) { restoreRoot(text); });
    return value;
  }

 private:
  class Writer : public records::BasicWriter<Writer> {
   public:
    explicit Writer(const RepositoryRoot& checkout) : checkout_(checkout) {}
    void writeOwn(const std::string* text) { write(std::string_view(checkout_.withoutRoot(*text))); }

   private:
    const RepositoryRoot& checkout_;
  };

  void restoreRoot(std::string& text) const;

  std::string root_;
};

}  // namespace smemlint::cache
