#include "cli/commands.h"

#include "base/file.h"
#include "job/listing.h"
#include "job/target.h"
#include "session/message.h"
#include "session/session.h"

#include <stdlib.h>

enum { KIB = 1024 };

static int print_help(void)
{
    puts("Usage: cuemu info TARGET [--kernel NAME] [--json FILE] [--cc X.Y] [-D NAME] [-I DIR]\n"
         "       cuemu info FILE.ptx [--kernel NAME] [--prototype FILE] [--json FILE]\n"
         "       cuemu info --cc X.Y [--multiprocessors N]\n\n"
         "Lists a target's kernels, their parameters and its device variables; or the limits and\n"
         "features of a compute capability.\n\n"
         "Examples:\n"
         "  cuemu info kernels/clear_bins.c\n"
         "  cuemu info --cc 3.5");
    return EXIT_CLEAN;
}

static void print_features(const struct capability *capability, bool present)
{
    size_t count;
    const struct feature *features = capability_features(&count);
    const char *heading = present ? "It has:" : "It lacks:";
    for (size_t i = 0; i < count; i++) {
        bool is_gone = features[i].gone && capability->number >= features[i].gone;
        if ((capability->number >= features[i].first && !is_gone) != present)
            continue;
        if (heading)
            puts(heading);
        heading = NULL;
        unsigned since = is_gone ? features[i].gone : features[i].first;
        if (present)
            printf("  %s\n", features[i].name);
        else
            printf("  %s (%s %u.%u)\n", features[i].name, is_gone ? "removed in" : "from",
                   since / 10, since % 10);
    }
}

static void print_capability(const struct device_options *device)
{
    const struct capability *const c = device->capability;
    printf("Compute capability %s\n", c->name);
    printf("  threads per block          %u\n", c->block_threads);
    printf("  block size                 %u, %u, %u\n", c->block.x, c->block.y, c->block.z);
    printf("  grid size                  %u, %u, %u\n", c->grid.x, c->grid.y, c->grid.z);
    printf("  warp size                  %d\n", WARP_SIZE);
    printf("  shared memory per block    %u bytes (%u KiB)\n", c->shared_bytes,
           c->shared_bytes / KIB);
    if (c->shared_opt_in_bytes > c->shared_bytes)
        printf("    when raised              %u bytes (%u KiB)\n", c->shared_opt_in_bytes,
               c->shared_opt_in_bytes / KIB);
    printf("    rounded up to            %u bytes\n", c->shared_granule);
    printf("  constant memory            %d bytes (%d KiB)\n", CONSTANT_BYTES,
           CONSTANT_BYTES / KIB);
    printf("  local memory per thread    %u bytes (%u KiB)\n", c->local_bytes,
           c->local_bytes / KIB);
    printf("  kernel parameters          %u bytes\n", c->parameter_bytes);
    printf("  multiprocessors            %u, each with %u threads in %u blocks\n",
           device_multiprocessors(device), c->multiprocessor_threads, c->multiprocessor_blocks);
    printf("  lanes of a warp            %s\n", c->lockstep ? "in lockstep" : "independent");
    printf("  a misaligned access        %s\n", c->faults ? "faults" : "goes on silently");
    print_features(c, true);
    print_features(c, false);
}

static bool list_target(const struct request *request, struct text *text, struct text *json,
                        struct error *error)
{
    struct library *library = target_open_library(request, error);
    if (!library)
        return false;
    struct listing listing = {.title = request->target, .library = library};
    bool ok = !request->kernel || (listing.only = target_find_kernel(library, request, error));
    if (ok) {
        listing_text(&listing, text);
        listing_json(&listing, json);
    }
    library_close(library);
    return ok;
}

static int print_target(const struct request *request)
{
    struct error error;
    struct text text = {0}, json = {0};
    const char *json_path = request->common.json_path;
    bool ok = list_target(request, &text, &json, &error) &&
              (!json_path || file_write(json_path, json.data, json.length, &error));
    if (ok)
        fputs(text_string(&text), stdout);
    text_free(&text);
    text_free(&json);
    return ok ? EXIT_CLEAN : message_trouble("%s", error.message);
}

int info_command(int argc, char **argv)
{
    struct request request;
    struct error error;
    int status = EXIT_CLEAN;
    if (!request_parse(&request, argc, argv, NULL, &error))
        status = message_trouble("%s", error.message);
    else if (request.wants_help)
        status = print_help();
    else if (request.target)
        status = print_target(&request);
    else
        print_capability(&request.common.device);
    request_free(&request);
    return status;
}
