"""Edits a full minidump, to make the kinds that only real Windows writes."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

MODULE_LIST, MEMORY_LIST, SYSTEM_INFO, MEMORY64_LIST = 4, 5, 7, 9
_PAGE = 4096
_MODULE_SIZE = 108


@dataclass(frozen=True)
class Module:
    name: str
    start: int
    size: int


class Minidump:
    """`head` is the file up to its memory, which `pages` holds by address."""

    def __init__(self, content: bytes):
        self.head = bytearray(content)
        table = self.stream(MEMORY64_LIST)
        count, offset = struct.unpack_from("<QQ", table)
        del self.head[offset:]
        self.pages: dict[int, bytes] = {}
        for start, size in struct.iter_unpack("<QQ", table[16 : 16 + 16 * count]):
            self.pages |= {start + at: content[offset + at : offset + at + _PAGE] for at in range(0, size, _PAGE)}
            offset += size

    def _entry(self, kind: int) -> int:
        count, directory = struct.unpack_from("<II", self.head, 8)
        return next(at for at in range(directory, directory + 12 * count, 12) if self.u32(at) == kind)

    def u32(self, offset: int) -> int:
        return struct.unpack_from("<I", self.head, offset)[0]

    def stream(self, kind: int) -> bytearray:
        size, offset = struct.unpack_from("<II", self.head, self._entry(kind) + 4)
        return self.head[offset : offset + size]

    def append(self, content: bytes) -> int:
        self.head += content
        return len(self.head) - len(content)

    def set_stream(self, kind: int, content: bytes, new_kind: int | None = None) -> None:
        offset = self.append(content)
        struct.pack_into("<III", self.head, self._entry(kind), new_kind or kind, len(content), offset)

    def modules(self) -> Iterator[Module]:
        table = self.stream(MODULE_LIST)
        for at in range(4, len(table) - _MODULE_SIZE + 1, _MODULE_SIZE):
            start, size, name = struct.unpack_from("<QI8xI", table, at)
            yield Module(self.head[name + 4 : name + 4 + self.u32(name)].decode("utf-16le"), start, size)

    def add_module(self, name: str, start: int) -> None:
        text = name.encode("utf-16le")
        record = struct.pack("<QI8xI84x", start, _PAGE, self.append(struct.pack("<I", len(text)) + text))
        records = self.stream(MODULE_LIST)[4:] + record
        self.set_stream(MODULE_LIST, struct.pack("<I", len(records) // _MODULE_SIZE) + records)

    def read(self, address: int, layout: str) -> tuple:
        page = address - address % _PAGE
        return struct.unpack_from(layout, self.pages[page] + self.pages.get(page + _PAGE, b""), address - page)

    def drop(self, unwanted: Callable[[int], bool]) -> None:
        self.pages = {address: page for address, page in self.pages.items() if not unwanted(address)}

    def save(self, path: Path, as_memory_list: bool = False) -> Path:
        """A heap dump has a MemoryList where a full dump has a Memory64List."""
        pages = sorted(self.pages)
        if as_memory_list:
            first = len(self.head) + 4 + 16 * len(pages)
            table = b"".join(struct.pack("<QII", page, _PAGE, first + n * _PAGE) for n, page in enumerate(pages))
            self.set_stream(MEMORY64_LIST, struct.pack("<I", len(pages)) + table, MEMORY_LIST)
        else:
            table = b"".join(struct.pack("<QQ", page, _PAGE) for page in pages)
            self.set_stream(MEMORY64_LIST, struct.pack("<QQ", len(pages), len(self.head) + 16 + len(table)) + table)
        path.write_bytes(self.head + b"".join(self.pages[page] for page in pages))
        return path

    def needed_parts(self, module: Module) -> list[range]:
        """Of an image: its headers, an assembly's metadata, and the runtime's variables."""
        if module.start not in self.pages or not self.pages[module.start].startswith(b"MZ"):
            return []
        header = module.start + self.read(module.start + 60, "<I")[0]
        section_count, optional_size, magic = self.read(header + 6, "<H12xH2xH")
        parts = [(0, _PAGE)]
        if cli := self.read(header + 24 + (112 if magic == 0x20B else 96) + 14 * 8, "<I")[0]:
            parts += [(cli, 72), self.read(module.start + cli + 8, "<II")]
        elif module.name.endswith("\\coreclr.dll"):
            sections = [self.read(header + 24 + optional_size + 40 * n, "<8xII20xI") for n in range(section_count)]
            parts += [(start, size) for size, start, flags in sections if flags >> 31]
        return [range(module.start + start - start % _PAGE, module.start + start + size) for start, size in parts]
