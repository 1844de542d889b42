/*
 * Names say nothing, so each file is looked into. A single file is unpacked to a nameless one. A
 * folder takes a second pass, which makes only folders and regular files, so no link leads outside.
 */
#include "readers/archive/archive.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "readers/archive/choice.h"
#include "readers/archive/entries.h"
#include "readers/common/unwrap.h"
#include "readers/ctf/reader.h"

#define HEAD_SIZE 4096
/* The name of a folder of traces that is the archive's top. */
#define TOP_NAME "top"
#define MAX_DEPTH 32

typedef struct {
    const WlUnpacking *unpacking;
    WlEntries *entries;
    GHashTable *files, *folders; /* From a name to its format; the top folder's is empty. */
    GHashTable *sizes;           /* Of all files, by name. */
    WlFile *file;                /* The trace that was found last, */
    GPtrArray *file_warnings;    /* and what was said of its wrappings. */
} Survey;

static void clear_survey(Survey *self)
{
    wl_entries_free(self->entries);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->folders);
    g_hash_table_unref(self->sizes);
    g_clear_pointer(&self->file, wl_file_free);
    g_clear_pointer(&self->file_warnings, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, clear_survey)

gboolean wl_archive_recognise(const WlFile *file)
{
    guint8 head[HEAD_SIZE];
    return wl_entries_recognise(head, wl_file_read(file, 0, head, sizeof head));
}

void wl_unpacked_clear(WlUnpacked *unpacked)
{
    g_clear_pointer(&unpacked->file, wl_file_free);
    g_clear_pointer(&unpacked->scratch, wl_scratch_folder_free);
    g_clear_pointer(&unpacked->folder, g_free);
}

static gboolean is_under(const char *name, const char *folder)
{
    return !*folder || (g_str_has_prefix(name, folder) && name[strlen(folder)] == '/');
}

static gboolean is_called(const char *name, const char *last)
{
    const char *slash = strrchr(name, '/');
    return g_str_equal(slash ? slash + 1 : name, last);
}

static char *folder_of(const char *name)
{
    const char *slash = strrchr(name, '/');
    return g_strndup(name, slash ? slash - name : 0);
}

/* LTTng keeps SESSION/kernel and SESSION/ust/…, and after rotation SESSION/archives/CHUNK/…. */
static char *session_of(const char *metadata)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(?:|(.*?)/)(?:archives/[^/]+/)?(?:kernel|ust/(?:uid|pid)/.+)/metadata$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, metadata, 0, &match))
        return folder_of(metadata);
    char *session = g_match_info_fetch(match, 1);
    return session ? session : g_strdup("");
}

static void look_into_file(Survey *self, const char *name, const guint8 *head, gsize size)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(WlFile) file = wl_file_new_temporary(&error);
    if (!file || !wl_file_append(file, head, size, &error)) {
        wl_entries_fail(self->entries, error);
        return;
    }
    wl_entries_copy(self->entries, file);
    guint64 packed = file->size;
    if (!wl_unwrap(&file, warnings, self->unpacking->job, &error)) {
        /* Among many files, a broken one is merely no trace. */
        if (!self->unpacking->member && g_error_matches(error, WL_ERROR, WL_ERROR_DAMAGED))
            g_error_free(error);
        else
            wl_entries_fail(self->entries, error);
        return;
    }
    wl_entries_charge(self->entries, file->size - MIN(packed, file->size));
    /* Of a file that was asked for by name, its reader says what is wrong. */
    const char *format = self->unpacking->member ? "" : self->unpacking->name_format(file);
    if (!format)
        return;
    g_hash_table_insert(self->files, g_strdup(name), (char *)format);
    g_clear_pointer(&self->file, wl_file_free);
    g_clear_pointer(&self->file_warnings, g_ptr_array_unref);
    self->file = g_steal_pointer(&file);
    self->file_warnings = g_steal_pointer(&warnings);
}

static void look_at_entry(Survey *self, const char *name)
{
    const char *member = self->unpacking->member;
    guint64 whole_size = wl_entries_size(self->entries);
    g_hash_table_insert(self->sizes, g_strdup(name), g_memdup2(&whole_size, sizeof whole_size));
    gboolean is_wanted = !member || g_str_equal(name, member);
    if (!is_wanted && !is_called(name, "metadata"))
        return;
    guint8 head[HEAD_SIZE];
    gsize size = wl_entries_read(self->entries, head, sizeof head);
    if (is_called(name, "metadata") && wl_ctf_recognise(head, size))
        g_hash_table_insert(self->folders, session_of(name), "CTF");
    else if (member ? is_wanted : size > 0 && !self->unpacking->name_foreign(head, size))
        look_into_file(self, name, head, size);
}

/* `perf record --threads` writes a folder with data, data.0 and so on. */
static gboolean is_part_of_folder(gpointer name, gpointer format, gpointer data)
{
    Survey *self = data;
    g_autofree char *sibling = g_strconcat(name, ".0", NULL);
    if (!is_called(name, "data") || !g_hash_table_contains(self->sizes, sibling))
        return FALSE;
    g_hash_table_insert(self->folders, folder_of(name), format);
    return TRUE;
}

static void clear_choice(gpointer choice)
{
    g_free(((WlChoice *)choice)->name);
}

static int compare_choices(gconstpointer a, gconstpointer b)
{
    return strcmp(((const WlChoice *)a)->name, ((const WlChoice *)b)->name);
}

/* A file counts for each folder around it. */
static void add_size(gpointer name, gpointer size, gpointer totals)
{
    g_autofree char *path = g_strdup(name);
    for (;;) {
        WlChoice *choice = g_hash_table_lookup(totals, path);
        if (choice)
            choice->size += *(guint64 *)size;
        if (!*path)
            return;
        char *slash = strrchr(path, '/');
        *(slash ? slash : path) = '\0';
    }
}

static GArray *list_choices(const Survey *self)
{
    GHashTable *const tables[] = {self->files, self->folders};
    guint count = g_hash_table_size(self->files) + g_hash_table_size(self->folders);
    GArray *choices = g_array_sized_new(FALSE, FALSE, sizeof(WlChoice), count);
    g_array_set_clear_func(choices, clear_choice);
    g_autoptr(GHashTable) totals = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        GHashTableIter iter;
        g_hash_table_iter_init(&iter, tables[i]);
        for (gpointer name, format; g_hash_table_iter_next(&iter, &name, &format);) {
            WlChoice choice = {g_strdup(*(char *)name ? name : TOP_NAME), format, 0};
            g_array_append_val(choices, choice);
            g_hash_table_insert(totals, name, &g_array_index(choices, WlChoice, choices->len - 1));
        }
    }
    g_hash_table_foreach(self->sizes, add_size, totals);
    g_array_sort(choices, compare_choices);
    return choices;
}

static guint depth_of(const char *name)
{
    guint depth = 0;
    for (; *name; name++)
        depth += *name == '/';
    return depth;
}

static void write_entry(WlEntries *entries, const char *top, const char *name)
{
    g_autofree char *path = g_build_filename(top, name, NULL), *folder = g_path_get_dirname(path);
    g_autoptr(WlFile) file = g_new0(WlFile, 1);
    file->fd = g_mkdir_with_parents(folder, 0700) == 0
                   ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600)
                   : -1;
    GError *error = NULL;
    /* Each folder takes room too. */
    wl_entries_charge(entries, (guint64)HEAD_SIZE * depth_of(name));
    if (file->fd >= 0) {
        wl_entries_copy(entries, file);
    } else if (!wl_fail_with_errno(&error)) {
        g_prefix_error_literal(&error, _("Cannot write a temporary copy: "));
        wl_entries_fail(entries, error);
    }
}

static void warn_of_damage(const WlUnpacking *unpacking, const char *damage)
{
    if (damage)
        g_ptr_array_add(unpacking->warnings,
                        g_strdup_printf(_("The archive is cut off or damaged (%s). What could be "
                                          "unpacked is shown, and may be wrong."),
                                        damage));
}

static gboolean unpack_folder(const WlFile *archive, const Survey *survey, const char *folder,
                              WlUnpacked *unpacked, GError **error)
{
    const WlUnpacking *unpacking = survey->unpacking;
    if (!(unpacked->scratch = wl_scratch_folder_new(error)))
        return FALSE;
    unpacked->folder = g_build_filename(unpacked->scratch->path, folder, NULL);
    g_autoptr(WlEntries) entries = wl_entries_new(archive, unpacking->packed_size, unpacking->job);
    for (const char *name; (name = wl_entries_next(entries));)
        if (is_under(name, folder) && depth_of(name) <= MAX_DEPTH)
            write_entry(entries, unpacked->scratch->path, name);
    warn_of_damage(unpacking, wl_entries_damage(entries));
    return wl_entries_check(entries, error);
}

static gboolean lies_in(gpointer name, gpointer size, gpointer folder)
{
    return is_under(name, folder);
}

/* NULL if the trace is a file, or there is none. */
static char *find_folder(const Survey *self)
{
    const char *member = self->unpacking->member;
    if (!member) {
        g_autofree gpointer *names = g_hash_table_get_keys_as_array(self->folders, NULL);
        return g_strdup(*names);
    }
    if (g_hash_table_find(self->sizes, lies_in, (char *)member))
        return g_strdup(member);
    if (self->file)
        return NULL;
    if (g_hash_table_contains(self->sizes, member))
        return folder_of(member); /* Of the metadata. */
    return g_str_equal(member, TOP_NAME) ? g_strdup("") : NULL;
}

static gboolean fail_empty(const Survey *self, GError **error)
{
    const char *damage = wl_entries_damage(self->entries), *member = self->unpacking->member;
    if (damage)
        return wl_fail(error, WL_ERROR_DAMAGED, _("The archive is cut off or damaged (%s)"),
                       damage);
    if (member)
        return wl_fail(error, WL_ERROR_NOT_FOUND, _("The archive has no such file or folder"));
    return wl_fail(error, WL_ERROR_NOT_A_TRACE,
                   _("The archive holds no trace that Wakeline can read. Archives within it are "
                     "not opened"));
}

gboolean wl_archive_unpack(const WlFile *archive, const WlUnpacking *unpacking,
                           WlUnpacked *unpacked, GError **error)
{
    g_auto(Survey) self = {.unpacking = unpacking,
                           .entries =
                               wl_entries_new(archive, unpacking->packed_size, unpacking->job),
                           .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (const char *name; (name = wl_entries_next(self.entries));)
        look_at_entry(&self, name);
    if (!wl_entries_check(self.entries, error))
        return FALSE;
    g_hash_table_foreach_remove(self.files, is_part_of_folder, &self);
    if (!unpacking->member && g_hash_table_size(self.files) + g_hash_table_size(self.folders) > 1) {
        g_autoptr(GArray) choices = list_choices(&self);
        return wl_fail_with_choices(error, unpacking->path, choices);
    }
    g_autofree char *folder = find_folder(&self);
    if (folder)
        return unpack_folder(archive, &self, folder, unpacked, error);
    if (!self.file)
        return fail_empty(&self, error);
    warn_of_damage(unpacking, wl_entries_damage(self.entries));
    g_ptr_array_extend_and_steal(unpacking->warnings, g_steal_pointer(&self.file_warnings));
    unpacked->file = g_steal_pointer(&self.file);
    return TRUE;
}
