#include "cuda/jit/variant_list.h"

#include <stdlib.h>
#include <string.h>

typedef struct gvi_listed_variant {
    struct gvi_listed_variant *next;
    _Atomic(gvi_generated *) generated;
    gvi_variant variant;
} listed_variant;

static listed_variant *find(listed_variant *listed, const gvi_variant *variant) {
    size_t bytes = offsetof(gvi_variant, operands) + variant->operand_count * sizeof *variant->operands;
    while (listed && memcmp(&listed->variant, variant, bytes) != 0) listed = listed->next;
    return listed;
}

static listed_variant *find_or_add(gvi_variant_list *list, const gvi_variant *variant) {
    listed_variant *head = *list, *made = NULL, *found;
    while (!(found = find(head, variant))) {
        if (!made && !(made = malloc(sizeof *made))) return NULL;
        *made = (listed_variant){head, .variant = *variant};
        if (atomic_compare_exchange_strong(list, &head, made)) return made;
    }
    free(made);
    return found;
}

gvi_readiness gvi_maybe_compile_variant(gvi_jit_request *request, const gvi_configuration *configuration,
                                        gvi_variant_list *list) {
    listed_variant *listed = find_or_add(list, &configuration->variant);
    if (!listed) return gvi_ask_again(request);
    gvi_passes passes = {configuration->first, configuration->first + listed->variant.pass_count,
                         .variant = &listed->variant};
    return gvi_maybe_compile(request, passes, configuration->domain->length, &listed->generated);
}

static void compute_flat_grid(const gvi_launch *launch, gvi_tiling tiling, gvi_variant_launch *flat) {
    gvi_generated_header header = {.reducing = gvi_launch_reducing(launch)};
    gvi_launch_config config = {.threads = flat->threads};
    gvi_compute_grid(launch, tiling, &header.grid, &config);
    *flat = (gvi_variant_launch){config.blocks, config.threads, .shared_bytes = config.shared_bytes};
    _Static_assert(sizeof header <= sizeof flat->grid, "the parameters have room for it");
    memcpy(flat->grid, &header, sizeof header);
}

gv_status gvi_launch_variant(const gvi_launch *launch, const gvi_emitter *emitter, gvi_variant_list *list,
                             char *workspace) {
    gvi_configuration configuration;
    gvi_configure(&configuration, emitter, launch->call, launch->pass, gvi_card_of(launch->gpu));
    const gvi_kernel *kernel = gvi_kernel_of(find(*list, &configuration.variant)->generated);
    if (configuration.tiling.width)
        compute_flat_grid(launch, configuration.tiling, &configuration.launches[0]);
    else
        launch->list->backwards = !launch->list->backwards;
    gvi_shaped_header header = {.backwards = launch->list->backwards};
    header.workspace = configuration.workspace_bytes ? workspace : NULL;
    gvi_u64 parameters[GVI_MAX_PARAMETER_WORDS], *grid = mempcpy(parameters, &header, sizeof header);
    gvi_u64 *end = gvi_write_shaped_words(&configuration, launch->scratch ? launch->scratch->cells : NULL,
                                          launch->results, grid + GVI_GRID_WORDS);
    for (unsigned i = 0; i < gvi_count_epilogues(launch->pass); i++) {
        gvi_epilogue epilogue = gvi_launch_epilogue(launch, i);
        end = mempcpy(end, &epilogue, sizeof epilogue);
    }
    for (unsigned i = 0; i < configuration.launch_count; i++) {
        const gvi_variant_launch *each = &configuration.launches[i];
        memcpy(grid, each->grid, sizeof each->grid);
        GVI_TRY(gvi_add_launch(launch->list, kernel,
                               (gvi_launch_config){each->blocks, each->threads, each->shared_bytes},
                               parameters, (size_t)(end - parameters) * sizeof *end));
    }
    return GV_OK;
}

void gvi_free_variants(gvi_variant_list *list) {
    for (listed_variant *listed = *list, *next; listed; listed = next) {
        next = listed->next;
        gvi_release_generated(listed->generated);
        free(listed);
    }
}
