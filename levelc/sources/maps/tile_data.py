"""The cells of a Tiled layer or chunk, in every encoding."""

from __future__ import annotations

import base64
import gzip
import itertools
import re
import zlib

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.geometry import checked_size
from levelc.sources.maps.documents import whole
from levelc.sources.maps.tmx import Record


def _unpacked(packed: bytes, compression: str, most: int) -> bytes:
    if compression == "zstd":
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
        except zstandard.ZstdError:
            raise ValueError("a layer's zstd data can't be unpacked") from None
    if compression not in ("", "zlib", "gzip"):
        raise ValueError(f"there is no compression called `{compression}`")
    try:
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        return unpacker.decompress(packed, most) if compression else packed
    except zlib.error:
        raise ValueError(f"a layer's {compression} data can't be unpacked") from None


def _packed(raw: bytes, compression: str) -> bytes:
    if compression == "zstd":
        import zstandard

        return zstandard.compress(raw)
    if compression == "gzip":
        return gzip.compress(raw, mtime=0)
    return zlib.compress(raw) if compression else raw


class TileData:
    """`block` holds the data, and is either the layer or one of its chunks."""

    def __init__(self, layer: Record, block: Record) -> None:
        self._block, self._compression = block, layer.get("compression") or ""
        width, height, _ = checked_size((whole(block, "width"), whole(block, "height"), 1))
        data, count = block["data"], width * height
        self._base64 = isinstance(data, str) and layer.get("encoding") == "base64"
        if self._base64:
            raw = _unpacked(base64.b64decode(data), self._compression, 4 * count + 4)
            gids = np.frombuffer(raw[: len(raw) // 4 * 4], "<u4")
        elif isinstance(data, str):
            gids = np.array(list(map(int, data.replace(",", " ").split()[: count + 1])))
        else:
            gids = np.array(data)
        name = layer.get("name", "")
        if gids.shape != (count,):
            raise ValueError(f'the layer "{name}" doesn\'t hold {width}x{height} tiles')
        if gids.dtype.kind not in "iuf" or not 0 <= gids.min() <= gids.max() < 2**32:
            raise ValueError(f'the layer "{name}" holds something that is not a tile\'s number')
        self.gids: Array = gids.astype(np.int64).reshape(height, width)

    def store(self, row: int, column: int, gid: int) -> None:
        self.gids[row, column] = gid
        data, index = self._block["data"], row * self.gids.shape[1] + column
        if self._base64:
            packed = _packed(self.gids.astype("<u4").tobytes(), self._compression)
            self._block["data"] = data.replace(data.strip(), base64.b64encode(packed).decode())
        elif isinstance(data, str):
            old = next(itertools.islice(re.finditer(r"[^,\s]+", data), index, None))
            self._block["data"] = f"{data[: old.start()]}{gid}{data[old.end() :]}"
        else:
            data[index] = gid
