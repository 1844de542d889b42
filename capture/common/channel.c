#include "common/channel.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} Control;

void wl_channel_send(int channel, WlMessageType type, const char *text, int fd)
{
    guint8 tag = type;
    struct iovec parts[] = {{&tag, 1}, {(char *)text, strlen(text)}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts)};
    Control control = {.space = {0}};
    if (fd >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof fd);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
        packet.msg_control = &control;
        packet.msg_controllen = sizeof control;
    }
    /* Half a request must not pass for a whole one. */
    if (TEMP_FAILURE_RETRY(sendmsg(channel, &packet, MSG_NOSIGNAL)) < 0)
        shutdown(channel, SHUT_WR);
}

WlMessage wl_channel_receive(int channel)
{
    WlMessage message = {.type = WL_MESSAGE_END, .fd = -1};
    ssize_t size = TEMP_FAILURE_RETRY(recv(channel, NULL, 0, MSG_PEEK | MSG_TRUNC));
    if (size <= 0)
        return message;

    guint8 tag = WL_MESSAGE_END;
    Control control;
    message.text = g_malloc0(size);
    struct iovec parts[] = {{&tag, 1}, {message.text, size - 1}};
    struct msghdr packet = {.msg_iov = parts,
                            .msg_iovlen = G_N_ELEMENTS(parts),
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(sizeof message.fd)};
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &packet, MSG_CMSG_CLOEXEC)) <= 0)
        return message;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&packet);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS)
        memcpy(&message.fd, CMSG_DATA(header), sizeof message.fd);
    message.type = tag;
    return message;
}

void wl_message_clear(WlMessage *message)
{
    g_clear_pointer(&message->text, g_free);
    wl_close(&message->fd);
}

WlFd wl_stop_signals_open(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);

    /* A blocked signal is delivered even if ignored, which would defeat nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);

    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

void wl_signals_reset(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
}
