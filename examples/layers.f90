! A photograph comes with the colours of each pixel side by side. A transposition splits it into planes, and a
! convolution finds the edges in them.
!
!     gfortran "$(pkg-config --variable=fortran_module briskblas)" layers.f90 $(pkg-config --libs briskblas)
program layers
    use briskblas
    implicit none
    integer, parameter :: width = 64, height = 48, colours = 3, filters = 2
    real, parameter :: sobel(3, 3) = reshape([-1., 0., 1., -2., 0., 2., -1., 0., 1.], [3, 3])
    real :: pixels(colours, width, height), planes(width, height, colours, 1), weights(3, 3, colours, filters)
    real, allocatable :: edges(:, :, :, :)
    type(brisk_conv2d_desc) :: desc
    type(brisk_conv_plan) :: plan
    character(200) :: errmsg
    integer :: stat, colour, filter, x, y

    call random_number(pixels)

    ! Axis i of the result is axis perm(i) of the source. The planes are the only image of a batch.
    call brisk_transpose(pixels, planes(:, :, :, 1), [2, 3, 1], stat, errmsg)
    if (stat /= BRISK_OK) error stop trim(errmsg)
    print '(a, 3(1x, i0), a, 3(1x, i0))', 'Transposed', shape(pixels), ' to', shape(planes(:, :, :, 1))

    ! One filter answers to changes along the width, and the other to changes along the height.
    do colour = 1, colours
        weights(:, :, colour, 1) = sobel
        weights(:, :, colour, 2) = transpose(sobel)
    end do
    desc = brisk_conv2d_desc(width=width, height=height, in_channels=colours, out_channels=filters, &
                             kernel_w=3, kernel_h=3, activation=BRISK_RELU)
    call brisk_plan_conv2d(plan, desc, weights, stat, errmsg)
    if (stat /= BRISK_OK) error stop trim(errmsg)

    associate (n => brisk_conv2d_output_shape(desc))
        allocate (edges(n(1), n(2), n(3), n(4)))
    end associate
    call brisk_execute(plan, planes, edges, stat, errmsg)
    if (stat /= BRISK_OK) error stop trim(errmsg)
    print '(a, 4(1x, i0), 4a)', 'Convolved to', shape(edges), ' by ', &
        brisk_conv_algorithm_string(brisk_conv_plan_algorithm(plan)), ' on ', brisk_isa()
    call brisk_destroy(plan)

    do filter = 1, filters
        do y = 1, height - 2
            do x = 1, width - 2
                if (.not. abs(edges(x, y, filter, 1) - edge_at(x, y, filter)) < 1e-3) error stop 'A result is wrong'
            end do
        end do
    end do
    print '(a)', 'The results agree with plain Fortran'
    deallocate (edges)

contains

    real function edge_at(left, top, f)
        integer, intent(in) :: left, top, f
        integer :: c

        edge_at = max(0.0, sum([(weights(:, :, c, f)*pixels(c, left:left + 2, top:top + 2), c=1, colours)]))
    end function

end program layers
