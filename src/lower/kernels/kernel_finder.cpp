#include "smemlint/lower/translate.h"

#include "instantiate.h"
#include "launchers.h"
#include "other_builds.h"
#include "other_sources.h"
#include "smemlint/parse/hidden_kernels.h"
#include "smemlint/parse/instances.h"
#include "smemlint/parse/parse.h"
#include "smemlint/support/files.h"

namespace smemlint::lower {
namespace {

using Function = CallGraph::Function;

constexpr unsigned kRelevant = CallGraph::kShared | CallGraph::kBarrier;

std::optional<std::int64_t> numberIn(const Expr* expression, const ASTContext& ast) {
  const auto number = expression->isValueDependent() ? std::nullopt : expression->getIntegerConstantExpr(ast);
  return number ? std::optional(number->getExtValue()) : std::nullopt;
}

void readAttributes(const FunctionDecl& function, ir::Kernel& kernel) {
  const ASTContext& ast = function.getASTContext();
  if (const auto* bounds = function.getAttr<CUDALaunchBoundsAttr>())
    kernel.launchBounds = numberIn(bounds->getMaxThreads(), ast).value_or(0);
  if (const auto* cluster = function.getAttr<CUDAClusterDimsAttr>()) {
    const auto extent = [&](const Expr* given) {
      return static_cast<std::uint32_t>(
          std::max<std::int64_t>(given != nullptr ? numberIn(given, ast).value_or(1) : 1, 1));
    };
    kernel.fixedCluster = {extent(cluster->getX()), extent(cluster->getY()), extent(cluster->getZ())};
  }
  for (const AnnotateAttr* mark : function.specific_attrs<AnnotateAttr>()) {
    if (mark->getAnnotation() != "smemlint.block_size" || mark->args_size() < 3) continue;
    const auto extent = [&](unsigned axis) {
      return static_cast<std::uint32_t>(numberIn(mark->args_begin()[axis], ast).value_or(1));
    };
    kernel.fixedBlock = {extent(0), extent(1), extent(2)};
    // If `__block_size__` also gives a cluster shape, a launch's grid counts clusters instead of blocks.
    if (mark->args_size() == 6) kernel.fixedCluster = kernel.gridUnit = {extent(3), extent(4), extent(5)};
  }
}

struct ClusterExtent {
  std::uint32_t axis = 0;
  /// Blocks per cluster on `axis`; nullopt if it or the kernel is not constant.
  std::optional<std::int64_t> extent;
  Location where;
};

std::vector<ClusterExtent> requirementsIn(ArrayRef<ir::KernelCallers::Lazy> hosts, std::uint32_t kernel) {
  std::vector<ClusterExtent> found;
  for (const ir::KernelCallers::Lazy& host : hosts) {
    const ir::Program& program = host().program;
    for (const ir::Instr& instr : program.code) {
      if (instr.op != Op::RequireCluster) continue;
      const ir::Address callee = program.addressIn(instr.args[0]);
      const bool isKnown = callee.space == ir::Space::Variable;
      if (isKnown && program.variables[callee.object].kernel != kernel) continue;
      found.push_back({instr.index, isKnown ? program.constantOf(instr.args[1]) : std::nullopt,
                       program.sites[instr.site].where});
    }
  }
  return found;
}

/// Sets the cluster size that host code requires by function attributes, which persist and so apply to every
/// launch. A non-constant size is recorded as a gap in the analysis.
void applyRequiredCluster(const ir::KernelCallers& launchers, ir::Kernel& kernel) {
  const auto usesCluster = [](const ir::Instr& instr) { return has(instr.op, ir::kAcrossBlocks); };
  if (kernel.fixedCluster || llvm::none_of(kernel.program.code, usesCluster)) return;
  const std::vector<ClusterExtent> requirements = requirementsIn(launchers.outermost, kernel.id);
  if (requirements.empty()) return;
  std::array<std::optional<std::int64_t>, 3> extents;
  for (const auto& [axis, extent, where] : requirements) {
    if (!extent || *extent < 1 || *extent > kMaxClusterSize || extents.at(axis).value_or(*extent) != extent)
      return kernel.ledger.add(LedgerKind::UnfollowedLaunch, where,
                               "the size that this requires of a cluster is not one constant");
    extents.at(axis) = extent;
  }
  const auto extent = [&](unsigned axis) { return static_cast<std::uint32_t>(extents.at(axis).value_or(1)); };
  kernel.fixedCluster = {extent(0), extent(1), extent(2)};
  kernel.ledger.add(LedgerKind::Premise, requirements.front().where,
                    "this size of a cluster is taken to hold for every launch");
}

/// Uses the device parse to find code that differs for the host compiler, which has no `__CUDA_ARCH__`.
class HostDifferences {
 public:
  explicit HostDifferences(const ParsedFile& parsed);

  /// Where the function differs for the host, or is named in host-only text; invalid if nowhere.
  SourceLocation difference(const FunctionDecl& function);

 private:
  const ParsedFile& parsed_;
  ChangeImpactAnalysis variation_;
  llvm::StringMap<SourceLocation> hostOnlyUses_;
};

HostDifferences::HostDifferences(const ParsedFile& parsed)
    : parsed_(parsed), variation_(parsed.context.getSourceManager(), parsed.traces.deviceOnly) {
  for (const SourceRange text : parsed_.traces.skipped) {
    if (llvm::none_of(parsed_.traces.deviceOnly, [&](SourceRange group) { return overlap(group, text); }))
      continue;
    StringRef before;
    forEachToken(parsed_.context, text.getBegin(), [&](StringRef token, SourceLocation where) {
      if (where >= text.getEnd()) return false;
      if (std::exchange(before, token) != "void") hostOnlyUses_.try_emplace(token, where);
      return true;
    });
  }
}

SourceLocation HostDifferences::difference(const FunctionDecl& function) {
  if (parsed_.traces.deviceOnly.empty()) return {};
  if (function.getIdentifier() != nullptr && hostOnlyUses_.contains(function.getName()))
    return hostOnlyUses_.lookup(function.getName());
  return runsOnHost(function) && variation_.affects(function) ? function.getLocation() : SourceLocation();
}

class HostParse {
 public:
  HostParse(const ParsedFile& parsed, const ParseOptions& options)
      : file_(parsed, options), lost_(parsed, file_.sources, file_.graph), launchers_(file_, lost_) {
    for (const Function function : file_.graph.functions()) {
      if (isKernel(*function)) kernels_.emplace(signature(*function), function);
    }
  }

  /// Gives each kernel the id that it has in the device-side parse. Host-only kernels get new ids.
  void adoptIds(const FileContext& device) {
    for (const auto& [kernel, id] : device.kernelIds) {
      if (const Function counterpart = counterpartOf(*kernel))
        file_.kernelIds[counterpart->getCanonicalDecl()] = id;
    }
    file_.lastKernelId = device.lastKernelId;
  }

  /// The host code that launches `kernel`; nullopt if the host-side parse has no such kernel.
  std::optional<ir::KernelCallers> launchersOf(const FunctionDecl& kernel, ir::Ledger& ledger) {
    const Function counterpart = counterpartOf(kernel);
    return counterpart != nullptr ? std::optional(launchers_.find(counterpart, ledger)) : std::nullopt;
  }

 private:
  [[nodiscard]] Function counterpartOf(const FunctionDecl& kernel) const {
    const std::string name = signature(*CallGraph::definitionOf(&kernel));
    return kernels_.count(name) == 1 ? kernels_.find(name)->second : nullptr;
  }

  FileContext file_;
  DroppedCode lost_;
  LauncherFinder launchers_;
  std::multimap<std::string, Function> kernels_;
};

/// Finds and lowers the kernels and device functions to check in a parsed file.
class KernelFinder {
 public:
  KernelFinder(const ParsedFile& parsed, const ParseOptions& options)
      : parsed_(parsed),
        options_(options),
        file_(parsed, options),
        lost_(parsed, file_.sources, file_.graph),
        launchers_(file_, lost_),
        otherBuilds_(parsed, options, file_.sources, file_.graph) {
    if (!options.instances.empty()) configured_ = configuredInstances(parsed);
  }

  void run(KernelConsumer consume, ParseReport& report) {
    for (const Function function : file_.graph.functions()) {
      if (isKernel(*function)) addRoot({function});
    }
    guessTemplates();
    findDeviceRoots();
    rankFamilies();
    report.idleHeaders = idleHeaders();
    llvm::stable_sort(roots_, [&](const EntryPoint& a, const EntryPoint& b) {
      return file_.sources.position(a.function->getLocation()) <
             file_.sources.position(b.function->getLocation());
    });
    report.hasDeviceCode = !roots_.empty() || mentionsDeviceCode(parsed_);
    report.otherBuilds = findHiddenKernels(parsed_, options_, file_.sources);
    hasKernels_ = llvm::any_of(roots_, [](const EntryPoint& root) { return isKernel(*root.function); });
    std::erase_if(roots_,
                  [&](const EntryPoint& root) { return options_.settledKernels.contains(keyOf(root)); });
    otherSources_.emplace(file_, options_, report);
    if (!findHostDifferences() || !handOverWithHostSide(consume, report)) handOver(consume, nullptr);
    for (const DroppedKernel& lost : findLostKernels(parsed_, file_.sources))
      report.lostKernels.push_back({file_.sources.locate(lost.where), lost.name});
    report.notices = otherBuilds_.notices();
    report.errorsBearOnKernels =
        roots_.empty() ? lost_.mayHideKernel() : lost_.mayAffect(launchers_.involved());
    report.otherBuilds.archs = otherBuilds_.archDifferences(report.otherBuilds.hiddenKernels);
  }

 private:
  struct EntryPoint {
    Function function;
    ir::Kernel::TemplateArguments arguments = ir::Kernel::TemplateArguments::Given;
    const CompileError* removedBy = nullptr;  ///< An error that may have prevented instantiation.
    std::optional<CompileError> guessError;   ///< Why the likeliest guess at its template arguments failed.
    ir::Kernel::InstantiationRank family;
    SourceLocation hostDiffers;  ///< Where code that leads to the launch differs for the host compiler.
  };

  KernelKey keyOf(const EntryPoint& root) {
    return {file_.sources.locate(root.function->getLocation()), displayName(*root.function)};
  }

  bool findHostDifferences() {
    if (parsed_.traces.deviceOnly.empty()) return false;
    HostDifferences view(parsed_);
    for (EntryPoint& root : roots_) {
      if (!isKernel(*root.function)) continue;
      file_.kernelId(*root.function);
      for (const Function function : launchers_.leadingTo(root.function)) {
        if (root.hostDiffers.isInvalid()) root.hostDiffers = view.difference(*function);
      }
    }
    return llvm::any_of(roots_, [](const EntryPoint& root) { return root.hostDiffers.isValid(); });
  }

  /// Passes each kernel and its launching host code to `consume`. False if the host-side parse fails.
  bool handOverWithHostSide(KernelConsumer consume, ParseReport& report) {
    ParseOptions forHost = options_;
    forHost.forHost = true;
    forHost.archsToCompare.clear();
    bool done = false;
    const auto use = [&](const ParsedFile& parsed, ParseReport&) {
      HostParse host(parsed, forHost);
      host.adoptIds(file_);
      handOver(consume, &host);
      done = true;
    };
    const bool deviceLaunches = llvm::any_of(roots_, [&](const EntryPoint& root) {
      return (file_.graph.traits(root.function) & CallGraph::kLaunch) != 0;
    });
    report.clangRuns +=
        parseForHost(parsed_, forHost, use, deviceLaunches ? BodiesToParse::All : BodiesToParse::OfHost)
            .clangRuns;
    return done;
  }

  void handOver(KernelConsumer consume, HostParse* host) {
    for (const EntryPoint& root : roots_) {
      ir::Kernel kernel = lower(root);
      const ir::KernelCallers launchers =
          isKernel(*root.function) ? launchersOf(root, host, kernel.ledger) : ir::KernelCallers{};
      applyRequiredCluster(launchers, kernel);
      consume(kernel, launchers, {*root.function, file_.graph});
    }
  }

  ir::KernelCallers launchersOf(const EntryPoint& root, HostParse* host, ir::Ledger& ledger) {
    ir::Ledger unfollowed;
    ir::KernelCallers own = launchers_.find(root.function, unfollowed);
    if (root.hostDiffers.isValid()) {
      if (auto theirs = host != nullptr ? host->launchersOf(*root.function, ledger) : std::nullopt) {
        if (theirs->innermost.empty()) otherSources_->complete(*root.function, {}, *theirs, ledger);
        return *theirs;
      }
      unfollowed.add(LedgerKind::UnfollowedLaunch, file_.sources.locate(root.hostDiffers),
                     "this host code depends on __CUDA_ARCH__, and was read as the device sees it");
    }
    ledger.add(unfollowed);
    otherSources_->complete(*root.function, launchers_.outermost(), own, ledger);
    return own;
  }

  void addRoot(const EntryPoint& root) {
    roots_.push_back(root);
    std::size_t next = reached_.size();
    for (reached_.insert(root.function); next < reached_.size(); ++next)
      reached_.insert_range(file_.graph.callees(reached_[next]));
  }

  /// Guesses arguments for uninstantiated kernel templates, and for device templates if there is no kernel.
  void guessTemplates() {
    const auto& templates = file_.graph.templates();
    const bool instantiated = !roots_.empty();
    const bool hasKernels = instantiated || llvm::any_of(templates, [](const FunctionTemplateDecl* pattern) {
                              return isKernel(*pattern->getTemplatedDecl());
                            });
    for (FunctionTemplateDecl* pattern : templates) {
      const FunctionDecl* generic = pattern->getTemplatedDecl();
      const auto isDefined = [](const FunctionDecl* instance) { return instance->hasBody(); };
      if (runsOnHost(*generic) || (hasKernels && !isKernel(*generic)) ||
          llvm::any_of(pattern->specializations(), isDefined))
        continue;
      const bool isOwn = file_.ast.getSourceManager().isInMainFile(generic->getLocation()) ||
                         (isKernel(*generic) && isInCheckedHeader(*generic));
      // If the file has code to check, assume that other files instantiate the unused templates of a header.
      const bool foreign = instantiated && !isOwn;
      const CompileError* removedBy = foreign ? lost_.errorNaming(*generic) : nullptr;
      if (foreign && removedBy == nullptr) continue;
      if (!isKernel(*generic) && (file_.graph.traits(generic) & kRelevant) == 0) continue;
      const GuessedInstance guess = instantiatePlausibly(parsed_, *pattern);
      if (guess.function == nullptr) {
        // An unused helper in a header is not a gap in this file's analysis.
        if (isKernel(*generic) || isOwn)
          roots_.push_back(
              {generic, ir::Kernel::TemplateArguments::GuessedTypes, removedBy, guess.firstError});
        continue;
      }
      file_.graph.add(guess.function);
      addRoot({CallGraph::definitionOf(guess.function), guess.arguments, removedBy});
    }
  }

  std::string fileOf(const FunctionDecl& function) {
    return file_.sources.locate(function.getLocation()).file;
  }

  bool isInCheckedHeader(const FunctionDecl& function) {
    return !options_.headers.empty() && options_.headers.contains(canonicalPath(fileOf(function)));
  }

  std::vector<std::string> idleHeaders() {
    std::set<std::string> idle;
    for (const FunctionTemplateDecl* pattern : file_.graph.templates()) {
      const FunctionDecl* generic = pattern->getTemplatedDecl();
      if (!options_.headers.empty() && !runsOnHost(*generic) && !isKernel(*generic) &&
          (file_.graph.traits(generic) & kRelevant) != 0 && isInCheckedHeader(*generic))
        idle.insert(fileOf(*generic));
    }
    for (const Function function : reached_) {
      if (!idle.empty()) idle.erase(fileOf(*function));
    }
    return {idle.begin(), idle.end()};
  }

  void findDeviceRoots() {
    for (const Function function : file_.graph.functions()) {
      const auto isOnHost = [](Function caller) { return runsOnHost(*caller); };
      if (runsOnHost(*function) || reached_.contains(function) ||
          !llvm::all_of(file_.graph.callers(function), isOnHost))
        continue;
      if ((file_.graph.traits(function) & kRelevant) != 0) addRoot({function});
    }
  }

  void rankFamilies() {
    std::map<Location, std::multimap<std::string, EntryPoint*>> families;
    for (EntryPoint& root : roots_)
      families[file_.sources.locate(root.function->getLocation())].emplace(signature(*root.function), &root);
    for (const auto& [where, members] : families) {
      for (const auto [rank, member] : llvm::enumerate(members))
        member.second->family = {static_cast<std::uint32_t>(rank),
                                 static_cast<std::uint32_t>(members.size())};
    }
  }

  [[nodiscard]] bool isSpareHelper(const FunctionDecl& function) const {
    return !isKernel(function) && (function.isInlined() || !function.isExternallyVisible()) &&
           !file_.ast.getSourceManager().isInMainFile(function.getLocation()) && hasKernels_;
  }

  ir::Kernel lower(const EntryPoint& root) {
    const FunctionDecl& function = *root.function;
    ir::Kernel kernel{.id = file_.kernelId(function),
                      .name = displayName(function),
                      .plainName = function.getNameAsString(),
                      .where = file_.sources.locate(function.getLocation()),
                      .deviceFunction = !isKernel(function),
                      .spareHelper = isSpareHelper(function),
                      .templateArguments = root.arguments,
                      .family = root.family,
                      .program = ir::Program()};
    if (root.removedBy != nullptr)
      kernel.ledger.add(LedgerKind::UnreadCode, file_.sources.locate(root.removedBy->where),
                        "this compile error may have removed its instantiation: " + root.removedBy->text);
    if (function.isDependentContext()) {
      // A template that shows no shared memory or barrier may still get them through its arguments.
      const unsigned suspect = kRelevant | CallGraph::kDamaged | CallGraph::kDependentCall;
      const LedgerKind kind =
          (file_.graph.traits(&function) & suspect) != 0 ? LedgerKind::UnreadCode : LedgerKind::RoughModel;
      if (const CompileError* error = lost_.errorInOrNaming(function))
        kernel.ledger.add(kind, file_.sources.locate(error->where),
                          "a compile error keeps it from being instantiated: " + error->text);
      else if (root.guessError)
        kernel.ledger.add(kind, file_.sources.locate(root.guessError->where),
                          "nothing instantiates this template, and with guessed arguments: " +
                              root.guessError->text + "; name an instantiation in the configuration");
      else
        kernel.ledger.add(kind, {},
                          "nothing instantiates this template, and its arguments cannot be guessed; name an "
                          "instantiation in the configuration");
      return kernel;
    }
    readAttributes(function, kernel);
    for (const auto& [instance, index] : configured_) {
      if (declaresSameEntity(instance, &function)) kernel.configuredName = options_.instances[index];
    }
    if (const std::string refusal = Lowering(file_, kDeviceSide, kernel.program).lowerRoot(function);
        !refusal.empty())
      kernel.ledger.add(LedgerKind::UnreadCode, {}, refusal);
    const auto reached = file_.graph.reachedFrom(root.function);
    lost_.enterDoubts(reached.getArrayRef(), kernel.ledger);
    otherBuilds_.examine(reached.getArrayRef(), kernel);
    if (lost_.hasBrokenSignature(function))
      kernel.ledger.add(LedgerKind::UnreadCode, {}, "its declaration does not compile");
    if (root.arguments != ir::Kernel::TemplateArguments::Given)
      kernel.ledger.add(LedgerKind::Premise, {},
                        "nothing instantiates it, so its template arguments are guessed");
    return kernel;
  }

  const ParsedFile& parsed_;
  const ParseOptions& options_;
  FileContext file_;
  DroppedCode lost_;
  LauncherFinder launchers_;
  BuildDifferences otherBuilds_;
  std::optional<OtherSources> otherSources_;
  std::vector<std::pair<Function, std::size_t>> configured_;
  std::vector<EntryPoint> roots_;
  llvm::SetVector<Function> reached_;
  bool hasKernels_ = false;
};

}  // namespace

ParseReport translate(const ParseOptions& options, KernelConsumer consume) {
  return parseFile(options, [&](const ParsedFile& parsed, ParseReport& report) {
    KernelFinder(parsed, options).run(consume, report);
  });
}

}  // namespace smemlint::lower
