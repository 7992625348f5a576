#!/usr/bin/env python3
"""Fits the polynomials of the vector math functions and prints their header. Needs mpmath.

    tests/nn/fit_coefficients.py | clang-format --assume-filename=x.hpp \\
        > include/llas/kernels/math/coefficients.hpp
"""
import struct
import sys

import mpmath as mp

mp.mp.dps = 60


def minimax(function, weight, low, high, terms):
    """Remez exchange on a grid: the coefficients, lowest first, and the largest weighted error."""
    size = 600
    grid = [low + (high - low) * (1 - mp.cospi((i + 0.5) / mp.mpf(size))) / 2 for i in range(size)]
    values, weights = [function(x) for x in grid], [weight(x) for x in grid]
    nodes = [i * (size - 1) // terms for i in range(terms + 1)]
    for _ in range(40):
        system = [[grid[i] ** j for j in range(terms)] + [(-1) ** k / weights[i]]
                  for k, i in enumerate(nodes)]
        *fit, level = mp.lu_solve(system, [values[i] for i in nodes])
        errors = [(v - mp.polyval(fit[::-1], x)) * w for x, v, w in zip(grid, values, weights)]
        worst = max(map(abs, errors))
        if worst < 1.01 * abs(level):
            return fit, worst
        nodes = [0]
        for i, error in enumerate(errors):
            if error * errors[nodes[-1]] < 0:
                nodes.append(i)
            elif abs(error) > abs(errors[nodes[-1]]):
                nodes[-1] = i
        while len(nodes) > terms + 1:
            nodes.pop(0 if abs(errors[nodes[0]]) < abs(errors[nodes[-1]]) else -1)
    raise RuntimeError("the exchange did not converge")


def of_square(function):
    return lambda z: function(mp.sqrt(z))


def split(value, bits, pieces):
    """Pieces of `bits` bits each, then the rest."""
    result = []
    for _ in range(pieces - 1):
        with mp.workprec(bits):
            piece = +value
        result.append(piece)
        value -= piece
    return result + [value]


def tables(single):
    """(name, meaning, values) for float or double."""
    def pick(for_float, for_double):
        return for_float if single else for_double

    def fit(name, meaning, *problem, first=()):
        coefficients, error = minimax(*problem)
        print(f"{pick('float', 'double')} {name}: {mp.nstr(error, 2)}", file=sys.stderr)
        return name, meaning, [*first, *coefficients]

    # Where a tail hardly counts, a floor under its weight keeps the fit near the function.
    floor = pick(1e-5, 1e-14)
    reach, quarter = mp.ln2 / 2 + 0.001, (mp.pi / 4 + 0.002) ** 2
    erf_limit, gelu_limit = pick(4, 6), pick(6, 8.5)
    return [
        fit("exp", "e^x, for |x| ≤ ln 2 / 2", lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: (x * x + 1e-3) / mp.exp(x), -reach, reach, pick(5, 10), first=(1, 1)),
        fit("exp2", "2^x, for |x| ≤ 1/2", lambda x: (2**x - 1) / x,
            lambda x: (abs(x) + 0.05) / 2**x, -0.5, 0.5, pick(5, 11), first=(1,)),
        fit("log", "(2 atanh(s) - 2s) / s³ in s², for |s| ≤ 3 - √8",
            of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3), lambda z: z, 0, 0.0295, pick(3, 7)),
        fit("tanh", "(tanh(x) - x) / x³ in x², for |x| ≤ 5/8",
            of_square(lambda x: (mp.tanh(x) - x) / x**3), lambda z: z, 0, 0.625**2, pick(5, 11)),
        fit("erf", "erf(x) / x - 1 in x², for |x| ≤ 1",
            of_square(lambda x: mp.erf(x) / x - 1), lambda z: 1, 0, 1, pick(7, 12)),
        fit("erf_tail", "log2(erfc(1 + x)), for 0 ≤ x ≤ erf_limit - 1",
            lambda x: mp.log(mp.erfc(1 + x), 2), lambda x: mp.erfc(1 + x) + floor,
            0, erf_limit - 1, pick(7, 17)),
        fit("normal_tail", "log2(Φ(-x)), for 0 ≤ x ≤ gelu_limit",
            lambda x: (mp.log(mp.ncdf(-x), 2) + 1) / x,
            lambda x: mp.ncdf(-x) * x * max(1, x) + floor, 0, gelu_limit, pick(6, 20), first=(-1,)),
        fit("sin", "(sin(x) - x) / x³ in x², for |x| ≤ π/4",
            of_square(lambda x: (mp.sin(x) - x) / x**3), lambda z: z, 0, quarter, pick(3, 6)),
        fit("cos", "cos(x) in x², for |x| ≤ π/4",
            of_square(lambda x: (mp.cos(x) - 1) / x**2), lambda z: z, 0, quarter, pick(4, 7),
            first=(1,)),
        fit("expm1", "(e^x - 1 - x) / x², for |x| ≤ ln 2 / 2", lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: abs(x) + 0.01, -reach, reach, pick(6, 11)),
        fit("log_tail", "(2 atanh(s) - 2s - 2s³/3) / s⁵ in s², for |s| ≤ 3 - √8",
            of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5), lambda z: z * z + 1e-6,
            0, 0.0295, pick(3, 8)),
        fit("sinh", "(sinh(x) - x) / x³ in x², for |x| ≤ 1",
            of_square(lambda x: (mp.sinh(x) - x) / x**3), lambda z: z, 0, 1, pick(3, 7)),
        fit("asin", "(asin(x) - x) / x³ in x², for |x| ≤ 1/2",
            of_square(lambda x: (mp.asin(x) - x) / x**3), lambda z: z, 0, 0.25, pick(5, 12)),
        fit("atan", "(atan(x) - x) / x³ in x², for |x| ≤ 1",
            of_square(lambda x: (mp.atan(x) - x) / x**3), lambda z: z, 0, 1, pick(8, 20)),
        fit("sin_tail", "(sin(x) - x + x³/6) / x⁵ in x², for |x| ≤ π/4",
            of_square(lambda x: (mp.sin(x) - x + x**3 / 6) / x**5), lambda z: z * z + 1e-6,
            0, quarter, pick(3, 6)),
        fit("cos_tail", "(cos(x) - 1 + x²/2) / x⁴ in x², for |x| ≤ π/4",
            of_square(lambda x: (mp.cos(x) - 1 + x**2 / 2) / x**4), lambda z: z * z + 1e-6,
            0, quarter, pick(3, 7)),
        ("log10_2", "Sums to log10(2), in the manner of ln2", split(mp.log10(2), pick(15, 41), 2)),
        ("log10_e", "Sums to log10(e)", split(1 / mp.ln10, pick(24, 53), 2)),
        ("log2_e", "Sums to log2(e)", split(1 / mp.ln2, pick(24, 53), 2)),
        ("two_thirds", "Sums to 2/3", split(mp.mpf(2) / 3, pick(24, 53), 2)),
        ("pi", "Sums to π", split(mp.pi, pick(24, 53), 2)),
        ("ln2", "Sums to ln 2; an exponent times the first piece is exact",
         split(mp.ln2, pick(15, 41), 2)),
        ("half_pi", "Sums to π/2; up to trig_limit, a quadrant times any but the last is exact",
         split(mp.pi / 2, pick(12, 33), 4)),
        ("trig_limit", None, pick(6400, 1.6e6)),
        ("erf_limit", None, erf_limit),
        ("gelu_limit", None, gelu_limit),
    ]


def literal(value, single):
    if not single:
        return repr(float(value))
    text = "%.9g" % struct.unpack("f", struct.pack("f", float(value)))
    return text + ("F" if "." in text or "e" in text else ".0F")


print("""/// @file
/// Minimax polynomials, lowest power first. Written by tests/nn/fit_coefficients.py.
#pragma once

namespace llas::detail {

template <class T>
struct MathTables;
""")
for kind in ("float", "double"):
    single = kind == "float"
    print(f"template <>\nstruct MathTables<{kind}> {{")
    for name, meaning, values in tables(single):
        if meaning is None:
            print(f"static constexpr {kind} {name} = {literal(values, single)};")
            continue
        if single:
            print(f"/// {meaning}.")
        print(f"static constexpr {kind} {name}[] = {{{', '.join(literal(v, single) for v in values)}}};")
    print("};\n")
print("}  // namespace llas::detail")
