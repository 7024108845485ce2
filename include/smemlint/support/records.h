#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

/// Serializes and walks plain structs member by member, through structured bindings.
namespace smemlint::records {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
template <typename Record>
void forEachMember(Record& record, auto&& visit) {
  auto& [... members] = record;
  (visit(members), ...);
}
#pragma clang diagnostic pop

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Variant = requires { std::variant_size<std::remove_const_t<T>>::value; };

/// A type that is copied as raw bytes: a scalar, or a class that only wraps scalars.
template <typename T>
concept Opaque = std::is_scalar_v<T> || (std::has_unique_object_representations_v<T> &&
                                         !std::is_aggregate_v<T> && !std::ranges::range<T> && !Optional<T> &&
                                         !Variant<T> && !requires { std::tuple_size<T>::value; });

/// Calls `visit` on each `Part` in a value, at any depth.
template <typename Part, typename T>
void forEach(T& value, auto&& visit) {
  const auto descend = [&](auto&& inner) { forEach<Part>(inner, visit); };
  if constexpr (std::same_as<std::remove_const_t<T>, Part>) {
    visit(value);
  } else if constexpr (Optional<T>) {
    if (value) descend(*value);
  } else if constexpr (Variant<T>) {
    std::visit(descend, value);
  } else if constexpr (std::ranges::range<T>) {
    if constexpr (!std::is_scalar_v<std::ranges::range_value_t<T>>) {
      for (auto& element : value) descend(element);
    }
  } else if constexpr (!Opaque<T>) {
    forEachMember(value, descend);
  }
}

/// Serializes values. The derived class `Self` may overload `writeOwn` to encode a type its own way.
template <typename Self>
class BasicWriter {
 public:
  template <typename T>
  void write(const T& value) {
    const auto descend = [&](const auto& inner) { write(inner); };
    if constexpr (requires(Self self) { self.writeOwn(&value); }) {
      static_cast<Self*>(this)->writeOwn(&value);
    } else if constexpr (std::is_pointer_v<T>) {
      // Pointers are not serialized.
    } else if constexpr (requires { value.use_count(); }) {
      write(*value);
    } else if constexpr (Opaque<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (Optional<T>) {
      write(value.has_value());
      if (value) write(*value);
    } else if constexpr (Variant<T>) {
      write(value.index());
      std::visit(descend, value);
    } else if constexpr (std::ranges::range<T>) {
      write(static_cast<std::uint32_t>(std::ranges::size(value)));
      if constexpr (std::convertible_to<T, std::string_view>)
        bytes += value;
      else
        for (const auto& element : value) write(element);
    } else {
      forEachMember(value, descend);
    }
  }

  std::string bytes;

 private:
  BasicWriter() = default;
  friend Self;
};

class Writer : public BasicWriter<Writer> {};

std::string bytesOf(const auto&... values) {
  Writer writer;
  (writer.write(values), ...);
  return std::move(writer.bytes);
}

template <typename T>
bool read(std::string_view& in, T& value);

template <std::size_t kIndex = 0, typename T>
bool readAlternative(std::string_view& in, std::size_t index, T& value) {
  if constexpr (kIndex == std::variant_size_v<T>)
    return false;
  else
    return index == kIndex ? read(in, value.template emplace<kIndex>())
                           : readAlternative<kIndex + 1>(in, index, value);
}

/// Takes a value from the front of the bytes. False if they were cut short.
template <typename T>
bool read(std::string_view& in, T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return true;
  } else if constexpr (Opaque<T>) {
    if (in.size() < sizeof value) return false;
    in.remove_prefix(in.copy(reinterpret_cast<char*>(&value), sizeof value));
    return true;
  } else if constexpr (Optional<T>) {
    std::uint8_t present = 0;
    return read(in, present) && (present == 0 || read(in, value.emplace()));
  } else if constexpr (Variant<T>) {
    std::size_t index = 0;
    return read(in, index) && readAlternative(in, index, value);
  } else if constexpr (std::ranges::range<T>) {
    std::uint32_t size = 0;
    if (!read(in, size) || size > in.size()) return false;
    if constexpr (requires { value.resize(size); }) value.resize(size);
    if constexpr (std::same_as<T, std::string>) {
      in.remove_prefix(in.copy(value.data(), size));
      return true;
    }
    return std::ranges::all_of(value, [&](auto& element) { return read(in, element); });
  } else {
    bool whole = true;
    forEachMember(value, [&](auto& member) { whole = whole && read(in, member); });
    return whole;
  }
}

/// Fails unless the bytes are exactly one value.
template <typename T>
std::optional<T> fromBytes(std::string_view bytes) {
  T value{};
  return read(bytes, value) && bytes.empty() ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace smemlint::records
