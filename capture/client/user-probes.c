#include "client/user-probes.h"

#include "client/elf-file.h"
#include "client/usdt-arguments.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

typedef enum {
    ENTRY,
    RETURN,
    USDT
} Kind;

typedef struct {
    Kind kind;
    char *name, *path, *target, *arguments;
    WlFd binary;
} Request;

static void clear_request(Request *request)
{
    g_free(request->name);
    g_free(request->path);
    g_free(request->target);
    g_free(request->arguments);
    wl_close(&request->binary);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

static void free_probe(gpointer data)
{
    WlUserProbe *probe = data;
    g_free(probe->definition);
    wl_close(&probe->binary);
    g_free(probe);
}

/* The libraries of this program's own architecture come first. */
static char *find_library(const char *name)
{
    static const char *const folders[] = {("/usr/lib/" WL_CPU_FAMILY "-*"), "/usr/lib64",
                                          "/usr/lib", "/usr/local/lib", "/lib"};
    for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *pattern = g_build_filename(folders[i], name, NULL);
        glob_t found = {0};
        char *path = glob(pattern, 0, NULL, &found) == 0 ? g_strdup(found.gl_pathv[0]) : NULL;
        globfree(&found);
        if (path)
            return path;
    }
    return NULL;
}

static char *find_binary(const char *name)
{
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return g_strdup(name);
    if (strchr(name, '/'))
        return NULL;
    char *program = g_find_program_in_path(name);
    return program ? program : find_library(name);
}

/* A path may hold spaces and colons, so it ends at the first colon that leaves a real file. */
static gboolean parse(const char *text, Request *request, GError **error)
{
    gsize name_length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (name_length > 0 && text[name_length] == '=') {
        request->name = g_strndup(text, name_length);
        text += name_length + 1;
    }
    const char *colon = strchr(text, ':');
    if (!colon)
        return wl_fail_usage(error, _("the probe \"%s\" should be BINARY:NAME"), text);
    for (; colon; colon = strchr(colon + 1, ':')) {
        g_autofree char *binary = g_strndup(text, colon - text);
        if ((request->path = find_binary(binary)))
            break;
    }
    if (!colon)
        return wl_fail_run(error, _("cannot probe %.*s: there is no such program or library"),
                           (int)strcspn(text, ":"), text);
    request->target = g_strndup(colon + 1, strcspn(colon + 1, " "));
    request->arguments = g_strdup(colon + 1 + strlen(request->target));
    if (!request->name)
        request->name = g_strconcat(request->target, request->kind == RETURN ? "_ret" : "", NULL);
    request->binary = open(request->path, O_RDONLY | O_CLOEXEC);
    return request->binary >= 0 || wl_fail_errno(error, _("cannot read %s"), request->path);
}

static void add_probe(GPtrArray *probes, const Request *request, guint64 offset, guint64 semaphore,
                      const char *arguments)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%c %s 0x%" G_GINT64_MODIFIER "x", request->kind == RETURN ? 'r' : 'p',
                    request->name, offset);
    if (semaphore)
        g_string_append_printf(text, "(0x%" G_GINT64_MODIFIER "x)", semaphore);
    g_string_append(text, arguments);
    WlUserProbe *probe = g_new(WlUserProbe, 1);
    *probe = (WlUserProbe){g_string_free(text, FALSE), fcntl(request->binary, F_DUPFD_CLOEXEC, 3)};
    g_ptr_array_add(probes, probe);
}

static gboolean add_usdt(GPtrArray *probes, const Request *request, WlElfFile *file,
                         const WlReport *report, GError **error)
{
    g_autoptr(GArray) sites = wl_elf_file_find_usdt(file, request->target, error);
    guint n_left_out = 0;
    for (guint i = 0; sites && i < sites->len; i++) {
        const WlUsdtSite *site = &g_array_index(sites, WlUsdtSite, i);
        g_autofree char *arguments =
            *request->arguments ? g_strdup(request->arguments)
                                : wl_usdt_translate_arguments(
                                      site->arguments, wl_elf_file_get_machine(file), &n_left_out);
        add_probe(probes, request, site->offset, site->semaphore, arguments);
    }
    if (n_left_out)
        wl_report_warning(report,
                          ngettext("%u argument of %s cannot be fetched, and is left out",
                                   "%u arguments of %s cannot be fetched, and are left out",
                                   n_left_out),
                          n_left_out, request->target);
    return sites != NULL;
}

static gboolean resolve(GPtrArray *probes, const char *text, Kind kind, const WlReport *report,
                        GError **error)
{
    g_auto(Request) request = {.kind = kind, .binary = -1};
    if (!parse(text, &request, error))
        return FALSE;
    g_autoptr(WlElfFile) file = wl_elf_file_new(request.binary, request.path, error);
    if (!file)
        return FALSE;
    if (kind == USDT)
        return add_usdt(probes, &request, file, report, error);

    guint64 offset;
    if (g_str_has_prefix(request.target, "0x") &&
        g_ascii_string_to_unsigned(request.target + 2, 16, 1, G_MAXINT64, &offset, NULL)) {
        add_probe(probes, &request, offset, 0, request.arguments);
        return TRUE;
    }
    g_autoptr(GArray) offsets = wl_elf_file_find_function(file, request.target, error);
    for (guint i = 0; offsets && i < offsets->len; i++)
        add_probe(probes, &request, g_array_index(offsets, guint64, i), 0, request.arguments);
    return offsets != NULL;
}

GPtrArray *wl_user_probes_resolve(const WlSetup *setup, const WlReport *report, GError **error)
{
    g_autoptr(GPtrArray) probes = g_ptr_array_new_with_free_func(free_probe);
    const GPtrArray *lists[] = {
        [ENTRY] = setup->uprobes, [RETURN] = setup->uretprobes, [USDT] = setup->usdts};
    for (Kind kind = ENTRY; kind <= USDT; kind++)
        for (guint i = 0; i < lists[kind]->len; i++)
            if (!resolve(probes, lists[kind]->pdata[i], kind, report, error))
                return NULL;
    return g_steal_pointer(&probes);
}
