module ocean
  implicit none
contains
  subroutine advect(total, n)
    real(8), intent(inout) :: total
    integer, intent(in) :: n
    integer :: i
    do i = 1, n ! hot
      total = total + 1d0 / (total + i)
    end do
  end subroutine
end module

subroutine time_step(total)
  use ocean
  implicit none
  real(8), intent(inout) :: total
  call advect(total, 200000)
  total = total / 2
end subroutine

program model
  implicit none
  real(8) :: total = 0, now = 0
  do while (now < 0.3d0)
    call time_step(total)
    call cpu_time(now)
  end do
  if (total < 0) print *, total
end program
