"""Small traces with calls, system calls and requests planted in them."""
from readers.datfile import Dat
from support import report

FORMATS = {
    "ftrace/funcgraph_entry": ["unsigned long func", "int depth"],
    "ftrace/funcgraph_exit": ["unsigned long func", "int depth", "u64 calltime", "u64 rettime"],
    "ftrace/hwlat": ["u64 duration", "u64 outer_duration"],
    "ftrace/blktrace": ["u64 sector", "u32 bytes", "u32 action", "u32 device"],
    "raw_syscalls/sys_enter": ["long id", "unsigned long args[6]"],
    "raw_syscalls/sys_exit": ["long id", "long ret"],
    "syscalls/sys_enter_getppid": ["int __syscall_nr"],
    "irq/softirq_raise": ["unsigned int vec"],
    **{f"block/block_rq_{name}": ["u32 dev", "u64 sector", "u32 nr_sector", "char rwbs[8]"]
       for name in ("insert", "issue", "requeue", "complete")},
    "block/block_bio_queue": ["u32 dev", "u64 sector", "u32 nr_sector", "char rwbs[8]"],
}
FUNCTIONS = {name: 0xC0100000 + 0x100 * i for i, name in enumerate(["outer", "inner", "handler"])}
STACK_64 = 0x7FFC12345678
APP, IDLE, UNAME = (7, "app"), (0, "swapper"), 5


class Plant(Dat):
    def __init__(self, machine="x86_64"):
        super().__init__()
        self.formats.update({key: (fields, '"-", 0') for key, fields in FORMATS.items()})
        self.symbols = dict(sorted({**self.symbols, **{a: n for n, a in FUNCTIONS.items()}}.items()))
        if machine:
            self.options.append((UNAME, f"Linux arm64-builder 6.1.0 {machine}\0".encode()))

    def call(self, time, name, depth, cpu=0, flags=0):
        self.event(time, cpu, "funcgraph_entry", 7, flags, func=FUNCTIONS[name], depth=depth)

    def back(self, time, name, depth, start, cpu=0):
        self.event(time, cpu, "funcgraph_exit", 7, func=FUNCTIONS[name], depth=depth,
                   calltime=start, rettime=time)

    def syscall(self, time, number, result=None, cpu=0, pid=7, args=(0, STACK_64)):
        if result is None:
            self.event(time, cpu, "sys_enter", pid, id=number,
                       args=self.pack(f"{len(args)}Q", *args))
        else:
            self.event(time, cpu, "sys_exit", pid, id=number, ret=result)

    def request(self, time, action, sector, sectors=8, rwbs="R"):
        self.event(time, 0, "block_rq_" + action, 7, dev=8 << 20, sector=sector, nr_sector=sectors,
                   rwbs=rwbs)


def totals(path, by, *args):
    return {row["name"]: row for row in report("stats", path, "--by", by, *args)["rows"]}


def pick(row, *keys):
    return [row.get(key) for key in keys]
