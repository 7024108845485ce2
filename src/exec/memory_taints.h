#pragma once

#include <optional>
#include <vector>

#include "smemlint/exec/taint.h"
#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {

/// The taints of a piece of memory, one for each word. An access may span several words, or a part of one.
class MemoryTaints {
 public:
  void cover(std::size_t bytes) { words_.resize((bytes + kWordBytes - 1) / kWordBytes, everywhere_); }

  [[nodiscard]] Taint of(std::int64_t offset, std::int64_t bytes) const {
    Taint all = 0;
    for (std::int64_t word = offset / kWordBytes; word * kWordBytes < offset + bytes; ++word)
      all |= words_[word];
    return all;
  }

  /// A word keeps its old taint unless the store `replaces` its contents and covers it whole.
  void store(std::int64_t offset, std::int64_t bytes, Taint taint, bool replaces) {
    const bool coversWords = replaces && (offset | bytes) % kWordBytes == 0;
    for (std::int64_t word = offset / kWordBytes; word * kWordBytes < offset + bytes; ++word)
      words_[word] = coversWords ? taint : taint | words_[word];
    if (coversWords) everywhere_ &= taint;
  }

  /// Adds a taint to every word, for stores that may have hit any of them.
  void spread(Taint taint) {
    if ((taint & ~everywhere_) == 0) return;
    everywhere_ |= taint;
    for (Taint& word : words_) word |= taint;
  }

 private:
  static constexpr std::int64_t kWordBytes = 4;

  std::vector<Taint> words_;
  Taint everywhere_ = 0;  ///< The taint bits that every word has.
};

/// Builds a scalar from single bytes; empty unless `byteAt` knows them all.
std::optional<TaintedValue> assemble(ir::Type type, auto byteAt) {
  std::uint64_t bits = 0;
  Taint taint = 0;
  for (unsigned i = 0; i < sizeOf(type); ++i) {
    const std::optional<TaintedValue> byte = byteAt(i);
    if (!byte) return std::nullopt;
    bits |= static_cast<std::uint64_t>(byte->bits) << (8 * i);
    taint |= byte->taint;
  }
  return TaintedValue{ir::wrap(type, bits), taint};
}

}  // namespace smemlint::exec
