#include "ir/program.h"

#include <stdlib.h>

void gvi_program_release(gvi_program *program) {
    if (!program || atomic_fetch_sub(&program->references, 1) != 1) return;
    for (unsigned i = 0; i < program->pass_count; i++) {
        gvi_pass *pass = &program->passes[i];
        gvi_translation *translation = pass->translation;
        if (translation) translation->destroy(translation);
        free(pass->code);
        free(pass->nodes);
        free(pass->operands);
        free(pass->scalars);
    }
    free(program->graph);
    free(program->passes);
    free(program->host_code);
    free(program->layouts);
    free(program->temporaries);
    free(program->loops);
    free(program);
}
