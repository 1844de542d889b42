/*
 * Turns an event's text back into fields, by a pattern such as "comm={comm} pid={pid:d}".
 *
 * A space stands for one or more blanks. A field without a name is skipped. The kinds are:
 *
 *   none  any text, as short as will do     w  a word      f  a function, less any offset
 *   d  signed, decimal or 0x                x  hexadecimal p  an address
 *   r  a system call's result               a  its six arguments
 *   v  a device, "8,0"                      c  timerlat's context
 *   s  seconds, "12.5", as nanoseconds      n  unsigned, as in C: decimal, 0x or octal
 *   k  constants, "O_RDWR|O_CREAT"
 *
 * After "key=", a value may also be as the kernel's `fields` option prints it: "0xf (15)".
 * Unless the pattern ends in text, more may follow after a blank: vendors add fields.
 */
#pragma once

#include "store/event.h"

#define WL_PATTERN_MAX_FIELDS 64
#define WL_PATTERN_MAX_SIZE (WL_PATTERN_MAX_FIELDS * 8)

typedef struct WlPattern WlPattern;

WlPattern *wl_pattern_new(const char *description);
void wl_pattern_free(WlPattern *pattern);
/* The bytes that the fields take. In a record, the text comes right after them. */
guint32 wl_pattern_size(const WlPattern *pattern);
void wl_pattern_add_fields(const WlPattern *pattern, WlEventType *type);
/* Fills in `record`. Matching starts `skip` bytes into the text. */
gboolean wl_pattern_match(const WlPattern *pattern, const char *text, gsize skip, guint8 *record);

/* Takes the decimal that the `fields` option puts after a value: " (15)", or " [module] (15)". */
gboolean wl_pattern_take_echo(const char **at, guint64 *value);

/* Describes texts like this one: "key=value ...", perhaps after a probe's "(address)". */
char *wl_pattern_derive(const char *text, gboolean with_numbers);
/* The same for a system call's "key: value, key: value". */
char *wl_pattern_derive_arguments(const char *text);
