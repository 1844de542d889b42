/*
 * wakeline-formats big|little LONG_SIZE: tries event formats on libtraceevent, which crashes or
 * hangs on some damaged ones. Standard input holds "SYSTEM\0FORMAT\0" for each, and a byte goes to
 * standard output for each that it survives.
 */
#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "readers/ftrace/hazards.h"

#define CPU_SECONDS_PER_FORMAT 1

static void print_empty_record(struct tep_handle *tep, int id)
{
    static unsigned char bytes[WL_RECORD_ROOM];
    bytes[tep_is_file_bigendian(tep)] = id & 0xff;
    bytes[!tep_is_file_bigendian(tep)] = id >> 8;
    struct trace_seq seq;
    trace_seq_init(&seq);
    tep_print_event(tep, &seq, &(struct tep_record){.data = bytes, .size = 0xffff}, "%s",
                    TEP_PRINT_INFO);
    trace_seq_destroy(&seq);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("wakeline-formats is for wakeline to run. Try “wakeline info FILE”.\n", stderr);
        return 2;
    }
    prctl(PR_SET_DUMPABLE, 0);
    /* Nothing that the library prints may count as a byte of ours. */
    int out = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    tep_set_loglevel(TEP_LOG_NONE);
    struct tep_handle *tep = tep_alloc();
    tep_set_file_bigendian(tep, *argv[1] == 'b' ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(tep, (int)strtol(argv[2], NULL, 10));

    char *system = NULL, *format = NULL;
    size_t system_size = 0, format_size = 0;
    while (out >= 0 && getdelim(&system, &system_size, '\0', stdin) > 0 &&
           getdelim(&format, &format_size, '\0', stdin) > 0) {
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS_PER_FORMAT},
                  NULL);
        struct tep_event *event;
        if (tep_parse_format(tep, &event, format, strlen(format), system) == 0 &&
            !(event->flags & TEP_EVENT_FL_FAILED))
            print_empty_record(tep, event->id);
        if (write(out, "", 1) != 1)
            break;
    }
    _exit(0);
}
