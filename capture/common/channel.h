/* The conversation between the client, which has the user's rights and touches the user's files,
 * and the server, which has the rights to trace and touches only the kernel. It runs over a
 * SOCK_SEQPACKET socket, which is the server's standard input because pkexec closes the rest.
 *
 *     client                                server
 *                                      <-   HELLO
 *     SETTING..., OUTPUT, SCRATCH,
 *     BINARY..., then RECORD or CHECK  ->
 *                                      <-   READY     all is set up, and tracing is off
 *     START                            ->
 *                                      <-   STARTED   the command may run
 *     (shuts down its side, or dies)   ->
 *                                      <-   STOPPED   the command should end
 *                                      <-   SAVED     the output is a whole trace
 *
 * The server prints its own warnings and errors, and its exit status is the program's. */
#pragma once

#include "common/text.h"

typedef enum {
    WL_MESSAGE_END, /* the other side is gone */
    WL_MESSAGE_HELLO,
    WL_MESSAGE_SETTING, /* text: "key=value" */
    WL_MESSAGE_OUTPUT,  /* fd: where the trace goes */
    WL_MESSAGE_SCRATCH, /* fd: a scratch file */
    WL_MESSAGE_BINARY,  /* text: "p|r NAME LOCATION [ARGUMENTS]" of a uprobe; fd: the ELF file */
    WL_MESSAGE_RECORD,
    WL_MESSAGE_CHECK,
    WL_MESSAGE_READY, /* text: the buffer's directory; fd: its marker file */
    WL_MESSAGE_START, /* text: the command's pid, or 0 */
    WL_MESSAGE_STARTED,
    WL_MESSAGE_STOPPED,
    WL_MESSAGE_SAVED,
} WlMessageType;

typedef struct {
    WlMessageType type;
    char *text;
    WlFd fd;
} WlMessage;

/* A failure to send shows as WL_MESSAGE_END at the next receive. `fd` may be -1. */
void wl_channel_send(int channel, WlMessageType type, const char *text, int fd);
WlMessage wl_channel_receive(int channel);
void wl_message_clear(WlMessage *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlMessage, wl_message_clear)

/* Blocks the signals that mean "stop and save", and returns a descriptor that delivers them. */
WlFd wl_stop_signals_open(void);

/* For a child between fork and exec: undoes what the recorder did to its own signals. */
void wl_signals_reset(void);
