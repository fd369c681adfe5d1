! Checks the Fortran module against plain Fortran. The argument names a group of checks; a failure prints what was
! expected. All data are small integers, so that results are exact.
program module_checks
    use, intrinsic :: iso_fortran_env, only: sp => real32, dp => real64
    use briskblas
    implicit none
    character(200) :: errmsg = ''
    character(20) :: group
    integer :: stat

    call get_command_argument(1, group)
    select case (group)
    case ('permutations')
        call check_permutations()
    case ('scalars')
        call check_scalars()
    case ('ranks')
        call check_ranks()
    case ('sections')
        call check_sections()
    case ('transpose_errors')
        call check_transpose_errors()
    case ('convolutions')
        call check_convolutions()
    case ('conv_errors')
        call check_conv_errors()
    case ('wisdom')
        call check_wisdom()
    case ('threads')
        call check_threads()
    case ('strings')
        call check_strings()
    case default
        error stop 'no such group'
    end select

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        if (.not. holds) error stop what
    end subroutine

    ! The last call succeeded, and left errmsg alone.
    subroutine succeeded(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        call expect(stat == BRISK_OK .and. errmsg == '', what//': '//trim(errmsg))
        call expect(holds, what)
    end subroutine

    subroutine refused(status, reason)
        integer, intent(in) :: status
        character(*), intent(in) :: reason

        call expect(stat == status .and. index(errmsg, reason) > 0, &
                    'expected "'//reason//'", got '//brisk_status_string(stat)//': '//trim(errmsg))
        errmsg = ''
    end subroutine

    pure function counting(n)
        integer, intent(in) :: n
        real(dp) :: counting(n)
        integer :: i

        counting = [(i, i=1, n)]
    end function

    function noise(extents)
        integer, intent(in) :: extents(4)
        real(dp), allocatable :: noise(:, :, :, :)

        allocate (noise(extents(1), extents(2), extents(3), extents(4)))
        call random_number(noise)
        noise = anint(8*noise - 4)
    end function

    ! ---- Transposition ----

    subroutine check_permutations()
        integer :: code, perm(4), axis

        do code = 0, 4**4 - 1
            perm = [(mod(code/4**axis, 4) + 1, axis=0, 3)]
            if (all([(any(perm == axis), axis=1, 4)])) call check_permutation([5, 19, 2, 3], perm)
        end do
    end subroutine

    subroutine check_permutation(extents, perm)
        integer, intent(in) :: extents(4), perm(4)
        real(dp) :: a(extents(1), extents(2), extents(3), extents(4))
        real(dp) :: b(extents(perm(1)), extents(perm(2)), extents(perm(3)), extents(perm(4)))
        type(brisk_transpose_plan) :: plan
        character(20) :: what

        write (what, '(a, 4i2)') 'perm', perm
        a = reshape(counting(size(a)), extents)
        call brisk_plan_transpose(plan, a, perm, stat, errmsg)
        call brisk_execute(plan, a, b, stat, errmsg)
        call succeeded(all(reshape(b, extents, order=perm) == a), what)
        call brisk_destroy(plan)
    end subroutine

    ! In each type: the defaults through a plan, and then every option in one call.
    subroutine check_scalars()
        real(sp) :: sa(3, 7), sb(7, 3)
        real(dp) :: da(3, 7), db(7, 3)
        complex(sp) :: ca(3, 7), cb(7, 3)
        complex(dp) :: za(3, 7), zb(7, 3)
        type(brisk_transpose_plan) :: plans(4)
        integer :: i

        da = reshape(counting(21), [3, 7])
        sa = real(da, sp)
        za = cmplx(da, 50 - 2*da, dp)
        ca = cmplx(za, kind=sp)
        sb = 9; db = 9; cb = 9; zb = 9

        call brisk_plan_transpose(plans(1), sa, [2, 1], stat, errmsg, effort=BRISK_MEASURE, accumulate=.true.)
        call brisk_execute(plans(1), sa, sb, stat, errmsg)
        call succeeded(all(sb == transpose(sa)), 's')
        call brisk_transpose(sa, sb, [2, 1], stat, errmsg, alpha=2.0_sp, beta=-5.0_sp, conjugate=.true., threads=1)
        call succeeded(all(sb == -3*transpose(sa)), 's with options')

        call brisk_plan_transpose(plans(2), da, [2, 1], stat, errmsg, threads=2)
        call brisk_execute(plans(2), da, db, stat, errmsg)
        call succeeded(all(db == transpose(da)), 'd')
        call brisk_transpose(da, db, [2, 1], stat, errmsg, alpha=2.0_dp, beta=-5.0_dp, conjugate=.true., threads=1)
        call succeeded(all(db == -3*transpose(da)), 'd with options')

        call brisk_plan_transpose(plans(3), ca, [2, 1], stat, errmsg, conjugate=.false.)
        call brisk_execute(plans(3), ca, cb, stat, errmsg)
        call succeeded(all(cb == transpose(ca)), 'c')
        call brisk_transpose(ca, cb, [2, 1], stat, errmsg, alpha=(2.0_sp, 1), beta=(3, -4.0_sp), conjugate=.true.)
        call succeeded(all(cb == transpose((2, 1)*conjg(ca) + (3, -4)*ca)), 'c with options')

        call brisk_plan_transpose(plans(4), za, [2, 1], stat, errmsg)
        call brisk_execute(plans(4), za, zb, stat, errmsg)
        call succeeded(all(zb == transpose(za)), 'z')
        call brisk_transpose(za, zb, [2, 1], stat, errmsg, alpha=(2.0_dp, 1), beta=(3, -4.0_dp), conjugate=.true.)
        call succeeded(all(zb == transpose((2, 1)*conjg(za) + (3, -4)*za)), 'z with options')

        do i = 1, size(plans)
            call brisk_destroy(plans(i))
        end do
    end subroutine

    subroutine check_ranks()
        real(dp) :: scalar, vector(-5:-1), none(4, 5:1), none_transposed(0, 4)
        real(dp) :: a(2, 1, 1, 1, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 4), b(3, 1, 1, 1, 1, 1, 1, 4, 2, 1, 1, 1, 1, 1, 1)
        real(dp), allocatable :: backwards(:, :), negative(:)
        real(dp), pointer :: pointed(:)
        type(brisk_transpose_plan) :: plan
        integer :: perm(15), axis

        call brisk_transpose(3.0_dp, scalar, [integer ::], stat, errmsg, alpha=2.0_dp)
        call succeeded(scalar == 6, 'rank 0')
        call brisk_transpose(counting(5), vector, [1], stat, errmsg)
        call succeeded(all(vector == counting(5)), 'rank 1')
        ! An upper bound of -1 is how compilers mark an assumed size.
        allocate (negative(-5:-1), pointed(-5:-1))
        call brisk_transpose(vector, negative, [1], stat, errmsg)
        call brisk_transpose(negative, pointed, [1], stat, errmsg)
        call succeeded(all(pointed == counting(5)), 'negative bounds')
        call brisk_plan_transpose(plan, negative, [1], stat, errmsg)
        call brisk_execute(plan, negative, pointed, stat, errmsg, beta=1.0_dp)
        call brisk_execute(plan, pointed, negative, stat, errmsg, beta=1.0_dp)
        call succeeded(all(negative == 3*counting(5)), 'negative bounds through a plan')
        call brisk_destroy(plan)
        deallocate (pointed)
        call brisk_transpose(none, none_transposed, [2, 1], stat, errmsg)
        call succeeded(.true., 'no elements')
        allocate (backwards(5:1, 4))
        call brisk_transpose(backwards, none, [2, 1], stat, errmsg)
        call succeeded(.true., 'no elements, allocated')
        axis = 0
        call brisk_transpose(none(:, 1:axis), backwards, [2, 1], stat, errmsg)
        call succeeded(.true., 'an empty section')

        perm = cshift([(axis, axis=1, 15)], 7)
        a = reshape(counting(size(a)), shape(a))
        call brisk_transpose(a, b, perm, stat, errmsg)
        call succeeded(all(reshape(b, shape(a), order=perm) == a), 'rank 15')
    end subroutine

    subroutine check_sections()
        type :: particle
            real(dp) :: mass, charge
        end type
        real(dp), target :: a(9, 8), b(7, 10)
        real(dp) :: expected(7, 10)
        real(dp), pointer :: a_part(:, :), b_part(:, :)
        type(particle), target :: particles(3, 4)
        type(brisk_transpose_plan) :: plan

        a = reshape(counting(size(a)), shape(a))
        expected = -1
        expected(7:1:-2, 2:4) = transpose(a(2:8:3, 6:3:-1))

        b = -1
        call brisk_transpose(a(2:8:3, 6:3:-1), b(7:1:-2, 2:4), [2, 1], stat, errmsg)
        call succeeded(all(b == expected), 'strided and reversed sections')

        b = -1
        a_part => a(2:8:3, 6:3:-1)
        b_part => b(7:1:-2, 2:4)
        call brisk_plan_transpose(plan, a_part, [2, 1], stat, errmsg)
        call brisk_execute(plan, a_part, b_part, stat, errmsg)
        call succeeded(all(b == expected), 'pointers to sections')

        b = -1
        call through_assumed_shape(a(2:8:3, 6:3:-1), b(7:1:-2, 2:4))
        call succeeded(all(b == expected), 'sections as assumed-shape arguments')

        b = -1
        call through_assumed_rank(a(2:8:3, 6:3:-1), b(7:1:-2, 2:4))
        call succeeded(all(b == expected), 'sections as assumed-rank arguments')

        b = -1
        particles%mass = 0
        particles%charge = a_part
        call brisk_execute(plan, particles%charge, b_part, stat, errmsg)
        call succeeded(all(b == expected), 'a component as the input')
        call brisk_transpose(b_part, particles%mass, [2, 1], stat, errmsg, alpha=2.0_dp)
        call succeeded(all(particles%mass == 2*a_part .and. particles%charge == a_part), 'a component as the output')

        b = -1
        a_part => particles%charge
        call brisk_execute(plan, a_part, b_part, stat, errmsg)
        call succeeded(all(b == expected), 'a pointer to a component')

        call brisk_transpose(transpose(expected), b, [2, 1], stat, errmsg, beta=1.0_dp)
        call succeeded(all(b == 2*expected), 'an expression')
        call brisk_destroy(plan)
    end subroutine

    subroutine through_assumed_shape(a, b)
        real(dp), intent(in) :: a(:, :)
        real(dp), intent(inout) :: b(:, :)

        call brisk_transpose(a, b, [2, 1], stat, errmsg)
    end subroutine

    subroutine through_assumed_rank(a, b)
        real(dp), intent(in) :: a(..)
        real(dp), intent(inout) :: b(..)

        call brisk_transpose(a, b, [2, 1], stat, errmsg)
    end subroutine

    subroutine plan_assumed_size(plan, a)
        type(brisk_transpose_plan), intent(out) :: plan
        real(dp), intent(in) :: a(2, *)

        call brisk_plan_transpose(plan, a, [2, 1], stat, errmsg)
    end subroutine

    subroutine check_transpose_errors()
        real(dp), target :: a(2, 3, 4), b(4, 2, 3)
        real(dp), pointer :: over_a(:, :, :)
        real(sp) :: sa(2, 3, 4), sb(4, 2, 3)
        complex(sp) :: ca(2, 3, 4), cb(4, 2, 3)
        complex(dp) :: za(2, 3, 4), zb(4, 2, 3)
        type(brisk_transpose_plan) :: plan
        character(5) :: short

        a = 1; sa = 1; ca = 1; za = 1; b = 7
        call brisk_destroy(plan)
        call brisk_execute(plan, a, b, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'plan has not been made')

        call brisk_plan_transpose(plan, a, [2, 0, 1], stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'perm is (2, 0, 1), not a permutation of (1, 2, 3)')
        call brisk_plan_transpose(plan, a, [3, 1, 3], stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'perm is (3, 1, 3)')
        call brisk_plan_transpose(plan, a, [3, 1, 2, 4], stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'perm is (3, 1, 2, 4)')
        call brisk_transpose(a, b, [integer ::], stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'perm is ()')
        call brisk_transpose(a, b, [3, 1, -huge(0)], stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'perm is (3, 1, -')
        call brisk_transpose(a, b, [3, 1, 2], stat, errmsg, threads=-1)
        call refused(BRISK_BAD_ARGUMENT, 'threads is negative')
        call brisk_transpose(a, b, [2, 3, 1], stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'b has shape (4, 2, 3), not (3, 4, 2)')
        call plan_assumed_size(plan, a)
        call refused(BRISK_BAD_SHAPE, 'a is an assumed-size array')
        ! With 64-bit integers, the lower half of this is BRISK_ESTIMATE.
        call brisk_plan_transpose(plan, a, [3, 1, 2], stat, errmsg, effort=2**(bit_size(0) - 2))
        call refused(BRISK_BAD_ARGUMENT, 'effort is none of')
        call brisk_execute(plan, a, b, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'plan has not been made')

        call brisk_plan_transpose(plan, a, [3, 1, 2], stat, errmsg)
        call brisk_execute(plan, a(:, :, :3), b, stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'a has shape (2, 3, 3), not (2, 3, 4)')
        call brisk_execute(plan, counting(24), b, stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'a has shape (24), not (2, 3, 4)')
        call brisk_execute(plan, a, b(::2, :, :), stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'b has shape (2, 2, 3), not (4, 2, 3)')
        call brisk_execute(plan, a, b(:, :, 1), stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'b has shape (4, 2), not (4, 2, 3)')
        call brisk_execute(plan, sa, sb, stat, errmsg)
        call refused(BRISK_BAD_TYPE, 'plan is for real(c_double), not real(c_float)')
        call brisk_execute(plan, ca, cb, stat, errmsg)
        call refused(BRISK_BAD_TYPE, 'not complex(c_float)')
        call brisk_execute(plan, za, zb, stat, errmsg)
        call refused(BRISK_BAD_TYPE, 'not complex(c_double)')
        ! The library sees the overlap only because contiguous arrays reach it uncopied.
        over_a(1:4, 1:2, 1:3) => a
        call brisk_execute(plan, a, over_a, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'a and b overlap')

        call brisk_execute(plan, a, over_a, stat, short)
        call expect(short == 'a and', 'a short errmsg is cut')
        call brisk_execute(plan, a, over_a, stat)
        call expect(stat == BRISK_BAD_ARGUMENT, 'the library refuses without errmsg')
        call brisk_execute(plan, sa, sb, stat)
        call expect(stat == BRISK_BAD_TYPE, 'the module refuses without errmsg')

        call brisk_destroy(plan)
        call brisk_destroy(plan)
        call brisk_execute(plan, a, b, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'has been destroyed')
        call expect(all(b == 7), 'a failure leaves b untouched')
    end subroutine

    ! ---- Convolution ----

    ! On images of (width, height, channels, batch).
    function convolved(d, weights, bias, input) result(output)
        type(brisk_conv2d_desc), intent(in) :: d
        real(dp), intent(in) :: weights(:, :, :, :), bias(:), input(:, :, :, :)
        real(dp), allocatable :: output(:, :, :, :), padded(:, :, :, :)
        integer :: x, y, f, n, first, reach(2)

        allocate (padded(1 - d%pad_left:d%width + d%pad_right, 1 - d%pad_top:d%height + d%pad_bottom, &
                         d%in_channels, d%batch), source=0.0_dp)
        padded(1:d%width, 1:d%height, :, :) = input
        reach = int([(d%kernel_w - 1)*d%dilation_w, (d%kernel_h - 1)*d%dilation_h])
        allocate (output((size(padded, 1) - reach(1) - 1)/d%stride_w + 1, &
                         (size(padded, 2) - reach(2) - 1)/d%stride_h + 1, d%out_channels, d%batch))
        do concurrent(x=1:size(output, 1), y=1:size(output, 2), f=1:size(output, 3), n=1:size(output, 4))
            first = (f - 1)/int(d%out_channels/d%groups)*size(weights, 3)
            associate (left => 1 + (x - 1)*d%stride_w - d%pad_left, top => 1 + (y - 1)*d%stride_h - d%pad_top)
                output(x, y, f, n) = bias(f) + sum(weights(:, :, :, f)* &
                                                   padded(left:left + reach(1):d%dilation_w, &
                                                          top:top + reach(2):d%dilation_h, &
                                                          first + 1:first + size(weights, 3), n))
            end associate
        end do
        if (d%activation == BRISK_RELU) output = max(output, 0.0_dp)
    end function

    function laid_out(layout, image)
        integer, intent(in) :: layout
        real(dp), intent(in) :: image(:, :, :, :)
        real(dp), allocatable :: laid_out(:, :, :, :)

        laid_out = image
        if (layout == BRISK_NCHW) return
        laid_out = reshape(image, [size(image, 3), size(image, 1), size(image, 2), size(image, 4)], order=[2, 3, 1, 4])
    end function

    subroutine check_convolutions()
        integer :: layout

        do layout = BRISK_NCHW, BRISK_NHWC
            call check_convolution(layout, 'defaults', brisk_conv2d_desc( &
                                   width=11, height=7, in_channels=5, out_channels=6, kernel_w=4, kernel_h=2))
            call check_convolution(layout, 'every field', brisk_conv2d_desc( &
                                   width=23, height=17, in_channels=8, out_channels=6, kernel_w=5, kernel_h=3, &
                                   stride_w=3, stride_h=2, dilation_w=1, dilation_h=2, pad_left=1, pad_right=4, &
                                   pad_top=3, pad_bottom=0, groups=2, batch=3, activation=BRISK_RELU, threads=1, &
                                   algorithm=BRISK_CONV_IMPLICIT_GEMM))
            call check_convolution(layout, 'Winograd', brisk_conv2d_desc( &
                                   width=12, height=9, in_channels=4, out_channels=5, kernel_w=3, kernel_h=3, &
                                   pad_left=1, pad_bottom=2, batch=2, algorithm=BRISK_CONV_WINOGRAD_2X2))
        end do
    end subroutine

    subroutine check_convolution(layout, name, problem)
        integer, intent(in) :: layout
        character(*), intent(in) :: name
        type(brisk_conv2d_desc), intent(in) :: problem
        type(brisk_conv2d_desc) :: d
        type(brisk_conv_plan) :: plan
        real(dp), allocatable, dimension(:, :, :, :) :: weights, image, input, output, biased, unbiased, wide
        real(sp), allocatable :: single(:, :, :, :)
        real(dp) :: spaced(2*problem%out_channels), bias(problem%out_channels)
        character(40) :: what

        write (what, '(2a, i0)') name, ', layout ', layout
        d = problem
        d%layout = int(layout, kind(d%layout))
        spaced = counting(size(spaced))
        bias = spaced(::2)
        allocate (weights, source=noise(int([d%kernel_w, d%kernel_h, d%in_channels/d%groups, d%out_channels])))
        allocate (image, source=noise(int([d%width, d%height, d%in_channels, d%batch])))
        allocate (input, source=laid_out(layout, image))
        allocate (biased, source=laid_out(layout, convolved(d, weights, bias, image)))
        allocate (unbiased, source=laid_out(layout, convolved(d, weights, 0*bias, image)))
        call expect(all(brisk_conv2d_output_shape(d) == shape(biased)), 'output shape: '//what)
        allocate (output, mold=biased)
        allocate (single, source=real(-1 - abs(biased), sp))

        call brisk_plan_conv2d(plan, d, real(weights, sp), stat, errmsg, bias=real(bias, sp))
        call brisk_execute(plan, real(input, sp), single, stat, errmsg)
        call succeeded(all(single == biased), 'single plan: '//what)
        call expect(brisk_conv_plan_algorithm(plan) /= BRISK_CONV_AUTO .and. &
                    any(d%algorithm == [BRISK_CONV_AUTO, brisk_conv_plan_algorithm(plan)]), 'algorithm: '//what)
        call brisk_destroy(plan)
        call brisk_conv2d(d, real(weights, sp), real(input, sp), single, stat, errmsg)
        call succeeded(all(single == unbiased), 'single call: '//what)
        call brisk_conv2d(d, real(weights, sp), real(input, sp), single, stat, errmsg, bias=real(bias, sp))
        call succeeded(all(single == biased), 'single call with a bias: '//what)

        call brisk_plan_conv2d(plan, d, weights, stat, errmsg)
        call brisk_execute(plan, input, output, stat, errmsg)
        call succeeded(all(output == unbiased), 'double plan: '//what)
        call brisk_destroy(plan)
        call brisk_conv2d(d, weights, input, output, stat, errmsg, bias=bias)
        call succeeded(all(output == biased), 'double call: '//what)

        allocate (wide(2*size(output, 1), size(output, 2), size(output, 3), size(output, 4)), source=0.5_dp)
        weights = weights(size(weights, 1):1:-1, :, :, :)
        input = input(:, size(input, 2):1:-1, :, :)
        call brisk_plan_conv2d(plan, d, weights(size(weights, 1):1:-1, :, :, :), stat, errmsg, bias=spaced(::2))
        call brisk_execute(plan, input(:, size(input, 2):1:-1, :, :), wide(::2, :, :, :), stat, errmsg)
        call succeeded(all(wide(::2, :, :, :) == biased) .and. all(wide(2::2, :, :, :) == 0.5), 'sections: '//what)
        call brisk_destroy(plan)
    end subroutine

    subroutine check_conv_errors()
        type(brisk_conv2d_desc) :: d, bad
        type(brisk_conv_plan) :: plan
        real(dp), target :: weights(3, 2, 4, 5), input(9, 7, 4, 1), output(7, 6, 5, 1)
        real(dp), pointer :: over_input(:, :, :, :)
        real(sp) :: s_weights(3, 2, 4, 5), s_input(9, 7, 4, 1), s_output(7, 6, 5, 1)

        weights = 1; input = 1; output = 7; s_weights = 1; s_input = 1; s_output = 7
        d = brisk_conv2d_desc(width=9, height=7, in_channels=4, out_channels=5, kernel_w=3, kernel_h=2)
        call brisk_destroy(plan)
        call brisk_execute(plan, input, output, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'plan has not been made')

        bad = d
        bad%groups = 0
        call expect(all(brisk_conv2d_output_shape(bad) == 0), 'a wrong desc has no output')
        call brisk_plan_conv2d(plan, bad, weights, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'groups is 0')
        call brisk_conv2d(bad, weights, input, output, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'groups is 0')
        bad = d
        bad%algorithm = BRISK_CONV_WINOGRAD_4X4
        call brisk_conv2d(bad, weights, input, output, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'algorithm')
        bad = d
        bad%layout = BRISK_NHWC
        call brisk_conv2d(bad, weights, input, output, stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'input has shape (9, 7, 4, 1), not (4, 9, 7, 1)')

        call brisk_plan_conv2d(plan, d, reshape(weights, [2, 3, 4, 5]), stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'weights has shape (2, 3, 4, 5), not (3, 2, 4, 5)')
        call brisk_plan_conv2d(plan, d, s_weights, stat, errmsg, bias=s_input(:6, 1, 1, 1))
        call refused(BRISK_BAD_SHAPE, 'bias has shape (6), not (5)')
        call brisk_conv2d(d, weights, input, output, stat, errmsg, bias=counting(4))
        call refused(BRISK_BAD_SHAPE, 'bias has shape (4), not (5)')
        call brisk_conv2d(d, s_weights(:, :, :, :4), s_input, s_output, stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'weights has shape (3, 2, 4, 4)')
        call brisk_conv2d(d, s_weights, s_input, s_output(:6, :, :, :), stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'output has shape (6, 6, 5, 1), not (7, 6, 5, 1)')
        call brisk_plan_conv2d(plan, d, weights, stat, errmsg, effort=3)
        call refused(BRISK_BAD_ARGUMENT, 'effort is none of')
        call brisk_plan_conv2d(plan, d, s_weights, stat, errmsg, effort=-1)
        call refused(BRISK_BAD_ARGUMENT, 'effort is none of')
        call brisk_execute(plan, s_input, s_output, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'plan has not been made')

        call brisk_plan_conv2d(plan, d, s_weights, stat, errmsg)
        call brisk_execute(plan, input, output, stat, errmsg)
        call refused(BRISK_BAD_TYPE, 'plan is for real(c_float), not real(c_double)')
        call brisk_execute(plan, s_input(:, :, :3, :), s_output, stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'input has shape (9, 7, 3, 1)')
        call brisk_destroy(plan)
        call brisk_plan_conv2d(plan, d, weights, stat, errmsg)
        call brisk_execute(plan, input, output(:, :5, :, :), stat, errmsg)
        call refused(BRISK_BAD_SHAPE, 'output has shape (7, 5, 5, 1)')
        over_input(1:7, 1:6, 1:5, 1:1) => input
        call brisk_execute(plan, input, over_input, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'input and output overlap')

        call brisk_destroy(plan)
        call brisk_destroy(plan)
        call brisk_execute(plan, input, output, stat, errmsg)
        call refused(BRISK_BAD_ARGUMENT, 'has been destroyed')
        call expect(brisk_conv_plan_algorithm(plan) == BRISK_CONV_AUTO, 'an unmade plan has no algorithm')
        call expect(all(output == 7) .and. all(s_output == 7), 'a failure leaves the output untouched')
    end subroutine

    ! ---- The rest ----

    ! The caller looks at the files.
    subroutine check_wisdom()
        real(dp), allocatable :: a(:, :)
        type(brisk_transpose_plan) :: plan
        character(30) :: padded

        allocate (a(200, 300), source=0.0_dp)
        call brisk_plan_transpose(plan, a, [2, 1], stat, errmsg, effort=BRISK_MEASURE, accumulate=.true.)
        call brisk_destroy(plan)
        padded = 'measured'
        call brisk_wisdom_save(padded, stat, errmsg)
        call succeeded(.true., 'saving')
        call brisk_wisdom_forget()
        call brisk_wisdom_save('forgotten', stat, errmsg)
        call brisk_wisdom_load(padded, stat, errmsg)
        call succeeded(.true., 'loading')
        call brisk_wisdom_save(stat=stat, errmsg=errmsg)
        call brisk_wisdom_load(stat=stat, errmsg=errmsg)
        call succeeded(.true., 'the default file')

        call brisk_wisdom_load('missing', stat, errmsg)
        call refused(BRISK_FILE_ERROR, 'missing')
        call brisk_wisdom_save('measured/below', stat, errmsg)
        call refused(BRISK_FILE_ERROR, 'measured')
        call brisk_wisdom_load('garbled', stat, errmsg)
        call refused(BRISK_RECORDS_SKIPPED, 'garbled')
    end subroutine

    subroutine check_threads()
        type(brisk_transpose_plan) :: plan
        real(dp) :: a(5, 9)
        logical :: right
        integer :: i

        a = reshape(counting(size(a)), shape(a))
        call brisk_plan_transpose(plan, a, [2, 1], stat, errmsg)
        right = .true.
        !$omp parallel do num_threads(4) reduction(.and.:right)
        do i = 1, 4000
            if (.not. has_own_outcomes(plan, a, i)) right = .false.
        end do
        call succeeded(right, 'each thread has its own results and messages')
        call brisk_destroy(plan)
    end subroutine

    logical function has_own_outcomes(plan, a, i) result(right)
        type(brisk_transpose_plan), intent(in) :: plan
        real(dp), intent(in) :: a(5, 9)
        integer, intent(in) :: i
        real(dp) :: b(9, 5)
        type(brisk_conv_plan) :: refused
        character(80) :: message, expected
        integer :: status

        call brisk_execute(plan, a, b, status, alpha=real(i, dp))
        right = status == BRISK_OK .and. all(b == i*transpose(a))
        call brisk_transpose(a, b, [2, -i], status, message)
        write (expected, '(a, i0, a)') 'perm is (2, ', -i, '), not a permutation of (1, 2)'
        right = right .and. message == expected
        if (any(brisk_conv2d_output_shape(brisk_conv2d_desc(batch=-i)) /= 0)) right = .false.
        call brisk_plan_conv2d(refused, brisk_conv2d_desc(batch=-i), reshape(b, [9, 5, 1, 1]), status, message)
        write (expected, '(a, i0, a)') 'batch is ', -i, ', and must be at least 1'
        right = right .and. message == expected
    end function

    subroutine check_strings()
        real(dp) :: b
        character(40) :: message

        call brisk_transpose(1.0_dp, b, [integer ::], stat, message, threads=-1)
        print '(*(a, "|"))', brisk_version(), brisk_isa(), trim(message), brisk_status_string(stat), &
            brisk_status_string(-1), brisk_conv_algorithm_string(BRISK_CONV_WINOGRAD_4X4)
    end subroutine

end program module_checks
