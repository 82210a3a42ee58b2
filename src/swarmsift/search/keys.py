"""Short identities of subsets, for the archive and the checkpoint.

A subset's key is the integer that its bits spell, modulo a 128-bit prime. That is exact up to 127 bits, and
beyond them two subsets share a key with a chance of about 1e-38. A flip changes the key by one addition.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from swarmsift.search.batches import Flips, Subsets

PRIME = 0xD7263623B8D1F56EEB2654313FB2DA27
_DIGITS = b"0" + b"1" * 255  # spells a mask's bytes in binary


class SubsetKeys:
    """Gives each subset's key and its size in columns.

    Plain Python on purpose: on batches of one to fifty subsets it is quicker than calls to NumPy.
    """

    def __init__(self, widths: NDArray[np.int64]) -> None:
        self._groups = widths if (widths > 1).any() else None
        self._widths = widths.tolist()
        self._last_parent = b"", 0, 0  # walks send the same parent many times
        self._bit_values = 1 << np.arange(len(widths), dtype=np.uint64) if len(widths) <= 64 else None

    @cached_property
    def _powers(self) -> list[int]:
        powers = [1]
        for _ in range(len(self._widths) - 1):
            powers.append(powers[-1] * 2 % PRIME)
        return powers

    def identify(self, batch: Subsets) -> tuple[list[int], list[int]]:
        if isinstance(batch, Flips):
            return self._of_flips(batch)
        if self._bit_values is None:
            packed = np.packbits(batch, 1, "little")
            data, step = packed.tobytes(), packed.shape[1]
            numbers = [int.from_bytes(data[at : at + step], "little") for at in range(0, len(data), step)]
            keys = [number % PRIME for number in numbers]
        elif len(batch) == 1:
            keys = numbers = [int(batch.tobytes().translate(_DIGITS)[::-1], 2)]
        else:
            keys = numbers = batch.dot(self._bit_values).tolist()
        if self._groups is None:
            return keys, [number.bit_count() for number in numbers]
        return keys, (batch @ self._groups).tolist()

    def _of_flips(self, batch: Flips) -> tuple[list[int], list[int]]:
        is_set, powers, widths = batch.parent.tobytes(), self._powers, self._widths
        if is_set != self._last_parent[0]:
            (key,), (size,) = self.identify(batch.parent[None])
            self._last_parent = is_set, key, size
        _, parent_key, parent_size = self._last_parent
        keys, sizes = [], []
        for bits in batch.bits.tolist():
            key, size = parent_key, parent_size
            for bit in bits:
                if bit < 0:
                    continue
                if is_set[bit]:
                    key, size = key - powers[bit], size - widths[bit]
                else:
                    key, size = key + powers[bit], size + widths[bit]
            keys.append(key % PRIME)
            sizes.append(size)
        return keys, sizes
