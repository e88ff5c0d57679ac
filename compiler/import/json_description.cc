/*!
 * \file json_description.cc
 * \brief Reads graph-kernel JSON into plain data. No other file sees the JSON library.
 *
 * The library parses and frees without recursion, but copies, compares and prints with it. Values
 * are therefore only ever inspected here, and nesting of any depth is safe.
 */
#include "compiler/import/json_description.h"

#include <nlohmann/json.hpp>

#include "llvm/ADT/StringExtras.h"

namespace ingot::json {
namespace {

using namespace mlir;
using Json = nlohmann::json;

constexpr size_t kMaxOps = size_t{1} << 20;
constexpr size_t kLongestParserMessage = 160;

/*! \brief Unwinds the reader, and never leaves this file. */
struct Malformed {
  std::string message;
};

[[noreturn]] void reject(const Twine& place, const Twine& cause) {
  throw Malformed{place.isTriviallyEmpty() ? cause.str() : (place + ": " + cause).str()};
}

std::string kindOf(const Json& value) {
  if (value.is_null()) return "null";
  if (value.is_array()) return "a list";
  if (value.is_number_float()) return "a float";
  return (value.is_object() ? "an " : "a ") + std::string(value.type_name());
}

void expect(bool holds, const Json& value, const Twine& place, const Twine& what, StringRef kind) {
  if (!holds) reject(place, what + " must be " + kind + ", not " + kindOf(value));
}

/*! \brief The value of a key, or null if it is absent or JSON's null. */
const Json* optionalField(const Json& object, const char* key) {
  auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json& field(const Json& object, const char* key, const Twine& place) {
  auto found = object.find(key);
  if (found == object.end()) reject(place, Twine("'") + key + "' is missing");
  return *found;
}

const std::string& textField(const Json& object, const char* key, const Twine& place) {
  const Json& value = field(object, key, place);
  expect(value.is_string(), value, place, Twine("'") + key + "'", "a string");
  return value.get_ref<const std::string&>();
}

std::string optionalText(const Json& object, const char* key, const Twine& place) {
  return optionalField(object, key) ? textField(object, key, place) : "";
}

const std::string& nameField(const Json& object, const char* key, const Twine& place) {
  const std::string& name = textField(object, key, place);
  if (name.empty()) reject(place, Twine("'") + key + "' is empty");
  return name;
}

/*! \brief The value of a key that holds a list. Null stands for an empty one. */
const Json& listField(const Json& object, const char* key, const Twine& place) {
  const Json& value = field(object, key, place);
  expect(value.is_array() || value.is_null(), value, place, Twine("'") + key + "'", "a list");
  return value;
}

/*! \brief Visits the entries of a list, and of the lists directly in it. */
void forEachFlattened(const Json& list, function_ref<void(const Json&)> visit) {
  for (const Json& group : list) {
    if (!group.is_array()) {
      visit(group);
      continue;
    }
    for (const Json& entry : group) visit(entry);
  }
}

ExtentDesc readSize(const Json& size, const Twine& place) {
  expect(size.is_number_integer(), size, place, "each size in 'shape'", "an integer");
  if (size.is_number_unsigned() && size.get<uint64_t>() > gk::kMaxElements) {
    reject(place, "size " + Twine(size.get<uint64_t>()) + " is past the limit of " +
                      Twine(gk::kMaxElements));
  }
  auto value = size.get<int64_t>();
  if (value < -1) reject(place, "size " + Twine(value) + " is negative; only -1 means dynamic");
  return {value == -1 ? std::nullopt : std::optional(value)};
}

void readSymbol(const Json& symbol, ExtentDesc& extent, const Twine& place) {
  expect(symbol.is_string(), symbol, place, "each entry of 'symbolic_shape'", "a string");
  StringRef text = symbol.get_ref<const std::string&>();
  if (text == "-1" || text.empty()) return;
  if (text.front() != '-' && !llvm::all_of(text, llvm::isDigit)) {
    extent.symbol = text.str();
    return;
  }
  int64_t size = 0;
  if (text.getAsInteger(10, size) || size < 0) reject(place, "'" + text + "' is not a size");
  if (extent.size.value_or(size) != size) {
    reject(place, "'symbolic_shape' says " + text + " where 'shape' says " + Twine(*extent.size));
  }
  extent.size = size;
}

SmallVector<ExtentDesc, 0> readShape(const Json& tensor, const Twine& place) {
  const Json& sizes = field(tensor, "shape", place);
  expect(sizes.is_array(), sizes, place, "'shape'", "a list");
  if (sizes.size() > gk::kMaxRank) {
    reject(place, "rank " + Twine(sizes.size()) + " is past the limit of " + Twine(gk::kMaxRank));
  }
  SmallVector<ExtentDesc, 0> shape;
  for (const Json& size : sizes) shape.push_back(readSize(size, place));
  if (const Json* symbols = optionalField(tensor, "symbolic_shape")) {
    expect(symbols->is_array(), *symbols, place, "'symbolic_shape'", "a list");
    if (symbols->size() != shape.size()) {
      reject(place, "'symbolic_shape' has rank " + Twine(symbols->size()) +
                        ", but 'shape' has rank " + Twine(shape.size()));
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      readSymbol((*symbols)[axis], shape[axis], place);
    }
  }
  if (shape.empty()) shape.push_back({1});
  return shape;
}

class Reader {
 public:
  explicit Reader(MLIRContext* context) : builder_(context) {}

  GraphDesc readGraph(const Json& root) {
    expect(root.is_object(), root, "", "a graph", "an object");
    if (optionalText(root, "process", "") == "aicore") {
      reject("", "graphs for 'aicore' are not supported; 'process' must be cpu or cuda");
    }
    const Json& ops = listField(root, "op_desc", "");
    if (ops.size() > kMaxOps) {
      reject("", Twine(ops.size()) + " ops are past the limit of " + Twine(kMaxOps));
    }
    GraphDesc graph{.name = optionalText(root, "op", ""),
                    .inputs = readTensors(root, "input_desc", ""),
                    .outputs = readTensors(root, "output_desc", "")};
    if (const Json* target = optionalField(root, "target_info"); target && target->is_object()) {
      graph.feature = optionalText(*target, "feature", "'target_info'");
    }
    if (const Json* formulas = optionalField(root, "symbol_calc_expr");
        formulas && formulas->is_object()) {
      for (const auto& entry : formulas->items()) {
        graph.formulas[entry.key()] =
            optionalText(*formulas, entry.key().c_str(), "'symbol_calc_expr'");
      }
    }
    for (const Json& op : ops) graph.ops.push_back(readOp(op, graph.ops.size()));
    return graph;
  }

 private:
  OpDesc readOp(const Json& json, size_t position) {
    std::string place = "op " + std::to_string(position);
    expect(json.is_object(), json, "", place, "an object");
    OpDesc op{.name = nameField(json, "name", place)};
    place += " (" + op.name + ")";
    op.outputs = readTensors(json, "output_desc", place);
    if (op.outputs.empty()) reject(place, "'output_desc' is empty");
    place = op.label();
    op.inputs = readTensors(json, "input_desc", place);
    op.attributes = readAttributes(json, place);
    return op;
  }

  DictionaryAttr readAttributes(const Json& op, const std::string& place) {
    llvm::SmallMapVector<StringAttr, Attribute, 8> values;
    auto add = [&](const Json& entry) {
      expect(entry.is_object(), entry, place, "each entry of 'attr'", "an object");
      const std::string& name = nameField(entry, "name", Twine(place) + ": an attribute");
      Attribute value = readValue(field(entry, "value", Twine(place) + ": attribute " + name));
      if (values.insert({builder_.getStringAttr(name), value}).first->second != value) {
        reject(place, "attribute '" + name + "' is given two values");
      }
    };
    if (const Json* list = optionalField(op, "attr"); list && !list->is_object()) {
      llvm::for_each(listField(op, "attr", place), add);
    } else if (list && !list->empty()) {
      add(*list);
    }
    SmallVector<NamedAttribute> named;
    for (auto [name, value] : values) named.emplace_back(name, value);
    return builder_.getDictionaryAttr(named);
  }

  /*! \brief A list of lists is flattened, and what no op could use becomes a unit attribute. */
  Attribute readValue(const Json& value) {
    if (!value.is_array()) return readScalar(value);
    SmallVector<Attribute> entries;
    forEachFlattened(value, [&](const Json& entry) { entries.push_back(readScalar(entry)); });
    return builder_.getArrayAttr(entries);
  }

  Attribute readScalar(const Json& value) {
    if (value.is_boolean()) return builder_.getBoolAttr(value.get<bool>());
    if (value.is_string()) return builder_.getStringAttr(value.get_ref<const std::string&>());
    if (value.is_number_float()) return builder_.getF64FloatAttr(value.get<double>());
    if (!value.is_number_integer()) return builder_.getUnitAttr();
    if (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) {
      return IntegerAttr::get(builder_.getIntegerType(64, /*isSigned=*/false),
                              APInt(64, value.get<uint64_t>()));
    }
    return builder_.getI64IntegerAttr(value.get<int64_t>());
  }

  std::vector<TensorDesc> readTensors(const Json& owner, const char* key, StringRef place) {
    std::string prefix = place.empty() ? "" : (place + ": ").str();
    const Json& list = listField(owner, key, place.empty() ? Twine() : Twine(place));
    std::vector<TensorDesc> tensors;
    forEachFlattened(list, [&](const Json& entry) {
      expect(entry.is_object(), entry, "", Twine(prefix) + "each tensor of '" + key + "'",
             "an object");
      const std::string& name =
          nameField(entry, "tensor_name", Twine(prefix) + "a tensor of '" + key + "'");
      tensors.push_back(readTensor(entry, name, Twine(prefix) + "tensor '" + name + "'"));
    });
    return tensors;
  }

  TensorDesc readTensor(const Json& json, const std::string& name, const Twine& place) {
    TensorDesc tensor{.name = name,
                      .shape = readShape(json, place),
                      .element = readElement(textField(json, "data_type", place), place),
                      .format = optionalText(json, "format", place)};
    if (StringRef format = tensor.format; format.starts_with("FRAC") || format.contains("C0")) {
      reject(place, "the tiled format " + format + " is not supported");
    }
    if (const Json* value = optionalField(json, "value")) tensor.value = readValue(*value);
    tensor.lostValue = !tensor.value && json.contains("value");
    return tensor;
  }

  Type readElement(StringRef name, const Twine& place) {
    Type& element = elements_[name];
    if (!element) element = gk::findElement(builder_.getContext(), name);
    if (!element) reject(place, "unknown data type '" + name + "'");
    return element;
  }

  Builder builder_;
  llvm::StringMap<Type> elements_;
};

}  // namespace

std::string parserMessage(const std::exception& error) {
  StringRef message = StringRef(error.what()).split("] ").second.split("; last read").first;
  message.consume_front("parse error ");
  return message.take_front(kLongestParserMessage).str();
}

std::string TensorDesc::str() const {
  auto extents = llvm::map_to_vector(shape, [](const ExtentDesc& extent) -> std::string {
    if (extent.size) return std::to_string(*extent.size);
    return extent.symbol.empty() ? "?" : extent.symbol;
  });
  return gk::dtypeName(element) + "[" + llvm::join(extents, ", ") + "]";
}

Location OpDesc::location() const {
  return NameLoc::get(StringAttr::get(attributes.getContext(), label()));
}

FailureOr<GraphDesc> readDescription(StringRef text, MLIRContext* context) {
  try {
    // Parsing that many ops would take gigabytes. The graph and each op have this key once.
    constexpr StringRef kKey = R"("output_desc")";
    if (size_t keys = text.size() > kMaxOps * kKey.size() ? text.count(kKey) : 0;
        keys > kMaxOps + 1)
      reject("", Twine(keys - 1) + " ops are past the limit of " + Twine(kMaxOps));
    return Reader(context).readGraph(Json::parse(text.begin(), text.end()));
  } catch (const Json::exception& error) {
    return emitError(UnknownLoc::get(context), "invalid JSON: " + parserMessage(error));
  } catch (const Malformed& error) {
    return emitError(UnknownLoc::get(context), error.message);
  }
}

}  // namespace ingot::json
