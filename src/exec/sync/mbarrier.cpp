#include "mbarrier.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::exec {

std::int64_t Mbarrier::broughtBytes() const { return brought_; }

bool Mbarrier::endPhase(bool trusting) {
  if (missing_ != 0) return false;
  const bool open = bytes_ != 0 && llvm::is_contained(credits_, kUnknownBytes);
  if (open ? !trusting : bytes_ != 0 && broughtBytes() < bytes_) return false;
  // A copy that brings more than was expected goes on after the phase.
  while (!credits_.empty() && (open || (credits_.front() != kUnknownBytes && credits_.front() <= bytes_))) {
    bytes_ -= credits_.front();
    brought_ -= credits_.front();
    credits_.pop_front();
    ++settled_;
  }
  bytes_ = 0;
  missing_ = expected_;
  ++phase_;
  return true;
}

}  // namespace smemlint::exec
