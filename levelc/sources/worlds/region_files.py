"""Anvil's region files, which hold 32x32 chunks each, whatever is in the chunks."""

from __future__ import annotations

import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from levelc.base.errors import InputError

Place: TypeAlias = tuple[int, int]  # The x and z of a chunk or a region.

SECTOR = 4096
MOST_CHUNK_BYTES = 64_000_000  # Unpacked.
_MOST_SECTORS = 255
_GZIP, _ZLIB, _PLAIN, _LZ4, _EXTERNAL = 1, 2, 3, 4, 128
_LZ4_HEADER = struct.Struct("<8sBIII")
_NAME = re.compile(r"r\.(0|-?[1-9]\d{0,5})\.(0|-?[1-9]\d{0,5})\.mca")


def regions_in(folder: Path) -> list[Place]:
    found = (_NAME.fullmatch(path.name) for path in folder.glob("r.*.mca"))
    return sorted((int(name[1]), int(name[2])) for name in found if name)


def region_of(chunk: Place) -> Place:
    return chunk[0] >> 5, chunk[1] >> 5


def by_region(chunks: Iterable[Place]) -> dict[Place, list[Place]]:
    found = defaultdict(list)
    for chunk in chunks:
        found[region_of(chunk)].append(chunk)
    return found


def _slot(chunk: Place) -> int:
    return (chunk[0] & 31) + 32 * (chunk[1] & 31)


def _from_lz4(data: bytes) -> bytes:
    """The block stream of lz4-java, which is not LZ4's own frame format."""
    import lz4.block

    unpacked, start = bytearray(), 0
    try:
        while start < len(data):
            magic, method, packed, size, _ = _LZ4_HEADER.unpack_from(data, start)
            if magic != b"LZ4Block" or len(unpacked) + size > MOST_CHUNK_BYTES:
                raise ValueError("it can't be unpacked")
            if not size:
                break
            start += _LZ4_HEADER.size + packed
            block = data[start - packed : start]
            unpacked += block if method >> 4 == 1 else lz4.block.decompress(block, size)
    except (struct.error, lz4.block.LZ4BlockError):
        raise ValueError("it can't be unpacked") from None
    return bytes(unpacked)


def _unpacked(compression: int, data: bytes) -> bytes:
    if compression == _PLAIN:
        return data
    if compression == _LZ4:
        return _from_lz4(data)
    if compression not in (_GZIP, _ZLIB):
        raise ValueError(f"its compression, number {compression}, is not one of the game's")
    stream = zlib.decompressobj(wbits=47)  # Either header.
    try:
        data = stream.decompress(data, MOST_CHUNK_BYTES)
    except zlib.error:
        raise ValueError("it can't be unpacked") from None
    if not stream.eof:
        raise ValueError("it is cut short, or too large")
    return data


class RegionFile:
    """A file that is missing or empty has no chunks, as in the game."""

    def __init__(self, folder: Path, place: Place) -> None:
        self.place, self.path = place, folder / f"r.{place[0]}.{place[1]}.mca"
        header = _read(self.path, 0, SECTOR).ljust(SECTOR, b"\0")
        self.locations = np.frombuffer(header, ">u4")

    def chunks(self) -> list[Place]:
        x, z = self.place
        slots = np.flatnonzero(self.locations).tolist()
        return [(32 * x + slot % 32, 32 * z + slot // 32) for slot in slots]

    def _external(self, chunk: Place) -> Path:
        return self.path.with_name(f"c.{chunk[0]}.{chunk[1]}.mcc")

    def read(self, chunk: Place) -> bytes | None:
        """A chunk's NBT, unpacked. Raises ValueError for damage."""
        if not (location := int(self.locations[_slot(chunk)])):
            return None
        stored = _read(self.path, (location >> 8) * SECTOR, (location & 255) * SECTOR)
        length = int.from_bytes(stored[:4])
        if location >> 8 < 2 or not 0 < length <= len(stored) - 4:
            raise ValueError("it lies outside its region file")
        compression, data = stored[4], stored[5 : 4 + length]
        if compression & _EXTERNAL:
            data = _read(self._external(chunk), 0, MOST_CHUNK_BYTES)
        return _unpacked(compression & ~_EXTERNAL, data)

    def write(self, chunks: Mapping[Place, bytes]) -> None:
        """Replace or add chunks. All others stay as and where they are.

        It is not atomic: it is for a copy that nobody else can see yet.
        """
        self.path.parent.mkdir(exist_ok=True)
        file = bytearray(_read(self.path, 0, -1))
        # In a file that was cut short, no old chunk may run on into a new one.
        starts, lengths = np.divmod(self.locations, 256)
        is_lost = starts >= max(2, -(-len(file) // SECTOR))
        sectors = max(2, -(-len(file) // SECTOR), int((starts + lengths)[~is_lost].max(initial=0)))
        file += bytes(sectors * SECTOR - len(file))
        file[:SECTOR] = np.where(is_lost, 0, self.locations).astype(">u4").tobytes()
        for chunk, data in sorted(chunks.items()):
            self._external(chunk).unlink(missing_ok=True)
            stored = bytes([_ZLIB]) + zlib.compress(data)
            if len(stored) + 4 > _MOST_SECTORS * SECTOR:
                self._external(chunk).write_bytes(stored[1:])
                stored = bytes([_ZLIB | _EXTERNAL])
            stored = len(stored).to_bytes(4) + stored
            stored += bytes(-len(stored) % SECTOR)
            slot, location = 4 * _slot(chunk), len(file) // SECTOR << 8 | len(stored) // SECTOR
            file[slot : slot + 4] = location.to_bytes(4)
            file += stored
        self.path.write_bytes(file)
        self.locations = np.frombuffer(bytes(file[:SECTOR]), ">u4")


class RegionFolder:
    """The chunks of all the region files in a folder. Each file's header is read once."""

    def __init__(self, folder: Path) -> None:
        self.file = cache(partial(RegionFile, folder))

    def read(self, chunk: Place) -> bytes | None:
        return self.file(region_of(chunk)).read(chunk)


def _read(path: Path, start: int, count: int) -> bytes:
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            file.seek(start)
            return file.read(count)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
