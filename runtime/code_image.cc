/*!
 * \file code_image.cc
 * \brief Maps machine code, and tells `perf` what it is.
 */
#include "runtime/code_image.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <system_error>

#include "runtime/file.h"

namespace ingot::runtime {
namespace {

Status mappingFailure() {
  return failure("cannot map the code: ", std::generic_category().message(errno));
}

// A plan does not say where a function ends, so each is taken to reach the next one.
void appendPerfMap(const Plan& plan, const uint8_t* code) {
  std::map<uint64_t, std::string> names;
  for (const Launch& launch : plan.launches) {
    for (const Grid& grid : launch.grids) names.try_emplace(grid.entry, grid.function);
    for (size_t m = 0; m < launch.members.size() && launch.grids.empty(); ++m) {
      const std::vector<Phase>& phases = launch.members[m].phases;
      std::string name =
          launch.name + (launch.members.size() > 1 ? ".member" + std::to_string(m) : "");
      for (size_t i = 0; i < phases.size(); ++i) {
        names.try_emplace(phases[i].entry,
                          name + (phases.size() > 1 ? ".phase" + std::to_string(i) : ""));
      }
    }
  }
  std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "ae"));
  if (!file) return;
  for (auto next = names.begin(); next != names.end();) {
    const auto& [entry, name] = *next++;
    uint64_t end = next == names.end() ? plan.code.size() : next->first;
    std::fprintf(file.get(), "%" PRIxPTR " %" PRIx64 " %s\n",
                 reinterpret_cast<uintptr_t>(code + entry), end - entry, name.c_str());
  }
}

}  // namespace

void CodeImage::Unmap::operator()(uint8_t* pages) const { munmap(pages, bytes); }

Result<CodeImage> CodeImage::map(const Plan& plan) {
  CodeImage image;
  size_t bytes = plan.code.size();
  if (bytes == 0) return image;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return mappingFailure();
  image.pages_ = {static_cast<uint8_t*>(pages), Unmap{bytes}};
  std::ranges::copy(plan.code, image.pages_.get());
  // AArch64 does not keep its instruction cache in step with what is written.
  __builtin___clear_cache(static_cast<char*>(pages), static_cast<char*>(pages) + bytes);
  if (mprotect(pages, bytes, PROT_READ | PROT_EXEC) != 0) return mappingFailure();
  if (std::getenv("INGOT_PERF_MAP") != nullptr) appendPerfMap(plan, image.data());
  return image;
}

}  // namespace ingot::runtime
