#include "inject/gomp_offload/map_kind.h"

#include <gtest/gtest.h>

namespace nestprof::inject::gomp {
namespace {

TEST(MapKind, AlignmentAndTheImplicitMarkDoNotChangeAKind) {
  EXPECT_EQ(decode_kind(0x0363), MapKind::kToFrom);
  EXPECT_EQ(decode_kind(0x0350), MapKind::kAttach);
}

TEST(MapKind, AnUpdateNamesItsDirection) {
  EXPECT_EQ(clause_name(Model::kOpenAcc, Operation::kUpdate, MapKind::kForceFrom), "self");
  EXPECT_EQ(clause_name(Model::kOpenAcc, Operation::kExit, MapKind::kForceFrom), "copyout");
  EXPECT_EQ(clause_name(Model::kOpenMp, Operation::kUpdate, MapKind::kTo), "to");
}

TEST(MapKind, AnUnknownKindIsNoClauseAndCopiesNothing) {
  const MapKind kind = decode_kind(0xab);
  EXPECT_EQ(clause_name(Model::kOpenMp, Operation::kRegion, kind), "");
  EXPECT_FALSE(copies_in(kind) || copies_out(kind));
}

}  // namespace
}  // namespace nestprof::inject::gomp
