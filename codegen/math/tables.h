/*!
 * \file tables.h
 * \brief Tables and short polynomials, lowest power first. Written by fit_tables.py.
 */
#pragma once

#include "codegen/math/avx512.h"

namespace ingot::codegen::math {

/// 2^(i / 16).
inline constexpr std::array<LaneTable, 1> kRootsOfTwo = {
    {{0x1p+0, 0x1.0b5586p+0, 0x1.172b84p+0, 0x1.2387a6p+0, 0x1.306fep+0, 0x1.3dea64p+0,
      0x1.4bfdaep+0, 0x1.5ab07ep+0, 0x1.6a09e6p+0, 0x1.7a1148p+0, 0x1.8ace54p+0, 0x1.9c4918p+0,
      0x1.ae89fap+0, 0x1.c199bep+0, 0x1.d5818ep+0, 0x1.ea4afap+0}}};

/// expm1(r) / r for |r| <= ln 2 / 32. Error of the fit: 1.6e-09.
inline constexpr std::array kShortExpm1 = {0x1p+0, 0x1.00022p-1, 0x1.555734p-3};

/// ln 2 as a sum whose first part, times any exponent in sixteenths, is exact.
inline constexpr std::array kShorterLn2 = {0x1.62ep-1, 0x1.0bfbe8p-15};

/// For m near i / 16 (mod 1): c near 1 / m, and -log(c).
inline constexpr std::array<LaneTable, 2> kLogPieces = {
    {{0x1p+0, 0x1.e1e1e2p-1, 0x1.c71c72p-1, 0x1.af286cp-1, 0x1.99999ap-1, 0x1.86195ep-1,
      0x1.745d18p-1, 0x1.642c86p-1, 0x1.555556p-1, 0x1.47ad14p-1, 0x1.3b13aep-1, 0x1.2f684cp-1,
      0x1.555556p+0, 0x1.3b13bp+0, 0x1.2492cap+0, 0x1.111112p+0},
     {0x0p+0, 0x1.f0a30ap-5, 0x1.e27074p-4, 0x1.5ff306p-3, 0x1.c8ff7ap-3, 0x1.167334p-2,
      0x1.4618bap-2, 0x1.739d7ep-2, 0x1.9f323cp-2, 0x1.c9029ep-2, 0x1.f129p-2, 0x1.0be72ep-1,
      -0x1.269624p-2, -0x1.a93eccp-3, -0x1.117c6ep-3, -0x1.08599ap-4}}};

/// log(1 + r) / r for |r| <= 0.042. Error of the fit: 1.5e-09.
inline constexpr std::array kShortLog = {0x1p+0, -0x1.fffff6p-2, 0x1.555542p-2, -0x1.005e18p-2,
                                         0x1.9a724cp-3};

/// erf(i / 4 + d) for |d| <= 1/8.
/// Error of the fits: 5.2e-08.
inline constexpr std::array<LaneTable, 6> kErfPieces = {
    {{0x0p+0, 0x1.1af54ep-2, 0x1.0a7ef6p-1, 0x1.6c1c98p-1, 0x1.af767ap-1, 0x1.d8865ep-1,
      0x1.eea556p-1, 0x1.f92d08p-1, 0x1.fd9ae2p-1, 0x1.ff4048p-1, 0x1.ffcaa8p-1, 0x1.fff2dp-1,
      0x1.fffd1ap-1, 0x1.ffff7p-1, 0x1.ffffe8p-1, 0x1.fffffep-1},
     {0x1.20dd76p+0, 0x1.0f5d18p+0, 0x1.c1efcep-1, 0x1.492e46p-1, 0x1.a911f4p-2, 0x1.e4653p-3,
      0x1.e72374p-4, 0x1.b05534p-5, 0x1.529c08p-6, 0x1.d41428p-8, 0x1.1d82ecp-9, 0x1.336158p-11,
      0x1.2402cap-13, 0x1.e9d4cp-16, 0x1.6bb574p-18, 0x1.e3e7aap-21},
     {-0x1.8cfa8ep-18, -0x1.0f5bd6p-2, -0x1.c1eee4p-2, -0x1.edc5f2p-2, -0x1.a91126p-2,
      -0x1.2ec0a4p-2, -0x1.6d5de6p-3, -0x1.7a4f9p-4, -0x1.52a7f4p-5, -0x1.075e14p-6, -0x1.646472p-8,
      -0x1.a738bp-10, -0x1.afd74cp-12, -0x1.99d8d8p-14, -0x1.b484a2p-16, -0x1.3fc9d8p-17},
     {-0x1.80fd3ap-2, -0x1.3c9e82p-2, -0x1.2c040cp-3, 0x1.b67d76p-6, 0x1.1b59f6p-3, 0x1.571c7ap-3,
      0x1.1c2996p-3, 0x1.71479ap-4, 0x1.8ad58ep-5, 0x1.63f464p-6, 0x1.11a7e8p-7, 0x1.69aa2ap-9,
      0x1.9f3996p-11, 0x1.96bfeep-13, 0x1.374042p-15, 0x1.815cep-19},
     {-0x1.9b5e32p-10, 0x1.023402p-3, 0x1.74e9a4p-3, 0x1.33ed88p-3, 0x1.1b0c3p-4, -0x1.6af302p-8,
      -0x1.681c18p-5, -0x1.86d666p-5, -0x1.179a4cp-5, -0x1.35b288p-6, -0x1.28c87p-7, -0x1.9fdabep-9,
      -0x1.647992p-10, -0x1.2ff66ep-13, 0x1.35f52p-12, 0x1.3f6388p-12},
     {0x1.e15e22p-4, 0x1.4c840cp-4, 0x1.21f9dep-7, -0x1.a71bd4p-5, -0x1.177c6cp-4, -0x1.81978p-5,
      -0x1.e8742ep-7, 0x1.af45dp-8, 0x1.d65064p-7, 0x1.5adaf2p-7, 0x1.8d601ap-8, 0x1.7204dap-9,
      0x1.cb11e2p-11, 0x1.afa0fap-12, 0x1.6dd07p-12, 0x1.25404ep-12}}};

/// erfc(s + d) exp((s + d)^2), where i is bits 21 to 24 of the float s + 3/4.
/// Error of the fits: 1.1e-07.
inline constexpr std::array<LaneTable, 6> kErfcPieces = {
    {{0x1.78a69p-2, 0x1.23cfc2p-2, 0x1.d94446p-3, 0x1.8c9eb6p-3, 0x1.54a79ep-3, 0x1.08e62cp-3,
      0x1.b096fap-4, 0x1.6d2f82p-4, 0x1.3bcc58p-4, 0x1.f0c9d4p-5, 0x1p+0, 0x1.bf16fp-1,
      0x1.8a6adcp-1, 0x1.3b3bc4p-1, 0x1.038d54p-1, 0x1.b5d878p-2},
     {-0x1.aba946p-3, -0x1.0c3cc2p-3, -0x1.6a706p-4, -0x1.030538p-4, -0x1.82a604p-5, -0x1.da3808p-6,
      -0x1.3e97a4p-6, -0x1.c82c78p-7, -0x1.561ff8p-7, -0x1.a8c556p-8, -0x1.20dd74p+0,
      -0x1.d1f5c6p-1, -0x1.7c850ep-1, -0x1.067f24p-1, -0x1.78cd34p-2, -0x1.17c4d6p-2},
     {0x1.b52ecap-4, 0x1.c8a4b6p-5, 0x1.0604ep-5, 0x1.43a93ep-6, 0x1.a7862ap-7, 0x1.9ec11ep-8,
      0x1.cdc726p-9, 0x1.19a5b2p-9, 0x1.6f0c84p-10, 0x1.69061p-11, 0x1.fffecep-1, 0x1.84f1fp-1,
      0x1.2b3a6ep-1, 0x1.6ff2f8p-2, 0x1.d8dff8p-3, 0x1.3c225ep-3},
     {-0x1.973496p-5, -0x1.69fa8ap-6, -0x1.6687aap-7, -0x1.831ecep-8, -0x1.bb4e9ep-9,
      -0x1.5ff596p-10, -0x1.47a0b6p-11, -0x1.57771ap-12, -0x1.80c662p-13, -0x1.2e9b84p-14,
      -0x1.80f50ep-1, -0x1.17fa62p-1, -0x1.95da86p-2, -0x1.c5aef4p-3, -0x1.08763cp-3,
      -0x1.43e32ap-4},
     {0x1.47aeap-6, 0x1.fd315cp-8, 0x1.bcc10cp-9, 0x1.a9cfbep-10, 0x1.97a434p-11, 0x1.0ee0a6p-12,
      0x1.aeb7dap-14, 0x1.90f2d6p-15, 0x1.67ce1p-16, 0x1.d323e4p-18, 0x1.f91f68p-2, 0x1.7b57f2p-2,
      0x1.d7711ap-3, 0x1.ea8384p-4, 0x1.015018p-4, 0x1.2a0fccp-5},
     {-0x1.522a02p-8, -0x1.dd683cp-10, -0x1.7cd0c2p-11, -0x1.4b25aep-12, -0x1.d5eecp-14,
      -0x1.13c03cp-15, -0x1.86b9acp-17, -0x1.5b961cp-18, -0x1.a76f1ap-20, -0x1.e1f15ap-22,
      -0x1.fb52eap-3, -0x1.ff9514p-3, -0x1.745dcp-4, -0x1.77db02p-5, -0x1.528b4ap-6,
      -0x1.911a66p-7}}};

}  // namespace ingot::codegen::math
