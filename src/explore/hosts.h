#pragma once

#include <map>

#include "machine/plan.h"
#include "smemlint/ir/slice.h"
#include "smemlint/ir/unit.h"

namespace smemlint::explore {

/// Host programs, sliced once for each of their launches.
class HostCache {
 public:
  /// One plan for each instruction of the given kind that may name the kernel.
  std::vector<const Plan*> plans(const ir::HostProgram& host, ir::Op op, std::uint32_t kernel);
  /// Plans are large, and seldom serve a second kernel.
  void forgetPlans() { plans_.clear(); }

 private:
  struct Entry {
    explicit Entry(const ir::Program& program);

    ir::Slicer slicer;
    std::multimap<std::uint32_t, Pc> byKernel;
  };

  std::map<const ir::HostProgram*, Entry> entries_;
  std::map<const ir::Instr*, Plan> plans_;
};

/// The Launch or OptIn that a host plan leads to.
const ir::Instr& goalOf(const Plan& host);

}  // namespace smemlint::explore
