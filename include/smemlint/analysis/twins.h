#pragma once

#include <map>

#include "smemlint/detect/detect.h"
#include "smemlint/prove/prove.h"

namespace smemlint::analysis {

/// The instantiations of a template often differ in nothing that bears on shared memory. This spares one the
/// runs and the proofs that an earlier one has had. It is only a cache: no answer depends on what it was
/// asked before.
class Twins {
 public:
  /// The questions to come are about this kernel.
  void setKernel(const ir::Kernel& kernel, const ir::Slicer& slicer);

  /// As detect::watchBlock.
  detect::WatchedRun watch(const exec::ExecutionPlan& plan, exec::RunInputs runInputs,
                           const exec::Launch& launch, const exec::BlockOptions& options);
  /// As prove::prove.
  facts::Proof prove(llvm::ArrayRef<facts::LaunchCase> launches, prove::Options options);

 private:
  struct KnownRun {
    detect::WatchedRun watched;
    exec::InputTable inputs;  ///< As it left them.
  };

  struct KnownProof {
    facts::Proof proof;
    std::string values;  ///< The digest of the slice with stored values, if it took that.
  };

  const std::string& digest(ir::Detail detail);

  const ir::Kernel* kernel_ = nullptr;
  const ir::Slicer* slicer_ = nullptr;
  Location family_;
  std::map<ir::Detail, std::string> digests_;
  std::map<std::string, unsigned> kernelsWith_;  ///< By digest. Runs are kept from the second on.
  std::map<std::string, KnownRun> runs_;
  std::size_t bytesOfRuns_ = 0;
  std::multimap<std::string, KnownProof> proofs_;
  symbolic::SolverCache transcripts_;
};

}  // namespace smemlint::analysis
