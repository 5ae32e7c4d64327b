// Owning handles for C++11. Each converts to its C handle, so it goes straight into the C functions and
// GV_EVAL.
#ifndef GPUVEC_HPP
#define GPUVEC_HPP

#include <gpuvec.h>

#include <initializer_list>
#include <memory>
#include <stdexcept>

namespace gv {

class error : public std::runtime_error {
  public:
    error(gv_status cause, const char *sentence) : std::runtime_error(sentence), status(cause) {}
    gv_status status;
};

// The constructors do this with their own status. It forgets the failure, as gv_take_error does.
inline void check(gv_status status) {
    if (status == GV_OK) return;
    const error failure(status, gv_last_error());
    gv_take_error(nullptr);
    throw error(failure);
}

// It can be moved but not copied.
template <class Handle, void (*Free)(Handle *)>
class owner {
    struct deleter {
        void operator()(Handle *handle) const { Free(handle); }
    };
    std::unique_ptr<Handle, deleter> owned;

  public:
    // As std::out_ptr: the owner takes a new handle at the end of the statement, and keeps its old one after
    // a failure.
    class receiver {
        owner &target;
        Handle *made = nullptr;

      public:
        explicit receiver(owner &of) : target(of) {}
        receiver(receiver &&other) noexcept : target(other.target) {}
        ~receiver() {
            if (made) target.owned.reset(made);
        }
        operator Handle **() { return &made; }
    };

    owner() = default;
    explicit owner(Handle *handle) : owned(handle) {}

    // For a C function that makes a handle, as in gv_vec_permute(view.out(), x, nullptr).
    receiver out() { return receiver(*this); }

    Handle *get() const { return owned.get(); }
    Handle *release() { return owned.release(); }
    operator Handle *() const { return get(); }
};

using plan = owner<gv_plan, gv_plan_free>;
using timer = owner<gv_timer, gv_timer_free>;

struct stream : owner<gv_stream, gv_stream_free> {
    stream() = default; // stands for the default stream
    explicit stream(int device) { check(gv_stream_create(out(), device)); }
};

struct vec : owner<gv_vec, gv_vec_free> {
    using owner::owner;
    vec() = default;
    vec(gv_dtype dtype, std::initializer_list<size_t> shape, gv_stream *on = nullptr) {
        check(gv_vec_create_shaped(out(), on, dtype, static_cast<int>(shape.size()), shape.begin()));
    }
};

struct new_vec_ {
    const char *name;
    vec::receiver receiver;
    operator gv_arg() { return gv_arg_new(name, receiver); }
};

} // namespace gv

// In GV_EVAL a const gv::vec cannot be assigned, and &x gets a new vector.
inline gv_arg gv_bind_(const char *name, gv::vec &vec) {
    return gv_arg_vec(name, vec);
}
inline gv_arg gv_bind_(const char *name, const gv::vec &vec) {
    return gv_arg_const_vec(name, vec);
}
inline gv::new_vec_ gv_bind_(const char *name, gv::vec *vec) {
    return {name, vec->out()};
}

#endif
