#include "smemlint/driver/workers.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "harness/catch.h"
#include "harness/random.h"
#include "smemlint/support/records.h"

namespace smemlint::driver {
namespace {

FileResult runOne(const Analyzer& analyze, const WorkerOptions& options = {}) {
  return runInWorkers(std::vector<AnalysisRequest>(1), analyze, options).front();
}

[[noreturn]] FileResult hang() {
  for (;;) pause();
}

std::size_t recurse(std::size_t depth) {
  std::array<volatile char, 4096> frame{};
  frame[depth % frame.size()] = 1;
  return depth == 0 ? 0 : recurse(depth - 1) + frame[depth % frame.size()];
}

TEST_CASE("results come back whole and in order") {
  std::vector<AnalysisRequest> requests;
  for (const char* name : {"a", "b", "c", "d", "e"}) requests.push_back({.parse = {.file = name}});
  constexpr std::size_t kMoreThanAPipeHolds = 1U << 20U;
  const std::vector<FileResult> results =
      runInWorkers(requests,
                   [](const AnalysisRequest& request) {
                     return FileResult{.dump = std::string(kMoreThanAPipeHolds, request.parse.file[0])};
                   },
                   {.parallel = 3});
  REQUIRE(results.size() == requests.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    CHECK((results[i].dump == std::string(kMoreThanAPipeHolds, requests[i].parse.file[0])));
  }
}

TEST_CASE("a worker that fails says how") {
  CHECK_THAT(runOne([](const AnalysisRequest&) -> FileResult { _exit(7); }).failure, contains("status 7"));
  CHECK_THAT(runOne([](const AnalysisRequest&) -> FileResult { throw std::logic_error("odd"); }).failure,
             contains("internal error: odd"));
  CHECK_THAT(runOne([](const AnalysisRequest&) { return hang(); }, {.timeLimitSeconds = 0.01}).failure,
             contains("--time-limit"));
  CHECK_THAT(runOne([](const AnalysisRequest&) { return hang(); }, {.memoryLimitMib = 0}).failure,
             contains("--memory-limit"));
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

TEST_CASE("a worker has a large stack") {
  CHECK(runOne([](const AnalysisRequest&) {
          return FileResult{.dump = std::to_string(recurse(8000))};
        }).dump == "8000");
}

TEST_CASE("a worker dies with its parent") {
  std::array<int, 2> started{};
  REQUIRE(pipe(started.data()) == 0);
  // The orphan becomes our child, so that we can see how it ends.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t parent = fork();
  if (parent == 0) {
    runOne([&](const AnalysisRequest&) {
      const pid_t self = getpid();
      return write(started[1], &self, sizeof self) > 0 ? hang() : FileResult{};
    });
    _exit(0);
  }
  pid_t worker = 0;
  REQUIRE(read(started[0], &worker, sizeof worker) == sizeof worker);
  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);

  int status = 0;
  CHECK(waitpid(worker, &status, 0) == worker);
  CHECK(WTERMSIG(status) == SIGKILL);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  for (const int end : started) close(end);
}

TEST_CASE("a result survives the wire, and one that is cut short is refused") {
  test::Random random;
  for (int round = 0; round < test::Random::kRounds; ++round) {
    const LocatedMessage remark{{random.awkwardText(), 1, 2, 3, 4}, random.awkwardText()};
    const Edit edit{remark.where, random.awkwardText()};
    const FileResult sent{.findings = {{.severity = Severity::Error,
                                        .flow = {remark},
                                        .fixes = {{.safe = true, .edits = {edit}}}}},
                          .kernels = {{.staticSharedBytes = 1ULL << 40U}},
                          .compileErrors = std::vector(random.below(3), remark)};
    const std::string bytes = records::bytesOf(sent);
    const FileResult received = records::fromBytes<FileResult>(bytes).value_or(FileResult{});
    REQUIRE(records::bytesOf(received) == bytes);
    REQUIRE(received.findings[0].fixes[0].edits[0] == edit);
    REQUIRE(received.compileErrors == sent.compileErrors);
    REQUIRE_FALSE(records::fromBytes<FileResult>(bytes.substr(0, random.below(bytes.size()))).has_value());
  }
}

}  // namespace
}  // namespace smemlint::driver
