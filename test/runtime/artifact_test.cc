/*!
 * \file artifact_test.cc
 * \brief `.ingot` files come back as they were saved, and bad ones are refused with a reason.
 */
#include "runtime/artifact.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <cstring>
#include <functional>

#include "test/runtime/plans.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using namespace runtime;

constexpr size_t kVersionAt = 8, kChecksumAt = 12, kCoveredFrom = 16;

std::string asText(const std::vector<uint8_t>& bytes) { return {bytes.begin(), bytes.end()}; }

void repairChecksum(std::vector<uint8_t>& bytes) {
  uint32_t checksum = crc32_z(0, &bytes[kCoveredFrom], bytes.size() - kCoveredFrom);
  std::memcpy(&bytes[kChecksumAt], &checksum, sizeof(checksum));
}

TEST(Artifact, RoundTrips) {
  Plan plan = squaredSumPlan();
  plan.requirements = {{Requirement::Kind::kAtMost, kOne, kRows, "Slice needs a row"}};
  plan.inputs[1].indexLimit = kFour;
  plan.outputs[0].updates = 1;
  ScratchFolder folder;
  ASSERT_EQ(savePlan(plan, folder.path("a.ingot")).message(), "");
  EXPECT_EQ(folder.list(), std::set<std::string>{"a.ingot"});

  Result<Plan> loaded = loadPlan(folder.path("a.ingot"));
  ASSERT_EQ(loaded.message(), "");
  EXPECT_EQ(serializePlan(*loaded), serializePlan(plan));
  EXPECT_EQ(loaded->code, plan.code);
  EXPECT_EQ(loaded->requirements.at(0).message, "Slice needs a row");
  EXPECT_EQ(loaded->inputs.at(1).indexLimit, kFour);
  EXPECT_EQ(loaded->outputs.at(0).updates, 1);
  EXPECT_EQ(loaded->launches.at(0).predictedMicros, 1.5);
  EXPECT_EQ(loaded->launches.at(1).ops, plan.launches[1].ops);
}

TEST(Artifact, NamesTheFileAndTheCause) {
  ScratchFolder folder;
  std::string path = folder.path("a.ingot");
  auto messageFor = [&](std::string_view contents) {
    return loadPlan(folder.write("a.ingot", contents)).message();
  };
  EXPECT_EQ(loadPlan(path).message(), path + ": cannot open: No such file or directory");
  EXPECT_EQ(loadPlan(folder.path("")).message(), folder.path(": cannot open: Is a directory"));
  EXPECT_EQ(messageFor(""), path + ": the file is empty");
  EXPECT_EQ(messageFor("{}"), path + ": not an Ingot artifact: the magic number is wrong");

  std::string good = asText(serializePlan(squaredSumPlan()));
  EXPECT_TRUE(messageFor(good + "\n").starts_with(path + ": the file is damaged: it has"));
  std::string newer = good;
  newer[kVersionAt] = 2;
  EXPECT_TRUE(messageFor(newer).starts_with(path + ": format version 2 is newer"));
  good.back() ^= 1;
  EXPECT_EQ(messageFor(good), path + ": the file is damaged: its checksum does not match");
}

TEST(Artifact, RefusesEveryTruncation) {
  ScratchFolder folder;
  std::string bytes = asText(serializePlan(squaredSumPlan()));
  for (size_t length = 1; length < bytes.size(); ++length) {
    std::string path = folder.write("a.ingot", bytes.substr(0, length));
    ASSERT_TRUE(loadPlan(path).message().starts_with(path + ": the file is cut off")) << length;
  }
}

TEST(Artifact, RefusesEveryBitFlip) {
  const std::vector<uint8_t> good = serializePlan(squaredSumPlan());
  for (size_t bit = 0; bit < good.size() * 8; ++bit) {
    std::vector<uint8_t> bytes = good;
    bytes[bit / 8] ^= 1 << bit % 8;
    ASSERT_FALSE(parsePlan(bytes).ok()) << bit;
  }
}

TEST(Artifact, DoesNotRelyOnTheChecksumForItsStructure) {
  const std::vector<uint8_t> good = serializePlan(squaredSumPlan());
  std::set<std::string> messages;
  for (size_t bit = kCoveredFrom * 8; bit < good.size() * 8; ++bit) {
    std::vector<uint8_t> bytes = good;
    bytes[bit / 8] ^= 1 << bit % 8;
    repairChecksum(bytes);
    messages.insert(parsePlan(bytes).message());
  }
  for (const char* cause :
       {"the section table lies outside the file", "there is no section PLAN",
        "section CODE lies outside the file", "section PLAN does not hold exactly one plan"}) {
    EXPECT_TRUE(messages.contains(std::string("invalid artifact: ") + cause)) << cause;
  }
}

TEST(Artifact, ValidatesEveryReference) {
  auto expectInvalid = [](const std::string& cause, const std::function<void(Plan&)>& damage) {
    Plan plan = squaredSumPlan();
    damage(plan);
    EXPECT_EQ(parsePlan(serializePlan(plan)).message(), "invalid plan: " + cause);
  };
  expectInvalid("size 0 has an unknown operation",
                [](Plan& p) { p.sizeProgram[0].kind = SizeOp::Kind{99}; });
  expectInvalid("size 0 names no symbol", [](Plan& p) { p.sizeProgram[0].a = -1; });
  expectInvalid("size 3 uses a size that does not come before it",
                [](Plan& p) { p.sizeProgram[3].b = 3; });
  expectInvalid("a requirement has an unknown kind",
                [](Plan& p) { p.requirements = {{.kind = Requirement::Kind{2}}}; });
  expectInvalid("a requirement uses an undefined size",
                [](Plan& p) { p.requirements = {{.right = 4}}; });
  expectInvalid("a workspace slot uses an undefined size",
                [](Plan& p) { p.workspace[0].bytes = {4}; });
  expectInvalid("input 'x' has an unknown element type",
                [](Plan& p) { p.inputs[0].dtype = DType{15}; });
  expectInvalid("input 'x' uses an undefined size", [](Plan& p) { p.inputs[0].indexLimit = 4; });
  expectInvalid("input 'x' updates another input", [](Plan& p) { p.inputs[0].updates = 1; });
  expectInvalid("size 'm' is no input's extent", [](Plan& p) { p.symbols.emplace_back("m"); });
  expectInvalid("output 'z' uses an undefined size", [](Plan& p) { p.outputs[0].shape = {4}; });
  expectInvalid("output 'z' updates an undefined input", [](Plan& p) { p.outputs[0].updates = 2; });
  expectInvalid("output 'z' of type bool updates input 'x' of type int32",
                [](Plan& p) { p.outputs[0] = {"z", DType::kBool, {kRows}, 0}; });
  expectInvalid("kernel 'sum' uses an undefined buffer", [](Plan& p) { p.workspace.clear(); });
  expectInvalid("kernel 'sum' starts outside the code",
                [](Plan& p) { p.launches[0].members[0].phases[0].entry = p.code.size(); });
  expectInvalid("kernel 'sum' uses an undefined size",
                [](Plan& p) { p.launches[0].members[0].phases[0].tasks = 4; });
}

TEST(Artifact, FailedSaveLeavesNothing) {
  ScratchFolder folder;
  std::string path = folder.path("absent/a.ingot");
  EXPECT_EQ(savePlan(squaredSumPlan(), path).message(),
            path + ": cannot write: No such file or directory");
  EXPECT_TRUE(folder.list().empty());
}

}  // namespace
}  // namespace ingot::test
