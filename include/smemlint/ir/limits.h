#pragma once

#include <cstddef>
#include <cstdint>

/// Every cap that can bear on a finding or a verdict. The two that users can set are in LoweringLimits.
namespace smemlint::limits {

// Limits on lowering to IR. Code past a limit is treated as unknown, and reported as a gap in the analysis.

/// How far up the call graph from a launch the host code is analysed.
inline constexpr unsigned kCallerHeight = 8;
/// The candidate kernels for a launch through an untyped pointer.
inline constexpr std::size_t kKernelsBehindPointer = 8;
inline constexpr std::int64_t kLaunchAttributes = 8;
/// Past this size, host code is inlined only where it leads to a launch.
inline constexpr std::size_t kHostInstructions = 100'000;
/// An object with more scalars than this is copied as raw chunks, not member by member.
inline constexpr std::size_t kScalarsPerObject = 512;
/// The contents of a larger constant, or of a larger copy into a buffer, are unknown.
inline constexpr std::uint64_t kInitializerBytes = 1 << 16;
inline constexpr std::size_t kIndirectCallTargets = 16;
/// The states explored to decide whether a loop only retries a wait.
inline constexpr std::size_t kRetryLoopSteps = 4000;
inline constexpr unsigned kSimplifierRounds = 24;

// Limits on host code. A launch that is left out is reported as a gap in the analysis.

/// The most host functions that are interpreted to find a kernel's launches.
inline constexpr std::size_t kHostPrograms = 32;
/// Past this many launch statements, only those with new constant operands are followed.
inline constexpr std::size_t kLaunchStatements = 16;
inline constexpr std::size_t kLaunchesPerHostRun = 64;
/// The block shapes kept from one launch statement in a loop.
inline constexpr std::size_t kShapesPerOrigin = 32;
inline constexpr std::size_t kLaunchesPerOrigin = 16;
inline constexpr std::uint64_t kHostRunSteps = 2'000'000;
/// With more top-level callers than this, proofs take launch values only from the direct launchers.
inline constexpr std::size_t kSurveyedCallers = 24;
/// Past this many argument sets for a block shape, a proof uses only their common values.
inline constexpr std::size_t kCasesPerShape = 48;
/// The launches sliced per host function; each slice costs a pass over the program.
inline constexpr std::size_t kSlicesPerHostProgram = 16;
/// The steps for making the formula of a launch, and for each question about it.
inline constexpr std::uint64_t kHostFormulaSteps = 20'000'000;
/// A longer slice of host code gets no formula, since the steps would not suffice.
inline constexpr std::size_t kHostFormulaInstructions = 8000;
/// The steps for restating a launch's condition, with its ranges or with some inputs fixed.
inline constexpr std::uint64_t kNarrowingSteps = 4'000'000;
/// The most sets of constants into which the operands of a launch are split.
inline constexpr std::size_t kLaunchAlternatives = 96;
/// A larger formula goes only into the proofs of those instantiations that get the full budgets.
inline constexpr std::size_t kLargeFormulaTerms = 1500;
/// A proof leaves out the guards and operands of a launch that have more terms, since the solver would fail
/// on them.
inline constexpr std::size_t kLaunchSpecTerms = 300;
/// A computed block size is proved value by value if it has at most this many.
inline constexpr std::uint64_t kEnumeratedShapes = 32;
/// How often the solver is asked for inputs that pass the guards of a kernel's launches.
inline constexpr unsigned kHostSolutions = 32;
/// How often a question about host code is asked again with more of its inputs set free.
inline constexpr unsigned kWidenings = 3;
/// A question about host code with more terms is not asked, since the solver would fail on it.
inline constexpr std::size_t kSolvedTerms = 400;
/// Inputs from the solver stay below this where they can, so that their runs are short.
inline constexpr std::int64_t kLargestSolvedInput = 1 << 14;
/// The most other files that are parsed for the launches of one kernel, or the calls of one launcher.
inline constexpr std::size_t kUsersPerFunction = 4;
/// The most sets of arguments from other files with which a launcher is followed.
inline constexpr std::size_t kCallsPerLauncher = 12;
inline constexpr std::size_t kAssumedShapes = 5;

// Runs. A step is one instruction of one thread; a few hundred million take a second. The ledger names each
// run that is cut short, and each access that no run has reached.

inline constexpr std::uint64_t kStepsPerRun = 60'000'000;
inline constexpr std::uint64_t kRunStepsPerKernel = 80'000'000;
/// The step limit of a probe: a single-thread run that tests candidate input values.
inline constexpr std::uint64_t kStepsPerProbe = 1'000'000;
/// How far a probe looks for a kernel's assertions on its block.
inline constexpr std::uint64_t kStepsToAssertions = 4000;
inline constexpr std::uint64_t kSearchStepsPerKernel = 20'000'000;
/// After this many steps, a loop skips to its last iterations.
inline constexpr std::uint64_t kLongLoopSteps = kStepsPerRun / 64;
/// How many instantiations of a template get the full budgets; they mostly share their bugs.
inline constexpr std::uint32_t kThoroughInstantiations = 4;
/// Past this many instantiations, the reduced budgets shrink further.
inline constexpr std::uint32_t kManyInstantiations = 32;
inline constexpr unsigned kRepairsPerScenario = 4;
/// The most single-input changes in one search for inputs that meet a kernel's preconditions.
inline constexpr unsigned kSearchMoves = 32;
inline constexpr std::size_t kInputsPerPrecondition = 10;
/// The branches that the input search tries to flip.
inline constexpr unsigned kGoals = 24;
/// The steps for solving the paths to code that no run has reached.
inline constexpr std::uint64_t kReachSteps = 15'000'000;
/// How many constants that a kernel compares its data with are tried as buffer contents.
inline constexpr std::size_t kSoughtValues = 3;
/// The most unknown values that the input search can vary; further loads count as arbitrary buffer data.
inline constexpr std::size_t kInputs = 256;
/// The failed preconditions recorded per run.
inline constexpr std::size_t kFailedPreconditions = 24;
/// After this many iterations, a loop that cannot be shortened may end the run.
inline constexpr std::uint32_t kEndlessIterations = 80;
/// The bytes tracked for one local variable, summed over all threads.
inline constexpr std::uint64_t kLocalBytes = 32 << 20;
/// The total threads of the blocks that run concurrently.
inline constexpr std::uint64_t kGridThreads = 4096;
inline constexpr std::uint64_t kGridBlocks = 32;
inline constexpr std::size_t kGridLaunchesPerOrigin = 3;
/// How often the global race check re-slices to keep more stored values, before it keeps them all.
inline constexpr unsigned kGridSlices = 3;
/// The divergent barriers removed in turn to examine the code after them.
inline constexpr unsigned kDivergentBarriersRemoved = 4;
/// Once race detection remembers this many accesses to a word, a thread's new one replaces one of its own.
inline constexpr unsigned kRecordsPerWord = 24;

// Builds. A kernel that no build reaches within the limit is named in a notice.

/// The sets of macros that are tried for one file, to compile the kernels that its own build leaves out.
inline constexpr std::size_t kSwitchedBuilds = 12;

// Proofs. At a limit the prover declines or loses precision, and never proves more.

inline constexpr std::uint64_t kMostProofSteps = 100'000'000;
inline constexpr std::uint64_t kFewestProofSteps = 5'000'000;
inline constexpr std::uint64_t kProofStepsPerTemplate = 800'000'000;
/// The most steps for one query. They become Z3's rlimit, which unlike a timeout is deterministic.
inline constexpr std::uint64_t kSolverSteps = 24'000'000;
/// A query with more terms is not tried again with another arithmetic solver, which would fail too.
inline constexpr std::size_t kRetriedTerms = 250;
/// How often a model with a wrong product is corrected.
inline constexpr unsigned kModelRefinements = 12;
/// The solver queries for the indices of one launch that ranges do not decide.
inline constexpr unsigned kBoundsQueries = 16;
/// The counterexamples of one proof that are run.
inline constexpr std::size_t kCounterexamples = 3;
/// The deepest term, since terms are walked recursively.
inline constexpr std::uint32_t kTermDepth = 1500;
/// A deeper value, typically a sum of data, is replaced by a fresh symbol.
inline constexpr std::uint32_t kValueDepth = 300;
inline constexpr std::uint64_t kUnrolledIterations = 70;
/// After a failure, a loop with a constant count is unrolled this far.
inline constexpr std::uint64_t kPeeledIterations = 256;
/// Loops with a barrier unroll less: their iterations cost more and their summaries are more precise.
inline constexpr std::uint64_t kUnrolledIterationsWithBarrier = 33;
/// The most stages of a ring buffer that are checked case by case.
inline constexpr std::int64_t kBufferCases = 12;
inline constexpr std::uint64_t kClustersRunForProof = 256;

}  // namespace smemlint::limits
