#include "readers/perfetto/machine.h"

#include "base/text.h"

#define KTHREADD 2
#define MAX_NAME 256

static char *copy_text(WlProtoField field)
{
    g_autofree char *raw = g_strndup(wl_proto_text(&field), MIN(field.size, MAX_NAME));
    return wl_printable(raw);
}

void wl_perfetto_take_system_info(WlTrace *trace, WlLayouts *layouts, const WlProtoField *info)
{
    enum {
        UTSNAME = 1,
        SYSTEM = 1,
        RELEASE = 3,
        MACHINE
    };
    WlProtoField utsname = wl_proto_find(*info, UTSNAME);
    g_autofree char *system = copy_text(wl_proto_find(utsname, SYSTEM));
    g_autofree char *release = copy_text(wl_proto_find(utsname, RELEASE));
    g_autofree char *machine = copy_text(wl_proto_find(utsname, MACHINE));
    if (!*release || trace->kernel)
        return;
    trace->kernel = g_strstrip(g_strjoin(" ", system, release, machine, NULL));
    wl_layouts_set_release(layouts, release);
}

static void name_task(WlBuilder *builder, guint64 pid, const char *name, gsize length)
{
    if (pid > 0 && pid <= WL_MAX_PID && length > 0)
        wl_builder_name_task(builder, (int)pid, name, MIN(length, MAX_NAME));
}

static void take_process(WlBuilder *builder, const WlProtoField *process)
{
    enum {
        PID = 1,
        PARENT,
        COMMAND,
        IS_KERNEL_THREAD = 8,
        N_FIELDS
    };
    WlProtoField fields[N_FIELDS], command = wl_proto_find(*process, COMMAND);
    WL_PROTO_GATHER(process, fields);
    guint64 pid = fields[PID].value;
    const char *name = wl_proto_text(&command), *end = name + command.size;
    const char *slash = command.size > 0 && *name == '/' ? memrchr(name, '/', command.size) : NULL;
    name = slash ? slash + 1 : name;
    name_task(builder, pid, name, end - name);
    wl_trace_note_process(builder->trace, (gint64)pid, (gint64)pid);
    if (pid <= WL_MAX_PID && (fields[IS_KERNEL_THREAD].number ? fields[IS_KERNEL_THREAD].value != 0
                                                              : fields[PARENT].value == KTHREADD))
        g_hash_table_add(builder->trace->kernel_threads, GINT_TO_POINTER(pid));
}

void wl_perfetto_take_processes(WlBuilder *builder, const WlProtoField *tree)
{
    enum {
        PROCESS = 1,
        THREAD
    };
    enum {
        TID = 1,
        NAME,
        PID,
        N_FIELDS
    };
    WlProto rest = wl_proto_open(tree);
    for (WlProtoField entry, fields[N_FIELDS]; wl_proto_next(&rest, &entry);) {
        if (entry.number == PROCESS) {
            take_process(builder, &entry);
        } else if (entry.number == THREAD && WL_PROTO_GATHER(&entry, fields)) {
            name_task(builder, fields[TID].value, wl_proto_text(&fields[NAME]), fields[NAME].size);
            wl_trace_note_process(builder->trace, (gint64)fields[TID].value,
                                  (gint64)fields[PID].value);
        }
    }
}

/* Compact switches do not show a filter by thread, as whole ones do by contradicting each other. */
void wl_perfetto_take_config(WlTrace *trace, const WlProtoField *config)
{
    enum {
        DATA_SOURCE = 2,
        SOURCE_CONFIG = 1,
        FTRACE = 100,
        FOLLOWED_THREAD = 35
    };
    g_autoptr(GArray) followed = g_array_new(FALSE, FALSE, sizeof(guint64));
    WlProto rest = wl_proto_open(config);
    for (WlProtoField source; wl_proto_next(&rest, &source);) {
        WlProtoField ftrace = wl_proto_find(wl_proto_find(source, SOURCE_CONFIG), FTRACE);
        WlProto options = wl_proto_open(&ftrace);
        for (WlProtoField option; source.number == DATA_SOURCE && wl_proto_next(&options, &option);)
            if (option.number == FOLLOWED_THREAD)
                wl_proto_append_numbers(&option, followed, G_MAXUINT16);
    }
    if (followed->len == 0 || trace->settings)
        return;
    trace->settings = wl_settings_new();
    trace->hides_other_tasks = TRUE;
    wl_settings_set(trace->settings, WL_ABOUT_RECORDING, "", "follows", "tasks");
    for (guint i = 0; i < followed->len; i++) {
        g_autofree char *id = g_strdup_printf("%u", (guint)g_array_index(followed, guint64, i));
        wl_settings_set_number(trace->settings, WL_ABOUT_TASK, id, "followed", 1);
    }
}
