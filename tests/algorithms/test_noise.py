import numpy as np
import pytest

from levelc.algorithms import noise as module


def noise(key, x, z, size, octaves=1):
    """Of whole cells, in thousandths."""
    return module.noise(x * 1000, z * 1000, key.decode(), size, octaves) // 1000


STEPS = np.arange(300)


@pytest.mark.parametrize("corner", [0, -150, 29_999_000, -30_000_000])
@pytest.mark.parametrize(("size", "octaves"), [(20, 1), (33, 4)])
def test_noise_is_smooth_even_and_the_same_in_any_window(corner, size, octaves):
    at = corner + STEPS
    field = noise(b"key", at[:, None], at, size, octaves)
    assert field.dtype == np.int64 and 700 < abs(field).max() <= 1000
    assert abs(field.mean()) < 50 and 270 < field.std() < 360
    for axis in (0, 1):
        assert abs(np.diff(field, axis=axis)).max() < 3200 * octaves**0.7 / size
    assert np.array_equal(
        noise(b"key", at[70:90], at[5:25], size, octaves), field.diagonal(-65)[5:25]
    )
    assert noise(b"key", at[7], at[9], size, octaves) == field[7, 9]


def test_features_have_the_size_asked_for_and_keys_are_independent():
    def likeness(first, second):
        return np.corrcoef(first.ravel(), second.ravel())[0, 1]

    field = noise(b"one", STEPS[:, None], STEPS, 16)
    assert likeness(field[2:], field[:-2]) > 0.85
    assert abs(likeness(field[32:], field[:-32])) < 0.1
    assert abs(likeness(field, noise(b"two", STEPS[:, None], STEPS, 16))) < 0.1


def test_the_smallest_and_largest_features():
    assert noise(b"", STEPS, STEPS, 1, 99).std() > 100
    assert abs(np.diff(noise(b"", STEPS - 30_000_000, STEPS, 10**9, 99))).max() <= 1
