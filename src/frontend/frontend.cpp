#include "smemlint/frontend/frontend.h"

#include <clang/AST/Attr.h>

#include <map>

#include "instantiate.h"
#include "lower/lowering.h"
#include "repair/repairs.h"

namespace smemlint::frontend {
namespace {

using namespace clang;
using Function = CallGraph::Function;

/// Callers further up than this rarely add to what is known of a launch.
constexpr unsigned kMaxCallerHeight = 8;
constexpr unsigned kRelevant = CallGraph::kShared | CallGraph::kBarrier;

bool runsOnHost(Function function) {
  const auto* device = function->getAttr<CUDADeviceAttr>();
  return !isKernel(*function) && (device == nullptr || function->hasAttr<CUDAHostAttr>());
}

/// Finds what there is to check in a parsed file, and lowers it.
class Translator {
 public:
  Translator(const Parsed& parsed, const Options& options) : parsed_(parsed), file_(parsed, options) {}

  void run(KernelConsumer consume) {
    findKernels();
    guessTemplates();
    findDeviceRoots();
    llvm::stable_sort(roots_, [&](const Root& a, const Root& b) {
      return file_.sources.position(a.function->getLocation()) <
             file_.sources.position(b.function->getLocation());
    });
    for (const Root& root : roots_) {
      consume(lower(root), launchers(root.function),
              [&](const Repair& repair) { return writeRepair(repair, *root.function, file_.graph); });
    }
  }

 private:
  struct Root {
    Function function;
    ir::Kernel::Arguments arguments = ir::Kernel::Arguments::Given;
  };

  void addRoot(Root root) {
    roots_.push_back(root);
    std::size_t next = reached_.size();
    for (reached_.insert(root.function); next < reached_.size(); ++next)
      reached_.insert_range(file_.graph.callees(reached_[next]));
  }

  void findKernels() {
    for (const Function function : file_.graph.functions()) {
      if (isKernel(*function)) addRoot({function});
    }
  }

  /// Kernel templates that nothing instantiates; device templates too if the file has no kernel to use them.
  void guessTemplates() {
    const auto& templates = file_.graph.templates();
    const bool instantiated = !roots_.empty();
    const bool hasKernels = instantiated || llvm::any_of(templates, [](const FunctionTemplateDecl* pattern) {
                              return isKernel(*pattern->getTemplatedDecl());
                            });
    for (FunctionTemplateDecl* pattern : templates) {
      const FunctionDecl* generic = pattern->getTemplatedDecl();
      const auto isDefined = [](const FunctionDecl* instance) { return instance->hasBody(); };
      if (runsOnHost(generic) || (hasKernels && !isKernel(*generic)) ||
          llvm::any_of(pattern->specializations(), isDefined))
        continue;
      const bool isInMainFile = file_.ast.getSourceManager().isInMainFile(generic->getLocation());
      // Other files instantiate the rest of a header that this one makes use of.
      if (instantiated && !isInMainFile) continue;
      if (!isKernel(*generic) && (file_.graph.traits(generic) & kRelevant) == 0) continue;
      const Guess guess = instantiatePlausibly(parsed_, *pattern);
      if (guess.function == nullptr) {
        // A header's helper that this file does not use is no gap in its analysis.
        if (isKernel(*generic) || isInMainFile) roots_.push_back({generic});
        continue;
      }
      file_.graph.add(guess.function);
      addRoot({CallGraph::definitionOf(guess.function), guess.arguments});
    }
  }

  void findDeviceRoots() {
    for (const Function function : file_.graph.functions()) {
      const auto isOnHost = [](Function caller) { return runsOnHost(caller); };
      if (runsOnHost(function) || reached_.contains(function) ||
          !llvm::all_of(file_.graph.callers(function), isOnHost))
        continue;
      if ((file_.graph.traits(function) & kRelevant) != 0) addRoot({function});
    }
  }

  ir::Kernel lower(const Root& root) {
    const FunctionDecl& function = *root.function;
    ir::Kernel kernel{.id = file_.kernelId(function),
                      .name = displayName(function),
                      .plainName = function.getNameAsString(),
                      .where = file_.sources.locate(function.getLocation()),
                      .deviceFunction = !isKernel(function),
                      .templateArguments = root.arguments};
    if ((file_.graph.traits(&function) & (kRelevant | CallGraph::kDamaged)) == 0 &&
        !function.isDependentContext())
      return kernel;
    if (function.isDependentContext()) {
      if (mayUseShared(function))
        kernel.refusal =
            "nothing instantiates this template, and no guess at its arguments compiles; add an explicit "
            "instantiation";
      return kernel;
    }
    if (const auto* bounds = function.getAttr<CUDALaunchBoundsAttr>();
        bounds != nullptr && !bounds->getMaxThreads()->isValueDependent()) {
      if (const auto threads = bounds->getMaxThreads()->getIntegerConstantExpr(file_.ast))
        kernel.launchBounds = threads->getZExtValue();
    }
    kernel.refusal = Lowering(file_, Lowering::Side::Device, kernel.program).lowerRoot(function);
    if (kernel.refusal.empty() && function.isInvalidDecl())
      kernel.refusal = "its declaration does not compile";
    return kernel;
  }

  /// For a template that could not be instantiated: a call that depends on its arguments could be anything.
  bool mayUseShared(const FunctionDecl& generic) {
    return (file_.graph.traits(&generic) & (kRelevant | CallGraph::kDamaged | CallGraph::kDependentCall)) !=
           0;
  }

  ir::Launchers launchers(Function kernel) {
    ir::Launchers result;
    llvm::SetVector<Function> level;
    for (const Function caller : file_.graph.callers(kernel)) {
      if (runsOnHost(caller)) level.insert(caller);
    }
    for (const Function function : level) result.innermost.push_back(lazily(function));
    llvm::DenseSet<Function> seen(level.begin(), level.end());
    for (unsigned height = 0; !level.empty(); ++height) {
      llvm::SetVector<Function> above;
      for (const Function function : level) {
        const auto callers = file_.graph.callers(function);
        if (callers.empty() || height == kMaxCallerHeight) result.outermost.push_back(lazily(function));
        for (const Function caller : height == kMaxCallerHeight ? ArrayRef<Function>() : callers) {
          if (seen.insert(caller).second) above.insert(caller);
        }
      }
      level = std::move(above);
    }
    return result;
  }

  ir::Launchers::Lazy lazily(Function function) {
    return [this, function]() -> const ir::HostProgram& {
      const auto [entry, added] = hosts_.try_emplace(function);
      if (added) {
        entry->second.function = displayName(*function);
        Lowering(file_, Lowering::Side::Host, entry->second.program).lowerRoot(*function);
      }
      return entry->second;
    };
  }

  const Parsed& parsed_;
  FileContext file_;
  std::vector<Root> roots_;
  llvm::SetVector<Function> reached_;
  std::map<Function, ir::HostProgram> hosts_;
};

}  // namespace

ParseReport translate(const Options& options, KernelConsumer consume) {
  return parse(options, [&](const Parsed& parsed) { Translator(parsed, options).run(consume); });
}

}  // namespace smemlint::frontend
