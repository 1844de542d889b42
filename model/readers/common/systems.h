#pragma once

/* The ftrace system of a well-known event, for formats that give only names; else empty. */
const char *wl_system_of(const char *event);
