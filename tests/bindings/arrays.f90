! The Fortran module's dtypes, scalars and failures.
program arrays
  use, intrinsic :: iso_c_binding
  use gpuvec
  implicit none
  integer(c_int8_t), target :: a(2) = [-1_c_int8_t, 2_c_int8_t]
  integer(c_int16_t), target :: b(2, 1, 3) = reshape(int([1, 2, 3, 4, 5, -6], c_int16_t), [2, 1, 3])
  integer, target :: c = -7, none(0, 3)
  integer(c_int64_t), target :: d = 2_c_int64_t**40
  real, target :: e(4) = [1, 2, 3, 4]
  complex, target :: f = (1, 2)
  complex(c_double), target :: g
  logical(c_bool), target :: right = .false.
  type :: point
    real :: x, y
  end type
  type(point), target :: points(3)
  type(gv_vec) :: v(9)
  character(:), allocatable :: why

  v = [gv_wrap(a), gv_wrap(b), gv_wrap(c), gv_wrap(d), gv_wrap(e), gv_wrap(f), gv_wrap(g), gv_wrap(right), gv_wrap(none)]
  call gv_eval('right = a[0] == -1 && b[0, 0, 1] == 3 && b[1, 0, 2] == -6 && c == -7 && d == big && e[3] == 4 && yes' &
               //'&& size(none, axis=1) == 3; g = f * w + z', &
               [gv_arg('a', v(1)), gv_arg('b', v(2)), gv_arg('c', v(3)), gv_arg('d', v(4)), gv_arg('e', v(5)), gv_arg('f', v(6)), &
                gv_arg('g', v(7)), gv_arg('right', v(8)), gv_arg('none', v(9)), gv_arg('big', 2_c_int64_t**40), &
                gv_arg('yes', .true.), gv_arg('w', (0., 1.)), gv_arg('z', (10d0, 20d0))])
  if (gv_take_error(why) /= 0) error stop why
  if (.not. right .or. abs(g - (8, 21)) > 0) error stop 'a value is wrong'

  call gv_eval('e = e^2', [gv_arg('e', v(5))])
  if (gv_take_error(why) /= 2) error stop 'a mistake of type went unnoticed'
  if (index(why, 'write **') == 0) error stop why
  call gv_free(v)
  v(1) = gv_to_device(gv_wrap(e(::2)))
  if (gv_take_error(why) == 0) error stop 'a section with gaps was wrapped'
  if (index(why, 'not contiguous') == 0) error stop why
  v(1) = gv_wrap(points%x)
  if (gv_take_error(why) == 0) error stop 'a component was wrapped'

  call gv_eval('e = unbound', [gv_arg('e', gv_wrap(e))])
  v(1) = gv_wrap(e(::2))
  if (gv_take_error(why) == 0) error stop 'two failures went unnoticed'
  if (index(why, 'unbound') == 0) error stop why
end program
