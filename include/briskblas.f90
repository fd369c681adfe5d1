! BriskBLAS for Fortran 2018: tensor transposition and convolution. Compile this file with your program, with the
! same flags, and link with -lbriskblas. Plain BLAS calls need no module.
!
! Arrays      are in Fortran's order, and axes count from 1. Single and double precision are the kinds c_float and
!             c_double. A section that is not contiguous goes through a temporary copy.
! Errors      never stop the program or print. stat becomes BRISK_OK or another status. On failure the output is
!             untouched and errmsg, if present, gets the reason, which names the argument; else errmsg is unchanged.
! Options     follow errmsg. Give them by keyword.
! Plans       are handles. Assignment makes a second name for one plan, to be destroyed once, and planning does not
!             destroy what the variable held. A plan keeps no reference to your arrays.
! Threads     may call anything, and may execute one plan at once. To that end every procedure is recursive, and no
!             function has a result of deferred length, which gfortran passes through a static variable.
module briskblas
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_float, c_int, c_int64_t, c_loc, &
                                           c_null_char, c_null_ptr, c_ptr, c_size_t, c_sizeof
    implicit none
    private

    public :: brisk_plan_transpose, brisk_transpose, brisk_plan_conv2d, brisk_conv2d, brisk_execute, brisk_destroy
    public :: brisk_conv2d_output_shape, brisk_conv_plan_algorithm, brisk_conv_algorithm_string
    public :: brisk_wisdom_load, brisk_wisdom_save, brisk_wisdom_forget
    public :: brisk_version, brisk_isa, brisk_status_string

    ! Statuses. Later versions may add values.
    integer, parameter, public :: BRISK_OK = 0, BRISK_BAD_ARGUMENT = 1, BRISK_NO_MEMORY = 2, BRISK_FILE_ERROR = 3
    integer, parameter, public :: BRISK_RECORDS_SKIPPED = 4 ! the usable part of a wisdom file was loaded
    integer, parameter, public :: BRISK_BAD_SHAPE = 5 ! an array does not have the shape that the call needs
    integer, parameter, public :: BRISK_BAD_TYPE = 6 ! the plan is for another type or kind

    ! Efforts. Without wisdom, a plan takes a cost model's choice, or times a few choices, or many.
    integer, parameter, public :: BRISK_ESTIMATE = 0, BRISK_MEASURE = 1, BRISK_PATIENT = 2

    ! Layouts of images. They keep their usual names, which list the axes backwards for Fortran.
    integer, parameter, public :: BRISK_NCHW = 0 ! image(width, height, channels, batch)
    integer, parameter, public :: BRISK_NHWC = 1 ! image(channels, width, height, batch)

    ! Activations. With ReLU, outputs that are negative after the bias become 0.
    integer, parameter, public :: BRISK_NO_ACTIVATION = 0, BRISK_RELU = 1

    ! Algorithms of convolution. GEMM needs a 1x1 kernel without padding, and Winograd a 3x3 kernel with strides and
    ! dilations of 1; 4X4 also takes 5x5. Later versions may add values.
    integer, parameter, public :: BRISK_CONV_AUTO = 0, BRISK_CONV_DIRECT = 1, BRISK_CONV_GEMM = 2, &
                                  BRISK_CONV_IMPLICIT_GEMM = 3, BRISK_CONV_WINOGRAD_2X2 = 4, &
                                  BRISK_CONV_WINOGRAD_4X4 = 5, BRISK_CONV_WINOGRAD_6X6 = 6

    ! A convolution. Set at least the channels, the image's size and the kernel's.
    type, bind(c), public :: brisk_conv2d_desc
        integer(c_size_t), private :: size = 0 ! the module fills it in
        integer(c_int) :: layout = BRISK_NCHW ! of the input and of the output
        integer(c_int) :: activation = BRISK_NO_ACTIVATION
        integer(c_int) :: algorithm = BRISK_CONV_AUTO ! forcing one where it does not apply is an error
        integer(c_int) :: threads = 0 ! the most to use; 0 for the library's limit
        integer(c_int64_t) :: batch = 1
        integer(c_int64_t) :: in_channels = 0, height = 0, width = 0
        integer(c_int64_t) :: out_channels = 0, kernel_h = 0, kernel_w = 0
        integer(c_int64_t) :: stride_h = 1, stride_w = 1, dilation_h = 1, dilation_w = 1
        ! Zeros around the image. Top and left come before index 1 of the height and of the width.
        integer(c_int64_t) :: pad_top = 0, pad_left = 0, pad_bottom = 0, pad_right = 0
        integer(c_int64_t) :: groups = 1 ! it divides both numbers of channels
    end type

    integer, parameter :: MAX_RANK = 15 ! Fortran's
    integer, parameter :: COL_MAJOR = 0
    character, parameter :: UNMADE = ' ' ! in place of a type's letter, which is s, d, c or z as in BLAS

    type, public :: brisk_transpose_plan
        private
        type(c_ptr) :: handle = c_null_ptr
        character :: letter = UNMADE
        integer :: rank = 0
        integer(c_int64_t) :: a_shape(MAX_RANK) = 0, b_shape(MAX_RANK) = 0
    end type

    type, public :: brisk_conv_plan
        private
        type(c_ptr) :: handle = c_null_ptr
        character :: letter = UNMADE
        type(brisk_conv2d_desc) :: desc
    end type

    ! call brisk_plan_transpose(plan, a, perm, stat [, errmsg, conjugate, accumulate, effort, threads])
    !
    ! Plans b = alpha * permute(a) + beta * b, in which axis i of b is axis perm(i) of a. Only the type and the shape
    ! of a are used: it is real or complex, of any rank.
    !   conjugate   .true. to conjugate a
    !   accumulate  .true. to tune for a beta other than 0; every plan takes any beta
    !   effort      BRISK_ESTIMATE by default; measuring works on memory of its own
    !   threads     the most to use; by default, or if 0, the library's limit
    interface brisk_plan_transpose
        module procedure plan_stranspose, plan_dtranspose, plan_ctranspose, plan_ztranspose
    end interface

    ! call brisk_plan_conv2d(plan, desc, weights, stat [, errmsg, bias, effort])
    !
    ! Plans a cross-correlation: the weights are not flipped. In both layouts the real arrays are
    ! weights(kernel_w, kernel_h, in_channels / groups, out_channels) and bias(out_channels). The plan copies them.
    interface brisk_plan_conv2d
        module procedure plan_sconv2d, plan_dconv2d
    end interface

    ! call brisk_execute(transpose_plan, a, b, stat [, errmsg, alpha, beta])
    ! call brisk_execute(conv_plan, input, output, stat [, errmsg])
    !
    ! The arrays have the plan's type and shapes, and must not overlap. alpha and beta have that type too. By default
    ! they are 1 and 0, which copies the bits. With alpha = 0 the values of a do not matter, nor with beta = 0 those
    ! of b.
    interface brisk_execute
        module procedure execute_stranspose, execute_dtranspose, execute_ctranspose, execute_ztranspose
        module procedure execute_sconv2d, execute_dconv2d
    end interface

    ! call brisk_destroy(plan)
    !
    ! Leaves the plan unmade, as it is when declared or when planning has failed. An unmade plan is fine.
    interface brisk_destroy
        module procedure destroy_transpose, destroy_conv
    end interface

    ! call brisk_transpose(a, b, perm, stat [, errmsg, alpha, beta, conjugate, threads])
    !
    ! Plans, executes and destroys.
    interface brisk_transpose
        module procedure stranspose, dtranspose, ctranspose, ztranspose
    end interface

    ! call brisk_conv2d(desc, weights, input, output, stat [, errmsg, bias])
    !
    ! Plans, executes and destroys, in the way that is quickest for a single use.
    interface brisk_conv2d
        module procedure sconv2d, dconv2d
    end interface

    ! ---- The C side, as in briskblas.h ----

    type, bind(c) :: brisk_transpose_desc
        integer(c_size_t) :: size = 0
        integer(c_int) :: rank = 0, order = COL_MAJOR
        type(c_ptr) :: perm = c_null_ptr, extents = c_null_ptr, a_strides = c_null_ptr, b_strides = c_null_ptr
        integer(c_int) :: conjugate = 0, accumulate = 0, threads = 0, max_candidates = 0
        real(c_double) :: time_limit = 0
    end type

    abstract interface
        integer(c_int) function transpose_planner(plan, desc, effort) bind(c)
            import
            type(c_ptr), intent(out) :: plan
            type(brisk_transpose_desc), intent(in) :: desc
            integer(c_int), value :: effort
        end function

        integer(c_int) function complex_transposer(plan, alpha, a, beta, b) bind(c)
            import
            type(c_ptr), value :: plan
            type(*), intent(in) :: alpha, a(*), beta
            type(*), intent(inout) :: b(*)
        end function

        integer(c_int) function conv_planner(plan, desc, weights, bias, effort) bind(c)
            import
            type(c_ptr), intent(out) :: plan
            type(brisk_conv2d_desc), intent(in) :: desc
            type(*), intent(in) :: weights(*)
            type(*), intent(in), optional :: bias(*)
            integer(c_int), value :: effort
        end function

        integer(c_int) function conv_executor(plan, input, output) bind(c)
            import
            type(c_ptr), value :: plan
            type(*), intent(in) :: input(*)
            type(*), intent(inout) :: output(*)
        end function

        integer(c_int) function convolver(desc, weights, bias, input, output) bind(c)
            import
            type(brisk_conv2d_desc), intent(in) :: desc
            type(*), intent(in) :: weights(*)
            type(*), intent(in), optional :: bias(*)
            type(*), intent(in) :: input(*)
            type(*), intent(inout) :: output(*)
        end function

        subroutine destroyer(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        integer(c_int) function wisdom_mover(path) bind(c)
            import
            character(kind=c_char), intent(in), optional :: path(*)
        end function
    end interface

    procedure(transpose_planner), bind(c, name='brisk_stranspose_plan') :: c_stranspose_plan
    procedure(transpose_planner), bind(c, name='brisk_dtranspose_plan') :: c_dtranspose_plan
    procedure(transpose_planner), bind(c, name='brisk_ctranspose_plan') :: c_ctranspose_plan
    procedure(transpose_planner), bind(c, name='brisk_ztranspose_plan') :: c_ztranspose_plan
    procedure(complex_transposer), bind(c, name='brisk_ctranspose_execute') :: c_ctranspose_execute
    procedure(complex_transposer), bind(c, name='brisk_ztranspose_execute') :: c_ztranspose_execute
    procedure(destroyer), bind(c, name='brisk_transpose_plan_destroy') :: c_transpose_plan_destroy
    procedure(conv_planner), bind(c, name='brisk_sconv2d_plan') :: c_sconv2d_plan
    procedure(conv_planner), bind(c, name='brisk_dconv2d_plan') :: c_dconv2d_plan
    procedure(conv_executor), bind(c, name='brisk_sconv2d_execute') :: c_sconv2d_execute
    procedure(conv_executor), bind(c, name='brisk_dconv2d_execute') :: c_dconv2d_execute
    procedure(convolver), bind(c, name='brisk_sconv2d') :: c_sconv2d
    procedure(convolver), bind(c, name='brisk_dconv2d') :: c_dconv2d
    procedure(destroyer), bind(c, name='brisk_conv_plan_destroy') :: c_conv_plan_destroy
    procedure(wisdom_mover), bind(c, name='brisk_wisdom_load') :: c_wisdom_load
    procedure(wisdom_mover), bind(c, name='brisk_wisdom_save') :: c_wisdom_save

    interface
        integer(c_int) function c_stranspose_execute(plan, alpha, a, beta, b) bind(c, name='brisk_stranspose_execute')
            import
            type(c_ptr), value :: plan
            real(c_float), value :: alpha, beta
            type(*), intent(in) :: a(*)
            type(*), intent(inout) :: b(*)
        end function

        integer(c_int) function c_dtranspose_execute(plan, alpha, a, beta, b) bind(c, name='brisk_dtranspose_execute')
            import
            type(c_ptr), value :: plan
            real(c_double), value :: alpha, beta
            type(*), intent(in) :: a(*)
            type(*), intent(inout) :: b(*)
        end function

        integer(c_int) function c_conv2d_output_shape(desc, height, width) bind(c, name='brisk_conv2d_output_shape')
            import
            type(brisk_conv2d_desc), intent(in) :: desc
            integer(c_int64_t), intent(out) :: height, width
        end function

        integer(c_int) function c_conv_plan_algorithm(plan) bind(c, name='brisk_conv_plan_algorithm')
            import
            type(c_ptr), value :: plan
        end function

        subroutine c_wisdom_forget() bind(c, name='brisk_wisdom_forget')
        end subroutine

        pure type(c_ptr) function c_version() bind(c, name='brisk_version')
            import
        end function

        pure type(c_ptr) function c_isa() bind(c, name='brisk_isa')
            import
        end function

        pure type(c_ptr) function c_last_error() bind(c, name='brisk_last_error')
            import
        end function

        pure type(c_ptr) function c_status_string(status) bind(c, name='brisk_status_string')
            import
            integer(c_int), value :: status
        end function

        pure type(c_ptr) function c_conv_algorithm_string(algorithm) bind(c, name='brisk_conv_algorithm_string')
            import
            integer(c_int), value :: algorithm
        end function

        pure integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! ---- Arguments and errors ----

    ! 0 is the default of every option. A value too wide for C saturates, so that it cannot wrap to a valid one.
    pure recursive integer(c_int) function c_option(option)
        integer, intent(in), optional :: option
        integer, parameter :: MOST = huge(0_c_int)

        c_option = 0
        if (present(option)) c_option = int(max(-MOST, min(option, MOST)), c_int)
    end function

    pure recursive integer(c_int) function c_flag(flag)
        logical, intent(in), optional :: flag

        c_flag = 0
        if (present(flag)) c_flag = merge(1_c_int, 0_c_int, flag)
    end function

    ! The last extent is -1 for an assumed size. gfortran's shape() is negative for many empty arrays too; its size()
    ! only if the last axis has bounds n:n - 2.
    pure recursive function shape_of(array) result(extents)
        type(*), intent(in) :: array(..)
        integer(c_int64_t), allocatable :: extents(:)
        integer :: axis

        allocate (extents(rank(array)))
        do axis = 1, size(extents)
            extents(axis) = size(array, axis, c_int64_t)
        end do
    end function

    recursive subroutine copy_string(source, text)
        type(c_ptr), intent(in) :: source
        character(*), intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i

        call c_f_pointer(source, letters, [c_strlen(source)])
        text = ''
        do i = 1, min(len(text), size(letters))
            text(i:i) = letters(i)
        end do
    end subroutine

    ! Passes on the outcome of a C function.
    recursive subroutine report(status, stat, errmsg)
        integer(c_int), intent(in) :: status
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        stat = status
        if (stat /= BRISK_OK .and. present(errmsg)) call copy_string(c_last_error(), errmsg)
    end subroutine

    ! Keeps an earlier failure, so that checks can follow one another.
    recursive subroutine fail(status, reason, stat, errmsg)
        integer, intent(in) :: status
        character(*), intent(in) :: reason
        integer, intent(inout) :: stat
        character(*), intent(inout), optional :: errmsg

        if (stat /= BRISK_OK) return
        stat = status
        if (present(errmsg)) errmsg = reason
    end subroutine

    ! For example "(3, 4)", and then blanks.
    pure recursive function listed(numbers) result(text)
        integer(c_int64_t), intent(in) :: numbers(:)
        character(22*size(numbers) + 2) :: text

        write (text, '("(", *(i0, :, ", "))') numbers
        text = trim(text)//')'
    end function

    recursive subroutine check_shape(name, actual, needed, stat, errmsg)
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: actual(:), needed(:)
        integer, intent(inout) :: stat
        character(*), intent(inout), optional :: errmsg

        if (size(actual) == size(needed)) then
            if (all(actual == needed)) return
        end if
        call fail(BRISK_BAD_SHAPE, name//' has shape '//trim(listed(actual))//', not '//trim(listed(needed)), &
                  stat, errmsg)
    end subroutine

    recursive subroutine check_plan(planned, letter, stat, errmsg)
        character, intent(in) :: planned, letter
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        character(*), parameter :: LETTERS = 'sdcz'
        character(*), parameter :: TYPES(4) = [character(17) :: 'real(c_float)', 'real(c_double)', &
                                               'complex(c_float)', 'complex(c_double)']

        stat = BRISK_OK
        if (planned == UNMADE) then
            call fail(BRISK_BAD_ARGUMENT, 'plan has not been made, or has been destroyed', stat, errmsg)
        else if (planned /= letter) then
            call fail(BRISK_BAD_TYPE, 'plan is for '//trim(TYPES(index(LETTERS, planned)))//', not '// &
                      trim(TYPES(index(LETTERS, letter))), stat, errmsg)
        end if
    end subroutine

    ! ---- Transposition ----

    ! C would count the axes from 0 in its messages.
    recursive subroutine check_perm(perm, axes, stat, errmsg)
        integer, intent(in) :: perm(:), axes
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: axis

        stat = BRISK_OK
        if (size(perm) == axes .and. all([(any(perm == axis), axis=1, axes)])) return
        call fail(BRISK_BAD_ARGUMENT, 'perm is '//trim(listed(int(perm, c_int64_t)))//', not a permutation of '// &
                  trim(listed([(int(axis, c_int64_t), axis=1, axes)])), stat, errmsg)
    end subroutine

    recursive subroutine plan_transpose(plan, letter, planner, a_shape, perm, stat, errmsg, conjugate, accumulate, &
                                        effort, threads)
        type(brisk_transpose_plan), intent(out) :: plan
        character, intent(in) :: letter
        procedure(transpose_planner) :: planner
        integer(c_int64_t), intent(in) :: a_shape(:)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        logical, intent(in), optional :: conjugate, accumulate
        integer, intent(in), optional :: effort, threads
        type(brisk_transpose_desc) :: desc
        integer(c_int), target :: c_perm(MAX_RANK)
        integer(c_int64_t), target :: extents(MAX_RANK)
        integer :: axes

        axes = size(a_shape)
        call check_perm(perm, axes, stat, errmsg)
        if (axes > MAX_RANK) call fail(BRISK_BAD_SHAPE, 'a has more than 15 axes', stat, errmsg)
        if (any(a_shape < 0)) call fail(BRISK_BAD_SHAPE, 'a is an assumed-size array', stat, errmsg)
        if (stat /= BRISK_OK) return
        c_perm(:axes) = int(perm - 1, c_int)
        extents(:axes) = a_shape
        desc = brisk_transpose_desc(size=c_sizeof(desc), rank=int(axes, c_int), perm=c_loc(c_perm), &
                                    extents=c_loc(extents), conjugate=c_flag(conjugate), &
                                    accumulate=c_flag(accumulate), threads=c_option(threads))
        call report(planner(plan%handle, desc, c_option(effort)), stat, errmsg)
        if (stat /= BRISK_OK) return
        plan%letter = letter
        plan%rank = axes
        plan%a_shape(:axes) = a_shape
        plan%b_shape(:axes) = a_shape(perm)
    end subroutine

    ! Leaves shape_of to failures, since its allocation would slow a small transposition down.
    recursive subroutine check_tensor(name, array, needed, stat, errmsg)
        character(*), intent(in) :: name
        type(*), intent(in) :: array(..)
        integer(c_int64_t), intent(in) :: needed(:)
        integer, intent(inout) :: stat
        character(*), intent(inout), optional :: errmsg
        logical :: fits
        integer :: axis

        fits = rank(array) == size(needed)
        do axis = 1, size(needed)
            if (fits) fits = size(array, axis, c_int64_t) == needed(axis)
        end do
        if (.not. fits) call check_shape(name, shape_of(array), needed, stat, errmsg)
    end subroutine

    recursive subroutine check_tensors(plan, letter, a, b, stat, errmsg)
        type(brisk_transpose_plan), intent(in) :: plan
        character, intent(in) :: letter
        type(*), intent(in) :: a(..), b(..)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        call check_plan(plan%letter, letter, stat, errmsg)
        call check_tensor('a', a, plan%a_shape(:plan%rank), stat, errmsg)
        call check_tensor('b', b, plan%b_shape(:plan%rank), stat, errmsg)
    end subroutine

    recursive subroutine destroy_transpose(plan)
        type(brisk_transpose_plan), intent(inout) :: plan

        call c_transpose_plan_destroy(plan%handle)
        plan = brisk_transpose_plan()
    end subroutine

    recursive subroutine plan_stranspose(plan, a, perm, stat, errmsg, conjugate, accumulate, effort, threads)
        type(brisk_transpose_plan), intent(out) :: plan
        real(c_float), intent(in) :: a(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        logical, intent(in), optional :: conjugate, accumulate
        integer, intent(in), optional :: effort, threads

        call plan_transpose(plan, 's', c_stranspose_plan, shape_of(a), perm, stat, errmsg, conjugate, &
                            accumulate, effort, threads)
    end subroutine

    recursive subroutine plan_dtranspose(plan, a, perm, stat, errmsg, conjugate, accumulate, effort, threads)
        type(brisk_transpose_plan), intent(out) :: plan
        real(c_double), intent(in) :: a(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        logical, intent(in), optional :: conjugate, accumulate
        integer, intent(in), optional :: effort, threads

        call plan_transpose(plan, 'd', c_dtranspose_plan, shape_of(a), perm, stat, errmsg, conjugate, &
                            accumulate, effort, threads)
    end subroutine

    recursive subroutine plan_ctranspose(plan, a, perm, stat, errmsg, conjugate, accumulate, effort, threads)
        type(brisk_transpose_plan), intent(out) :: plan
        complex(c_float), intent(in) :: a(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        logical, intent(in), optional :: conjugate, accumulate
        integer, intent(in), optional :: effort, threads

        call plan_transpose(plan, 'c', c_ctranspose_plan, shape_of(a), perm, stat, errmsg, conjugate, &
                            accumulate, effort, threads)
    end subroutine

    recursive subroutine plan_ztranspose(plan, a, perm, stat, errmsg, conjugate, accumulate, effort, threads)
        type(brisk_transpose_plan), intent(out) :: plan
        complex(c_double), intent(in) :: a(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        logical, intent(in), optional :: conjugate, accumulate
        integer, intent(in), optional :: effort, threads

        call plan_transpose(plan, 'z', c_ztranspose_plan, shape_of(a), perm, stat, errmsg, conjugate, &
                            accumulate, effort, threads)
    end subroutine

    ! Executes a plan of any type, on arrays that have passed check_tensors. They reach C as x(*), which copies them
    ! only if they are not contiguous, but needs their rank to be known. A `contiguous` argument would be shorter, but
    ! for that gfortran copies every assumed-shape array and pointer of the caller.
    recursive subroutine execute_transpose(plan, alpha, a, beta, b, stat, errmsg)
        type(brisk_transpose_plan), intent(in) :: plan
        complex(c_double), intent(in) :: alpha, beta
        class(*), intent(in) :: a(..)
        class(*), intent(inout) :: b(..)
        integer, intent(inout) :: stat
        character(*), intent(inout), optional :: errmsg

        select rank (a)
        rank (0); select rank (b); rank (0); call run_on_scalars(a, b); end select
        rank (1); select rank (b); rank (1); call run(a, b); end select
        rank (2); select rank (b); rank (2); call run(a, b); end select
        rank (3); select rank (b); rank (3); call run(a, b); end select
        rank (4); select rank (b); rank (4); call run(a, b); end select
        rank (5); select rank (b); rank (5); call run(a, b); end select
        rank (6); select rank (b); rank (6); call run(a, b); end select
        rank (7); select rank (b); rank (7); call run(a, b); end select
        rank (8); select rank (b); rank (8); call run(a, b); end select
        rank (9); select rank (b); rank (9); call run(a, b); end select
        rank (10); select rank (b); rank (10); call run(a, b); end select
        rank (11); select rank (b); rank (11); call run(a, b); end select
        rank (12); select rank (b); rank (12); call run(a, b); end select
        rank (13); select rank (b); rank (13); call run(a, b); end select
        rank (14); select rank (b); rank (14); call run(a, b); end select
        rank (15); select rank (b); rank (15); call run(a, b); end select
        end select
    contains
        ! A scalar cannot be passed as x(*), but the bytes at its address can.
        recursive subroutine run_on_scalars(x, y)
            type(*), intent(in), target :: x
            type(*), intent(inout), target :: y
            character(kind=c_char), pointer :: x_bytes(:), y_bytes(:)

            call c_f_pointer(c_loc(x), x_bytes, [storage_size(a)/8])
            call c_f_pointer(c_loc(y), y_bytes, [storage_size(a)/8])
            call run(x_bytes, y_bytes)
        end subroutine

        recursive subroutine run(x, y)
            type(*), intent(in) :: x(*)
            type(*), intent(inout) :: y(*)
            integer(c_int) :: status

            select case (plan%letter)
            case ('s')
                status = c_stranspose_execute(plan%handle, real(alpha, c_float), x, real(beta, c_float), y)
            case ('d')
                status = c_dtranspose_execute(plan%handle, real(alpha), x, real(beta), y)
            case ('c')
                status = c_ctranspose_execute(plan%handle, cmplx(alpha, kind=c_float), x, cmplx(beta, kind=c_float), y)
            case default
                status = c_ztranspose_execute(plan%handle, alpha, x, beta, y)
            end select
            call report(status, stat, errmsg)
        end subroutine
    end subroutine

    recursive subroutine execute_stranspose(plan, a, b, stat, errmsg, alpha, beta)
        type(brisk_transpose_plan), intent(in) :: plan
        real(c_float), intent(in) :: a(..)
        real(c_float), intent(inout) :: b(..)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_float), intent(in), optional :: alpha, beta
        complex(c_double) :: scale_a, scale_b

        scale_a = 1
        scale_b = 0
        if (present(alpha)) scale_a = alpha
        if (present(beta)) scale_b = beta
        call check_tensors(plan, 's', a, b, stat, errmsg)
        if (stat == BRISK_OK) call execute_transpose(plan, scale_a, a, scale_b, b, stat, errmsg)
    end subroutine

    recursive subroutine execute_dtranspose(plan, a, b, stat, errmsg, alpha, beta)
        type(brisk_transpose_plan), intent(in) :: plan
        real(c_double), intent(in) :: a(..)
        real(c_double), intent(inout) :: b(..)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), intent(in), optional :: alpha, beta
        complex(c_double) :: scale_a, scale_b

        scale_a = 1
        scale_b = 0
        if (present(alpha)) scale_a = alpha
        if (present(beta)) scale_b = beta
        call check_tensors(plan, 'd', a, b, stat, errmsg)
        if (stat == BRISK_OK) call execute_transpose(plan, scale_a, a, scale_b, b, stat, errmsg)
    end subroutine

    recursive subroutine execute_ctranspose(plan, a, b, stat, errmsg, alpha, beta)
        type(brisk_transpose_plan), intent(in) :: plan
        complex(c_float), intent(in) :: a(..)
        complex(c_float), intent(inout) :: b(..)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        complex(c_float), intent(in), optional :: alpha, beta
        complex(c_double) :: scale_a, scale_b

        scale_a = 1
        scale_b = 0
        if (present(alpha)) scale_a = alpha
        if (present(beta)) scale_b = beta
        call check_tensors(plan, 'c', a, b, stat, errmsg)
        if (stat == BRISK_OK) call execute_transpose(plan, scale_a, a, scale_b, b, stat, errmsg)
    end subroutine

    recursive subroutine execute_ztranspose(plan, a, b, stat, errmsg, alpha, beta)
        type(brisk_transpose_plan), intent(in) :: plan
        complex(c_double), intent(in) :: a(..)
        complex(c_double), intent(inout) :: b(..)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        complex(c_double), intent(in), optional :: alpha, beta
        complex(c_double) :: scale_a, scale_b

        scale_a = 1
        scale_b = 0
        if (present(alpha)) scale_a = alpha
        if (present(beta)) scale_b = beta
        call check_tensors(plan, 'z', a, b, stat, errmsg)
        if (stat == BRISK_OK) call execute_transpose(plan, scale_a, a, scale_b, b, stat, errmsg)
    end subroutine

    recursive subroutine stranspose(a, b, perm, stat, errmsg, alpha, beta, conjugate, threads)
        real(c_float), intent(in) :: a(..)
        real(c_float), intent(inout) :: b(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_float), intent(in), optional :: alpha, beta
        logical, intent(in), optional :: conjugate
        integer, intent(in), optional :: threads
        type(brisk_transpose_plan) :: plan

        call plan_stranspose(plan, a, perm, stat, errmsg, conjugate=conjugate, threads=threads)
        if (stat == BRISK_OK) call execute_stranspose(plan, a, b, stat, errmsg, alpha, beta)
        call destroy_transpose(plan)
    end subroutine

    recursive subroutine dtranspose(a, b, perm, stat, errmsg, alpha, beta, conjugate, threads)
        real(c_double), intent(in) :: a(..)
        real(c_double), intent(inout) :: b(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), intent(in), optional :: alpha, beta
        logical, intent(in), optional :: conjugate
        integer, intent(in), optional :: threads
        type(brisk_transpose_plan) :: plan

        call plan_dtranspose(plan, a, perm, stat, errmsg, conjugate=conjugate, threads=threads)
        if (stat == BRISK_OK) call execute_dtranspose(plan, a, b, stat, errmsg, alpha, beta)
        call destroy_transpose(plan)
    end subroutine

    recursive subroutine ctranspose(a, b, perm, stat, errmsg, alpha, beta, conjugate, threads)
        complex(c_float), intent(in) :: a(..)
        complex(c_float), intent(inout) :: b(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        complex(c_float), intent(in), optional :: alpha, beta
        logical, intent(in), optional :: conjugate
        integer, intent(in), optional :: threads
        type(brisk_transpose_plan) :: plan

        call plan_ctranspose(plan, a, perm, stat, errmsg, conjugate=conjugate, threads=threads)
        if (stat == BRISK_OK) call execute_ctranspose(plan, a, b, stat, errmsg, alpha, beta)
        call destroy_transpose(plan)
    end subroutine

    recursive subroutine ztranspose(a, b, perm, stat, errmsg, alpha, beta, conjugate, threads)
        complex(c_double), intent(in) :: a(..)
        complex(c_double), intent(inout) :: b(..)
        integer, intent(in) :: perm(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        complex(c_double), intent(in), optional :: alpha, beta
        logical, intent(in), optional :: conjugate
        integer, intent(in), optional :: threads
        type(brisk_transpose_plan) :: plan

        call plan_ztranspose(plan, a, perm, stat, errmsg, conjugate=conjugate, threads=threads)
        if (stat == BRISK_OK) call execute_ztranspose(plan, a, b, stat, errmsg, alpha, beta)
        call destroy_transpose(plan)
    end subroutine

    ! ---- Convolution ----

    pure recursive type(brisk_conv2d_desc) function sized(desc)
        type(brisk_conv2d_desc), intent(in) :: desc

        sized = desc
        sized%size = c_sizeof(desc)
    end function

    pure recursive function image_shape(desc, width, height, channels) result(extents)
        type(brisk_conv2d_desc), intent(in) :: desc
        integer(c_int64_t), intent(in) :: width, height, channels
        integer(c_int64_t) :: extents(4)

        if (desc%layout == BRISK_NHWC) then
            extents = [channels, width, height, desc%batch]
        else
            extents = [width, height, channels, desc%batch]
        end if
    end function

    ! The four extents of the output, in the order of the layout. If desc is wrong they are 0, and planning says why.
    recursive function brisk_conv2d_output_shape(desc) result(extents)
        type(brisk_conv2d_desc), intent(in) :: desc
        integer(c_int64_t) :: extents(4), height, width

        extents = 0
        if (c_conv2d_output_shape(sized(desc), height, width) /= BRISK_OK) return
        extents = image_shape(desc, width, height, desc%out_channels)
    end function

    ! The algorithm that a plan uses; BRISK_CONV_AUTO if it is unmade.
    recursive integer function brisk_conv_plan_algorithm(plan)
        type(brisk_conv_plan), intent(in) :: plan

        brisk_conv_plan_algorithm = c_conv_plan_algorithm(plan%handle)
    end function

    ! Checks desc first, since the shapes follow from it.
    recursive subroutine check_filters(desc, weights, bias, stat, errmsg)
        type(brisk_conv2d_desc), intent(in) :: desc
        type(*), intent(in) :: weights(:, :, :, :)
        type(*), intent(in), optional :: bias(:)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: height, width

        call report(c_conv2d_output_shape(sized(desc), height, width), stat, errmsg)
        if (stat /= BRISK_OK) return
        call check_shape('weights', shape(weights, c_int64_t), &
                         [desc%kernel_w, desc%kernel_h, desc%in_channels/desc%groups, desc%out_channels], stat, errmsg)
        if (present(bias)) call check_shape('bias', shape(bias, c_int64_t), [desc%out_channels], stat, errmsg)
    end subroutine

    recursive subroutine check_images(desc, input, output, stat, errmsg)
        type(brisk_conv2d_desc), intent(in) :: desc
        type(*), intent(in) :: input(:, :, :, :), output(:, :, :, :)
        integer, intent(inout) :: stat
        character(*), intent(inout), optional :: errmsg

        if (stat /= BRISK_OK) return
        call check_shape('input', shape(input, c_int64_t), &
                         image_shape(desc, desc%width, desc%height, desc%in_channels), stat, errmsg)
        call check_shape('output', shape(output, c_int64_t), brisk_conv2d_output_shape(desc), stat, errmsg)
    end subroutine

    recursive subroutine destroy_conv(plan)
        type(brisk_conv_plan), intent(inout) :: plan

        call c_conv_plan_destroy(plan%handle)
        plan%handle = c_null_ptr
        plan%letter = UNMADE
    end subroutine

    recursive subroutine plan_sconv2d(plan, desc, weights, stat, errmsg, bias, effort)
        type(brisk_conv_plan), intent(out) :: plan
        type(brisk_conv2d_desc), intent(in) :: desc
        real(c_float), intent(in) :: weights(:, :, :, :)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_float), intent(in), optional :: bias(:)
        integer, intent(in), optional :: effort

        call check_filters(desc, weights, bias, stat, errmsg)
        if (stat /= BRISK_OK) return
        call report(c_sconv2d_plan(plan%handle, sized(desc), weights, bias, c_option(effort)), stat, errmsg)
        if (stat /= BRISK_OK) return
        plan%letter = 's'
        plan%desc = desc
    end subroutine

    recursive subroutine plan_dconv2d(plan, desc, weights, stat, errmsg, bias, effort)
        type(brisk_conv_plan), intent(out) :: plan
        type(brisk_conv2d_desc), intent(in) :: desc
        real(c_double), intent(in) :: weights(:, :, :, :)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), intent(in), optional :: bias(:)
        integer, intent(in), optional :: effort

        call check_filters(desc, weights, bias, stat, errmsg)
        if (stat /= BRISK_OK) return
        call report(c_dconv2d_plan(plan%handle, sized(desc), weights, bias, c_option(effort)), stat, errmsg)
        if (stat /= BRISK_OK) return
        plan%letter = 'd'
        plan%desc = desc
    end subroutine

    recursive subroutine execute_sconv2d(plan, input, output, stat, errmsg)
        type(brisk_conv_plan), intent(in) :: plan
        real(c_float), intent(in) :: input(:, :, :, :)
        real(c_float), intent(inout) :: output(:, :, :, :)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        call check_plan(plan%letter, 's', stat, errmsg)
        call check_images(plan%desc, input, output, stat, errmsg)
        if (stat /= BRISK_OK) return
        call report(c_sconv2d_execute(plan%handle, input, output), stat, errmsg)
    end subroutine

    recursive subroutine execute_dconv2d(plan, input, output, stat, errmsg)
        type(brisk_conv_plan), intent(in) :: plan
        real(c_double), intent(in) :: input(:, :, :, :)
        real(c_double), intent(inout) :: output(:, :, :, :)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        call check_plan(plan%letter, 'd', stat, errmsg)
        call check_images(plan%desc, input, output, stat, errmsg)
        if (stat /= BRISK_OK) return
        call report(c_dconv2d_execute(plan%handle, input, output), stat, errmsg)
    end subroutine

    recursive subroutine sconv2d(desc, weights, input, output, stat, errmsg, bias)
        type(brisk_conv2d_desc), intent(in) :: desc
        real(c_float), intent(in) :: weights(:, :, :, :), input(:, :, :, :)
        real(c_float), intent(inout) :: output(:, :, :, :)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_float), intent(in), optional :: bias(:)

        call check_filters(desc, weights, bias, stat, errmsg)
        call check_images(desc, input, output, stat, errmsg)
        if (stat /= BRISK_OK) return
        call report(c_sconv2d(sized(desc), weights, bias, input, output), stat, errmsg)
    end subroutine

    recursive subroutine dconv2d(desc, weights, input, output, stat, errmsg, bias)
        type(brisk_conv2d_desc), intent(in) :: desc
        real(c_double), intent(in) :: weights(:, :, :, :), input(:, :, :, :)
        real(c_double), intent(inout) :: output(:, :, :, :)
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), intent(in), optional :: bias(:)

        call check_filters(desc, weights, bias, stat, errmsg)
        call check_images(desc, input, output, stat, errmsg)
        if (stat /= BRISK_OK) return
        call report(c_dconv2d(sized(desc), weights, bias, input, output), stat, errmsg)
    end subroutine

    ! ---- Wisdom: what measuring has learned ----

    ! Adds a file's records to what is known. Trailing blanks of a path are ignored. Without a path it is the default
    ! file, which is also loaded when first needed.
    recursive subroutine brisk_wisdom_load(path, stat, errmsg)
        character(*), intent(in), optional :: path
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        call move_wisdom(c_wisdom_load, path, stat, errmsg)
    end subroutine

    ! Merges what is known into the file, which it replaces atomically.
    recursive subroutine brisk_wisdom_save(path, stat, errmsg)
        character(*), intent(in), optional :: path
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        call move_wisdom(c_wisdom_save, path, stat, errmsg)
    end subroutine

    ! Empties the memory, and leaves the file.
    recursive subroutine brisk_wisdom_forget()
        call c_wisdom_forget()
    end subroutine

    recursive subroutine move_wisdom(mover, path, stat, errmsg)
        procedure(wisdom_mover) :: mover
        character(*), intent(in), optional :: path
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg

        if (present(path)) then
            call report(mover(trim(path)//c_null_char), stat, errmsg)
        else
            call report(mover(), stat, errmsg)
        end if
    end subroutine

    ! ---- Strings, each of its exact length ----

    ! The version of the library that is running, as "MAJOR.MINOR.PATCH".
    recursive function brisk_version() result(text)
        character(c_strlen(c_version())) :: text

        call copy_string(c_version(), text)
    end function

    ! The instruction set whose kernels are in use: "avx512", "avx2", "neon" or "portable".
    recursive function brisk_isa() result(text)
        character(c_strlen(c_isa())) :: text

        call copy_string(c_isa(), text)
    end function

    ! For example "bad argument".
    recursive function brisk_status_string(stat) result(text)
        integer, intent(in) :: stat
        character(c_strlen(c_status_string(c_option(stat)))) :: text

        call copy_string(c_status_string(c_option(stat)), text)
    end function

    ! For example "winograd-4x4".
    recursive function brisk_conv_algorithm_string(algorithm) result(text)
        integer, intent(in) :: algorithm
        character(c_strlen(c_conv_algorithm_string(c_option(algorithm)))) :: text

        call copy_string(c_conv_algorithm_string(c_option(algorithm)), text)
    end function

end module briskblas
