#include "cuda/jit/variant_list.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/jit/index_bounds.h"

typedef struct gvi_listed_variant {
    struct gvi_listed_variant *next;
    _Atomic(gvi_generated *) generated;
    gvi_variant variants[]; /* one, or one for each pass of a loop; the first says how many */
} listed_variant;

static bool are_same(const gvi_variant *a, const gvi_variant *b, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (memcmp(a + i, b + i,
                   offsetof(gvi_variant, operands) + b[i].operand_count * sizeof *b->operands) != 0)
            return false;
    return true;
}

static listed_variant *find(listed_variant *listed, const gvi_variant *variants, unsigned count) {
    while (listed && !are_same(listed->variants, variants, count)) listed = listed->next;
    return listed;
}

static listed_variant *find_or_add(gvi_variant_list *list, const gvi_variant *variants, unsigned count) {
    listed_variant *head = *list, *made = NULL, *found;
    while (!(found = find(head, variants, count))) {
        if (!made && !(made = malloc(sizeof *made + count * sizeof *variants))) return NULL;
        *made = (listed_variant){.next = head};
        memcpy(made->variants, variants, count * sizeof *variants);
        if (atomic_compare_exchange_strong(list, &head, made)) return made;
    }
    free(made);
    return found;
}

gvi_readiness gvi_maybe_compile_variant(gvi_jit_request *request, gvi_configuration *configuration,
                                        gvi_variant_list *list) {
    configuration->variant.has_short_indices = gvi_indices_fit_i32(configuration);
    listed_variant *listed = find_or_add(list, &configuration->variant, 1);
    if (!listed) return gvi_ask_again(request);
    gvi_passes passes = {configuration->first, configuration->first + configuration->variant.pass_count,
                         .variant = listed->variants};
    return gvi_maybe_compile(request, passes, configuration->domain->length, &listed->generated);
}

gvi_readiness gvi_maybe_compile_loop(gvi_jit_request *request, const gvi_loop_kernel *kernel,
                                     gvi_variant_list *list) {
    listed_variant *listed = find_or_add(list, kernel->variants, gvi_count_passes(kernel->passes));
    if (!listed) return gvi_ask_again(request);
    return gvi_maybe_compile(request, kernel->passes, kernel->configurations->domain->length,
                             &listed->generated);
}

static void compute_flat_grid(const gvi_launch *launch, gvi_tiling tiling, gvi_variant_launch *flat) {
    gvi_generated_header header = {.reducing = gvi_launch_reducing(launch)};
    gvi_launch_config config = {.threads = flat->threads};
    gvi_compute_grid(launch, tiling, &header.grid, &config);
    *flat = (gvi_variant_launch){config.blocks, config.threads, .shared_bytes = config.shared_bytes};
    _Static_assert(sizeof header <= sizeof flat->grid, "the parameters have room for it");
    memcpy(flat->grid, &header, sizeof header);
}

enum { HEADER_WORDS = sizeof(gvi_shaped_header) / sizeof(gvi_u64) };

/* With the grid of the first launch. Gives their end. */
static gvi_u64 *write_parameters(gvi_u64 *words, const gvi_launch *launch,
                                 const gvi_configuration *configuration, char *workspace) {
    gvi_shaped_header header = {.backwards = launch->list->backwards};
    header.workspace = configuration->workspace_bytes ? workspace : NULL;
    words = mempcpy(words, &header, sizeof header);
    words = mempcpy(words, configuration->launches->grid, sizeof configuration->launches->grid);
    words = gvi_write_shaped_words(configuration, launch->scratch ? launch->scratch->cells : NULL,
                                   launch->results, words);
    for (unsigned i = 0; i < gvi_count_epilogues(launch->pass); i++) {
        gvi_epilogue epilogue = gvi_launch_epilogue(launch, i);
        words = mempcpy(words, &epilogue, sizeof epilogue);
    }
    return words;
}

/* The call has listed its variant, so the bounds need working out again only if one in 64 bits is there. */
static const listed_variant *find_listed(listed_variant *head, gvi_configuration *configuration) {
    const listed_variant *wide = find(head, &configuration->variant, 1);
    configuration->variant.has_short_indices = true;
    return wide && !gvi_indices_fit_i32(configuration) ? wide : find(head, &configuration->variant, 1);
}

gv_status gvi_launch_variant(const gvi_launch *launch, const gvi_emitter *emitter, gvi_variant_list *list,
                             char *workspace) {
    gvi_configuration configuration;
    gvi_configure(&configuration, emitter, launch->call, launch->pass, gvi_card_of(launch->gpu));
    const gvi_kernel *kernel = gvi_kernel_of(find_listed(*list, &configuration)->generated);
    if (configuration.tiling.width)
        compute_flat_grid(launch, configuration.tiling, &configuration.launches[0]);
    else
        launch->list->backwards = !launch->list->backwards;
    gvi_u64 parameters[GVI_MAX_PARAMETER_WORDS],
        *end = write_parameters(parameters, launch, &configuration, workspace);
    for (unsigned i = 0; i < configuration.launch_count; i++) {
        const gvi_variant_launch *each = &configuration.launches[i];
        memcpy(parameters + HEADER_WORDS, each->grid, sizeof each->grid);
        GVI_TRY(gvi_add_launch(launch->list, kernel,
                               (gvi_launch_config){each->blocks, each->threads, each->shared_bytes},
                               parameters, (size_t)(end - parameters) * sizeof *end));
    }
    return GV_OK;
}

gv_status gvi_launch_loop(gvi_launch launch, const gvi_loop_kernel *kernel, gvi_variant_list *list,
                          char *workspace) {
    const unsigned count = gvi_count_passes(kernel->passes);
    const gvi_configuration *first = kernel->configurations;
    const gvi_launch_config config = {first->launches->blocks, first->launches->threads,
                                      first->launches->shared_bytes};
    gvi_loop_header header = {.max_rounds = (gvi_u32)kernel->max_rounds,
                              .partials = launch.scratch ? launch.scratch->partials : NULL};
    header.workspace = workspace;
    gvi_u64 parameters[GVI_MAX_PARAMETER_WORDS], *end = parameters + sizeof header / sizeof *end;
    for (unsigned i = 0; i < count; i++, launch.pass++) end = write_parameters(end, &launch, first + i, NULL);
    for (; header.is_second < first->launch_count; header.is_second++) {
        memcpy(parameters, &header, sizeof header);
        GVI_TRY(gvi_add_launch(launch.list, gvi_kernel_of(find(*list, kernel->variants, count)->generated),
                               config, parameters, (size_t)(end - parameters) * sizeof *end));
    }
    return GV_OK;
}

/* The last launch gets the most, since it must run at least one. */
uint64_t gvi_set_rounds(const gvi_launch_list *list, gvi_span span, size_t count, uint64_t rounds) {
    for (size_t i = 0; i < count; i++) {
        gvi_loop_header *header = gvi_parameters_at(list, span.first + (span.end - span.first) / count * i);
        rounds = GVI_MIN(rounds, count * header->max_rounds);
        header->rounds = (gvi_u32)((rounds + i) / count);
    }
    return rounds;
}

void gvi_free_variants(gvi_variant_list *list) {
    for (listed_variant *listed = *list, *next; listed; listed = next) {
        next = listed->next;
        gvi_release_generated(listed->generated);
        free(listed);
    }
}
