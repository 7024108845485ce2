#pragma once

#include "races.h"

namespace smemlint::explore {

/// The contents of a block's shared memory, and when they were written.
class SharedMemory {
 public:
  SharedMemory(const ir::Program& program, Run& run) : run_(run), objects_(program.shared.size()) {}

  struct Content {
    std::optional<std::int64_t> bits;
    Taint taint = 0;
    bool initialized = true;
  };

  Content read(const Access& access);
  /// Whether the bytes already hold the value that the access is to store.
  [[nodiscard]] bool holds(const Access& access) const;
  /// An update of uninitialised bytes gives them a value, but leaves them uninitialised.
  void write(const Access& access, Taint taint, bool initializes = true);
  /// Ends an instruction, and notes which objects held a value across another's use.
  void step();

 private:
  enum Flag : std::uint8_t { kInitialized = 1, kKnown = 2 };

  struct WordState {
    Taint taint = 0;
    std::uint64_t writtenAt = 0;
  };

  struct Object {
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> flags;
    std::vector<WordState> words;
    std::uint64_t usedAt = 0;
    std::uint64_t oldestRead = UINT64_MAX;  ///< In this instruction.
  };

  Object& reach(const Access& access);

  Run& run_;
  std::vector<Object> objects_;
  llvm::SmallVector<std::uint32_t, 2> touched_;
  std::uint64_t now_ = 1;
};

}  // namespace smemlint::explore
