/*!
 * \file fake_driver.cc
 * \brief A stand-in for the CUDA driver.
 */
#include "test/gpu/fake_driver.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>

namespace ingot::test {
namespace {

using runtime::Grid;

constexpr CUresult kOk = CUDA_SUCCESS;

/*! \brief The result of a call that needs a context. */
CUresult inContext() { return fakeGpu().contexts > 0 ? kOk : CUDA_ERROR_INVALID_CONTEXT; }

void runNext(FakeStream& stream) {
  std::function<void()> work = std::move(stream.queued.front());
  stream.queued.pop_front();
  work();
}

void drain(FakeStream& stream) {
  while (!stream.queued.empty()) runNext(stream);
}

/*! \brief Its last recording. */
struct Event {
  CUstream stream = nullptr;
  std::shared_ptr<bool> hasPassed;
};

CUresult record(CUevent event, CUstream stream) {
  Event& own = *reinterpret_cast<Event*>(event) = {stream, std::make_shared<bool>(false)};
  fakeGpu().queue(stream, [hasPassed = own.hasPassed] { *hasPassed = true; });
  return inContext();
}

CUresult awaitEvent(CUstream stream, CUevent event, unsigned) {
  fakeGpu().queue(stream, [own = *reinterpret_cast<Event*>(event)] {
    while (!*own.hasPassed) runNext(fakeGpu().streamOf(own.stream));
  });
  return inContext();
}

CUresult allocate(CUdeviceptr* address, size_t bytes) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (bytes > fakeGpu().largestAllocation) return CUDA_ERROR_OUT_OF_MEMORY;
  runtime::Buffer buffer = std::move(*runtime::Buffer::allocate(static_cast<int64_t>(bytes)));
  *address = reinterpret_cast<CUdeviceptr>(std::memset(buffer.data(), 0xd7, bytes));
  fakeGpu().memory.emplace(*address, std::move(buffer));
  return inContext();
}

CUresult release(CUdeviceptr address) {
  EXPECT_EQ(fakeGpu().memory.erase(address), 1);
  return kOk;
}

CUresult findFunction(CUfunction* function, CUmodule, const char* name) {
  for (runtime::Launch& launch : fakeGpu().twin.launches) {
    for (Grid& grid : launch.grids) {
      if (grid.function != name) continue;
      *function = reinterpret_cast<CUfunction>(&grid);
      return kOk;
    }
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult launch(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads,
                unsigned, unsigned, unsigned sharedBytes, CUstream stream, void** parameters,
                void**) {
  Grid grid = *reinterpret_cast<Grid*>(function);
  bool isGranted = sharedBytes <= 48 << 10 || sharedBytes <= fakeGpu().grantedSharedBytes;
  if (blocks == 0 || threads != abi::kBlockThreads || !isGranted) return CUDA_ERROR_INVALID_VALUE;
  grid.sharedBytes = sharedBytes;
  // The driver copies as many bytes as the PTX declares.
  std::string declaration = grid.function + "_param_0[";
  size_t bytes =
      std::stoul(fakeGpu().ptx.substr(fakeGpu().ptx.find(declaration) + declaration.size()));
  const auto* first = static_cast<const uint64_t*>(parameters[0]);
  ++fakeGpu().launches;
  fakeGpu().queue(stream, [grid, blocks, words = std::vector(first, first + bytes / 8)] {
    auto* entry = const_cast<uint8_t*>(fakeGpu().twinCode.data() + grid.entry);
    runtime::Status ran =
        runtime::gpu::BlockSimulator(fakeGpu().memory)
            .run(reinterpret_cast<abi::SimulatedEntry>(entry), {nullptr, &grid, blocks, words});
    EXPECT_EQ(ran.message(), "");
  });
  return inContext();
}

/*! \brief Stores the answer of a call that cannot fail. */
template <typename T>
CUresult give(T* place, std::type_identity_t<T> answer) {
  *place = std::move(answer);
  return kOk;
}

void* findFakeDriverFunction(std::string_view name) {
  static auto* const kContext = reinterpret_cast<CUcontext>(&fakeGpu());
  static const std::map<std::string_view, void*> kFunctions = {
      // clang-format off
      INGOT_FAKE(cuDriverGetVersion, [](int* version) { return give(version, fakeGpu().version); }),
      INGOT_FAKE(cuGetErrorString, [](CUresult, const char** text) { return give(text, "the driver's words"); }),
      INGOT_FAKE(cuInit, [](unsigned) { return fakeGpu().start; }),
      INGOT_FAKE(cuDeviceGetCount, [](int* count) { return give(count, 1); }),
      INGOT_FAKE(cuEventCreate, [](CUevent* event, unsigned) { return give(event, reinterpret_cast<CUevent>(new Event)); }),
      INGOT_FAKE(cuEventDestroy, [](CUevent event) {
        delete reinterpret_cast<Event*>(event);
        return kOk;
      }),
      INGOT_FAKE(cuEventRecord, record),
      INGOT_FAKE(cuStreamWaitEvent, awaitEvent),
      INGOT_FAKE(cuDeviceGet, [](CUdevice* device, int) { return give(device, 0); }),
      INGOT_FAKE(cuDeviceGetAttribute, [](int* value, CUdevice_attribute which, CUdevice) {
        bool major = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
        return give(value, major ? fakeGpu().capability / 10 : fakeGpu().capability % 10);
      }),
      INGOT_FAKE(cuDevicePrimaryCtxRetain, [](CUcontext* context, CUdevice) { return give(context, kContext); }),
      INGOT_FAKE(cuCtxGetCurrent, [](CUcontext* context) { return give(context, inContext() ? nullptr : kContext); }),
      INGOT_FAKE(cuCtxGetDevice, [](CUdevice* device) { return give(device, 0); }),
      INGOT_FAKE(cuCtxPushCurrent, [](CUcontext) { return give(&fakeGpu().contexts, fakeGpu().contexts + 1); }),
      INGOT_FAKE(cuCtxPopCurrent, [](CUcontext*) { return give(&fakeGpu().contexts, fakeGpu().contexts - 1); }),
      INGOT_FAKE(cuCtxSynchronize, [] {
        std::ranges::for_each(fakeGpu().streams, drain);
        return give(&fakeGpu().waits, fakeGpu().waits + 1);
      }),
      INGOT_FAKE(cuModuleLoadDataEx, [](CUmodule*, const void* ptx, unsigned, CUjit_option*, void**) {
        fakeGpu().ptx = static_cast<const char*>(ptx);
        return inContext();
      }),
      INGOT_FAKE(cuModuleUnload, [](CUmodule) { return kOk; }),
      INGOT_FAKE(cuModuleGetFunction, findFunction),
      INGOT_FAKE(cuFuncSetAttribute, [](CUfunction, CUfunction_attribute, int bytes) {
        return give(&fakeGpu().grantedSharedBytes, bytes);
      }),
      INGOT_FAKE(cuLaunchKernel, launch),
      INGOT_FAKE(cuMemAllocAsync, [](CUdeviceptr* address, size_t bytes, CUstream) { return allocate(address, bytes); }),
      INGOT_FAKE(cuMemFreeAsync, [](CUdeviceptr address, CUstream stream) {
        fakeGpu().queue(stream, [=] { release(address); });
        return inContext();
      }),
      INGOT_FAKE(cuMemFree, release),
      INGOT_FAKE(cuMemHostAlloc, [](void** address, size_t bytes, unsigned) {
        return allocate(reinterpret_cast<CUdeviceptr*>(address), bytes);
      }),
      INGOT_FAKE(cuMemFreeHost, [](void* address) { return release(reinterpret_cast<CUdeviceptr>(address)); }),
      INGOT_FAKE(cuMemcpyAsync, [](CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
        fakeGpu().queue(stream, [=] { std::memcpy(std::bit_cast<void*>(to), std::bit_cast<void*>(from), bytes); });
        return inContext();
      }),
      INGOT_FAKE(cuMemsetD8Async, [](CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) {
        fakeGpu().queue(stream, [=] { std::memset(std::bit_cast<void*>(to), byte, bytes); });
        return inContext();
      }),
      INGOT_FAKE(cuStreamCreate, [](CUstream* stream, unsigned) { return give(stream, fakeGpu().newStream()); }),
      INGOT_FAKE(cuStreamDestroy, [](CUstream) { return inContext(); }),
      INGOT_FAKE(cuStreamGetId, [](CUstream stream, unsigned long long* id) {
        if (fakeGpu().streamOf(stream).captured) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
        *id = fakeGpu().streamOf(stream).id;
        return inContext();
      }),
      INGOT_FAKE(cuStreamSynchronize, [](CUstream stream) {
        ++fakeGpu().waits;
        drain(fakeGpu().streamOf(stream));
        return inContext();
      }),
      INGOT_FAKE(cuStreamIsCapturing, [](CUstream stream, CUstreamCaptureStatus* status) {
        bool captures = fakeGpu().streamOf(stream).captured.has_value();
        return give(status, captures ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
      }),
      INGOT_FAKE(cuStreamBeginCapture, [](CUstream stream, CUstreamCaptureMode) {
        return stream ? give(&fakeGpu().streamOf(stream).captured, Work()) : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
      }),
      INGOT_FAKE(cuStreamEndCapture, [](CUstream stream, CUgraph* graph) {
        return give(graph, reinterpret_cast<CUgraph>(new Work(*std::exchange(fakeGpu().streamOf(stream).captured, {}))));
      }),
      INGOT_FAKE(cuGraphInstantiateWithFlags, [](CUgraphExec* ready, CUgraph graph, unsigned long long) {
        ++fakeGpu().graphs;
        return give(ready, reinterpret_cast<CUgraphExec>(new Work(*reinterpret_cast<Work*>(graph))));
      }),
      INGOT_FAKE(cuGraphLaunch, [](CUgraphExec graph, CUstream stream) {
        if (fakeGpu().streamOf(stream).captured) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
        ++fakeGpu().replays;
        for (const auto& work : *reinterpret_cast<Work*>(graph)) fakeGpu().queue(stream, work);
        return inContext();
      }),
      INGOT_FAKE(cuGraphDestroy, [](CUgraph graph) {
        delete reinterpret_cast<Work*>(graph);
        return kOk;
      }),
      INGOT_FAKE(cuGraphExecDestroy, [](CUgraphExec graph) {
        delete reinterpret_cast<Work*>(graph);
        return give(&fakeGpu().graphs, fakeGpu().graphs - 1);
      }),
      // clang-format on
  };
  auto found = kFunctions.find(name);
  return found == kFunctions.end() ? nullptr : found->second;
}

}  // namespace

FakeLibrary::FakeLibrary(std::initializer_list<Functions::value_type> functions) {
  all().insert(functions);
}

FakeLibrary::Functions& FakeLibrary::all() {
  static Functions functions;
  return functions;
}

FakeGpu& fakeGpu() {
  static FakeGpu gpu;
  return gpu;
}

CUstream FakeGpu::newStream() {
  return reinterpret_cast<CUstream>(&streams.emplace_back(streams.size()));
}

FakeStream& FakeGpu::streamOf(CUstream stream) {
  return stream ? *reinterpret_cast<FakeStream*>(stream) : streams.front();
}

void FakeGpu::queue(CUstream stream, std::function<void()> work) {
  FakeStream& own = streamOf(stream);
  (own.captured ? *own.captured : own.queued).push_back(std::move(work));
}

}  // namespace ingot::test

extern "C" {

void* __real_dlopen(const char* file, int flags);

void* __wrap_dlopen(const char* file, int flags) {
  return file && std::strcmp(file, "libcuda.so.1") == 0 ? &ingot::test::fakeGpu()
                                                        : __real_dlopen(file, flags);
}

void* __wrap_dlsym(void* library, const char* name) {
  if (library == &ingot::test::fakeGpu()) return ingot::test::findFakeDriverFunction(name);
  void* real = ingot::test::__real_dlsym(library, name);
  auto fake = ingot::test::FakeLibrary::all().find(name);
  return real && fake != ingot::test::FakeLibrary::all().end() ? fake->second : real;
}
}
