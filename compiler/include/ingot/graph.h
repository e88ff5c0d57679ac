/*!
 * \file graph.h
 * \brief Builds a graph from primitives and composites, or loads one. See docs/cpp.md.
 *
 * A graph keeps its first mistake, and builds nothing after it. So no step needs a check:
 * `Graph::error` or `compile` gives the mistake. A graph and its tensors serve one thread at a
 * time.
 */
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ingot/result.h"

#pragma GCC visibility push(default)

namespace ingot {

namespace detail {
#pragma GCC visibility push(hidden)
struct Access;
#pragma GCC visibility pop
}  // namespace detail

/*! \brief An element type. The numbers are those of `ingot_dtype`. */
enum class DType : uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};

/*! \brief A number, or a formula over named sizes, which each call takes from its inputs. */
class Size {
 public:
  Size(int64_t value);
  static Size named(std::string_view name);

  /*! \brief Its value, unless that depends on the call. */
  std::optional<int64_t> fixed() const;
  std::string str() const;

 private:
  friend struct detail::Access;
  explicit Size(std::shared_ptr<const void> formula) : formula_(std::move(formula)) {}

  std::shared_ptr<const void> formula_;
};

Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator*(const Size& a, const Size& b);
/*! \brief Rounds down. The divisor must be positive; zero gives zero. */
Size operator/(const Size& a, const Size& b);
Size min(const Size& a, const Size& b);
Size max(const Size& a, const Size& b);
/*! \brief Whether they are the same formula. Others may still be equal in a call. */
bool operator==(const Size& a, const Size& b);

using Shape = std::vector<Size>;
using Number = std::variant<int64_t, uint64_t, double>;

class Graph;

/*! \brief A value in a graph, which it keeps alive. After a mistake, a float32 of rank 0. */
class Tensor {
 public:
  Graph graph() const;
  DType dtype() const;
  Shape shape() const;
  /*! \brief A negative axis counts from the end. An axis that it lacks has extent 1. */
  Size extent(int64_t axis) const;

 private:
  friend struct detail::Access;
  Tensor(std::shared_ptr<void> graph, void* value) : graph_(std::move(graph)), value_(value) {}

  std::shared_ptr<void> graph_;
  void* value_;
};

enum class Write : uint8_t {
  kOverwrite,
  kAccumulate,  //!< Adds to what the buffer holds, which is then also an input of the same name.
};

/*! \brief How a graph is split among ranks. See docs/sharding.md. */
struct Sharding {
  /*! \brief Reads the JSON that `--sharding` takes. */
  static Result<Sharding> parse(std::string_view json);

  /*! \brief The name and the size of each axis. Ranks are numbered in row-major order. */
  std::vector<std::pair<std::string, int64_t>> mesh;
  /*! \brief For each axis of an input, a weight or an output: an axis of the mesh, or nothing. */
  std::map<std::string, std::vector<std::optional<std::string>>> tensors;
};

/*! \brief A handle: copies of it are the same graph. */
class Graph {
 public:
  explicit Graph(std::string_view name = "graph");

  /*! \brief Reads a `.json`, `.info`, `.onnx` or `.mlir` file. `dims` fixes named sizes. */
  static Result<Graph> load(const std::string& path,
                            const std::map<std::string, int64_t>& dims = {});
  /*! \brief Reads the text of one `func.func` of gk ops. */
  static Result<Graph> parseMlir(std::string_view text);

  /*! \brief Each named size must be, alone, an extent of some input. */
  Tensor input(std::string_view name, DType dtype, const Shape& shape);
  Tensor constant(Number value, DType dtype, const Shape& shape = {});
  /*! \brief The value of a size, with rank 0. */
  Tensor valueOf(const Size& size, DType dtype);
  /*! \brief The int64 positions from 0 to `count` - 1. */
  Tensor iota(const Size& count);

  void output(std::string_view name, const Tensor& value, Write write = Write::kOverwrite);
  /*! \brief Writes `value` over an input's buffer. Every op still reads the old value. */
  void update(const Tensor& input, const Tensor& value);

  /*! \brief Replaces the graph's sharding. Its names are looked up when the graph is compiled. */
  void shard(const Sharding& sharding);

  /*! \brief Records a mistake, as a formula does to refuse its operands. */
  void fail(std::string_view cause);
  std::optional<Diagnostic> error() const;

 private:
  friend struct detail::Access;
  explicit Graph(std::shared_ptr<void> state) : state_(std::move(state)) {}

  std::shared_ptr<void> state_;
};

/*! \brief A tensor, or a number that takes the element type of the tensors beside it. */
using Operand = std::variant<Tensor, int64_t, uint64_t, double>;
using Attribute = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>>;
using Attributes = std::map<std::string, Attribute>;

/*!
 * \brief Applies an elementwise primitive or a composite, and gives each of its outputs.
 *
 * Operands broadcast as in NumPy, and are never promoted. An optimizer gives its outputs and then
 * the new value of each operand that it would overwrite, which `Graph::update` can store.
 */
std::vector<Tensor> callAll(std::string_view op, const std::vector<Operand>& operands,
                            const Attributes& attributes = {});
/*! \brief The first output of `callAll`. */
Tensor call(std::string_view op, const std::vector<Operand>& operands,
            const Attributes& attributes = {});

inline Tensor operator+(const Operand& a, const Operand& b) { return call("Add", {a, b}); }
inline Tensor operator-(const Operand& a, const Operand& b) { return call("Sub", {a, b}); }
inline Tensor operator*(const Operand& a, const Operand& b) { return call("Mul", {a, b}); }
inline Tensor operator/(const Operand& a, const Operand& b) { return call("Div", {a, b}); }
inline Tensor operator-(const Tensor& x) { return call("Neg", {x}); }

enum class Combine : uint8_t { kSum, kProduct, kMax, kMin };

// The other primitives. A negative axis counts from the end.

Tensor cast(const Tensor& x, DType dtype);
Tensor reshape(const Tensor& x, const Shape& shape);
Tensor broadcast(const Tensor& x, const Shape& shape);
/*! \brief Axis i of the result is axis `order[i]` of `x`. */
Tensor transpose(const Tensor& x, const std::vector<int64_t>& order);
/*! \brief The positions `start + i * step` of an axis, for i below `count`. */
Tensor slice(const Tensor& x, int64_t axis, const Size& start, const Size& count, int64_t step = 1);
Tensor concat(const std::vector<Tensor>& parts, int64_t axis);
/*! \brief The shape of `indices` replaces an axis. An index outside it fails the call. */
Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis);
/*! \brief The axes stay, with extent 1. */
Tensor reduce(Combine how, const Tensor& x, const std::vector<int64_t>& axes);
/*! \brief Element i combines elements 0 to i along an axis. */
Tensor scan(Combine how, const Tensor& x, int64_t axis);
/*! \brief The matrix product on the last two axes. The others broadcast. */
Tensor matmul(const Tensor& a, const Tensor& b);

/*! \brief A composite op of your own. */
struct Composite {
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes attributes;  //!< Those that it takes, with their defaults.
  /*! \brief Runs several times for each use, perhaps on several threads, and must not vary. */
  std::function<std::vector<Tensor>(const std::vector<Tensor>&, const Attributes&)> formula;
};

/*! \brief From now on, `call` and the graph files that this process loads may name it. */
[[nodiscard]] std::optional<Diagnostic> define(Composite composite);

}  // namespace ingot

#pragma GCC visibility pop
