/*!
 * \file encoding.h
 * \brief The byte encoding of a plan's records. One list of fields serves both directions.
 */
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "runtime/plan.h"

namespace ingot::runtime {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they are held");

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept Sequence = requires { typename T::value_type; };

/*! \brief The fields of a record, in the order of the file. */
template <typename Record>
auto fieldsOf(Record& r) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::same_as<Type, SizeOp>) {
    return std::tie(r.kind, r.a, r.b);
  } else if constexpr (std::same_as<Type, Requirement>) {
    return std::tie(r.kind, r.left, r.right, r.message, r.measured);
  } else if constexpr (std::same_as<Type, TensorSpec>) {
    return std::tie(r.name, r.dtype, r.shape, r.updates, r.indexLimit);
  } else if constexpr (std::same_as<Type, WorkspaceSlot>) {
    return std::tie(r.bytes);
  } else if constexpr (std::same_as<Type, Weight>) {
    return std::tie(r.offset, r.bytes);
  } else if constexpr (std::same_as<Type, BufferRef>) {
    return std::tie(r.space, r.index, r.offset);
  } else if constexpr (std::same_as<Type, Phase>) {
    return std::tie(r.entry, r.tasks, r.elements);
  } else if constexpr (std::same_as<Type, Member>) {
    return std::tie(r.firstBuffer, r.sizes, r.phases, r.scratchBytes, r.microsPerElement);
  } else if constexpr (std::same_as<Type, Launch>) {
    return std::tie(r.name, r.skeleton, r.ops, r.buffers, r.members, r.bytesRead, r.bytesWritten,
                    r.operations, r.predictedMicros, r.grids, r.routine, r.factorType, r.resultType,
                    r.call);
  } else if constexpr (std::same_as<Type, RoutineCall>) {
    return std::tie(r.tensors, r.setting, r.complaint, r.exchange);
  } else if constexpr (std::same_as<Type, Exchange>) {
    return std::tie(r.axis, r.combiner, r.pending, r.sent, r.received);
  } else if constexpr (std::same_as<Type, MeshAxis>) {
    return std::tie(r.name, r.size);
  } else if constexpr (std::same_as<Type, Grid>) {
    return std::tie(r.function, r.entry, r.members, r.sharedBytes);
  } else {
    static_assert(std::same_as<Type, Plan>);  // Its code and weights have sections of their own.
    return std::tie(r.name, r.device, r.capability, r.tf32, r.cpu, r.features, r.mesh, r.rank,
                    r.fingerprint, r.symbols, r.measured, r.sizeProgram, r.requirements, r.inputs,
                    r.outputs, r.workspace, r.weights, r.launches, r.shareMicros);
  }
}

template <typename T>
void encode(const T& value, std::vector<uint8_t>& bytes) {
  if constexpr (Scalar<T>) {
    bytes.resize(bytes.size() + sizeof(T));
    std::memcpy(&bytes[bytes.size() - sizeof(T)], &value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    encode(static_cast<uint32_t>(value.size()), bytes);
    for (const auto& element : value) encode(element, bytes);
  } else {
    std::apply([&](const auto&... fields) { (encode(fields, bytes), ...); }, fieldsOf(value));
  }
}

/*! \brief Takes a value off the front of `bytes`; false if they end first. */
template <typename T>
[[nodiscard]] bool decode(std::span<const uint8_t>& bytes, T& value) {
  if constexpr (Scalar<T>) {
    if (bytes.size() < sizeof(T)) return false;
    std::memcpy(&value, bytes.data(), sizeof(T));
    bytes = bytes.subspan(sizeof(T));
    return true;
  } else if constexpr (Sequence<T>) {
    uint32_t count = 0;
    if (!decode(bytes, count)) return false;
    // Growing as elements arrive keeps a wrong count from asking for gigabytes.
    for (uint32_t i = 0; i < count; ++i) {
      value.push_back({});
      if (!decode(bytes, value.back())) return false;
    }
    return true;
  } else {
    return std::apply([&](auto&... fields) { return (decode(bytes, fields) && ...); },
                      fieldsOf(value));
  }
}

}  // namespace ingot::runtime
