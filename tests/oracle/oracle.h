#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "block.h"

namespace smemlint::test {

struct Launch {
  std::uint32_t threads = kThreads;
  std::uint32_t argument = 0;
  std::uint32_t blocks = UINT32_MAX;

  auto operator<=>(const Launch&) const = default;
};

/// Judges a program by brute force. Every run is one that can happen, so a fault that it finds is real; one
/// that needs rare values or a rare schedule can escape it.
class Oracle {
 public:
  explicit Oracle(const Program& program);

  /// Those that the host code makes for a choice of inputs. With no host code, those inputs as arguments.
  [[nodiscard]] const std::vector<Launch>& launches() const { return launches_; }

  /// A run that misbehaves, in one of the program's launches.
  [[nodiscard]] std::optional<InputTable> fault() const;
  /// Likewise in a block of this size, whatever the host code passes.
  [[nodiscard]] std::optional<InputTable> fault(std::uint32_t threads) const;

  /// Whether a fault that is claimed for this block, and for this value of the kernel's or a launcher's
  /// parameter, may be real. The claim's data and schedule are not known, so many are tried.
  [[nodiscard]] bool confirms(std::uint32_t threads, std::uint32_t block, std::uint32_t input) const;

 private:
  [[nodiscard]] std::vector<Launch> launchesFor(std::uint32_t input) const;
  [[nodiscard]] std::optional<InputTable> search(const std::vector<Launch>& launches, unsigned runs) const;

  Code kernel_;
  std::vector<Code> launchers_;
  std::vector<Launch> launches_;
};

}  // namespace smemlint::test
