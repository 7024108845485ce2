#include <llvm/Support/Regex.h>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

std::string pageOf(const std::string& source) {
  const Workspace workspace;
  workspace.write("a.cu", source);
  return workspace.smemlint({"--format=html", "a.cu"}).out;
}

/// What a reader sees, with a bar for each run of tags.
std::string wordsOf(std::string page) {
  const llvm::Regex tags("(<[^>]*>[[:space:]]*)+");
  page.erase(0, page.find("<main>"));
  std::string words;
  llvm::SmallVector<llvm::StringRef> match;
  for (llvm::StringRef rest = page; tags.match(rest, &match);) {
    words += rest.take_front(match[0].begin() - rest.begin()).str() + '|';
    rest = rest.drop_front(match[0].end() - rest.begin());
  }
  return words;
}

TEST_CASE("the picture of a race has both threads, the barriers around them, and the cells that clash") {
  const std::string page = pageOf(R"(__global__ void k(float* v) {
  __shared__ float s[64];
  __syncthreads();
  s[threadIdx.x] = v[threadIdx.x];  // </pre><script>alert("x")</script>
  v[threadIdx.x] = s[63 - threadIdx.x];
}
void run(float* v) { k<<<1, 64>>>(v); })");
  CHECK_THAT(wordsOf(page), contains("thread 63|warp 1|__syncthreads()|line 3|writes s[63]|line "
                                     "4|ends|thread 0|warp 0|reads s[63]|line 5"));
  CHECK_THAT(wordsOf(page), contains("[62]|t62|[63]|t63|line 5 reads s|[48]|t15"));
  CHECK_THAT(page, contains("&lt;/pre&gt;&lt;script&gt;alert(&quot;x&quot;)"));
  CHECK_FALSE(llvm::Regex("(src|href)=\"[^#]|https?:").match(page));
}

TEST_CASE("the picture of a divergent barrier shows where the threads part") {
  CHECK_THAT(wordsOf(pageOf(readSource("testdata/doubts/runs-off-the-end.cu"))),
             contains("thread 0|like threads 0-31|threadIdx.x &lt; 32|line 3|they part ways|waits at "
                      "__syncthreads()|line 5|"
                      "thread 32|like threads 32-63|ends"));
}

TEST_CASE("the picture of a deadlock shows who waits for whom") {
  const std::string words =
      wordsOf(pageOf(readSource("testdata/pipelines/barrier-deadlock/horner_stream.bad.cu")));
  CHECK_THAT(words, contains("|empty[0]|phase 0 has 4 of 128 arrivals|waits at|needs|threads 0-127|"));
}

TEST_CASE("a kernel's map shows its aliases and bank conflicts, and the text form has no map") {
  const Workspace workspace;
  workspace.write("a.cu", R"(__global__ void k(float* v) {
  extern __shared__ float a[];
  extern __shared__ int b[];
  __shared__ float tile[32][32];
  a[threadIdx.x] = tile[threadIdx.x][0] = v[0];
  b[threadIdx.x] = v[1];
  v[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x] + tile[threadIdx.x][0];
}
void run(float* v) { k<<<1, 32, 256>>>(v); })");
  CHECK_THAT(workspace.smemlint({"--format=html", "-o", "r.html", "a.cu"}).out,
             Catch::Matchers::StartsWith("a.cu:6:3: error"));
  const std::string words = wordsOf(workspace.read("r.html"));
  CHECK_THAT(words, contains("two names, the same bytes"));
  CHECK_THAT(words, contains("a|128 bytes at 0|shares bytes with b"));
  CHECK_THAT(words, contains("tile|4096 bytes at 0|32-way bank conflict"));
}

}  // namespace
}  // namespace smemlint::test
