from gmm_explorer.engine.kernels import compiler, loading


def test_the_stages_hold_every_kernel_since_none_may_be_called_before_it_is_built():
    staged = {name for names in loading._STAGES.values() for name in names}
    assert staged == compiler._kernels.keys() - {"mix", "blend"}
