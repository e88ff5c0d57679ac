/*!
 * \file traffic.cc
 * \brief The time that bytes take to move.
 */
#include "passes/estimate/traffic.h"

#include <cmath>

namespace ingot::passes {
namespace {

// How sharply misses set in as data outgrows a cache.
constexpr double kOnset = 4;
constexpr double kCoreOnset = 2;

/*! \brief A core's caches drop what was used longest ago, so a walk a little too long loses all. */
double missesInCore(double bytes, int64_t capacity) {
  double weight = std::pow(std::min(bytes / static_cast<double>(capacity), 1e6), kCoreOnset);
  return weight / (1 + weight);
}

/*! \brief A shared cache resists such a walk, and keeps as much of it as fits. */
double missesInShared(double bytes, int64_t capacity) {
  return 1 - 1 / norm(1, bytes / static_cast<double>(capacity), kOnset);
}

/*! \brief A GPU's cache loses such a walk too, and holds some lines twice, once in each half. */
double missesInGpu(double bytes, int64_t capacity) {
  double weight = std::pow(std::min(bytes / (0.75 * static_cast<double>(capacity)), 1e6), kOnset);
  return weight / (1 + weight);
}

}  // namespace

double norm(double a, double b, double power) {
  auto [less, more] = std::minmax(a, b);
  return less <= 0 ? more : more * std::pow(1 + std::pow(less / more, power), 1 / power);
}

Residence::Residence(double coreBytes, double allBytes, const gk::Target& target) {
  // A GPU's multiprocessor keeps nothing from one launch to the next.
  double pastFirst = target.isGpu() ? 1 : missesInCore(coreBytes, target.firstCacheBytes);
  double pastCore = target.isGpu() ? 1 : pastFirst * missesInCore(coreBytes, target.coreCacheBytes);
  inMemory =
      pastCore * (target.isGpu() ? missesInGpu : missesInShared)(allBytes, target.sharedCacheBytes);
  inShared = pastCore - inMemory;
  inCore = pastFirst - pastCore;
}

void Traffic::read(double bytes, const Residence& where) {
  micros += bytes * (where.inCore / target.coreCacheBytesPerMicro +
                     where.inShared / target.cacheBytesPerMicro +
                     where.inMemory / target.memoryBytesPerMicro);
  cacheBytes += bytes * where.inShared;
  loadedBytes += bytes * where.inMemory;
}

void Traffic::wait(double bytes, const Residence& where) {
  micros += bytes * (where.inShared / target.cacheBytesPerMicro +
                     where.inMemory / target.memoryBytesPerMicro);
}

void Traffic::write(double bytes, const Residence& where) {
  micros += bytes * (where.inCore / target.coreCacheBytesPerMicro +
                     where.inShared / target.cacheStoreBytesPerMicro +
                     where.inMemory / target.memoryStoreBytesPerMicro);
  // A GPU writes whole sectors without reading them.
  double trips = target.isGpu() ? 1 : 2;
  cacheBytes += trips * bytes * where.inShared;
  loadedBytes += (trips - 1) * bytes * where.inMemory;
  storedBytes += bytes * where.inMemory;
}

void Traffic::update(double bytes, const Residence& where) {
  Traffic stored(target);
  Traffic loaded(target);
  stored.write(bytes, where);
  if (!target.isGpu()) loaded.read(bytes, where);
  micros += std::max(stored.micros - loaded.micros, 0.0);
  cacheBytes += bytes * where.inShared;
  storedBytes += bytes * where.inMemory;
}

void Traffic::stream(double bytes) {
  streamMicros += bytes / target.streamBytesPerMicro;
  storedBytes += bytes;
}

}  // namespace ingot::passes
