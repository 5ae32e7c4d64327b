! libgpuvec for Fortran 2018. Compile this file with your program, since a .mod file serves only one compiler.
! As in C, a failure is kept until gv_take_error asks for it, and a vector that could not be made is refused by later calls.
module gpuvec
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: gv_vec, gv_arg, gv_wrap, gv_to_device, gv_copy, gv_free, gv_eval, gv_take_error

  integer(c_int), parameter :: wrap_host = 1, err_unsupported = 9
  integer(c_int), parameter :: arg_vec = 1, arg_float = 3, arg_int = 4, arg_bool = 8, arg_complex = 10

  type :: gv_vec
    type(c_ptr) :: handle = c_null_ptr ! the C gv_vec *
  end type

  type :: gv_arg
    private
    character(129, c_char) :: name ! the library refuses one of 128 characters, so none is cut silently
    integer(c_int) :: kind
    integer(c_int64_t) :: bits(2)
  end type

  type, bind(c) :: c_arg
    type(c_ptr) :: name
    integer(c_int) :: kind, dtype
    integer(c_int64_t) :: bits(2)
  end type

  ! A vector of a contiguous array's own memory, with its shape: x(i, j) is x[i - 1, j - 1] in an expression. The array
  ! needs the target attribute. Wrap a scalar to get a result in it. The dummy is a pointer so that it is never a copy.
  interface gv_wrap
    module procedure wrap_i8, wrap_i16, wrap_i32, wrap_i64, wrap_bool, wrap_f32, wrap_f64, wrap_c64, wrap_c128
  end interface

  ! Binds a name to a vector, or to a scalar's value.
  interface gv_arg
    module procedure bind_vec, bind_i32, bind_i64, bind_f32, bind_f64, bind_c64, bind_c128, bind_logical
  end interface

  interface
    subroutine c_wrap(vec, stream, dtype, n, data, flags) bind(c, name='gv_vec_wrap')
      import
      type(c_ptr), intent(out) :: vec
      type(c_ptr), value :: stream, data
      integer(c_int), value :: dtype, flags
      integer(c_size_t), value :: n
    end subroutine
    subroutine c_create(vec, stream, dtype, n) bind(c, name='gv_vec_create')
      import
      type(c_ptr), intent(out) :: vec
      type(c_ptr), value :: stream
      integer(c_int), value :: dtype
      integer(c_size_t), value :: n
    end subroutine
    subroutine c_reshape(view, vec, rank, lengths) bind(c, name='gv_vec_reshape')
      import
      type(c_ptr), intent(out) :: view
      type(c_ptr), value :: vec
      integer(c_int), value :: rank
      integer(c_size_t), intent(in) :: lengths(*)
    end subroutine
    subroutine c_permute(view, vec, axes) bind(c, name='gv_vec_permute')
      import
      type(c_ptr), intent(out) :: view
      type(c_ptr), value :: vec, axes
    end subroutine
    integer(c_int) function c_dtype(vec) bind(c, name='gv_vec_dtype')
      import
      type(c_ptr), value :: vec
    end function
    integer(c_int) function c_rank(vec) bind(c, name='gv_vec_rank')
      import
      type(c_ptr), value :: vec
    end function
    type(c_ptr) function c_shape(vec) bind(c, name='gv_vec_shape')
      import
      type(c_ptr), value :: vec
    end function
    subroutine c_copy(out, x) bind(c, name='gv_copy')
      import
      type(c_ptr), value :: out, x
    end subroutine
    subroutine c_free(vec) bind(c, name='gv_vec_free')
      import
      type(c_ptr), value :: vec
    end subroutine
    subroutine c_eval(source, args, count) bind(c, name='gv_eval')
      import
      character(kind=c_char), intent(in) :: source(*)
      type(c_arg), intent(in) :: args(*)
      integer(c_size_t), value :: count
    end subroutine
    integer(c_int) function c_take_error(message) bind(c, name='gv_take_error')
      import
      type(c_ptr), intent(out) :: message
    end function
    ! gfortran's is_contiguous is true of a component, such as points%x.
    integer(c_int) function c_is_contiguous(array) bind(c, name='CFI_is_contiguous')
      import
      type(*), intent(in) :: array(..)
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

  ! The first failure, once gv_wrap has refused an array. Until then the library keeps it.
  integer :: kept_status = 0
  character(:), allocatable :: kept_message
  !$omp threadprivate(kept_status, kept_message)

contains

  ! It frees `flat`.
  type(gv_vec) function in_column_order(flat, lengths)
    type(c_ptr), intent(in) :: flat
    integer(c_size_t), intent(in) :: lengths(:)
    type(c_ptr) :: transposed
    call c_reshape(transposed, flat, size(lengths), lengths(size(lengths):1:-1))
    call c_permute(in_column_order%handle, transposed, c_null_ptr)
    call c_free(transposed)
    call c_free(flat)
  end function

  logical(c_bool) function has_no_gaps(array) bind(c, name='')
    type(*), intent(in) :: array(..)
    has_no_gaps = size(array, kind=c_size_t) <= 1
    if (.not. has_no_gaps) has_no_gaps = c_is_contiguous(array) == 1
  end function

  subroutine refuse_section()
    character(:), allocatable :: message
    kept_status = gv_take_error(message)
    kept_message = message
    if (kept_status /= 0) return
    kept_status = err_unsupported
    kept_message = 'gv_wrap: the array is not contiguous; wrap all of it and take the section in the expression, or copy it'
  end subroutine

  type(gv_vec) function wrap(array, lengths, is_packed, dtype)
    type(*), target :: array(..)
    integer(c_size_t), intent(in) :: lengths(:)
    logical(c_bool), intent(in) :: is_packed
    integer(c_int), intent(in) :: dtype
    type(c_ptr) :: flat, data
    data = c_null_ptr
    if (.not. is_packed) then
      call refuse_section()
      return
    end if
    if (product(lengths) > 0) data = c_loc(array)
    call c_wrap(flat, c_null_ptr, dtype, product(lengths), data, wrap_host)
    wrap = in_column_order(flat, lengths)
  end function

  type(gv_vec) function wrap_i8(array)
    integer(c_int8_t), pointer, intent(in) :: array(..)
    wrap_i8 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 2)
  end function

  type(gv_vec) function wrap_i16(array)
    integer(c_int16_t), pointer, intent(in) :: array(..)
    wrap_i16 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 3)
  end function

  type(gv_vec) function wrap_i32(array)
    integer(c_int32_t), pointer, intent(in) :: array(..)
    wrap_i32 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 4)
  end function

  type(gv_vec) function wrap_i64(array)
    integer(c_int64_t), pointer, intent(in) :: array(..)
    wrap_i64 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 5)
  end function

  type(gv_vec) function wrap_bool(array)
    logical(c_bool), pointer, intent(in) :: array(..)
    wrap_bool = wrap(array, shape(array, c_size_t), has_no_gaps(array), 1)
  end function

  type(gv_vec) function wrap_f32(array)
    real(c_float), pointer, intent(in) :: array(..)
    wrap_f32 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 12)
  end function

  type(gv_vec) function wrap_f64(array)
    real(c_double), pointer, intent(in) :: array(..)
    wrap_f64 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 13)
  end function

  type(gv_vec) function wrap_c64(array)
    complex(c_float), pointer, intent(in) :: array(..)
    wrap_c64 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 14)
  end function

  type(gv_vec) function wrap_c128(array)
    complex(c_double), pointer, intent(in) :: array(..)
    wrap_c128 = wrap(array, shape(array, c_size_t), has_no_gaps(array), 15)
  end function

  ! A copy that stays on the default device.
  type(gv_vec) function gv_to_device(x)
    type(gv_vec), intent(in) :: x
    integer(c_size_t), pointer :: lengths(:)
    type(c_ptr) :: flat
    if (c_associated(x%handle)) then
      call c_f_pointer(c_shape(x%handle), lengths, [c_rank(x%handle)])
      call c_create(flat, c_null_ptr, c_dtype(x%handle), product(lengths))
      gv_to_device = in_column_order(flat, lengths)
    end if
    call c_copy(gv_to_device%handle, x%handle)
  end function

  subroutine gv_copy(out, x)
    type(gv_vec), intent(in) :: out, x
    call c_copy(out%handle, x%handle)
  end subroutine

  impure elemental subroutine gv_free(x)
    type(gv_vec), intent(inout) :: x
    call c_free(x%handle)
    x%handle = c_null_ptr
  end subroutine

  type(gv_arg) function bound(name, kind, first, second)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: kind
    integer(c_int64_t), intent(in) :: first
    integer(c_int64_t), intent(in), optional :: second
    bound%name = name(:min(len_trim(name), 128))//c_null_char
    bound%kind = kind
    bound%bits = [first, 0_c_int64_t]
    if (present(second)) bound%bits(2) = second
  end function

  type(gv_arg) function bind_vec(name, x)
    character(*), intent(in) :: name
    type(gv_vec), intent(in) :: x
    bind_vec = bound(name, arg_vec, transfer(x%handle, 0_c_int64_t))
  end function

  type(gv_arg) function bind_i32(name, x)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: x
    bind_i32 = bind_i64(name, int(x, c_int64_t))
  end function

  type(gv_arg) function bind_i64(name, x)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: x
    bind_i64 = bound(name, arg_int, x)
  end function

  type(gv_arg) function bind_f32(name, x)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: x
    bind_f32 = bind_f64(name, real(x, c_double))
  end function

  type(gv_arg) function bind_f64(name, x)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: x
    bind_f64 = bound(name, arg_float, transfer(x, 0_c_int64_t))
  end function

  type(gv_arg) function bind_c64(name, x)
    character(*), intent(in) :: name
    complex(c_float), intent(in) :: x
    bind_c64 = bind_c128(name, cmplx(x, kind=c_double))
  end function

  type(gv_arg) function bind_c128(name, x)
    character(*), intent(in) :: name
    complex(c_double), intent(in) :: x
    bind_c128 = bound(name, arg_complex, transfer(real(x), 0_c_int64_t), transfer(aimag(x), 0_c_int64_t))
  end function

  type(gv_arg) function bind_logical(name, x)
    character(*), intent(in) :: name
    logical, intent(in) :: x
    bind_logical = bound(name, arg_bool, merge(1_c_int64_t, 0_c_int64_t, x))
  end function

  subroutine gv_eval(source, args)
    character(*), intent(in) :: source
    type(gv_arg), intent(in), target :: args(:)
    integer :: i
    call c_eval(source//c_null_char, [(c_arg(c_loc(args(i)%name(1:1)), args(i)%kind, 0, args(i)%bits), i=1, size(args))], &
                size(args, kind=c_size_t))
  end subroutine

  ! Gives and forgets the first failure since it was last called: a gv_status, which is 0 for none, and a sentence.
  integer function gv_take_error(message)
    character(:), allocatable, intent(out) :: message
    character(kind=c_char), pointer :: characters(:)
    type(c_ptr) :: text
    gv_take_error = c_take_error(text)
    call c_f_pointer(text, characters, [strlen(text)])
    message = transfer(characters, repeat(' ', size(characters)))
    if (kept_status /= 0) then
      gv_take_error = kept_status
      message = kept_message
    end if
    kept_status = 0
  end function

end module
