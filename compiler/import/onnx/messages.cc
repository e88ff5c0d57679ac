/*!
 * \file messages.cc
 * \brief Decodes an ONNX file. The numbers of the fields are those of onnx.proto.
 */
#include "compiler/import/onnx/messages.h"

#include <protozero/pbf_reader.hpp>

namespace ingot::onnx {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

struct NestedTooDeep {};

constexpr uint32_t block(uint32_t tag) {
  return protozero::tag_and_type(tag, Wire::length_delimited);
}
constexpr uint32_t varint(uint32_t tag) { return protozero::tag_and_type(tag, Wire::varint); }
constexpr uint32_t fixed32(uint32_t tag) { return protozero::tag_and_type(tag, Wire::fixed32); }
constexpr uint32_t fixed64(uint32_t tag) { return protozero::tag_and_type(tag, Wire::fixed64); }

StringRef textOf(pbf_reader& field) {
  protozero::data_view view = field.get_view();
  return {view.data(), view.size()};
}

StringRef domainOf(pbf_reader& field) {
  StringRef domain = textOf(field);
  return domain == "ai.onnx" ? "" : domain;
}

/*! \brief Writers may pack a repeated field or not. */
void appendIntegers(pbf_reader& field, auto& list) {
  if (field.wire_type() == Wire::varint) return list.push_back(field.get_int64());
  for (int64_t number : field.get_packed_int64()) list.push_back(number);
}

// clang-format off
void addEntry(pbf_reader message, std::map<StringRef, StringRef>& entries) {
  StringRef key, value;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): key = textOf(message); break;
      case block(2): value = textOf(message); break;
      default: message.skip();
    }
  }
  entries[key] = value;
}

void addOpset(pbf_reader message, Opsets& opsets) {
  StringRef domain;
  int64_t version = 0;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): domain = domainOf(message); break;
      case varint(2): version = message.get_int64(); break;
      default: message.skip();
    }
  }
  opsets[domain] = version;
}

TensorProto decodeTensor(pbf_reader message) {
  TensorProto tensor;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case varint(1): case block(1): appendIntegers(message, tensor.shape); break;
      case varint(2): tensor.type = message.get_int32(); break;
      // Packed floats and doubles are laid out as raw data is.
      case block(4): case block(9): case block(10): tensor.bytes = textOf(message); break;
      case fixed32(4): tensor.numbers.push_back(message.get_fixed32()); break;
      case fixed64(10): tensor.numbers.push_back(message.get_fixed64()); break;
      case varint(5): case varint(7): case varint(11):
      case block(5): case block(7): case block(11): appendIntegers(message, tensor.numbers); break;
      case block(8): tensor.name = textOf(message); break;
      case block(13): addEntry(message.get_message(), tensor.external); break;
      case varint(14): tensor.isExternal = message.get_enum() == 1; break;
      default: message.skip();
    }
  }
  return tensor;
}

ValueInfoProto::Dimension decodeDimension(pbf_reader message) {
  ValueInfoProto::Dimension dimension;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case varint(1): dimension.size = message.get_int64(); break;
      case block(2): dimension.name = textOf(message); break;
      default: message.skip();
    }
  }
  return dimension;
}

void decodeTensorType(pbf_reader message, ValueInfoProto& value) {
  while (message.next()) {
    switch (message.tag_and_type()) {
      case varint(1): value.type = message.get_int32(); break;
      case block(2):
        value.shape.emplace();
        for (pbf_reader shape = message.get_message(); shape.next(1, Wire::length_delimited);)
          value.shape->push_back(decodeDimension(shape.get_message()));
        break;
      default: message.skip();
    }
  }
}

ValueInfoProto decodeValueInfo(pbf_reader message) {
  ValueInfoProto value;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): value.name = textOf(message); break;
      case block(2):
        for (pbf_reader type = message.get_message(); type.next(1, Wire::length_delimited);)
          decodeTensorType(type.get_message(), value);
        break;
      default: message.skip();
    }
  }
  return value;
}

GraphProto decodeGraph(pbf_reader message, int depth);

AttributeProto decodeAttribute(pbf_reader message, int depth) {
  AttributeProto attribute;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): attribute.name = textOf(message); break;
      case fixed32(2): case fixed32(7): attribute.reals.push_back(message.get_float()); break;
      case block(7): for (float real : message.get_packed_float()) attribute.reals.push_back(real); break;
      case varint(3): case varint(8): case block(8): appendIntegers(message, attribute.integers); break;
      case block(4): attribute.text = textOf(message); break;
      case block(9): attribute.texts.push_back(textOf(message)); break;
      case block(5): attribute.tensor = {decodeTensor(message.get_message())}; break;
      case block(6): attribute.graph.push_back(decodeGraph(message.get_message(), depth + 1)); break;
      case varint(20): attribute.type = message.get_enum(); break;
      case block(21): attribute.reference = textOf(message); break;
      default: message.skip();
    }
  }
  return attribute;
}

NodeProto decodeNode(pbf_reader message, int depth) {
  NodeProto node;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): node.inputs.push_back(textOf(message)); break;
      case block(2): node.outputs.push_back(textOf(message)); break;
      case block(3): node.name = textOf(message); break;
      case block(4): node.op = textOf(message); break;
      case block(5): node.attributes.push_back(decodeAttribute(message.get_message(), depth)); break;
      case block(7): node.domain = domainOf(message); break;
      case block(8): node.overload = textOf(message); break;
      default: message.skip();
    }
  }
  return node;
}

GraphProto decodeGraph(pbf_reader message, int depth) {
  if (depth > kMaxNesting) throw NestedTooDeep();
  GraphProto graph;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): graph.nodes.push_back(decodeNode(message.get_message(), depth)); break;
      case block(2): graph.name = textOf(message); break;
      case block(5): graph.initializers.push_back(decodeTensor(message.get_message())); break;
      case block(11): graph.inputs.push_back(decodeValueInfo(message.get_message())); break;
      case block(12): graph.outputs.push_back(decodeValueInfo(message.get_message())); break;
      case block(15): graph.hasSparseInitializers = true; [[fallthrough]];
      default: message.skip();
    }
  }
  return graph;
}

void addFunction(pbf_reader message, ModelProto& model) {
  FunctionProto function;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(1): function.name = textOf(message); break;
      case block(4): function.inputs.push_back(textOf(message)); break;
      case block(5): function.outputs.push_back(textOf(message)); break;
      case block(7): function.nodes.push_back(decodeNode(message.get_message(), 0)); break;
      case block(9): addOpset(message.get_message(), function.opsets); break;
      case block(10): function.domain = domainOf(message); break;
      case block(11): function.defaults.push_back(decodeAttribute(message.get_message(), 0)); break;
      case block(13): function.overload = textOf(message); break;
      default: message.skip();
    }
  }
  std::tuple key(function.domain, function.name, function.overload);
  model.functions[key] = std::move(function);
}

ModelProto decodeWhole(pbf_reader message) {
  ModelProto model;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case block(7): model.graph = decodeGraph(message.get_message(), 0); break;
      case block(8): addOpset(message.get_message(), model.opsets); break;
      case block(25): addFunction(message.get_message(), model); break;
      default: message.skip();
    }
  }
  return model;
}
// clang-format on

}  // namespace

const FunctionProto* ModelProto::calleeOf(const NodeProto& node) const {
  auto found = functions.find({node.domain, node.op, node.overload});
  return found == functions.end() ? nullptr : &found->second;
}

llvm::Expected<ModelProto> decodeModel(StringRef bytes) {
  if (bytes.empty()) return llvm::createStringError("the file is empty");
  if (bytes.starts_with("version https://git-lfs"))
    return llvm::createStringError(
        "this is a Git LFS placeholder; fetch the model with git lfs pull");
  try {
    ModelProto model = decodeWhole({bytes.data(), bytes.size()});
    if (!model.opsets.empty()) return model;
    return llvm::createStringError("not a whole ONNX model: it names no opset");
  } catch (const protozero::end_of_buffer_exception&) {
    return llvm::createStringError("the file is cut off, or is no ONNX model");
  } catch (const protozero::exception&) {
    return llvm::createStringError("the file is damaged, or is no ONNX model");
  } catch (const NestedTooDeep&) {
    return llvm::createStringError("graphs are nested past the limit of " +
                                   llvm::Twine(kMaxNesting));
  }
}

}  // namespace ingot::onnx
