/* A parsed filter, and what its parser and its evaluator share. */
#pragma once

#include "filter/filter.h"
#include "kernel/pass.h"

typedef enum {
    /* True or false. */
    WL_NODE_TYPES,
    WL_NODE_WORD,
    WL_NODE_PRINTED, /* The event's text gives the field `left` the value `text`. */
    WL_NODE_OR,
    WL_NODE_AND,
    WL_NODE_NOT,
    WL_NODE_TEXT_EQUAL,
    WL_NODE_GLOB,
    WL_NODE_MATCH,
    WL_NODE_TEXT_UNEQUAL,
    WL_NODE_MISMATCH,
    WL_NODE_EQUAL,
    WL_NODE_UNEQUAL,
    WL_NODE_LESS,
    WL_NODE_AT_MOST,
    WL_NODE_GREATER,
    WL_NODE_AT_LEAST,
    /* Numbers. */
    WL_NODE_BIT_OR,
    WL_NODE_BIT_XOR,
    WL_NODE_BIT_AND,
    WL_NODE_SHIFT_LEFT,
    WL_NODE_SHIFT_RIGHT,
    WL_NODE_ADD,
    WL_NODE_SUBTRACT,
    WL_NODE_MULTIPLY,
    WL_NODE_DIVIDE,
    WL_NODE_REMAINDER,
    WL_NODE_NUMBER,
    WL_NODE_CPU,
    WL_NODE_PID,
    WL_NODE_FLAGS,
    WL_NODE_PREEMPT_COUNT,
    /* Either a number or text, as the event has it. */
    WL_NODE_FIELD,
    /* Text. */
    WL_NODE_STRING,
    WL_NODE_TASK,
    WL_NODE_EVENT,
    WL_NODE_SYSTEM,
    WL_NODE_BUFFER,
    WL_NODE_DETAILS,
} WlNodeKind;

/* Any signed or unsigned 64-bit number. */
typedef struct {
    gint64 bits;
    gboolean is_huge; /* The top bit is set, but is no sign. */
} WlNumber;

/* Bounds the depth of the tree, and so of the evaluator's recursion. */
#define WL_MOST_NODES 8192

typedef struct WlNode WlNode;

/* A slot is a type's place among those of which the trace has events. */
struct WlNode {
    WlNodeKind kind;
    WlNode *left, *right;
    WlPlace place;
    WlNumber number;
    char *text;
    GRegex *regex;
    const WlField **fields;    /* By slot; NULL where the type lacks it. */
    guint8 *namings;           /* WlNaming, by slot. */
    guint8 *chosen;            /* By slot. */
    gboolean may_name_syscall; /* Of a word. Naming one can take a pass over the trace. */
};

struct WlFilter {
    WlTrace *trace;
    WlNode *root; /* NULL if everything passes. */
    GPtrArray *nodes;
    GPtrArray *types; /* By slot. */
    guint16 *slots;   /* By a type's id. */
    gboolean uses_task;
};

typedef struct {
    const char *name;
    WlNodeKind kind;
    const char *detail; /* Untranslated; NULL for a second name, which is not offered. */
} WlColumn;

/* What all events have. NULL past the last. */
const WlColumn *wl_filter_column(guint index);

typedef enum {
    WL_TOKEN_END,
    WL_TOKEN_NAME,
    WL_TOKEN_NUMBER,
    WL_TOKEN_STRING,
    WL_TOKEN_OPEN_STRING,
    WL_TOKEN_SIGN,
} WlTokenKind;

typedef struct {
    WlTokenKind kind;
    WlPlace place;
} WlToken;

/* The first token in `rest`. */
WlToken wl_token_read(const char *text, WlPlace rest);
gboolean wl_token_is(const char *text, WlToken token, const char *sign);
/* Without quotes and escapes. */
char *wl_token_text(const char *text, WlToken token);
/* Where `sign` first stands outside quotes, or the end of `place`. */
gsize wl_token_find(const char *text, WlPlace place, const char *sign);

typedef struct {
    WlFilter *filter;
    const WlTrace *const *peers; /* Up to a NULL; the filter's own trace is among them. */
    const char *text;
    WlToken token;
    gsize end;            /* Of the clause. */
    const guint8 *chosen; /* The clause's types; NULL for all. */
    guint depth;
    WlPlace fault;
    GError *error;
} WlParser;

WlNode *wl_parser_add(WlParser *parser, WlNodeKind kind, WlPlace place);
/* Keeps the first error, and returns NULL. */
WlNode *wl_parser_fail(WlParser *parser, WlPlace place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
WlNode *wl_parser_read_condition(WlParser *parser, WlPlace place);
/* One word of the form "name=value", as copied from an event's text. */
WlNode *wl_parser_read_pair(WlParser *parser, WlPlace place);
/* Whether a file describes an event of this very name. */
gboolean wl_parser_knows_event(const WlParser *parser, const char *name);

typedef enum {
    WL_VERDICT_NO,
    WL_VERDICT_YES,
    WL_VERDICT_DEPENDS, /* On the record. */
} WlVerdict;

/* An event under test. Without a pass, only its type, CPU, pid and task are known. */
typedef struct {
    const WlTrace *trace;
    WlEvent event;
    guint slot;
    const char *task, *buffer;
    WlPass *pass; /* It has read the event. */
    GString *scratch;
    const char *details; /* NULL until needed. */
} WlCandidate;

WlVerdict wl_node_judge(const WlNode *node, WlCandidate *candidate);

static inline const char *wl_candidate_text(WlCandidate *candidate)
{
    if (!candidate->details)
        candidate->details = wl_decoder_text(wl_pass_decoder(candidate->pass), &candidate->event);
    return candidate->details;
}

/* Where the text comes from with which a field is compared. */
typedef enum {
    WL_NAMING_NONE,
    WL_NAMING_TEXT, /* The field is text. */
    WL_NAMING_STATE,
    WL_NAMING_SOFTIRQ,
    WL_NAMING_SYSCALL,
    WL_NAMING_PRINTED, /* The event's format has names for its numbers. */
    WL_NAMING_SYMBOL,
} WlNaming;

WlNaming wl_field_naming(const WlEventType *type, const WlField *field);
/* Whether any value could have this name. */
gboolean wl_naming_knows(WlNaming naming, const WlTrace *trace, const WlEventType *type,
                         const char *name);
/* NULL if the record lacks the field. Valid until the next call. */
const char *wl_field_value_name(WlNaming naming, const WlField *field, WlCandidate *candidate);
gboolean wl_is_part_of_syscall_name(const WlTrace *trace, const char *word);
/* What follows "name=" in an event's text, or NULL. */
const char *wl_find_printed(const char *text, const char *name);
#define WL_VALUE_ENDS " \n,)]"
