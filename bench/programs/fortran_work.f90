! Work with the matmul intrinsic, which -fexternal-blas turns into dgemm for products larger than 30 x 30 x 30.
! It answers requests as process.py describes.
program fortran_work
   use, intrinsic :: iso_fortran_env, only: dp => real64, int64, output_unit
   implicit none
   character(len=32) :: name
   integer :: n, status, i
   real(dp) :: budget, deadline, start, best
   real(dp), allocatable :: a(:, :), answer(:, :), values(:)

   do
      read (*, *, iostat=status) name, n, budget
      if (status /= 0) exit
      a = symmetric_matrix(n)
      best = huge(best)
      deadline = now() + budget
      do
         start = now()
         select case (name)
         case ("purify")
            answer = purified(a)
         case ("elements")
            answer = differentiated(a)
         case default
            error stop "unknown work"
         end select
         best = min(best, now() - start)
         if (now() >= deadline) exit
      end do
      values = pack(answer, .true.)
      print "(3es26.17e3)", best, norm2(values), sum([(values(i)*(1 + mod(i, 7)), i=1, size(values))])
      flush (output_unit)
   end do

contains

   real(dp) function now()
      integer(int64) :: ticks, rate
      call system_clock(ticks, rate)
      now = real(ticks, dp)/real(rate, dp)
   end function

   ! Its eigenvalues lie between -0.5 and 0.5.
   function symmetric_matrix(n) result(a)
      integer, intent(in) :: n
      real(dp), allocatable :: a(:, :)
      integer :: i, j
      a = reshape([((real(mod(7*i*j + i + j, 101) - 50, dp), i=1, n), j=1, n)], [n, n])
      a = a/(2*norm2(a))
   end function

   ! McWeeny's purification of a density matrix, as in quantum chemistry.
   function purified(hamiltonian) result(p)
      real(dp), intent(in) :: hamiltonian(:, :)
      real(dp), allocatable :: p(:, :), square(:, :), cube(:, :)
      integer :: i, step
      p = -hamiltonian
      do i = 1, size(p, 1)
         p(i, i) = p(i, i) + 0.5_dp
      end do
      do step = 1, 8
         square = matmul(p, p)
         cube = matmul(square, p)
         p = 3*square - 2*cube
      end do
   end function

   ! Applies a one-dimensional operator along the first and last directions of 50 spectral elements.
   function differentiated(d) result(total)
      real(dp), intent(in) :: d(:, :)
      real(dp), allocatable :: total(:, :), u(:, :), v(:, :), du(:, :), dv(:, :)
      integer :: n, i, element
      n = size(d, 1)
      u = reshape([(real(mod(i, 13), dp), i=1, n**3)], [n, n*n])
      v = reshape(u, [n*n, n])
      total = 0*d
      do element = 1, 50
         u(1, 1) = element
         v(1, 1) = element
         du = matmul(d, u)
         dv = matmul(v, transpose(d))
         total = total + du(:, 1:n) + dv(1:n, :)
      end do
   end function

end program
