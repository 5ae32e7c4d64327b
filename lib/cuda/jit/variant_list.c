#include "cuda/jit/variant_list.h"

#include <stdlib.h>
#include <string.h>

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

gvi_readiness gvi_maybe_compile_variant(gvi_jit_request *request, const gvi_configuration *configuration,
                                        gvi_variant_list *list) {
    listed_variant *listed = find_or_add(list, &configuration->variant, 1);
    if (!listed) return gvi_ask_again(request);
    gvi_passes passes = {configuration->first, configuration->first + configuration->variant.pass_count,
                         .variant = listed->variants};
    return gvi_maybe_compile(request, passes, configuration->domain->length, &listed->generated);
}

gvi_readiness gvi_maybe_compile_loop(gvi_jit_request *request, const gvi_single_block_loop *kernel,
                                     gvi_variant_list *list) {
    listed_variant *listed = find_or_add(list, kernel->variants, gvi_count_passes(kernel->passes));
    if (!listed) return gvi_ask_again(request);
    return gvi_maybe_compile(request, kernel->passes, kernel->configurations->domain->length,
                             &listed->generated);
}

/* `most_blocks` is 0 for no limit. */
static void compute_flat_grid(const gvi_launch *launch, gvi_tiling tiling, unsigned most_blocks,
                              gvi_variant_launch *flat) {
    gvi_generated_header header = {.reducing = gvi_launch_reducing(launch)};
    gvi_launch_config config = {most_blocks, .threads = flat->threads};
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

gv_status gvi_launch_variant(const gvi_launch *launch, const gvi_emitter *emitter, gvi_variant_list *list,
                             char *workspace) {
    gvi_configuration configuration;
    gvi_configure(&configuration, emitter, launch->call, launch->pass, gvi_card_of(launch->gpu));
    const gvi_kernel *kernel = gvi_kernel_of(find(*list, &configuration.variant, 1)->generated);
    if (configuration.tiling.width)
        compute_flat_grid(launch, configuration.tiling, 0, &configuration.launches[0]);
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

gv_status gvi_launch_loop(gvi_launch launch, const gvi_pass_loop *loop, gvi_variant_list *list) {
    gvi_single_block_loop kernel;
    gvi_configure_loop(&kernel, launch.call, loop);
    launch.is_whole_loop = true;
    const unsigned count = gvi_count_passes(kernel.passes);
    const gvi_loop_header header = {launch.rounds,
                                    loop->flag == GVI_NONE ? NULL : launch.call->temporaries[loop->flag]};
    gvi_launch_config config = {1, .threads = GVI_MAX_BLOCK_THREADS};
    gvi_u64 parameters[GVI_MAX_PARAMETER_WORDS], *end = mempcpy(parameters, &header, sizeof header);
    for (gvi_configuration *each = kernel.configurations; each < kernel.configurations + count;
         each++, launch.pass++) {
        each->launches->threads = config.threads;
        compute_flat_grid(&launch, each->tiling, 1, each->launches);
        config.shared_bytes = GVI_MAX(config.shared_bytes, each->launches->shared_bytes);
        end = write_parameters(end, &launch, each, NULL);
    }
    return gvi_add_launch(launch.list, gvi_kernel_of(find(*list, kernel.variants, count)->generated), config,
                          parameters, (size_t)(end - parameters) * sizeof *end);
}

void gvi_free_variants(gvi_variant_list *list) {
    for (listed_variant *listed = *list, *next; listed; listed = next) {
        next = listed->next;
        gvi_release_generated(listed->generated);
        free(listed);
    }
}
