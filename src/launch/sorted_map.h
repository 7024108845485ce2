#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace smemlint::launch {

/// A map for few entries that is copied and compared often.
template <typename Key, typename Value>
struct SortedMap {
  using Entry = std::pair<Key, Value>;

  [[nodiscard]] std::optional<Value> find(Key key) const {
    const auto place = std::ranges::lower_bound(entries, key, {}, &Entry::first);
    return place != entries.end() && place->first == key ? std::optional(place->second) : std::nullopt;
  }

  /// No value removes the key.
  void set(Key key, std::optional<Value> value) {
    if (entries.empty() || entries.back().first < key) {
      if (value) entries.emplace_back(key, *value);
      return;
    }
    auto place = std::ranges::lower_bound(entries, key, {}, &Entry::first);
    const bool present = place != entries.end() && place->first == key;
    if (present && value)
      place->second = *value;
    else if (present)
      entries.erase(place);
    else if (value)
      entries.insert(place, {key, *value});
  }

  bool operator==(const SortedMap&) const = default;

  std::vector<Entry> entries;
};

}  // namespace smemlint::launch
