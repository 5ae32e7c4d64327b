! A plate with one hot edge, from Fortran: a hundred steps on the device, checked against the same in plain Fortran.
program heat
  use gpuvec
  implicit none
  integer, parameter :: rows = 60, columns = 40, steps = 100
  double precision, target :: plate(rows, columns), total
  double precision :: expected(rows, columns)
  type(gv_vec) :: host, u, heat_in_all
  character(:), allocatable :: why
  integer :: step

  plate = 0
  plate(1, :) = 100
  expected = plate

  host = gv_wrap(plate)
  heat_in_all = gv_wrap(total)
  u = gv_to_device(host)
  call gv_eval('for t in range(steps) { u[1:-1, 1:-1] = share * ((u[:-2, 1:-1] + u[2:, 1:-1]) + (u[1:-1, :-2] + u[1:-1, 2:])) }', &
               [gv_arg('u', u), gv_arg('steps', steps), gv_arg('share', 0.25)])
  call gv_eval('total = sum(u)', [gv_arg('u', u), gv_arg('total', heat_in_all)])
  call gv_copy(host, u)
  call gv_free(host)
  call gv_free(heat_in_all)
  call gv_free(u)
  if (gv_take_error(why) /= 0) error stop why

  do step = 1, steps
    expected(2:rows - 1, 2:columns - 1) = ((expected(:rows - 2, 2:columns - 1) + expected(3:, 2:columns - 1)) &
                                           + (expected(2:rows - 1, :columns - 2) + expected(2:rows - 1, 3:)))/4
  end do
  print '(a, f0.3)', 'the heat in the plate is ', total
  if (maxval(abs(plate - expected)) > 0 .or. abs(total - sum(expected)) > 1d-8) error stop 'that is wrong'
end program
