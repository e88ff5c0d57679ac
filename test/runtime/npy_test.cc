/*!
 * \file npy_test.cc
 * \brief Every ordinary form of a `.npy` file reads alike, and the others get one message.
 */
#include "compiler/tensors/npy.h"

#include <gtest/gtest.h>

#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using namespace runtime;
using namespace std::string_literals;

std::string npyFile(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

std::string header(const std::string& descr, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }";
}

std::string bytesOf(const Tensor& tensor) {
  return {tensor.as<char>().begin(), tensor.as<char>().end()};
}

class Npy : public testing::Test {
 protected:
  /*! \brief The elements of a file, or its message without the path. */
  std::string read(const std::string& contents) {
    std::string path = folder.write("a.npy", contents);
    Result<Tensor> tensor = readNpy(path);
    if (tensor.ok()) return bytesOf(*tensor);
    EXPECT_TRUE(tensor.message().starts_with(path + ": "));
    return tensor.message().substr(path.size() + 2);
  }

  ScratchFolder folder;
};

TEST_F(Npy, RoundTripsEveryType) {
  for (const DTypeInfo& type : kDTypes) {
    for (const Shape& shape : std::vector<Shape>{{}, {1}, {0, 3}, {2, 3, 4}}) {
      Result<Tensor> tensor = Tensor::allocate(*findDType(type.name), shape);
      uint8_t next = 0;
      for (uint8_t& byte : tensor->as<uint8_t>()) byte = ++next & (type.name == "bool" ? 1 : 255);
      ASSERT_EQ(writeNpy(folder.path("a.npy"), tensor->view()).message(), "");
      Result<Tensor> loaded = readNpy(folder.path("a.npy"));
      ASSERT_EQ(loaded.message(), "");
      EXPECT_EQ(loaded->dtype(), tensor->dtype());
      EXPECT_EQ(loaded->shape(), shape);
      EXPECT_EQ(bytesOf(*loaded), bytesOf(*tensor));
    }
  }
}

TEST_F(Npy, WritesWhatNumPyWrites) {
  std::string data = "abcd";
  ASSERT_TRUE(writeNpy(folder.path("a.npy"), {DType::kInt16, Shape{2}, data.data()}).ok());
  std::string padded = header("<i2", "(2,)");
  padded.resize(117, ' ');
  EXPECT_EQ(folder.read("a.npy"), npyFile(padded + "\n", data));
}

TEST_F(Npy, ReadsEveryVersionAndSpelling) {
  for (char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(read(npyFile(header("<u2", "(2,)"), "abcd", version)), "abcd");
  }
  for (const char* descr : {"V2", "|V2", "<V2"}) {
    EXPECT_EQ(read(npyFile(header(descr, "()"), "ab")), "ab");
    EXPECT_EQ(readNpy(folder.path("a.npy"))->dtype(), DType::kBFloat16);
  }
  EXPECT_EQ(read(npyFile(R"({"shape":(1L,2L) ,"fortran_order":False,"descr":"i1"})", "ab")), "ab");
}

TEST_F(Npy, ConvertsTheLayout) {
  EXPECT_EQ(read(npyFile(header(">i2", "(2,)"), "abcd")), "badc");
  EXPECT_EQ(read(npyFile(header(">c8", "()"), "abcdefgh")), "dcbahgfe");
  EXPECT_EQ(read(npyFile(header("|b1", "(3,)"), "\0\1\xf0"s)), "\0\1\1"s);
  EXPECT_EQ(read(npyFile(header("|u1", "(2, 3, 2)", true), "agciekbhdjfl")), "abcdefghijkl");
  EXPECT_EQ(read(npyFile(header(">u2", "(2, 2)", true), "AaCcBbDd")), "aAbBcCdD");
  EXPECT_EQ(read(npyFile(header("<f4", "(0, 2)", true), "")), "");
}

TEST_F(Npy, RefusesEveryTruncation) {
  std::string file = npyFile(header("<f4", "(2,)"), "abcdefgh");
  EXPECT_EQ(read(""), "the file is empty");
  for (size_t length = 1; length < file.size(); ++length) {
    EXPECT_TRUE(read(file.substr(0, length)).starts_with("the file is cut off")) << length;
  }
  std::string text = header("<f4", "(2,)");
  for (size_t length = 0; length < text.size(); ++length) {
    EXPECT_TRUE(read(npyFile(text.substr(0, length), "")).starts_with("malformed")) << length;
  }
}

TEST_F(Npy, SaysWhatIsWrong) {
  auto readHeader = [&](const std::string& text) { return read(npyFile(text, "")); };
  EXPECT_EQ(read("1,2,3\n4,5,6\n"), "not a .npy file: the magic string is wrong");
  EXPECT_EQ(read(npyFile("", "", 4)), ".npy version 4.0 is not supported");
  EXPECT_EQ(readHeader(header("|O", "()")), "element type '|O' is not supported");
  EXPECT_EQ(readHeader("{'descr': [('a', '<f4')]}"), "structured element types are not supported");
  EXPECT_EQ(readHeader("{'descr': '<f4', 'shape': ()}"),
            "malformed .npy header: 'fortran_order' is missing");
  EXPECT_EQ(readHeader(header("<f4", "(99999999999999999999,)")),
            "malformed .npy header: an extent is not a 64-bit integer");
  EXPECT_EQ(readHeader(header("<f4", "(-1,)")), "shape [-1] has a negative extent");
  EXPECT_EQ(readHeader(header("<f4", "(4294967296, 4294967296)")),
            "shape [4294967296, 4294967296] is too large");
  EXPECT_EQ(readHeader(header("<f4", "(1000000000000,)")),
            "the file is cut off: float32 of shape [1000000000000] needs 4000000000000 bytes, "
            "found 0");
}

}  // namespace
}  // namespace ingot::test
