#pragma once

#include <cstddef>
#include <cstdint>

/// Every cap that can bear on a finding or a verdict. The two that users can set are in LoweringLimits.
namespace smemlint::limits {

// Lowering. At a limit the code gets an Opaque, a Caveat or an unknown value, and so an entry in the ledger.

/// How far up from a launch its callers are followed.
inline constexpr unsigned kCallerHeight = 8;
/// The kernels that a launch through an untyped pointer is tried with.
inline constexpr std::size_t kKernelsBehindPointer = 8;
inline constexpr std::int64_t kLaunchAttributes = 8;
/// Past this size, host code is inlined only where it leads to a launch.
inline constexpr std::size_t kHostInstructions = 100'000;
/// A larger object is copied in chunks, and has no known members.
inline constexpr std::size_t kScalarsPerObject = 512;
/// The contents of a larger constant are unknown.
inline constexpr std::uint64_t kInitializerBytes = 1 << 16;
inline constexpr std::size_t kIndirectCallTargets = 16;
/// For telling whether a loop only repeats a wait.
inline constexpr std::size_t kRetryLoopSteps = 4000;
inline constexpr unsigned kSimplifierRounds = 24;

// Host code. A launch that is left out gets an entry in the ledger.

/// The callers whose launches the scenarios follow.
inline constexpr std::size_t kHostPrograms = 32;
/// Past this many launches, one is followed only if its constant operands are new.
inline constexpr std::size_t kLaunchStatements = 16;
inline constexpr std::size_t kLaunchesPerHostRun = 64;
/// Of the launches that one statement makes in a loop.
inline constexpr std::size_t kShapesPerOrigin = 32;
inline constexpr std::size_t kLaunchesPerOrigin = 16;
inline constexpr std::uint64_t kHostRunSteps = 2'000'000;
/// With more callers, a proof looks only at the functions that name the kernel.
inline constexpr std::size_t kSurveyedCallers = 24;
/// Past this many sets of arguments, for one block shape, a proof uses only what they have in common.
inline constexpr std::size_t kCasesPerShape = 48;
/// Each costs a pass over the whole program.
inline constexpr std::size_t kSlicesPerHostProgram = 16;
/// For following every path to a launch.
inline constexpr std::uint64_t kHostPathSteps = 400'000;
inline constexpr std::size_t kHostPaths = 96;
inline constexpr std::size_t kAssumedShapes = 5;

// Scenarios. Steps are those of one thread, and a few hundred million take a second. The ledger names each
// run that is cut short, and each access that no run has reached.

inline constexpr std::uint64_t kStepsPerRun = 60'000'000;
inline constexpr std::uint64_t kRunStepsPerKernel = 80'000'000;
/// A probe runs a single thread, for the search.
inline constexpr std::uint64_t kStepsPerProbe = 1'000'000;
inline constexpr std::uint64_t kSearchStepsPerKernel = 20'000'000;
/// A loop that has taken more skips to its last iterations.
inline constexpr std::uint64_t kLongLoopSteps = kStepsPerRun / 64;
/// The instantiations of one template mostly share their bugs, so only some get the full budgets.
inline constexpr std::uint32_t kThoroughInstantiations = 4;
/// Past this many, the others get less still.
inline constexpr std::uint32_t kManyInstantiations = 32;
inline constexpr unsigned kRepairsPerScenario = 4;
/// Each changes one input.
inline constexpr unsigned kSearchMoves = 32;
inline constexpr std::size_t kInputsPerPrecondition = 10;
/// The branches that the search tries to turn.
inline constexpr unsigned kGoals = 24;
/// The numbers that a kernel looks for in its data, and that a buffer is filled with.
inline constexpr std::size_t kSoughtValues = 3;
/// A loop may load from many addresses. Past this many inputs, the rest are plain data.
inline constexpr std::size_t kInputs = 256;
/// Those that one run notes.
inline constexpr std::size_t kFailedPreconditions = 24;
/// A loop that cannot be shortened may end the run after so many.
inline constexpr std::uint32_t kEndlessIterations = 80;
/// Of one variable, in all threads.
inline constexpr std::uint64_t kLocalBytes = 32 << 20;
/// Of the blocks that run side by side.
inline constexpr std::uint64_t kGridThreads = 4096;
inline constexpr std::uint64_t kGridBlocks = 32;
inline constexpr std::size_t kGridLaunchesPerOrigin = 3;
/// Each further one keeps more stored values.
inline constexpr unsigned kGridSlices = 3;
/// In order to examine the code behind them.
inline constexpr unsigned kDivergentBarriersRemoved = 4;
/// Past this many records of a word, a thread's new one replaces one of its own, which keeps the cost linear.
inline constexpr unsigned kRecordsPerWord = 24;

// Proofs. At a limit the prover declines or loses precision, and never proves more.

inline constexpr std::uint64_t kMostProofSteps = 100'000'000;
inline constexpr std::uint64_t kFewestProofSteps = 5'000'000;
inline constexpr std::uint64_t kProofStepsPerTemplate = 800'000'000;
/// For one query, in Z3's own units of work, which repeat where time would not.
inline constexpr unsigned kSolverResources = 200'000;
/// Terms are walked by recursion.
inline constexpr std::uint32_t kTermDepth = 1500;
/// A longer chain is a sum of data, and becomes a symbol.
inline constexpr std::uint32_t kValueDepth = 300;
inline constexpr std::uint64_t kUnrolledIterations = 70;
/// A barrier starts a new phase, which makes an iteration costlier and a summary more precise.
inline constexpr std::uint64_t kUnrolledIterationsWithBarrier = 33;
/// The buffers of a ring that are checked one by one.
inline constexpr std::int64_t kBufferCases = 12;
inline constexpr std::uint64_t kClustersRunForProof = 256;

}  // namespace smemlint::limits
