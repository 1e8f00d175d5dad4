"""Reads and changes dumps for the tests, with none of rdmadiag's code: offsets come from drgn and DWARF."""
import ctypes
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = 4096
PAGE_DESCRIPTOR = struct.Struct("<QIIQ")  # makedumpfile's page_desc: offset, size, flags, page flags


class ElfDump:
    """A dump from /proc/vmcore, changed in place through kernel addresses."""

    def __init__(self, path: Path):
        with open(path, "r+b") as file:
            self.bytes = mmap.mmap(file.fileno(), 0)
        table, count = struct.unpack_from("<Q", self.bytes, 32)[0], struct.unpack_from("<H", self.bytes, 56)[0]
        headers = [struct.unpack_from("<IIQQQQ", self.bytes, table + 56 * index) for index in range(count)]
        self.segments = [header[2:] for header in headers if header[0] == 1]
        self.info_at = self.bytes.find(b"OSRELEASE=")
        self.info_size = struct.unpack_from("<I", self.bytes, self.info_at - 20)[0]
        text = self.bytes[self.info_at:self.info_at + self.info_size].decode()
        self.info = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)

    def save_info(self, info: dict[str, object]) -> None:
        text = "".join(f"{key}={value}\n" for key, value in info.items()).encode()
        self.bytes[self.info_at:self.info_at + self.info_size] = text.ljust(self.info_size, b"\n")

    def physical(self, address: int) -> int:
        table = int(self.info["SYMBOL(init_top_pgt)"], 16) - 0xffffffff80000000 + int(self.info["NUMBER(phys_base)"])
        for shift in (39, 30, 21, 12):
            entry = struct.unpack_from("<Q", self.bytes, self.places(table + (address >> shift) % 512 * 8)[0])[0]
            assert entry & 1, f"{address:#x} is not mapped"
            table = entry & 0xffffffffff000
            if entry & 0x80:
                break
        return (table >> shift << shift) + address % (1 << shift)

    def places(self, physical: int) -> list[int]:
        """The kernel's image is in the file twice."""
        return [offset + physical - start for offset, _, start, size in self.segments
                if start <= physical < start + size]

    def pieces(self, address: int, size: int) -> Iterator[tuple[list[int], int, int]]:
        done = 0
        while done < size:
            length = min(size - done, PAGE - (address + done) % PAGE)
            yield self.places(self.physical(address + done)), done, length
            done += length

    def read(self, address: int, size: int) -> bytes:
        return b"".join(self.bytes[places[0]:places[0] + length] for places, _, length in self.pieces(address, size))

    def write(self, address: int, content: bytes) -> None:
        for places, done, length in list(self.pieces(address, len(content))):
            assert places, f"{address:#x} is not in the dump"
            for place in places:
                self.bytes[place:place + length] = content[done:done + length]


class Kernel:
    """Typed access to an ElfDump. New objects are laid over the kernel's code, which no reader looks at."""

    def __init__(self, dump: ElfDump, debuginfo: list[Path], symbols: str):
        import drgn
        self.drgn = drgn
        self.dump = dump
        self.symbols = {name: int(address, 16) for address, _, name, *_ in map(str.split, symbols.splitlines())}
        self.free = self.symbols["_stext"] + (1 << 20)
        self.program = drgn.Program(drgn.host_platform)
        self.program.add_memory_segment(1 << 63, (1 << 63) - 1, lambda address, size, *_: dump.read(address, size))
        self.program.load_debug_info(debuginfo)

    def at(self, type_name: str, address: int) -> Any:
        return self.drgn.Object(self.program, type_name, address=address)

    def allocate(self, content: bytes) -> int:
        address, self.free = self.free, self.free + (len(content) + 127) // 64 * 64
        self.dump.write(address, content + bytes(64))
        return address

    def new(self, type_name: str, values: dict[str, Any] | None = None) -> Any:
        created = self.at(type_name, self.allocate(bytes(self.drgn.sizeof(self.program.type(type_name)))))
        self.set(created, values or {})
        return created

    def set(self, target: Any, values: dict[str, Any]) -> None:
        """By member path: a number, bytes, an enumerator's name, or an object to point to."""
        for path, value in values.items():
            member = target
            for name in filter(None, path.split(".")):
                member = member.member_(name)
            if isinstance(value, str):
                value = self.program[value].value_()
            elif isinstance(value, self.drgn.Object):
                value = value.address_
            if isinstance(value, int):
                value = value.to_bytes(self.drgn.sizeof(member), "little", signed=value < 0)
            self.dump.write(member.address_, value)

    def chain(self, head: Any, *links: Any) -> None:
        ring = [head, *links]
        for index, link in enumerate(ring):
            self.set(link, {"next": ring[(index + 1) % len(ring)], "prev": ring[index - 1]})

    def fill_xarray(self, xarray: Any, entries: dict[int, Any]) -> None:
        node = self.new("struct xa_node")
        for index, entry in entries.items():
            self.set(node.slots[index], {"": entry})
        self.set(xarray, {"xa_head": node.address_ + 2})


def recompress(dump: bytes, method: str) -> bytes:
    """An LZO dump with its pages in snappy or zstd, which Debian's makedumpfile cannot write."""
    lzo, library = ctypes.CDLL("liblzo2.so.2"), ctypes.CDLL(f"lib{method}.so.1")
    block, sub_header_blocks, bitmap_blocks = struct.unpack_from("<III", dump, 428)
    descriptors = (1 + sub_header_blocks + bitmap_blocks) * block
    count = int.from_bytes(dump[descriptors - bitmap_blocks * block // 2:descriptors], "little").bit_count()
    result = bytearray(dump)
    page, packed = ctypes.create_string_buffer(PAGE), ctypes.create_string_buffer(2 * PAGE)
    for place in range(descriptors, descriptors + count * PAGE_DESCRIPTOR.size, PAGE_DESCRIPTOR.size):
        offset, size, flags, page_flags = PAGE_DESCRIPTOR.unpack_from(dump, place)
        if not flags:
            continue
        length = ctypes.c_size_t(PAGE)
        stored = dump[offset:offset + size]
        assert lzo.lzo1x_decompress_safe(stored, ctypes.c_size_t(size), page, ctypes.byref(length), None) == 0
        length = ctypes.c_size_t(len(packed))
        if method == "snappy":
            assert library.snappy_compress(page, ctypes.c_size_t(PAGE), packed, ctypes.byref(length)) == 0
            content, flags = packed.raw[:length.value], 0x4
        else:
            size = library.ZSTD_compress(packed, length, page, ctypes.c_size_t(PAGE), 1)
            content, flags = packed.raw[:size], 0x20
        if len(content) >= PAGE:
            content, flags = page.raw, 0
        PAGE_DESCRIPTOR.pack_into(result, place, len(result), len(content), flags, page_flags)
        result += content
    return bytes(result)
