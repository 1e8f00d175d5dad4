"""
Tiny ELF dumps that hold only a log, laid out as kernel/printk/ does. The lab's tests check the same
readers against makedumpfile on real dumps; these reach what a short real run does not, such as wrapping.
"""
import struct

KERNEL_MAP = 0xffffffff80000000
TEXT = KERNEL_MAP + 0x1000000
PAGE = 4096


class Image:
    """Memory from `base` on, and the VMCOREINFO lines that describe it."""

    def __init__(self, base=TEXT, size=3 * PAGE):
        self.base = base
        self.memory = bytearray(size)
        self.info = {}

    def add(self, content):
        self.memory += bytes(-len(self.memory) % 8)
        address = self.base + len(self.memory)
        self.memory += content
        return address

    def variable(self, name, content):
        self.info[f"SYMBOL({name})"] = f"{self.add(content):x}"

    def describe(self, name, size, **offsets):
        self.info[f"SIZE({name})"] = size
        self.info.update({f"OFFSET({name}.{member})": offset for member, offset in offsets.items()})

    def info_text(self):
        return "".join(f"{key}={value}\n" for key, value in self.info.items()).encode()


def add_lockless_ring(image, records, size_bits=14, count_bits=9):
    """`records` are (seconds, bytes). The oldest give way once the ring is full."""
    size, count = 1 << size_bits, 1 << count_bits
    data, descriptors, infos = bytearray(size), bytearray(24 * count), bytearray(88 * count)
    position, live = (1 << 64) - size, []
    for number, (seconds, text) in enumerate(records):
        identifier = ((1 << 62) - 5 + number) % (1 << 62)
        length = (8 + len(text) + 7) // 8 * 8
        begin, start = position, position % size
        if start + length >= size:
            position, start = position + size - start, 0
        position += length
        data[start:start + 8 + len(text)] = struct.pack("<Q", identifier) + text
        slot = identifier % count
        struct.pack_into("<QQQ", descriptors, 24 * slot, identifier | 2 << 62, begin % (1 << 64), position % (1 << 64))
        struct.pack_into("<QQH", infos, 88 * slot, number, round(seconds * 1e9), len(text))
        live = [(old, at) for old, at in live[-(count - 1):] if position - at <= size] + [(identifier, begin)]
    ring = struct.pack("<QQQQQQQ", count_bits, image.add(descriptors), image.add(infos), live[-1][0], live[0][0],
                       size_bits, image.add(data))
    image.variable("prb", struct.pack("<Q", image.add(ring)))
    image.describe("printk_ringbuffer", 56, desc_ring=0, text_data_ring=40)
    image.describe("prb_desc_ring", 40, count_bits=0, descs=8, infos=16, head_id=24, tail_id=32)
    image.describe("prb_data_ring", 16, size_bits=0, data=8)
    image.describe("prb_desc", 24, state_var=0, text_blk_lpos=8)
    image.describe("prb_data_blk_lpos", 16, begin=0, next=8)
    image.describe("printk_info", 88, seq=0, ts_nsec=8, text_len=16)


def add_record_buffer(image, records, size=1 << 14, name="printk_log"):
    data, position, live = bytearray(size), 0, []
    for seconds, text in records:
        length = (16 + len(text) + 3) // 4 * 4
        if position + length + 16 > size:
            data[position:position + 16] = bytes(16)
            live, position = [at for at in live if at < position], 0
        live = [at for at in live if not position <= at <= position + length + 16] + [position]
        struct.pack_into(f"<QHH4x{len(text)}s", data, position, round(seconds * 1e9), length, len(text), text)
        position += length
    image.variable("log_buf", struct.pack("<Q", image.add(data)))
    image.variable("log_buf_len", struct.pack("<I", size))
    image.variable("log_first_idx", struct.pack("<I", live[0]))
    image.variable("log_next_idx", struct.pack("<I", position))
    image.describe(name, 16, ts_nsec=0, len=8, text_len=10, dict_len=12)


def elf_dump(image, release="5.4.0-150-generic", crashed=True):
    """The image's first three pages become page tables that map it with one 2 MiB page."""
    physical = TEXT - KERNEL_MAP
    for level, (shift, entry) in enumerate([(39, physical + PAGE), (30, physical + 2 * PAGE), (21, physical | 0x80)]):
        struct.pack_into("<Q", image.memory, level * PAGE + (TEXT >> shift) % 512 * 8, entry | 1)
    names = b"".join(name.ljust(65, b"\0") for name in (b"Linux", b"node7", release.encode(), b"#1", b"x86_64", b""))
    image.variable("init_uts_ns", bytes(4) + names)
    image.info = {"OSRELEASE": release, "PAGESIZE": PAGE, "SYMBOL(_stext)": f"{TEXT:x}", "NUMBER(phys_base)": 0,
                  "SYMBOL(init_top_pgt)": f"{TEXT:x}", **image.info, **({"CRASHTIME": 1700000000} if crashed else {})}
    text = image.info_text()
    note = struct.pack("<III12s", 11, len(text), 0, b"VMCOREINFO") + text + bytes(-len(text) % 4)
    memory = bytes(image.memory) + bytes(-len(image.memory) % PAGE)
    header = struct.pack("<4s3B9xHHIQQQIHHHHHH", b"\x7fELF", 2, 1, 1, 4, 62, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
    header += struct.pack("<IIQQQQQQ", 4, 0, 64 + 2 * 56, 0, 0, len(note), len(note), 0)
    header += struct.pack("<IIQQQQQQ", 1, 7, PAGE, TEXT, physical, len(memory), len(memory), 0)
    return (header + note).ljust(PAGE, b"\0") + memory


def dump_of_log(lines, **options):
    """`lines` are "SECONDS TEXT"."""
    image = Image()
    pairs = (line.split(" ", 1) for line in lines.strip().splitlines())
    add_lockless_ring(image, [(float(seconds), text.encode("latin-1")) for seconds, text in pairs])
    return elf_dump(image, **options)


def flatten(dump, block=3000):
    """As "makedumpfile -F" writes it, but last block first."""
    pieces = {at: dump[at:at + block] for at in range(0, len(dump), block)}
    blocks = [struct.pack(">qq", at, len(piece)) + piece for at, piece in pieces.items()]
    return struct.pack(">16sqq", b"makedumpfile", 1, 1).ljust(PAGE, b"\0") + b"".join(blocks[::-1]) + b"\xff" * 16
