import pytest

from minigraph.support.threads import THREAD_VARIABLES, with_one_blas_thread


@pytest.mark.parametrize("unset", [{}, {"OMP_NUM_THREADS": ""}])
def test_one_thread_is_the_default(unset):
    environment = {"HOME": "somewhere", **unset}
    expected = {"HOME": "somewhere", **dict.fromkeys(THREAD_VARIABLES, "1")}
    assert with_one_blas_thread(environment) == expected
    assert environment == {"HOME": "somewhere", **unset}


@pytest.mark.parametrize("name", THREAD_VARIABLES)
def test_a_choice_made_with_any_variable_is_kept(name):
    assert with_one_blas_thread({name: "4"}) == {name: "4"}
