/* What a device must provide. A backend is one folder that fills one of these tables. Its callers have
 * validated everything, and it knows no public function. */
#ifndef GVI_BACKEND_BACKEND_H
#define GVI_BACKEND_BACKEND_H

#include "backend/domain.h"
#include "backend/progress.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/range_lock.h"
#include "ir/indices.h"
#include "ir/program.h"

enum { GVI_MAX_GPUS = 64 };

typedef struct gvi_backend gvi_backend;

/* The start of a backend's own stream structure. */
typedef struct {
    const gvi_backend *backend;
    int device;
    _Atomic(gvi_bad_index *) bad_index; /* see watch_indices */
} gvi_queue;

typedef struct {
    unsigned kernel_kinds; /* of gv_body */
    size_t launches;
} gvi_report;

/* A program with everything that one run of it needs. */
typedef struct {
    gvi_program *program;
    size_t length;               /* once it has domains, that of its longest pass */
    const gvi_operand *operands; /* by variable */
    /* These three are NULL where every pass runs over `length` elements or one, and each variable has one
     * stride. */
    const gvi_layout *layouts; /* by variable */
    const gvi_domain *domains; /* by pass */
    const size_t *temporary_lengths;
    const char *const *names; /* by variable, for messages; only a call that runs with domains has them */
    const gvi_value *arguments;
    gvi_value *results;          /* by variable; NULL if there is none, else the run waits and fills them */
    uint64_t on_host;            /* a bit for each variable that is in host memory; with any, the run waits */
    gvi_progress *progress;      /* or NULL */
    gvi_progress *loop_progress; /* in its place, where passes are repeated: it counts rounds */
    gvi_bad_index *bad_index;    /* the queue's, if the program checks indices */
    const gvi_f64 *budget;       /* a gvi_budget, until it has its scalars */
    gvi_range_lock **lock; /* or NULL; a backend that waits for the results first unlocks and clears it */
    /* gvi_run provides these for the backend. */
    const gvi_value *scalars; /* by host instruction */
    void *const *temporaries;
    /* What came of it. */
    gvi_report *report;                        /* the backend adds to it */
    const gvi_instruction *faulty_instruction; /* the check that failed, if one did */
} gvi_call;

typedef enum { GVI_PAGEABLE, GVI_PINNED, GVI_ON_DEVICE, GVI_MANAGED } gvi_memory_kind;

/* What a queue's backend knows of a range of addresses. Host memory that is pinned only in part is pageable.
 */
typedef struct {
    gvi_memory_kind kind;
    int device;        /* that holds it, for GVI_ON_DEVICE */
    char *address;     /* of its start for the queue's device, unless it is pageable */
    size_t bytes_left; /* from its start to the end of its allocation; SIZE_MAX if that is not known */
} gvi_memory_info;

typedef struct {
    int priority;
    bool wraps;
    void *native; /* the stream that it wraps */
} gvi_queue_options;

struct gvi_fused_call;

typedef struct {
    size_t count;  /* calls, at least 1 */
    bool is_batch; /* they could share a launch */
    bool has_run;  /* else those are to be run one by one */
} gvi_batch_outcome;

struct gvi_backend {
    gv_status (*describe)(int device, const gv_device_props **props);
    gv_status (*measure_memory)(int device, gv_memory_figure figure, size_t *bytes);
    gv_status (*trim)(int device);

    gv_status (*create_queue)(int device, gvi_queue_options options, gvi_queue **queue);
    void (*destroy_queue)(gvi_queue *queue);
    gv_status (*sync)(gvi_queue *queue);
    gv_status (*wait)(gvi_queue *queue, gvi_queue *other); /* of the same backend; NULL to wait on the host */
    gv_status (*query)(gvi_queue *queue, void *event, bool *reached); /* a NULL event is the queue's end */

    /* For other code on the same device. All five are NULL in a backend whose calls end before they return.
     */
    void *(*expose)(gvi_queue *queue);
    gv_status (*hand_over)(gvi_queue *queue, void *native);    /* makes that stream wait for the queue */
    gv_status (*wait_for_device)(gvi_queue *queue);            /* GV_ERR_UNSUPPORTED means not now */
    gv_status (*find_capture)(gvi_queue *queue, uint64_t *id); /* 0 unless the user is capturing it */
    /* If it is being captured, sets the flag until that graph has gone. */
    gv_status (*hold_for_graph)(gvi_queue *queue, atomic_bool *held);

    /* Host memory that the device reaches by itself. `bytes` is never 0, here and below. */
    gv_status (*pin)(gvi_queue *queue, size_t bytes, void **memory);
    void (*unpin)(gvi_queue *queue, void *memory);
    gv_status (*inspect)(gvi_queue *queue, const void *start, size_t bytes, gvi_memory_info *info);

    /* All in queue order. */
    gv_status (*allocate)(gvi_queue *queue, size_t bytes, void **memory);
    void (*release)(gvi_queue *queue, void *memory, size_t bytes);
    /* The same for one block that holds all of a call's temporaries. NULL where allocating each is quick. */
    gv_status (*borrow)(gvi_queue *queue, size_t bytes, void **memory);
    void (*give_back)(gvi_queue *queue, void *memory, size_t bytes);
    /* Between device and pinned memory, with no wait. */
    gv_status (*copy)(gvi_queue *queue, void *to, const void *from, size_t bytes);
    /* From another device of the same backend, with no wait; NULL where there is only one. */
    gv_status (*fetch)(gvi_queue *queue, void *to, const void *from, int from_device, size_t bytes);
    /* For pageable memory, which is the caller's again when these return. */
    gv_status (*upload)(gvi_queue *queue, void *memory, const void *host, size_t bytes);
    gv_status (*download)(gvi_queue *queue, void *host, const void *memory, size_t bytes);

    /* Gives the queue its bad_index, in memory that both the host and the device reach. NULL in a backend
     * whose calls end before they return: its `run` does all its work, and then gives GV_ERR_INDEX itself. */
    gv_status (*watch_indices)(gvi_queue *queue);
    /* The budget starts as zeros. A call that `reports` its progress can be cancelled between launches. */
    void (*set_budget)(gvi_queue *queue, bool on_host, bool reports, gvi_budget budget);
    gv_status (*run)(gvi_queue *queue, const gvi_call *call);
    /* Does now what would make later runs faster. The call has no operands. */
    gv_status (*prepare)(gvi_queue *queue, const gvi_call *call);

    /* Both are NULL where a fused call always beats its parts, and launches cost nothing. The second runs
     * some of the first calls together, if it can. */
    bool (*prefers_fused)(gvi_queue *queue, const struct gvi_fused_call *fused);
    gv_status (*run_batch)(gvi_queue *queue, const struct gvi_fused_call *calls, size_t count,
                           gvi_report *report, gvi_batch_outcome *outcome);

    /* A quicker way to repeat calls, which outlive it. All four are NULL where there is none. The
     * first gives NULL for calls that the host has to steer. */
    gv_status (*create_plan)(gvi_queue *queue, const struct gvi_fused_call *calls, size_t count, void **plan);
    size_t (*count_launches)(void *plan);
    gv_status (*run_plan)(gvi_queue *queue, void *plan, gvi_report *report);
    void (*destroy_plan)(gvi_queue *queue, void *plan);

    /* Events, which are points in a queue. */
    gv_status (*create_event)(gvi_queue *queue, void **event);
    void (*destroy_event)(gvi_queue *queue, void *event);
    gv_status (*record_event)(gvi_queue *queue, void *event);
    gv_status (*seconds_between)(gvi_queue *queue, void *start, void *stop, double *seconds);
};

static inline const char *gvi_reason_to_wait(const gvi_call *call) {
    return call->on_host ? "work on host vectors" : "wait for a host result";
}

/* `action` completes "it cannot ...". */
static inline gv_status gvi_refuse_captured(const char *action) {
    return gvi_fail(GV_ERR_UNSUPPORTED,
                    "a stream of this call is being captured into a CUDA graph, so it cannot %s; do that "
                    "after cudaStreamEndCapture",
                    action);
}

/* Whether a call that gave this status has done all its work. */
static inline bool gvi_has_run(gv_status status) {
    return status == GV_OK || status == GV_ERR_INDEX;
}

/* NULL if the call has none. */
static inline const gvi_domain *gvi_domain_of(const gvi_call *call, const gvi_pass *pass) {
    return call->domains ? &call->domains[pass - call->program->passes] : NULL;
}

/* Whether the pass is one loop along strides in this call, as all are on vectors of one axis and length. */
static inline bool gvi_is_plain(const gvi_call *call, const gvi_pass *pass) {
    return !call->domains || gvi_domain_of(call, pass)->is_plain;
}

/* Where a pass's operand is in this call, given the backend's own memory for cells and results. That of a
 * coordinate has no address: its first value is the offset in its gvi_access. */
static inline gvi_operand gvi_locate(const gvi_call *call, const gvi_pass *pass, unsigned number,
                                     gvi_value *cells, gvi_value *results) {
    gvi_place place = pass->operands[number];
    gvi_operand whole = {0};
    switch (place.role) {
    case GVI_RESULT: return (gvi_operand){(char *)&results[place.number], 0};
    case GVI_CELL: return (gvi_operand){(char *)&cells[place.number], 0};
    case GVI_TEMPORARY: whole = (gvi_operand){call->temporaries[place.number], 1}; break;
    case GVI_BAD_INDEX: return (gvi_operand){(char *)call->bad_index, 0};
    case GVI_NOWHERE: break;
    default: whole = call->operands[place.number];
    }
    if (!call->domains) return whole;
    const gvi_access *access = &gvi_domain_of(call, pass)->operands[number];
    if (whole.data) whole.data += access->offset * (ptrdiff_t)gvi_size_of(place.dtype);
    return (gvi_operand){whole.data, access->stride};
}

/* NULL unless the operand needs it. */
static inline const gvi_layout *gvi_layout_of(const gvi_call *call, const gvi_pass *pass, unsigned number) {
    const gvi_access *access = call->domains ? &gvi_domain_of(call, pass)->operands[number] : NULL;
    return access && access->needs_layout ? &access->layout : NULL;
}

/* How to finish one of a pass's reductions in this call. In a GVI_PASS_ROWS the targets are the first row's.
 */
gvi_epilogue gvi_make_epilogue(const gvi_call *call, const gvi_pass *pass, unsigned number, gvi_value *cells,
                               gvi_value *results);

static inline size_t gvi_pass_length(const gvi_call *call, const gvi_pass *pass) {
    if (call->domains) return gvi_domain_of(call, pass)->length;
    return pass->kind == GVI_PASS_SINGLE ? 1 : call->length;
}

#endif
