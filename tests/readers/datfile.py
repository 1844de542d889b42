"""Writes small trace.dat files, from trace-cmd's format manuals and sharing nothing with Wakeline.

    dat = Dat()
    dat.waking(1000, cpu=0, pid=7, comm="worker")
    dat.switch(5000, cpu=0, prev=(0, "swapper/0"), next=(7, "worker"))
    dat.write(tmp_path / "trace.dat")

Times are in nanoseconds. Outside this folder: `from readers.datfile import Dat`.
"""
import struct
import subprocess
import zlib
from collections import defaultdict

# For each kernel: the letters of prev_state's bits, and the bit that marks a preemption.
STATES = {"3.4": ("SDTtZXxW", 512), "3.10": ("SDTtZXxKWP", 1024), "4.4": ("SDTtZXxKWPN", 2048),
          "4.9": ("SDTtZXxKWPNn", 4096), "6.1": ("SDTtXZPI", 256)}
TASK = ["char comm[16]", "int pid", "int prio"]
WAKE = (TASK + ["int target_cpu"], '"comm=%s pid=%d prio=%d target_cpu=%03d"')
# Without a list of arguments, the print format takes every field in turn.
EVENTS = {
    "ftrace/print": (["unsigned long ip", "char buf[]"], '"%ps: %s", (void *)REC->ip, REC->buf'),
    "ftrace/bprint": (["unsigned long ip", "const char * fmt", "u32 buf[]"],
                      '"%ps: %s", (void *)REC->ip, REC->fmt'),
    "ftrace/bputs": (["unsigned long ip", "const char * str"],
                     '"%ps: %s", (void *)REC->ip, REC->str'),
    "ftrace/kernel_stack": (["int size", "unsigned long caller[]"], '"frames=%d", REC->size'),
    "sched/sched_switch": (["char prev_comm[16]", "int prev_pid", "int prev_prio", "long prev_state",
                            "char next_comm[16]", "int next_pid", "int next_prio"], None),
    "sched/sched_waking": WAKE,
    "sched/sched_wakeup": WAKE,
    "sched/sched_wakeup_new": WAKE,
    "sched/sched_migrate_task": (TASK + ["int orig_cpu", "int dest_cpu"],
                                 '"comm=%s pid=%d prio=%d orig_cpu=%d dest_cpu=%d"'),
    "irq/irq_handler_entry": (["int irq", "__data_loc char[] name"],
                              '"irq=%d name=%s", REC->irq, __get_str(name)'),
    "irq/irq_handler_exit": (["int irq", "int ret"], '"irq=%d ret=%d"'),
    "irq/softirq_entry": (["unsigned int vec"], '"vec=%u"'),
    "irq/softirq_exit": (["unsigned int vec"], '"vec=%u"'),
    "power/cpu_idle": (["u32 state", "u32 cpu_id"], '"state=%u cpu_id=%u"'),
}
MARK_WRITE = 0xC0001000


class Dat:
    def __init__(self, version=7, codec="none", long_size=8, order="<", page_size=4096, cpus=2,
                 kernel="6.1", clock="local"):
        self.version, self.codec, self.long_size, self.order = version, codec, long_size, order
        self.cpus, self.kernel, self.clock = cpus, kernel, clock
        self.page_sizes = {"": page_size}  # By buffer; an instance defaults to the top buffer's.
        self.formats = dict(EVENTS)
        self.records = defaultdict(list)
        self.options = []  # (id, payload)
        self.symbols = {MARK_WRITE: "tracing_mark_write", 0xCFFFFFFF: "_etext"}
        self.printk = {}
        self.names = {}
        self.report = None  # A latency tracer's text, in place of pages.

    def pack(self, layout, *values):
        return struct.pack(self.order + layout.replace("L", "IQ"[self.long_size == 8]), *values)

    def fields(self, key):
        """(declaration, name, offset, size, signed) of each field, laid out as C would."""
        offset = 8
        for declaration in self.formats[key][0]:
            kind, name = declaration.rsplit(" ", 1)
            name, bracket, count = name.partition("[")
            unit = (4 if "__data_loc" in kind else self.long_size if "long" in kind or "*" in kind
                    else 1 if "char" in kind else 8 if "64" in kind else 4)
            size = unit * int(count[:-1] or 0) if bracket else unit
            offset += -offset % unit
            yield declaration, name, offset, size, kind in ("int", "long", "s64")
            offset += size

    def payload(self, name, pid=0, flags=0, /, **values):
        key = next(key for key in self.formats if key.endswith("/" + name))
        data = bytearray(self.pack("HBBi", list(self.formats).index(key) + 1, flags, 0, pid))
        fields = list(self.fields(key))
        data += bytes(fields[-1][2] + fields[-1][3] - 8)
        for declaration, field, offset, size, _ in fields:
            value = values.pop(field, 0 if size else b"")
            value = value.encode() + b"\0" if isinstance(value, str) else value
            if "__data_loc" in declaration:
                value, data = len(value) << 16 | len(data), data + value
            if isinstance(value, int):
                value = (value % 256**size).to_bytes(size, "little" if self.order == "<" else "big")
            value = value[:size] if size else value
            data[offset:offset + len(value)] = value
        assert not values, values
        return bytes(data + bytes(-len(data) % 4))

    def event(self, time, cpu, name, by=0, flags=0, buffer="", /, **values):
        """`by` is the pid that emits it. `flags` is 0x08 in a hard interrupt, 0x10 in a soft one."""
        self.records[buffer, cpu].append((time, self.payload(name, by, flags, **values)))

    def switch(self, time, cpu, prev, next, state="S", buffer=""):
        """A task is (pid, name) or (pid, name, priority)."""
        letters, preempted = STATES[self.kernel]
        bits = {"R": 0, "R+": preempted}.get(state if prev[0] else "R")
        if bits is None:
            bits = sum(1 << letters.index(letter) for letter in state.split("|"))
        self.event(time, cpu, "sched_switch", prev[0], 1, buffer, prev_state=bits,
                   prev_pid=prev[0], prev_comm=prev[1], prev_prio=(*prev, 120)[2],
                   next_pid=next[0], next_comm=next[1], next_prio=(*next, 120)[2])

    def waking(self, time, cpu, pid, comm, prio=120, by=0, flags=0, name="sched_waking", buffer=""):
        self.event(time, cpu, name, by, flags, buffer, pid=pid, comm=comm, prio=prio, target_cpu=cpu)

    def marker(self, time, cpu, pid, text, buffer=""):
        self.event(time, cpu, "print", pid, 0, buffer, ip=MARK_WRITE, buf=text + "\n")

    def lose(self, cpu, count=None, buffer=""):
        """Events were lost before the next one; None leaves the count out."""
        self.records[buffer, cpu].append((None, count))

    def entry(self, kind, delta):
        return self.pack("I", delta << 5 | kind if self.order == "<" else kind << 27 | delta)

    def pages(self, buffer, cpu):
        size = self.page_sizes.get(buffer, self.page_sizes[""])
        pages, losses = [], []  # A page is [time, data, losses].
        for time, payload in self.records.get((buffer, cpu), []):
            if time is None:
                losses = [payload]
                continue
            if losses or not pages or len(pages[-1][1]) + len(payload) + 40 > size:
                pages.append([time, b"", losses])
                last, losses = time, []
            delta, last = time - last, time
            if delta >> 27:
                pages[-1][1] += self.entry(30, delta % 2**27) + self.pack("I", delta >> 27)
                delta = 0
            pages[-1][1] += (self.entry(len(payload) // 4, delta) if len(payload) <= 112 else
                             self.entry(0, delta) + self.pack("I", len(payload) + 4)) + payload
        out = b""
        for time, data, losses in pages:
            count = self.pack("L", losses[0]) if losses and losses[0] else b""
            commit = len(data) | bool(losses) << 31 | bool(count) << 30
            out += (self.pack("QL", time, commit) + data + count).ljust(size, b"\0")
        return out

    def format_text(self, key):
        common = [("unsigned short common_type", "", 0, 2, 0),
                  ("unsigned char common_flags", "", 2, 1, 0),
                  ("unsigned char common_preempt_count", "", 3, 1, 0),
                  ("int common_pid", "", 4, 4, 1)]
        lines = ["".join(f"\tfield:{text};\toffset:{offset};\tsize:{size};\tsigned:{signed:d};\n"
                         for text, _, offset, size, signed in group)
                 for group in (common, self.fields(key))]
        printing = self.formats[key][1]
        if printing is None:
            letters, preempted = STATES[self.kernel]
            table = ", ".join(f'{{ {1 << i}, "{letter}" }}' for i, letter in enumerate(letters))
            state = f"REC->prev_state & ({preempted}-1)"
            printing = ('"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s '
                        'next_pid=%d next_prio=%d", REC->prev_comm, REC->prev_pid, REC->prev_prio, '
                        f'{state} ? __print_flags({state}, "|", {table}) : "R", REC->prev_state & '
                        f'{preempted} ? "+" : "", REC->next_comm, REC->next_pid, REC->next_prio')
        elif printing.endswith('"'):
            printing += "".join(f", REC->{field[1]}" for field in self.fields(key))
        return (f"name: {key.split('/')[1]}\nID: {list(self.formats).index(key) + 1}\nformat:\n"
                f"{lines[0]}\n{lines[1]}\nprint fmt: {printing}\n")

    def sized(self, width, text):
        return self.pack(width, len(text.encode())) + text.encode()

    def system(self, name):
        keys = [key for key in self.formats if key.startswith(name + "/")]
        return self.pack("I", len(keys)) + b"".join(self.sized("Q", self.format_text(key))
                                                    for key in keys)

    def parts(self):
        start = 8 + self.long_size
        page = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{self.long_size};\tsigned:1;\n"
                "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                f"\tfield: char data;\toffset:{start};\tsize:{self.page_sizes[''] - start};"
                "\tsigned:1;\n")
        systems = sorted({key.split("/")[0] for key in self.formats} - {"ftrace"})
        return [
            b"header_page\0" + self.sized("Q", page) + b"header_event\0" + self.sized("Q", "#\n"),
            self.system("ftrace"),
            self.pack("I", len(systems)) + b"".join(name.encode() + b"\0" + self.system(name)
                                                    for name in systems),
            self.sized("I", "".join(f"{at:x} T {name}\n" for at, name in self.symbols.items())),
            self.sized("I", "".join(f'{at:#x} : "{text}"\n' for at, text in self.printk.items())),
            self.sized("Q", "".join(f"{pid} {name}\n" for pid, name in self.names.items())),
        ]

    def option(self, number, payload):
        return self.pack("HI", number, len(payload)) + payload

    def buffers(self):
        return list(dict.fromkeys(["", *(buffer for buffer, _ in self.records)]))

    def align(self, out):
        out += bytes(-len(out) % self.page_sizes[""])

    def header(self, version):
        return bytearray(b"\x17\x08\x44tracing" + version.encode() + b"\0" +
                         self.pack("BBI", self.order == ">", self.long_size, self.page_sizes[""]))

    def version6(self):
        out = self.header("6") + b"".join(self.parts()) + self.pack("I", self.cpus) + b"options  \0"
        # trace-cmd leaves the clock's option empty, and then reads past its end.
        options = [*self.options, (4, f"[{self.clock}]\0".encode())]
        out += b"".join(self.option(*option) for option in options)
        links = {}
        for buffer in self.buffers()[1:]:
            links[buffer] = len(out) + 6
            out += self.option(3, bytes(8) + buffer.encode() + b"\0")
        out += bytes(2)
        if self.report is not None:
            return out + b"latency  \0" + self.report
        for buffer in self.buffers():
            if buffer:
                out[links[buffer]:links[buffer] + 8] = self.pack("Q", len(out))
            table = len(out) + 10
            out += b"flyrecord\0" + bytes(16 * self.cpus) + self.sized("Q", f"[{self.clock}]")
            for cpu in range(self.cpus):
                self.align(out)
                data = self.pages(buffer, cpu)
                out[table + 16 * cpu:table + 16 * cpu + 16] = self.pack("QQ", len(out), len(data))
                out += data
        return out

    def block(self, data):
        if self.codec == "zlib":
            packed = zlib.compress(data)
        else:
            packed = subprocess.run(["zstd", "-q", "--no-check", f"--stream-size={len(data)}"],
                                    input=data, capture_output=True, check=True).stdout
        return self.pack("II", len(packed), len(data)) + packed

    def chunks(self, data, size):
        blocks = [self.block(data[at:at + size]) for at in range(0, len(data), size)]
        return self.pack("I", len(blocks)) + b"".join(blocks)

    def section(self, number, data, compressed=False):
        return self.pack("HHIQ", number, compressed, 0, len(data)) + data

    def flyrecord(self, out, buffer):
        """Appends a buffer's section and returns the option that points to it."""
        compressed, start, table = self.codec != "none", len(out), []
        size = self.page_sizes.get(buffer, self.page_sizes[""])
        out += bytes(16)
        for cpu in range(self.cpus):
            if data := self.pages(buffer, cpu):
                self.align(out)
                data = self.chunks(data, 10 * size) if compressed else data
                table.append(self.pack("IQQ", cpu, len(out), len(data) - 4 * compressed))
                out += data
        out[start:start + 16] = self.pack("HHIQ", 3, compressed, 0, len(out) - start - 16)
        return self.option(3, self.pack("Q", start) + f"{buffer}\0{self.clock}\0".encode() +
                           self.pack("II", size, len(table)) + b"".join(table))

    def version7(self):
        compressed = self.codec != "none"
        out = self.header("7") + self.codec.encode() + b"\0001.0\0" + bytes(8)
        link = len(out) - 8
        options = b"".join(self.option(*option) for option in self.options)
        options += self.option(8, self.pack("I", self.cpus))
        for number, part in enumerate(self.parts(), 16):
            options += self.option(number, self.pack("Q", len(out)))
            out += self.section(number, self.block(part) if compressed else part, compressed)
        # As in trace-cmd's files, the options that lead to the events come after them.
        out[link:link + 8] = self.pack("Q", len(out))
        out += self.section(0, options + self.option(0, bytes(8)))
        link = len(out) - 8
        if self.report is not None:
            options = self.option(22, self.pack("Q", len(out)) + f"\0{self.clock}\0".encode())
            out += self.section(22, self.chunks(self.report, 40960) if compressed else self.report,
                                compressed)
        else:
            options = b"".join(self.flyrecord(out, buffer) for buffer in self.buffers())
        out[link:link + 8] = self.pack("Q", len(out))
        return out + self.section(0, options + self.option(0, bytes(8))) + self.section(15, b"s\0")

    def write(self, path):
        assert all(cpu < self.cpus for _, cpu in self.records), "events on a CPU that the file lacks"
        path.write_bytes(self.version6() if self.version == 6 else self.version7())
        return path
