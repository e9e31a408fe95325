"""What the plots' axes let one read."""


def labels(axis, low, high, pixels):
    ((spacing, values),) = axis.tickValues(low, high, pixels)
    return axis.tickStrings(values, 1, spacing)


def test_a_narrow_axis_has_the_two_labels_that_give_a_scale(launch):
    scatter = launch("old_faithful").window.scatter
    assert labels(scatter.x_axis, 10, 92, 200) == ["20", "40", "60", "80"]
    assert len(labels(scatter.x_axis, 10e6, 92e6, 200)) == 1  # more would touch
    assert labels(scatter.y_axis, 7500, 10_200, 110) == ["8,000", "9,000", "10,000"]
