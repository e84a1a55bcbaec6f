"""Reading an MCAP file in the order it was written, as far as it is intact."""

import io
import struct
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Schema, Statistics

from vfoa_ros.bags.records import MAX_RECORD_BYTES, BagMessage, Topic
from vfoa_ros.core.errors import InputError

MAGIC = b"\x89MCAP0\r\n"
WRITER_NAME = "vfoa_ros"

RECORD = struct.Struct("<BQ")  # opcode, length
FOOTER = struct.Struct("<BQQQI8s")  # opcode, length, summary start, offsets start, CRC, magic
_MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
_CHUNK = struct.Struct("<QQQII")  # first and last time, size, CRC, length of the compression's name
_DAMAGE = (struct.error, McapError, ValueError, RuntimeError, OverflowError, zstandard.ZstdError)

Record = tuple[int, memoryview]


class _IndexEntry(NamedTuple):
    log_ns: int
    """The latest time of recording in this record or any before it."""
    position: int


class McapFile:
    """The mcap library needs the file's end or gives up a whole chunk; this needs neither."""

    def __init__(
        self, path: Path, open_file: Callable[[], AbstractContextManager[BinaryIO]]
    ) -> None:
        self._open = open_file
        self.damaged = False
        self._schemas: dict[int, Schema] = {}
        self._channels: dict[int, Channel] = {}
        self._counts: Counter[int] = Counter()
        with self._open() as file:
            start = file.read(len(MAGIC) + 64)
            if start.strip(b"\0") and not MAGIC.startswith(start[: len(MAGIC)]):
                raise InputError(f"{path} is not an MCAP file. Check that it is the right file.")
            summary_start = _summary_start(file)
            # Our own recorder keeps a valid end on the file, and adds the summary last of all.
            ours = WRITER_NAME.encode() in start
            self.cut_short = summary_start is None or (ours and not summary_start)
            if summary_start:
                self._take_stock(self._records(file, summary_start))
            if not (self._counts and self._schemas and self._channels):
                self._counts.clear()
                self._take_stock(self._records(file, len(MAGIC)), count_messages=True)

    @property
    def topics(self) -> list[Topic]:
        return [
            Topic(channel.topic, schema.name, _definition(schema), self._counts[channel.id])
            for channel in self._channels.values()
            if (schema := self._schemas.get(channel.schema_id))
            and channel.message_encoding == "cdr"
        ]

    def last_log_ns(self) -> int:
        return self._index[-1].log_ns if self._index else 0

    def messages(self, topics: Collection[str], from_log_ns: int = 0) -> Iterator[BagMessage]:
        start = len(MAGIC)
        if from_log_ns:
            if from_log_ns > self.last_log_ns():
                return
            start = self._index[bisect_left(self._index, (from_log_ns,))].position
        wanted = {key: c.topic for key, c in self._channels.items() if c.topic in topics}
        with self._open() as file:
            for opcode, body in self._records(file, start):
                if opcode == Opcode.MESSAGE and len(body) >= _MESSAGE.size:
                    channel, _, log_ns, _ = _MESSAGE.unpack_from(body)
                    if channel in wanted:
                        yield BagMessage(wanted[channel], log_ns, body[_MESSAGE.size :])

    @cached_property
    def _index(self) -> list[_IndexEntry]:
        """From the records' headers, since a file that was cut short has no index of its own."""
        index: list[_IndexEntry] = []
        position, latest_ns = len(MAGIC), 0
        with self._open() as file:
            size = file.seek(0, io.SEEK_END)
            while position + RECORD.size + _CHUNK.size <= size:
                file.seek(position)
                head = file.read(RECORD.size + _CHUNK.size)
                opcode, length = RECORD.unpack_from(head)
                if opcode in (0, Opcode.DATA_END):
                    break
                if opcode == Opcode.CHUNK:
                    _, log_ns, *_ = _CHUNK.unpack_from(head, RECORD.size)
                elif opcode == Opcode.MESSAGE:
                    _, _, log_ns, _ = _MESSAGE.unpack_from(head, RECORD.size)
                if opcode in (Opcode.CHUNK, Opcode.MESSAGE):
                    latest_ns = max(latest_ns, log_ns)
                    index.append(_IndexEntry(latest_ns, position))
                position += RECORD.size + length
        return index

    def _take_stock(self, records: Iterator[Record], count_messages: bool = False) -> None:
        for opcode, body in records:
            try:
                if opcode == Opcode.SCHEMA:
                    schema = Schema.read(ReadDataStream(io.BytesIO(body)))
                    self._schemas[schema.id] = schema
                elif opcode == Opcode.CHANNEL:
                    channel = Channel.read(ReadDataStream(io.BytesIO(body)))
                    self._channels[channel.id] = channel
                elif opcode == Opcode.MESSAGE:
                    self._counts[_MESSAGE.unpack_from(body)[0]] += 1
                elif opcode == Opcode.STATISTICS and not count_messages:
                    statistics = Statistics.read(ReadDataStream(io.BytesIO(body)))
                    self._counts.update(statistics.channel_message_counts)
            except _DAMAGE:
                self.damaged = True

    def _records(self, file: BinaryIO, start: int) -> Iterator[Record]:
        """The records from `start` to the footer, with chunks unpacked."""
        size = file.seek(0, io.SEEK_END)
        file.seek(min(start, size))
        while len(head := file.read(RECORD.size)) == RECORD.size:
            opcode, length = RECORD.unpack(head)
            if opcode == Opcode.FOOTER:
                return
            # A power loss can leave zeros, which no record starts with.
            if opcode == 0 or length > MAX_RECORD_BYTES:
                break
            body = memoryview(file.read(min(length, size - file.tell())))
            if opcode == Opcode.CHUNK:
                yield from self._unpack(body, whole=len(body) == length)
            elif len(body) == length:
                yield opcode, body
        self.damaged |= not self.cut_short

    def _unpack(self, chunk: memoryview, whole: bool) -> Iterator[Record]:
        try:
            records = _chunk_content(chunk, whole)
        except _DAMAGE:
            self.damaged |= whole
            return
        at = 0
        while at + RECORD.size <= len(records):
            opcode, length = RECORD.unpack_from(records, at)
            at += RECORD.size + length
            if opcode == 0 or at > len(records):
                self.damaged |= not self.cut_short
                return
            yield opcode, records[at - length : at]


def _summary_start(file: BinaryIO) -> int | None:
    """Zero if the file has no summary, and None if it has no end."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - FOOTER.size))
    end = file.read()
    return FOOTER.unpack(end)[2] if len(end) == FOOTER.size and end.endswith(MAGIC) else None


def _chunk_content(chunk: memoryview, whole: bool) -> memoryview:
    _, _, size, crc, name_length = _CHUNK.unpack_from(chunk)
    compression = bytes(chunk[_CHUNK.size : _CHUNK.size + name_length])
    content = chunk[_CHUNK.size + name_length + 8 :]
    size = min(size, MAX_RECORD_BYTES)
    if compression == b"zstd":
        content = memoryview(zstandard.ZstdDecompressor().stream_reader(content).read(size))
    elif compression == b"lz4":
        content = memoryview(lz4.frame.LZ4FrameDecompressor().decompress(content, size))
    if whole and crc and zlib.crc32(content) != crc:
        raise ValueError("wrong checksum")
    return content


def _definition(schema: Schema) -> str:
    return schema.data.decode(errors="replace") if schema.encoding == "ros2msg" else ""
