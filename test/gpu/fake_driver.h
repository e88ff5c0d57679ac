/*!
 * \file fake_driver.h
 * \brief A stand-in for the CUDA driver, which runs kernels on the simulator.
 *
 * Like the real one it only queues work, until someone waits. It is given PTX, and runs the entry
 * of the same name from a plan of the same graph for `cuda-sim`.
 */
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <deque>
#include <functional>
#include <optional>

#include "runtime/code_image.h"
#include "runtime/gpu/block_simulator.h"

namespace ingot::test {

using Work = std::deque<std::function<void()>>;

struct FakeStream {
  unsigned long long id = 0;
  Work queued;
  std::optional<Work> captured;
};

struct FakeGpu {
  // What a test may set.
  int version = CUDA_VERSION;
  int capability = 90;
  CUresult start = CUDA_SUCCESS;
  size_t largestAllocation = SIZE_MAX;
  runtime::Plan twin;
  runtime::CodeImage twinCode;

  // What it may look at.
  int launches = 0;
  int graphs = 0;
  int replays = 0;
  int waits = 0;
  unsigned grantedSharedBytes = 0;
  int contexts = 0;  //!< On the thread's stack.
  std::vector<std::string> libraryCalls;
  runtime::gpu::Allocations memory;

  std::string ptx;
  CUstream cudnnStream = nullptr;
  std::deque<FakeStream> streams{1};  //!< The first is the default stream.

  CUstream newStream();
  FakeStream& streamOf(CUstream stream);
  void queue(CUstream stream, std::function<void()> work);
};

FakeGpu& fakeGpu();

/*! \brief Replaces the functions of a library that need a GPU. The others stay the real ones. */
struct FakeLibrary {
  using Functions = std::map<std::string_view, void*>;

  FakeLibrary(std::initializer_list<Functions::value_type> functions);
  static Functions& all();
};

/*! \brief The library's own function. */
#define INGOT_REAL(file, name) \
  reinterpret_cast<decltype(&::name)>(__real_dlsym(dlopen(file, RTLD_NOW), #name))
extern "C" void* __real_dlsym(void* library, const char* name);

#define INGOT_FAKE_TEXT(name) #name
/*! \brief An entry in a table of functions, whose type the compiler checks against the header. */
#define INGOT_FAKE(name, ...) \
  {INGOT_FAKE_TEXT(name), reinterpret_cast<void*>(static_cast<decltype(&::name)>(__VA_ARGS__))}

}  // namespace ingot::test
