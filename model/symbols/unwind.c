#include "symbols/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define ABI_64 2
#define N_REGISTERS 33
#define DEEPEST_EXPRESSION 16
/* Above these, arm64 may keep a signature in a return address. */
#define ADDRESS_BITS 48

/* Registers go by DWARF's numbers. */
typedef struct {
    guint machine, count, frame_pointer, stack_pointer, program_counter;
} Architecture;

static const Architecture x86_64 = {EM_X86_64, 17, 6, 7, 16}, arm64 = {EM_AARCH64, 33, 29, 31, 32};

typedef struct {
    const WlUserState *state;
    const Architecture *architecture;
    guint64 stack_start;
    guint64 registers[N_REGISTERS];
} Cursor;

WlUserState wl_scan_user_state(WlScanner *body, guint64 register_mask)
{
    WlUserState state = {.abi = wl_scan_number(body, 8), .register_mask = register_mask};
    if (state.abi)
        state.registers = wl_scan_bytes(body, 8 * (gsize)__builtin_popcountll(register_mask));
    guint64 room = wl_scan_number(body, 8);
    state.stack = wl_scan_bytes(body, room);
    guint64 used = room ? wl_scan_number(body, 8) : 0;
    state.stack_size = MIN(room, used);
    return body->overrun || body->swap ? (WlUserState){0} : state;
}

static gboolean begin(Cursor *cursor, const WlUserState *state)
{
    /* By perf's numbers; its flags and segment registers have none here. */
    static const gint8 of_x86_64[] = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                                      -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};
    guint64 mask = state->register_mask;
    gboolean is_arm64 = (mask & WL_ARM64_REGISTERS) == WL_ARM64_REGISTERS;
    if (!state->registers ||
        (!is_arm64 && (mask >> 24 || (mask & WL_X86_64_REGISTERS) != WL_X86_64_REGISTERS)))
        return FALSE;
    *cursor = (Cursor){.state = state, .architecture = is_arm64 ? &arm64 : &x86_64};
    for (gsize bit = 0, at = 0; bit < N_REGISTERS; at += mask >> bit++ & 1)
        if (mask >> bit & 1 && (is_arm64 || of_x86_64[bit] >= 0))
            cursor->registers[is_arm64 ? bit : (gsize)of_x86_64[bit]] =
                wl_load64(state->registers + 8 * at, FALSE);
    cursor->stack_start = cursor->registers[cursor->architecture->stack_pointer];
    return TRUE;
}

static gboolean read_stack(const Cursor *cursor, guint64 address, guint64 *value)
{
    guint64 at = address - cursor->stack_start;
    if (at >= cursor->state->stack_size || cursor->state->stack_size - at < 8)
        return FALSE;
    *value = wl_load64(cursor->state->stack + at, FALSE);
    return TRUE;
}

static gboolean combine(guint operation, guint64 *left, guint64 right)
{
    switch (operation) {
    case DW_OP_plus:
        *left += right;
        return TRUE;
    case DW_OP_minus:
        *left -= right;
        return TRUE;
    case DW_OP_mul:
        *left *= right;
        return TRUE;
    case DW_OP_and:
        *left &= right;
        return TRUE;
    case DW_OP_shl:
        *left <<= right & 63;
        return TRUE;
    case DW_OP_ge:
        *left = (gint64)*left >= (gint64)right;
        return TRUE;
    default:
        return FALSE;
    }
}

static gboolean operand_of(const Cursor *cursor, const Dwarf_Op *op, guint64 cfa, guint64 *value)
{
    gboolean is_numbered = op->atom == DW_OP_bregx || op->atom == DW_OP_regx;
    guint64 number = is_numbered ? op->number : (guint64)op->atom - DW_OP_breg0;
    if (op->atom == DW_OP_call_frame_cfa)
        *value = cfa;
    else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = op->atom - DW_OP_lit0;
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        *value = op->number;
    else if (number < (is_numbered ? N_REGISTERS : 32))
        *value = cursor->registers[number] + (is_numbered ? op->number2 : op->number);
    else
        return FALSE;
    return TRUE;
}

/* The operations that compilers, linkers and the C library use in their rules. */
static gboolean evaluate(const Cursor *cursor, const Dwarf_Op *ops, gsize count, guint64 cfa,
                         guint64 *result)
{
    guint64 values[DEEPEST_EXPRESSION + 1] = {0}, *top = values;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (op->atom == DW_OP_plus_uconst)
            *top += op->number;
        else if (top < values + DEEPEST_EXPRESSION && operand_of(cursor, op, cfa, top + 1))
            top++;
        else if (top > values + 1 && combine(op->atom, top - 1, *top))
            top--;
        else if (op->atom != DW_OP_stack_value &&
                 (op->atom != DW_OP_deref || !read_stack(cursor, *top, top)))
            return FALSE;
    }
    *result = *top;
    return top > values;
}

static gboolean recover(const Cursor *cursor, Dwarf_Frame *frame, int number, guint64 cfa,
                        guint64 *value)
{
    Dwarf_Op room[3], *ops;
    gsize count;
    guint64 result;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return FALSE;
    if (count == 0) /* Unchanged, or else undefined. */
        return !ops;
    if (!evaluate(cursor, ops, count, cfa, &result))
        return FALSE;
    if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        return read_stack(cursor, result, value);
    *value = result;
    return TRUE;
}

static gboolean step_by_rules(Cursor *cursor, Dwarf_Frame *frame, bool *is_signal)
{
    const Architecture *architecture = cursor->architecture;
    int link = dwarf_frame_info(frame, NULL, NULL, is_signal);
    Dwarf_Op *ops;
    gsize count;
    guint64 cfa;
    if (link < 0 || link >= N_REGISTERS || dwarf_frame_cfa(frame, &ops, &count) != 0 ||
        !evaluate(cursor, ops, count, 0, &cfa))
        return FALSE;
    Cursor caller = *cursor;
    caller.registers[architecture->stack_pointer] = cfa;
    for (int number = 0; number < (int)architecture->count; number++)
        if (!recover(cursor, frame, number, cfa, &caller.registers[number]) && number == link)
            return FALSE;
    caller.registers[architecture->program_counter] =
        caller.registers[link] & ((1ULL << ADDRESS_BITS) - 1);
    *cursor = caller;
    return TRUE;
}

/* For code without rules, such as a JIT's. */
static gboolean step_by_frame_pointer(Cursor *cursor)
{
    const Architecture *architecture = cursor->architecture;
    guint64 *registers = cursor->registers, record = registers[architecture->frame_pointer];
    if (record < registers[architecture->stack_pointer])
        return FALSE;
    registers[architecture->stack_pointer] = record + 16;
    return read_stack(cursor, record, &registers[architecture->frame_pointer]) &&
           read_stack(cursor, record + 8, &registers[architecture->program_counter]);
}

guint wl_unwind(const WlUserState *state, WlFindMapping find, gpointer data,
                guint64 addresses[WL_MOST_USER_FRAMES])
{
    Cursor cursor;
    if (!begin(&cursor, state))
        return 0;
    const Architecture *architecture = cursor.architecture;
    bool is_exact = TRUE; /* Else it is a return address, which may lie past its function. */
    for (guint count = 0;;) {
        guint64 here = cursor.registers[architecture->program_counter], offset, address;
        guint64 stack = cursor.registers[architecture->stack_pointer];
        WlBinary *binary = find(data, here - !is_exact, &offset);
        if (!binary && count > 0)
            return count;
        addresses[count++] = here;
        if (count == WL_MOST_USER_FRAMES || state->abi != ABI_64)
            return count;
        /* Guessing by the frame pointer in compiled code would skip callers. */
        gboolean is_file =
            binary && *wl_binary_path(binary) == '/' && wl_binary_path(binary)[1] != '/';
        Dwarf_Frame *frame = binary && wl_binary_address(binary, offset, &address)
                                 ? wl_binary_frame(binary, architecture->machine, address)
                                 : NULL;
        is_exact = FALSE;
        if (frame ? !step_by_rules(&cursor, frame, &is_exact)
                  : is_file || !step_by_frame_pointer(&cursor))
            return count;
        if (cursor.registers[architecture->program_counter] == here &&
            cursor.registers[architecture->stack_pointer] == stack)
            return count;
    }
}
