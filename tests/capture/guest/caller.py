"""Calls `wakeline-record serve` as a client that has checked nothing, and prints what came of it."""
import json
import os
import socket
import subprocess
from pathlib import Path

assert socket.gethostname() == "guest", "only for tools/guest-run"
# As in common/channel.h.
HELLO, SETTING, OUTPUT, SCRATCH, BINARY, RECORD, CHECK, READY, START = range(1, 10)
PROGRAM = "/tmp/bin/workload"
os.mkdir("/tmp/caller")
os.chdir("/tmp/caller")


class Server:
    def __init__(self, stdout=subprocess.PIPE, **options):
        self.channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(["/tmp/bin/wakeline-record", "serve"], stdin=theirs,
                                            stdout=stdout, stderr=subprocess.PIPE, text=True, **options)
        self.channel.recv(1)

    def send(self, *messages):
        try:
            for kind, text, *fds in messages:
                socket.send_fds(self.channel, [bytes([kind]) + text.encode("latin-1")], fds)
        except (BrokenPipeError, ConnectionResetError):
            pass
        return self

    def outcome(self):
        out, err = self.process.communicate(timeout=120)
        return {"status": self.process.returncode, "out": out, "err": err}


def file(name, flags=os.O_RDWR, mode=0o600):
    Path(name).touch()
    os.chmod(name, mode)
    return os.open(name, flags)


def prepare(*messages):
    settings = [(SETTING, m) if isinstance(m, str) else m for m in messages]
    return Server().send((SETTING, "output=x"), (SETTING, "duration=0.01"), (OUTPUT, "", file("out")),
                         *settings, (RECORD, ""))


def record(*messages, pid="0"):
    return prepare(*messages).send((START, pid)).outcome()


def stall(server):
    server.process.terminate()
    return server.outcome()


def inherit():
    Path("perf").touch(0o755)
    server = Server(env={"PATH": os.getcwd()}, pass_fds=[file("inherited")])
    held = [os.readlink(link) for link in Path(f"/proc/{server.process.pid}/fd").iterdir()]
    folder = os.readlink(f"/proc/{server.process.pid}/cwd")
    return {**server.send((CHECK, "")).outcome(), "held": held, "folder": folder}


def plant_journal():
    Path("/run/wakeline/planted.undo").write_text("w\t/tmp/caller/victim\tchanged\n")
    Path("victim").write_text("kept")
    os.chmod("/run/wakeline", 0o777)
    outcome = record()
    os.chmod("/run/wakeline", 0o700)
    os.unlink("/run/wakeline/planted.undo")
    return {**outcome, "victim": Path("victim").read_text()}


own_name = os.open("/proc/self/comm", os.O_WRONLY)
ready = prepare()
ready.channel.recv(1)
print(json.dumps({
    "stalls-when-ready": stall(ready),
    "stalls-at-once": stall(Server()),
    "proper": record("event=sched_switch"),
    "local-setting": record("bpftrace=/tmp/caller/out"),
    "second-line": record("kprobe=vfs_read\np:planted/second vfs_write"),
    "second-uprobe-line": record((BINARY, "p a 0x1000\np:planted/second /tmp/bin/workload:0x1000",
                                  os.open(PROGRAM, os.O_RDONLY))),
    "function-command": record("tracer=function", "function=vfs_read:traceoff"),
    "hidden-function-command": record("tracer=function", "function=*:mod:9p\xa0vfs_read:traceoff"),
    "trigger-removal": record("event=sched_switch", "event-trigger=sched_switch= !traceoff"),
    "other-file": record("set=osnoise/../tracing_on=0"),
    "other-option": record("option=../tracing_on"),
    "other-instance": record("extract=true", "instance=.."),
    "other-device": record("tracer=blk", "block-device=../.."),
    "no-pid": record("only-command=true", pid="-1"),
    "endless": record(*["task=" + "x" * 100000] * 200),
    "unreadable-program": record((BINARY, "p a 0x1000", os.open(PROGRAM, os.O_PATH))),
    "kernel-file": record((OUTPUT, "", own_name)),
    "kernel-file-as-stdout": Server(stdout=own_name).send((CHECK, "")).outcome(),
    "set-id-file": record((OUTPUT, "", file("set-id", mode=0o4700))),
    "kernel-file-as-scratch": record((SCRATCH, "", own_name)),
    "inherit": inherit(),
    "journal": plant_journal(),
}))
