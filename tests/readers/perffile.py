"""Writes small perf.data files, from perf's format manual and perf_event_open(2)."""
import subprocess

from datfile import Dat

IP, TID, TIME, CALLCHAIN, ID, CPU, PERIOD, RAW, IDENTIFIER = (1 << bit for bit in
                                                              (0, 1, 2, 5, 6, 7, 8, 10, 16))
KERNEL, USER = 1, 2
TRACEPOINTS = ["sched/sched_switch", "sched/sched_waking"]


class Perf:
    """Records cpu-clock samples and, unless told otherwise, two tracepoints."""

    def __init__(self, order="<", long_size=8, attr_size=128, pipe=False, identifier=True,
                 compress=False, tracepoints=TRACEPOINTS):
        self.dat = Dat(long_size=long_size, order=order)
        self.pack = self.dat.pack
        self.attr_size, self.pipe, self.compress = attr_size, pipe, compress
        self.identifier, self.tracepoints = identifier, tracepoints
        self.records, self.build_ids = [], {}

    def record(self, kind, body, misc=0):
        body += bytes(-len(body) % 8)
        return self.pack("IHH", kind, misc, len(body) + 8) + body

    def who(self, number, time, cpu, tid):
        """The words that samples and other records have in common."""
        return (self.pack("iiQ", tid, tid, time) + self.pack("Q", number) * (not self.identifier) +
                self.pack("II", cpu, 0))

    def note(self, kind, body, time=0, cpu=0, tid=0, misc=0):
        body += bytes(-len(body) % 8) + self.who(1, time, cpu, tid)
        self.records.append(self.record(kind, body + self.pack("Q", 1) * self.identifier, misc))

    def sample(self, time, cpu, tid, chain, number=1, raw=b""):
        self.records.append(self.record(
            9, self.pack("Q", number) * self.identifier + self.pack("Q", chain[0] if chain else 0) +
            self.who(number, time, cpu, tid) + self.pack(f"QQ{len(chain)}Q", 1, len(chain), *chain) +
            raw, USER))

    def tracepoint(self, time, cpu, name, tid, **values):
        raw = self.dat.payload(name, tid, **values)
        raw += bytes((4 - len(raw)) % 8)
        self.sample(time, cpu, tid, [], 2 + self.tracepoints.index(f"sched/{name}"),
                    self.pack("I", len(raw)) + raw)

    def comm(self, time, tid, name, is_exec=False):
        self.note(3, self.pack("ii", tid, tid) + name.encode() + b"\0", time, misc=is_exec << 13)

    def fork(self, time, tid, parent):
        self.note(7, self.pack("iiiiQ", tid, parent, tid, parent, time), time)

    def map(self, time, pid, start, size, offset, path):
        self.note(1, self.pack("iiQQQ", pid, pid, start, size, offset) + f"{path}\0".encode(), time,
                  misc=KERNEL if pid < 0 else USER)

    def end_round(self):
        self.records.append(self.record(68, b""))

    def attrs(self):
        layout = IP | TID | TIME | CPU | PERIOD | CALLCHAIN | (IDENTIFIER if self.identifier else ID)
        sample_id_all = bytes([0, 0, 4 if self.dat.order == "<" else 32])
        kinds = [(1, 0, 0)] + [(2, list(self.dat.formats).index(key) + 1, RAW)
                               for key in self.tracepoints]
        return [(self.pack("IIQQQQ", kind, self.attr_size, config, 1, layout | raw, 0) +
                 sample_id_all).ljust(self.attr_size, b"\0") for kind, config, raw in kinds]

    def data(self):
        plain = b"".join(self.records)
        if not self.compress:
            return plain
        packed = subprocess.check_output(["zstd"], input=plain)
        pieces = [packed[at:at + 1001] for at in range(0, len(packed), 1001)]
        return b"".join(self.pack("IHH", 81, 0, len(piece) + 8) + piece for piece in pieces)

    def write(self, path):
        magic = self.pack("Q", int.from_bytes(b"PERFILE2", "little"))
        tracing = self.dat.header("0.6") + b"".join(self.dat.parts())
        tracing += bytes(-len(tracing) % 8)
        attrs, data = self.attrs(), self.data()
        if self.pipe:
            path.write_bytes(magic + self.pack("Q", 16) + b"".join(
                self.record(64, attr + self.pack("Q", i)) for i, attr in enumerate(attrs, 1)) +
                self.record(66, self.pack("I", len(tracing))) + tracing + data)
            return path
        ids = b"".join(self.pack("Q", i + 1) for i in range(len(attrs)))
        table = b"".join(attr + self.pack("QQ", 104 + 8 * i, 8) for i, attr in enumerate(attrs))
        build_ids = b"".join(
            self.record(0, self.pack("i", -1) + bytes.fromhex(value).ljust(24, b"\0") +
                        f"{name}\0".encode(), KERNEL if str(name).startswith("[") else USER)
            for name, value in self.build_ids.items())
        features = [tracing, build_ids, self.pack("I", 4) + b"box\0"]
        start = 104 + len(ids) + len(table)
        at, index = start + len(data) + 16 * len(features), b""
        for feature in features:
            index, at = index + self.pack("QQ", at, len(feature)), at + len(feature)
        path.write_bytes(
            magic + self.pack("8Q", 104, self.attr_size + 16, 104 + len(ids), len(table), start,
                              len(data), 0, 0) + self.pack("L", 0b1110).ljust(32, b"\0") +
            ids + table + data + index + b"".join(features))
        return path
