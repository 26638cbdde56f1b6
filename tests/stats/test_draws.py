import hashlib
import math
from collections import Counter
from itertools import islice, product

import numpy as np
import pytest
from scipy import stats

from planlock.stats.resampling.draws import Draws

WORD, LONG = 2**32, 2**64


def draw_counts(strata, resamples, seed=0, first=0):
    weights = np.empty((len(strata), resamples), np.uint8)
    Draws(np.array(strata), seed).fill_counts(weights, first)
    return weights


def split_mix(state):
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) % LONG
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % LONG
        z = (z ^ z >> 27) * 0x94D049BB133111EB % LONG
        yield z ^ z >> 31


def iter_xoshiro(a, b, c, d):
    def rotate_left(bits, by):
        return (bits << by | bits >> 32 - by) % WORD

    while True:
        yield (rotate_left((a + d) % WORD, 7) + a) % WORD
        a, b, c, d = a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9) % WORD, rotate_left(d ^ b, 11)


def draw_reference_counts(strata, seed, resample):
    """The documented algorithm, one number at a time."""
    words = islice(split_mix(next(split_mix(seed))), 2 * resample, 2 * resample + 2)
    bits = iter_xoshiro(*(half for word in words for half in (word % WORD, word // WORD)))
    counts = np.zeros(len(strata), int)
    for stratum in sorted(set(strata)):
        units = np.flatnonzero(np.array(strata) == stratum)
        size = len(units)
        margin = math.isqrt(max(size.bit_length() - 4, 4) * size)
        cuts = np.round(2**31 * stats.poisson.cdf(range(12), max(size - margin, 0) / size))
        counts[units] = [(next(bits) // 2 >= cuts).sum() for _ in units]
        if counts[units].sum() > size:
            counts[units] = 0
        while counts[units].sum() < size:
            index, rest = divmod(next(bits) * size, WORD)
            counts[units[index]] += rest >= WORD % size
    return counts


def test_the_plain_generators_give_their_authors_numbers():
    assert list(islice(split_mix(1234567), 2)) == [6457827717110365317, 3203168211198807973]
    assert list(islice(iter_xoshiro(1, 2, 3, 4), 4)) == [641, 1573767, 3222811527, 3517856514]


@pytest.mark.parametrize("seed", [0, 2**53 - 1])
def test_draws_follow_the_documented_algorithm(seed):
    strata = [0, 3, 0, 0] * 100 + [1]
    expected = np.column_stack([draw_reference_counts(strata, seed, resample) for resample in range(256)])
    assert expected.max() > 6
    assert (draw_counts(strata, 256, seed) == expected).all()


def test_draws_never_change():
    """Audits of stored studies depend on this digest."""
    digest = hashlib.sha256(draw_counts([0, 1, 0] * 500, 1024, seed=7).tobytes()).hexdigest()
    assert digest == "7acae6b6b879027028716caa79976c033bcd427e3324d2b0db7ed5e8b1dc737c"


def test_a_resample_does_not_depend_on_its_block():
    assert (draw_counts([0] * 50, 192)[:, 100:164] == draw_counts([0] * 50, 64, first=100)).all()


def test_each_stratum_keeps_its_size():
    strata = np.random.default_rng(0).choice([0, 1, 5], 700, p=[0.9, 0.09, 0.01])
    weights = draw_counts(strata, 2048)
    for stratum in (0, 1, 5):
        assert (weights[strata == stratum].sum(axis=0) == (strata == stratum).sum()).all()


@pytest.mark.parametrize("units", [3, 12, 300])
def test_the_counts_of_two_units_are_multinomial(units):
    resamples = 64 * 2000
    seen = Counter(zip(*draw_counts([0] * units, resamples)[[0, -1]].tolist(), strict=True))
    cells = [cell for cell in product(range(4), repeat=2) if sum(cell) < min(units, 5)]
    law = stats.multinomial(units, [1 / units, 1 / units, 1 - 2 / units])
    expected = [resamples * law.pmf([*cell, units - sum(cell)]) for cell in cells]
    observed = [seen[cell] for cell in cells]
    fit = stats.chisquare([*observed, resamples - sum(observed)], [*expected, resamples - sum(expected)])
    assert fit.pvalue > 0.001


def test_resamples_and_seeds_are_uncorrelated():
    weights = np.hstack([draw_counts([0] * 20_000, 64, seed) for seed in (0, 1)])
    assert np.abs(np.corrcoef(weights.T) - np.eye(128)).max() < 5 / math.sqrt(20_000)
