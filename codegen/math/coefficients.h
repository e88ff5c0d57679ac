/*!
 * \file coefficients.h
 * \brief Minimax polynomials, lowest power first. Written by fit_coefficients.py.
 */
#pragma once

#include "codegen/math/real.h"

namespace ingot::codegen::math {

/// ln 2 as a sum.
inline constexpr Table kLn2 = {{0x1.62e43p-1, -0x1.05c61p-29},
                               {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}};

/// ln 2 as a sum whose first part, times any exponent, is exact.
inline constexpr Table kShortLn2 = {{0x1.62e4p-1, 0x1.7f7d1cp-20},
                                    {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45}};

/// pi / 2 as a sum.
inline constexpr Table kHalfPi = {
    {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50},
    {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};

/// The digits of 2 / pi in base 2^52, as many as the largest argument needs.
inline constexpr Table kTwoOverPiDigits = {
    {0x1.45f306dc9c882p+51, 0x1.4a7f09d5f47d4p+50, 0x1.a6ee06db14ac8p+49, 0x1.278872083fca2p+51},
    {0x1.45f306dc9c882p+51, 0x1.4a7f09d5f47d4p+50, 0x1.a6ee06db14ac8p+49, 0x1.278872083fca2p+51,
     0x1.8eaf7aef1586cp+50, 0x1.c91b8e9093748p+50, 0x1.c00c925dd413ap+51, 0x1.921cfe1deb1cp+48,
     0x1.62534e7dd1046p+51, 0x1.7d4baed1213a4p+50, 0x1.38e04d68befc8p+51, 0x1.3991d6398353p+48,
     0x1.cfa4e422fc5d8p+49, 0x1.bf250763ff12ep+51, 0x1.ffbc0b301fde4p+51, 0x1.e2316b414da3ep+51,
     0x1.b4d9fb3c9f2cp+50,  0x1.36e9e8c7ecd3cp+51, 0x1.7fa8b5d49eebp+50,  0x1.faf97c5ecf41cp+50,
     0x1.cfbc52949753p+49,  0x1.7f6bf623f1abap+51}};

/// exp(r) for |r| <= ln 2.
/// Error of the fit: 1.5e-08 and 1.0e-17.
inline constexpr Table kExp = {
    {0x1p+0, 0x1p+0, 0x1.00000cp-1, 0x1.555512p-3, 0x1.5549ep-5, 0x1.112728p-7, 0x1.71c36p-10,
     0x1.9bac46p-13},
    {0x1p+0, 0x1p+0, 0x1.ffffffffffff3p-2, 0x1.55555555555b6p-3, 0x1.5555555556948p-5,
     0x1.111111110831bp-7, 0x1.6c16c169c0acfp-10, 0x1.a01a01b220898p-13, 0x1.a01a058125b7ep-16,
     0x1.71de2a144f6b7p-19, 0x1.27e1ca7475ecbp-22, 0x1.ae71231c2d9f9p-26, 0x1.217a70b1fc54bp-29,
     0x1.5e7252471635fp-33}};

/// expm1(r) / r for |r| <= ln 2 / 2.
/// Error of the fit: 1.4e-08 and 3.0e-19.
inline constexpr Table kExpm1 = {
    {0x1p+0, 0x1.fffffep-2, 0x1.5554bp-3, 0x1.555716p-5, 0x1.122792p-7, 0x1.6b7346p-10},
    {0x1p+0, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f658p-7,
     0x1.6c16c16c1abp-10, 0x1.a01a01b00126dp-13, 0x1.a01a018e0c571p-16, 0x1.71ddf817bd70fp-19,
     0x1.27e513465eep-22, 0x1.af5f1a04f335cp-26, 0x1.1f1a15d7f033bp-29}};

/// expm1(2 r) / r for |r| <= ln 2 / 4.
/// Error of the fit: 1.4e-08 and 3.0e-19.
inline constexpr Table kExpm1OfTwice = {
    {0x1p+1, 0x1.fffffep+0, 0x1.5554bp+0, 0x1.555716p-1, 0x1.122792p-2, 0x1.6b7346p-4},
    {0x1p+1, 0x1p+1, 0x1.5555555555559p+0, 0x1.555555555554dp-1, 0x1.111111110f658p-2,
     0x1.6c16c16c1abp-4, 0x1.a01a01b00126dp-6, 0x1.a01a018e0c571p-8, 0x1.71ddf817bd70fp-10,
     0x1.27e513465eep-12, 0x1.af5f1a04f335cp-15, 0x1.1f1a15d7f033bp-17}};

/// For 1 + f in [sqrt(1/2), sqrt(2)]. float32: (log(1 + f) - f) / f^2.
/// float64: (log(1 + f) - 2 s) / s^3 in s^2, where s = f / (2 + f).
/// Error of the fit: 3.0e-08 and 1.2e-18.
inline constexpr Table kLog = {
    {-0x1.fffffap-2, 0x1.5556f4p-2, -0x1.0004bp-2, 0x1.98d2aap-3, -0x1.535a18p-3, 0x1.318384p-3,
     -0x1.251612p-3, 0x1.65f466p-4},
    {0x1.5555555555592p-1, 0x1.999999997ff1ap-2, 0x1.24924941e18fep-2, 0x1.c71c5213d7f0fp-3,
     0x1.74663d15a5e1ap-3, 0x1.39a1e33c021acp-3, 0x1.2f04007136c6dp-3}};

/// 1 / 12 as a sum.
inline constexpr Table kTwelfth = {{0x1.555556p-4, -0x1.555556p-29},
                                   {0x1.5555555555555p-4, 0x1.5555555555555p-58}};

/// (2 atanh(u / 2) - u - u^3 / 12) / u^5 in u^2.
/// Error of the fit: 8.5e-12 and 7.7e-23.
inline constexpr Table kPreciseLog = {
    {0x1.999ap-7, 0x1.24527ep-9, 0x1.dfa1b8p-12},
    {0x1.9999999999996p-7, 0x1.2492492492f49p-9, 0x1.c71c71c597e0cp-12, 0x1.745d1828a6915p-14,
     0x1.3b1364f839f2dp-16, 0x1.11206862cbc7ep-18, 0x1.de3e74d153fb2p-21, 0x1.eabdda06b0bbcp-23}};

/// (sin(r) - r) / r^3 in r^2, for |r| <= 0.8.
/// Error of the fit: 4.6e-09 and 4.8e-18.
inline constexpr Table kSin = {
    {-0x1.555544p-3, 0x1.1106bp-7, -0x1.99106cp-13},
    {-0x1.5555555555545p-3, 0x1.111111110f28p-7, -0x1.a01a019b51c8cp-13, 0x1.71de34d0d889cp-19,
     -0x1.ae5de3340d3f2p-26, 0x1.5d6ceeb293567p-33}};

/// cos(r) in r^2, for |r| <= 0.8.
/// Error of the fit: 1.6e-10 and 8.6e-20.
inline constexpr Table kCos = {
    {0x1p+0, -0x1p-1, 0x1.555548p-5, -0x1.6c0b08p-10, 0x1.999a6cp-16},
    {0x1p+0, -0x1p-1, 0x1.5555555555547p-5, -0x1.6c16c16c147ebp-10, 0x1.a01a019bcb605p-16,
     -0x1.27e4f7686129fp-22, 0x1.1ee980b876436p-29, -0x1.8f783bf83dc25p-37}};

/// (asin(x) - x) / x^3 in x^2, for |x| <= 1/2.
/// Error of the fit: 4.9e-09 and 1.5e-17.
inline constexpr Table kAsin = {
    {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b74p-5, 0x1.8c4134p-6, 0x1.5959d6p-5},
    {0x1.555555555539p-3, 0x1.333333336e80cp-4, 0x1.6db6db427a7fep-5, 0x1.f1c72c38e8361p-6,
     0x1.6e89f4421459ep-6, 0x1.1c6be186bca41p-6, 0x1.c6fdc436d34bep-7, 0x1.8ec2eb8b71678p-7,
     0x1.abcff29ca76f2p-8, 0x1.3ff4428990a5fp-6, -0x1.09d28669a816dp-6, 0x1.056d3533f1aa3p-5}};

/// (atan(x) - x) / x^3 in x^2, for |x| <= 1.
/// Error of the fit: 1.7e-08 and 4.6e-18.
inline constexpr Table kAtan = {
    {-0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230ab2p-3, 0x1.b4dffep-4, -0x1.355464p-4, 0x1.61f8bcp-5,
     -0x1.0c262ap-6, 0x1.7ec704p-9},
    {-0x1.5555555555526p-2, 0x1.99999999955b6p-3,  -0x1.249249237f624p-3,  0x1.c71c717fd2315p-4,
     -0x1.745d11aea7996p-4, 0x1.3b13669c86bedp-4,  -0x1.110e513a5d23bp-4,  0x1.e1bba751ccea2p-5,
     -0x1.ae5e76b803fcbp-5, 0x1.82dae4f416bbdp-5,  -0x1.59a421c93b101p-5,  0x1.2c2ea29ea9853p-5,
     -0x1.e9fae8c762074p-6, 0x1.683dd427408e7p-6,  -0x1.c791bf105e612p-7,  0x1.d7bbe295836b8p-8,
     -0x1.7a3c6499c92a2p-9, 0x1.b3feb4914c667p-11, -0x1.3f39aa45d135dp-13, 0x1.bbf2f9e5bcd08p-17}};

/// float32: -log(erfc(x)) / x - 1 for x in [0, 4].
/// float64: erf(x) / x - 1 in x^2, for |x| <= 1.
/// Error of the fit: 3.9e-08 and 1.4e-17.
inline constexpr Table kErf = {
    {0x1.06ebaep-3, 0x1.45f296p-1, 0x1.a52152p-4, -0x1.3c97bp-6, 0x1.b3d4f4p-13, 0x1.47c0e6p-10,
     -0x1.8efb48p-12, 0x1.54ecacp-15},
    {0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408dp-4, -0x1.b82ce311ee02fp-6,
     0x1.565bccf7e16c9p-8, -0x1.c02db0146db66p-11, 0x1.f9a2b7505f106p-14, -0x1.f4ca1ffef461ap-17,
     0x1.b97e41169c4ep-20, -0x1.5bfe6327d1129p-23, 0x1.d6e359473a7cbp-27, -0x1.ab1438aac6c1p-31}};

/// log(erfc(x) (x + 2)) + x^2 in x / (x + 2) - 1/2, from x = 0 until erfc underflows.
/// Error of the fit: 4.6e-08 and 5.0e-18.
inline constexpr Table kErfc = {
    {0x1.5dd97ep-6, -0x1.5864a2p+0, 0x1.83d1bap-3, 0x1.8011aap-2, -0x1.42c198p-3, -0x1.1e15aap-2,
     0x1.ba0d48p-4, 0x1.0c5688p-2, -0x1.bc7e1ap-6, -0x1.2530b4p-3},
    {0x1.5dd960c99662bp-6,  -0x1.5864b151b8571p+0, 0x1.83d61c52413cep-3,  0x1.802b39089b1ccp-2,
     -0x1.43821ef9ce1abp-3, -0x1.212cf33f510aep-2, 0x1.cd18085c28f35p-4,  0x1.3378680c03ba8p-2,
     -0x1.32b3a8418ff28p-5, -0x1.6133a7328e9fp-2,  -0x1.8927bbde23b68p-4, 0x1.6d8a8e843f983p-2,
     0x1.2b7d193b05991p-2,  -0x1.0a51dba7506f2p-2, -0x1.faa2bb3711512p-2, -0x1.1a8ee4b4a7974p-8,
     0x1.202db6c8a00cep-1,  0x1.8a882a3f67542p-2,  -0x1.61e32c11d654bp-2, -0x1.4e51df59da1p-1,
     -0x1.e45a9e501c56p-4,  0x1.11242e1f9af0bp-1,  0x1.d6fd96011e04bp-2,  -0x1.967672c20840fp-4,
     -0x1.495ec351d36fep-2, -0x1.0dbe5b3f99c6dp-3}};

}  // namespace ingot::codegen::math
