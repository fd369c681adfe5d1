! A Fortran user of all four types, compared with the intrinsic matmul. With OpenMP, it calls from a parallel
! region, and then prints how many threads the process has.
program caller
    implicit none
    integer :: i
    character(80) :: line

    !$omp parallel do
    do i = 1, 6
        call check(i, 2*i + 1, 3*i)
        call check(30*i, 25*i + 1, 27*i)
    end do
    !$omp end parallel do

    open (10, file='/proc/self/status')
    do
        read (10, '(a)') line
        if (line(1:8) == 'Threads:') exit
    end do
    print '(a)', trim(line)

contains

    subroutine check(m, n, k)
        integer, intent(in) :: m, n, k
        complex(8), allocatable :: a(:, :), b(:, :), z(:, :)
        complex(4), allocatable :: c(:, :)
        real(8), allocatable :: d(:, :)
        real(4), allocatable :: s(:, :)
        integer :: j

        a = reshape([(cmplx(mod(j, 7) - 3, mod(j, 5) - 2, 8), j=1, k*m)], [k, m])
        b = reshape([(cmplx(mod(j, 3) - 1, mod(j, 11) - 5, 8), j=1, k*n)], [k, n])
        allocate (s(m, n), d(m, n), c(m, n), z(m, n))
        call sgemm('T', 'N', m, n, k, 1.0, real(a, 4), k, real(b, 4), k, 0.0, s, m)
        call dgemm('Transpose', 'no', m, n, k, 1d0, real(a), k, real(b), k, 0d0, d, m)
        call cgemm('T', 'N', m, n, k, (1.0, 0.0), cmplx(a, kind=4), k, cmplx(b, kind=4), k, (0.0, 0.0), c, m)
        call zgemm('C', 'N', m, n, k, (0d0, 2d0), a, k, b, k, (0d0, 0d0), z, m)
        if (any(d /= matmul(transpose(real(a)), real(b))) .or. any(s /= d)) error stop 'a real product is wrong'
        if (any(c /= matmul(transpose(a), b))) error stop 'cgemm is wrong'
        if (any(z /= (0d0, 2d0)*matmul(conjg(transpose(a)), b))) error stop 'zgemm is wrong'
    end subroutine
end program
