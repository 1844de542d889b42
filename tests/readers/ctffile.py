"""Writes small CTF traces, as LTTng lays them out."""
import struct
import uuid

EPOCH = 1_600_000_000 * 10**9
TASK = "string comm; s32 tid; s32 prio; s32 target_cpu;"
KERNEL = {
    "sched_switch": "string prev_comm; s32 prev_tid; s32 prev_prio; s32 prev_state; "
                    "string next_comm; s32 next_tid; s32 next_prio;",
    "sched_waking": TASK, "irq_softirq_entry": "s32 vec;", "syscall_entry_read": "s32 fd;",
    "lttng_statedump_process_state": "s32 tid; string name;",
    "sched_pi_setprio": "string comm; s32 tid; s32 oldprio; s32 newprio;",
    "block_rq_issue": "s32 dev; s32 sector; s32 nr_sector; s32 rwbs;",
}
USER = {"lttng_ust_tracef:event": "string msg;"}
METADATA = """/* CTF 1.8 */
typealias integer {{ size = 8; align = 8; signed = false; }} := u8;
typealias integer {{ size = 32; align = 8; signed = false; }} := u32;
typealias integer {{ size = 32; align = 8; signed = true; }} := s32;
typealias integer {{ size = 64; align = 8; signed = false; }} := u64;
trace {{ major = 1; minor = 8; uuid = "{uuid}"; byte_order = {order};
  packet.header := struct {{ u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id; }}; }};
env {{ tracer_name = "{tracer}"; tracer_major = 2; tracer_minor = 13; {release} }};
clock {{ name = monotonic; freq = 1000000000; offset = {epoch}; absolute = true; }};
typealias integer {{ size = 64; align = 8; signed = false; map = clock.monotonic.value; }} := stamp;
stream {{ id = 0; event.header := struct {{ u32 id; stamp timestamp; }};
  packet.context := struct {{ stamp timestamp_begin; stamp timestamp_end; u64 content_size;
    u64 packet_size; u64 packet_seq_num; u64 events_discarded; u32 cpu_id; }}; {context} }};
"""


class Ctf:
    def __init__(self, folder, order="<", kinds=KERNEL, release="6.1.0", context=""):
        """The values of `context`, such as "s32 vtid;", come before those of an event's fields."""
        self.folder, self.order, self.kinds = folder, order, kinds
        self.uuid = uuid.UUID(int=len(kinds))
        folder.mkdir(parents=True)
        (folder / "metadata").write_text(METADATA.format(
            uuid=self.uuid, order="le" if order == "<" else "be", epoch=EPOCH,
            context=context and f"event.context := struct {{ {context} }};",
            tracer="lttng-modules" if kinds is KERNEL else "lttng-ust",
            release=f'kernel_release = "{release}";' * (kinds is KERNEL)) + "".join(
            f'event {{ name = "{name}"; id = {i}; stream_id = 0; fields := struct {{ {fields} }}; }};\n'
            for i, (name, fields) in enumerate(kinds.items())))

    def packet(self, cpu, rows, number=0, discarded=0, begin=None, part="", size=1024):
        """Appends a packet of (time, name, values...) to a CPU's file."""
        body = b"".join(struct.pack(self.order + "IQ", list(self.kinds).index(name), time) + b"".join(
            value.encode() + b"\0" if isinstance(value, str) else struct.pack(self.order + "i", value)
            for value in values) for time, name, *values in rows)
        begin = begin or (rows[0][0] if number else 0)
        head = struct.pack(self.order + "I16sIQ6QI", 0xC1FC1FC1, self.uuid.bytes, 0, cpu, begin,
                           rows[-1][0], 8 * (84 + len(body)), 8 * size, number, discarded, cpu)
        with open(self.folder / f"channel0_{cpu}{part}", "ab") as file:
            file.write((head + body).ljust(size, b"\0"))


def cycle(time, wait=700, state=1):
    return [(time, "sched_waking", "audio", 7, -51, 1),
            (time + wait, "sched_switch", "swapper/1", 0, 20, 0, "audio", 7, -51),
            (time + wait + 50, "syscall_entry_read", 3),
            (time + wait + 100, "sched_switch", "audio", 7, -51, state, "swapper/1", 0, 20)]
